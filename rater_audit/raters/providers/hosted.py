"""A language model behind an HTTP service. Every request passes through here, whichever SDK makes it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from math import inf
from threading import Event
from typing import Any

import httpx2

from audit_core.errors import InputError
from rater_audit.raters.extras import require_extra
from rater_audit.raters.protocols import GREETING, Ask, RateLimited, Reply, Request, RequestFailed
from rater_audit.raters.providers import errors, ollama
from rater_audit.raters.providers.rejected import WithoutRejected
from rater_audit.raters.providers.service import Service
from rater_audit.raters.settings import MAX_WORKERS, Settings

SHORT_TIMEOUT = 15.0  # seconds, for a request that holds no data
_PLAIN_HEADERS = re.compile(r"host|accept(-encoding)?|content-(type|length)|user-agent|anthropic-version")
_CREDENTIAL_HEADERS = re.compile(r"authorization|.*(key|token)")


class HostedModel:
    """A `LanguageModel` at one address of a service."""

    def __init__(self, service: Service, kind: str, name: str, settings: Settings) -> None:
        self._service, self._settings = service, settings
        self._endpoint = endpoint = service.endpoint(kind, settings)
        self._secrets: dict[str, str] = {}  # the last value sent in each header that holds a credential
        self.spec, self.name, self.address = f"{kind}:{name}", name, endpoint.url
        self.identity = f"{self.spec} {self.address}"
        hosts = [endpoint.host] if endpoint.remote else []
        if ollama.is_cloud_model(name) and not endpoint.official:
            hosts.append(ollama.CLOUD_HOST)
        self.remote_hosts = tuple(dict.fromkeys(hosts))

    def require_ready(self) -> None:
        service, endpoint = self._service, self._endpoint
        if not re.fullmatch(r"[!-~]*", endpoint.key):
            raise InputError(
                f"The API key for {self.spec} holds a space or a special character. Copy it again."
            )
        if endpoint.key:
            return
        if service.cloud and not endpoint.from_environment:
            raise InputError(
                f"Your cloud credentials are not sent to {endpoint.host}, which is not the provider's own host. "
                f"Put the address in {service.url_variable}, or give {self.spec} a key.",
                flag="--api-key-env",
            )
        if service.cloud:
            require_extra("cloud", [service.cloud.package], f"Without an API key, {self.spec} needs")
        elif endpoint.official:
            where = f", or set {service.key_variables[0]}" if endpoint.from_environment else ""
            raise InputError(f"{self.spec} needs an API key. Enter one on the page{where}.")

    @contextmanager
    def connect(self, cancel: Event) -> Iterator[Ask]:
        with self._client() as client:
            ask = WithoutRejected(partial(self._ask, client))
            yield ask if self._endpoint.official else ollama.ContextCheck(ask)

    def is_up(self) -> bool:
        try:
            with self._client(SHORT_TIMEOUT) as client:
                self._ask(client, GREETING)
        except (RequestFailed, InputError) as failure:
            return isinstance(failure, RateLimited)
        return True

    def list_models(self) -> list[str]:
        """The names of the models that the service offers, or none if it gives no list."""
        if self._service.list_models:
            # Compatible servers fail in many ways here, and the user can still type a name.
            with suppress(Exception), self._client(SHORT_TIMEOUT) as client:
                return sorted(set(map(errors.one_line, self._service.list_models(client))))
        return []

    @contextmanager
    def _client(self, longest_wait: float = inf) -> Iterator[Any]:
        """The SDK's client, signed in. It follows no redirect, and uses no proxy for data that are to stay here."""
        self.require_ready()
        timeout = min(self._settings.timeout, longest_wait)
        with httpx2.Client(
            timeout=httpx2.Timeout(timeout, connect=min(timeout, 10)),
            limits=httpx2.Limits(max_keepalive_connections=MAX_WORKERS),
            follow_redirects=False,
            trust_env=self._settings.use_environment and self._endpoint.remote,
            event_hooks={"request": [self._check_headers], "response": [errors.raise_for_error_in_body]},
        ) as http:
            try:
                client = self._service.client(self._endpoint, http)
            except Exception as error:
                self._raise_if_signed_out(error)
                raise
            yield client

    def _check_headers(self, request: httpx2.Request) -> None:
        """Keep what an SDK took from the environment away from an address that the user typed."""
        headers, endpoint = request.headers, self._endpoint
        if not endpoint.from_environment:
            for name in [name for name in headers if not _PLAIN_HEADERS.fullmatch(name)]:
                del headers[name]
            if endpoint.key:
                name, prefix = self._service.key_header
                headers[name] = prefix + endpoint.key
        for name in filter(_CREDENTIAL_HEADERS.fullmatch, headers):
            self._secrets[name] = headers[name].removeprefix("Bearer ")

    def _ask(self, client: Any, request: Request) -> Reply:
        """Ask through the SDK, raising only RequestFailed and InputError."""
        try:
            reply = self._service.send(client, self._endpoint, self.name, request)
            secrets = list(self._secrets.values())
            model = errors.one_line(errors.without_keys(str(reply.model or ""), secrets))
            return replace(reply, text=errors.without_keys(reply.text, secrets), model=model)
        except RequestFailed:
            raise
        except Exception as error:  # each SDK has its own classes, and none for a malformed reply
            failure = error
        # Outside the handler, so that no traceback carries an SDK's message, which may quote the key.
        self._raise_if_signed_out(failure)
        return errors.classify(failure, self.name, self._endpoint, list(self._secrets.values()), request)

    def _raise_if_signed_out(self, error: Exception) -> None:
        """Raise InputError if the error, or its cause, came from the cloud's credentials."""
        cloud = self._service.cloud
        for fault in (error, error.__cause__):
            if cloud and type(fault).__module__.startswith(cloud.error_package):
                reason = errors.one_line(str(fault)).rstrip(".")
                raise InputError(
                    f"Cannot sign in for {self._endpoint.host} ({reason}). {cloud.how_to_sign_in}"
                ) from None
