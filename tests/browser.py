"""A dashboard on a free loopback port, and a Chromium tab that uses it as a person would."""

import os
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import BrowserContext, Request, WebSocket, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
_SERVER = {
    "STREAMLIT_SERVER_HEADLESS": "true",
    "STREAMLIT_SERVER_PORT": "0",  # any that is free
    "STREAMLIT_RUNNER_POST_SCRIPT_GC": "false",
}
_ARGUMENTS = [
    "--disable-gpu",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState == 'notRunning'
    && !document.querySelector('[data-testid=stSkeleton], [data-testid=stProgress], [data-testid=stFileChipIconSpinner]')"""
_PAINTED = (
    "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))"
)
_CUT_SHORT = ForwardMsg.FINISHED_EARLY_FOR_RERUN
PATIENCE = 120  # seconds after which anything that is waited for has failed


@contextmanager
def dashboard(command: Sequence[Any] = (), **variables: str) -> Iterator[str]:
    """Runs `command`, by default `rater-audit app`, in an empty folder, and gives the launch link that it prints."""
    command = command or [sys.executable, "-c", "from rater_audit.cli import main; main()", "app"]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | _SERVER | {"RATER_AUDIT_HOME": folder, "TMPDIR": folder} | variables
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                yield next(line.strip() for line in server.stdout if "?token=" in line)
            finally:
                server.kill()


@contextmanager
def forwarder(*links: str) -> Iterator[str]:
    """A plain port forwarder on loopback, which adds no header. Gives its address.

    It leads to the first of these dashboards that is running.
    """

    def copy(source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(2**16):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Forward(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            for port in (urlsplit(link).port or 0 for link in links):
                with (
                    suppress(ConnectionRefusedError),
                    socket.create_connection(("127.0.0.1", port)) as upstream,
                ):
                    threading.Thread(target=copy, args=(self.request, upstream), daemon=True).start()
                    return copy(upstream, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forward) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def without_token(link: str) -> str:
    """The address that a visitor uses."""
    return link.partition("/?")[0]


@contextmanager
def chromium() -> Iterator[BrowserContext]:
    """A browser with a profile on disk, where it keeps the pages' compiled scripts. It can reach no other host."""
    with sync_playwright() as playwright, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        context = playwright.chromium.launch_persistent_context(
            profile, executable_path=CHROMIUM, args=_ARGUMENTS, reduced_motion="reduce", has_touch=True
        )
        yield context
        context.close()


def another_visitor(context: BrowserContext, **device: Any) -> BrowserContext:
    """A browser with cookies and a cache of its own."""
    assert context.browser
    return context.browser.new_context(reduced_motion="reduce", **device)


class Tab:
    """A tab on the dashboard at `link`, with or without its token. `outside` collects requests to any other address."""

    def __init__(self, context: BrowserContext, link: str, size: tuple[int, int] = (1366, 768)) -> None:
        self.url, _, self._token = link.partition("/?")
        self.outside, self.page = list[str](), context.new_page()
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.set_default_timeout(1000 * PATIENCE)
        self.page.on("request", self._note)
        self.page.on("websocket", self._follow)
        self.runs = 0  # how many runs of the page have ended
        self._stage = "idle"  # where the latest stands

    def _follow(self, connection: WebSocket) -> None:
        """Follow the runs of the page in Streamlit's own messages, so that nothing has to be slept through."""

        def sent(frame: Any) -> None:
            if BackMsg.FromString(frame).HasField("rerun_script"):
                self._stage = "requested"

        def received(frame: Any) -> None:
            message = ForwardMsg.FromString(frame)
            if message.HasField("new_session"):
                self._stage = "running"
            elif message.HasField("script_finished") and message.script_finished != _CUT_SHORT:
                self.runs += 1
                self._stage = "idle" if self._stage == "running" else self._stage

        connection.on("framesent", sent)
        connection.on("framereceived", received)

    def until(self, holds: Callable[[], object]) -> None:
        """Let the browser work until something holds."""
        deadline = time.monotonic() + PATIENCE
        self.page.bring_to_front()  # a tab in the background is painted only once a second
        self.page.evaluate(_PAINTED)
        while not holds():
            assert time.monotonic() < deadline, "The page did not get there."
            self.page.wait_for_timeout(30)  # which is when Playwright hands over the messages

    @contextmanager
    def rerun(self) -> Iterator[None]:
        """For an action that sets off a run of the page some time after it has ended, as an upload does."""
        before = self.runs
        yield
        self.until(lambda: self.runs > before)
        self.settle()

    def _note(self, request: Request) -> None:
        if not request.url.startswith((self.url, "file:", "data:", "blob:")):
            self.outside.append(request.url)

    def open(self, path: str = "") -> "Tab":
        with self.rerun():
            self.page.goto(f"{self.url}/{path}" + (f"?{self._token}" if self._token else ""))
        return self

    def reload(self) -> "Tab":
        with self.rerun():
            self.page.reload()
        return self

    def settle(self) -> "Tab":
        """Wait until the page is drawn, and has asked for no further run."""
        while True:
            self.until(lambda: self._stage == "idle")
            runs = self.runs
            self.page.wait_for_function(_IDLE, polling=50)
            self.page.evaluate(_PAINTED)
            if (self.runs, self._stage) == (runs, "idle"):
                break
        crashes = self.page.get_by_test_id("stException").all_inner_texts()
        assert not crashes, crashes[0]
        return self

    def click(self, name: str, role: Any = "button") -> "Tab":
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def tick(self, label: str) -> "Tab":
        self.page.get_by_text(label, exact=True).first.click()
        return self.settle()

    def section(self, title: str) -> "Tab":
        self.page.get_by_role("tabpanel").get_by_text(title, exact=True).first.click()
        return self.settle()

    def fill(self, label: str, text: str) -> "Tab":
        self.page.get_by_role("textbox", name=label).first.fill(text)
        with self.rerun():
            self.page.keyboard.press("Control+Enter")
        return self

    def choose(self, label: str, text: str) -> "Tab":
        (menu := self.page.get_by_role("combobox", name=label).first).scroll_into_view_if_needed()
        self.settle()  # a menu closes when the page scrolls
        menu.click()
        self.page.keyboard.type(text)
        with self.rerun():
            self.page.get_by_role("option", name=text).first.click()
        if menu.count() and menu.get_attribute("aria-expanded") == "true":  # as a menu of several stays
            self.page.keyboard.press("Escape")
        return self

    def upload(self, *paths: Path) -> "Tab":
        with self.rerun():
            self.page.locator("input[type=file]").last.set_input_files(paths[0] if len(paths) == 1 else paths)
        return self

    def download(self, name: str, folder: Path) -> Path:
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path

    def finding(self) -> str:
        self.page.locator(".ra-finding, [data-testid=stException]").first.wait_for()
        return self.settle().page.locator(".ra-finding").first.inner_text()

    def unreadable(self) -> list[str]:
        """The words that are cut off or overlap."""
        faults: list[str] = self.page.evaluate(Path(__file__).with_name("layout.js").read_text("utf-8"))
        return faults

    def text(self) -> str:
        return self.page.locator("body").inner_text()
