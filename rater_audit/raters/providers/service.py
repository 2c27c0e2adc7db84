"""A hosted service, and the choice of the address and key with which it is reached.

The SDKs would choose an address and a key from the environment. That is decided here instead, so that consent is
asked for the host that is really used.
"""

import ipaddress
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import httpx2

from audit_core.errors import InputError
from rater_audit.raters.protocols import Reply, Request
from rater_audit.raters.providers.clouds import Cloud, Location
from rater_audit.raters.settings import Settings

NO_KEY = "none"  # for an SDK, which would look for a key in the environment if it were given none


@dataclass(frozen=True)
class Endpoint:
    """The address and key with which one hosted rater is reached."""

    url: str
    key: str = field(repr=False)  # "" when there is none
    official: bool  # the provider's own service
    from_environment: bool  # the environment's keys, headers and cloud credentials may go there
    region: str = ""  # these two are a cloud account's
    project: str = ""

    @property
    def host(self) -> str:
        return httpx2.URL(self.url).host

    @property
    def remote(self) -> bool:
        """Whether the host is another machine."""
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host != "localhost"
        return not (address.is_loopback or address.is_unspecified)


@dataclass(frozen=True)
class Service:
    """A provider's wire format, and where its address and key are found."""

    client: Callable[[Endpoint, httpx2.Client], Any]  # makes the SDK's client around the given HTTP client
    send: Callable[[Any, Endpoint, str, Request], Reply]  # asks the named model through that client
    hosts: str  # a pattern for all the provider's own hosts
    url_variable: str
    key_variables: tuple[str, ...] = ()
    key_header: tuple[str, str] = ("authorization", "Bearer ")  # its name, and what precedes the key
    url: str = ""  # the provider's own address, unless it depends on the user's `cloud` account
    cloud: Cloud | None = None
    list_models: Callable[[Any], list[str]] | None = None  # through that client

    def endpoint(self, kind: str, settings: Settings) -> Endpoint:
        """The address and key for a rater of this kind. Nothing is sent, and no cloud credential is read."""
        environment = dict(os.environ) if settings.use_environment else {}
        addressed = kind in settings.for_run([kind]).base_url_kinds
        typed = (settings.base_url or "").strip() if addressed else ""
        own, region, project = self.cloud.locate(settings) if self.cloud else Location(self.url)
        if not (address := typed or environment.get(self.url_variable) or own):
            raise InputError(
                f"{kind}: raters need your resource's address. Give it, or set {self.url_variable}.",
                flag="--base-url",
            )
        url = _parse_address(address)
        own_host = url.scheme == "https" and bool(re.fullmatch(self.hosts, url.host))
        official = own_host or (bool(own) and url.origin == _parse_address(own).origin)
        trusted = settings.use_environment and (official or not typed)
        keys = [settings.keys.get(kind), settings.named_key() if addressed else ""]
        if trusted:
            keys += [environment.get(name) for name in self.key_variables]
        key = next((key.strip() for key in keys if key and key.strip()), "")
        return Endpoint(str(url).rstrip("/"), key, official, trusted, region, project)


def sdk_options(http: httpx2.Client) -> dict[str, Any]:
    """The keywords that make an OpenAI or Anthropic client send through `http`, and never retry by itself."""
    return {"http_client": http, "timeout": http.timeout, "max_retries": 0}


def _parse_address(address: str) -> httpx2.URL:
    with suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(address)
        plain = not (url.userinfo or url.query or url.fragment) and (url.port or 0) < 2**16
        if url.scheme in ("http", "https") and re.fullmatch(r"[\w.:-]+", url.host) and plain:
            return url
    raise InputError(  # the address is not quoted, since it may hold a password
        "The server address cannot be used. Write it as http://localhost:11434/v1, "
        "starting with http:// or https:// and without a password or a query."
    )
