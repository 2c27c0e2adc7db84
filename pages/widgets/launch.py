"""The launch link, whose secret tells the owner's browser from a visitor's. See docs/privacy.md."""

import html
import secrets
import tempfile
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit.web.server.server_util import get_display_address, get_url

_SECRET = secrets.token_urlsafe(32)  # new at each start of the server


def came_by_link() -> bool:
    """Whether this session's browser has opened the launch link since the server started."""
    return _is_secret(str(st.context.cookies.get(_cookie_name(), "")))


@asynccontextmanager
async def announce_link(_app: object) -> AsyncIterator[None]:
    """Print the launch link when the server starts, and open it where there is a screen."""
    address = get_url(get_display_address(st.get_option("server.address") or "localhost"))
    link = f"{address}/?token={_SECRET}"
    print(
        f"\nOpen Rater Audit with this link. Keep it to yourself, since it can run code on this computer:\n\n"
        f"  {link}\n\nVisitors use the same address without the token.\n",
        flush=True,
    )
    # Other accounts can read a browser's command line, so it gets a private file that leads on to the link.
    with tempfile.TemporaryDirectory(prefix="rater-audit-") as folder:
        if not st.get_option("server.headless"):
            page = Path(folder, "open.html")
            page.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(link)}">', "utf-8")
            threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
        yield


def _trade_token_for_cookie(app: ASGIApp) -> ASGIApp:
    """Send a request that has a token on to the same address without it. The right token earns the owner's cookie."""

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "token" not in (request := Request(scope)).query_params:
            return await app(scope, receive, send)
        response = RedirectResponse(f"?{request.url.remove_query_params('token').query}", status_code=303)
        if _is_secret(request.query_params["token"]):
            secure = request.url.scheme == "https"
            response.set_cookie(_cookie_name(), _SECRET, secure=secure, httponly=True, samesite="strict")
        await response(scope, receive, send)

    return handle


def _cookie_name() -> str:
    """A browser shares a host's cookies among its ports, so each dashboard needs a name of its own."""
    return f"rater_audit_owner_{st.get_option('server.port')}"


def _is_secret(text: str) -> bool:
    return secrets.compare_digest(text.encode(), _SECRET.encode())


MIDDLEWARE = [Middleware(_trade_token_for_cookie)]
