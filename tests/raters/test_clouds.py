"""Azure, Google Cloud and AWS, through their SDKs and credential libraries, against loopback servers.

Each library is given one made-up credential and a loopback token endpoint, with its metadata lookup switched off,
so that no chain of credentials ever runs.
"""

import json
import os
import re
import socket
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest.mock import Mock
from urllib.parse import unquote

import pytest

from audit_core.errors import InputError
from rater_audit.audits.clock_ratings import rate_drawings
from rater_audit.raters import extras
from rater_audit.raters.registry import PROVIDERS
from rater_audit.raters.settings import Settings
from tests.mock_llm import Raw, sent_settings
from tests.raters.asking import ask_texts, forecast_texts, greet

CLOUDS = [name for name, kind in PROVIDERS.items() if kind.service and kind.service.cloud]
TOKEN, KEY = "made-up-access-token", "made-up-api-key"
ACCOUNT = {"region": "europe-west4", "project": "ward"}
VERTEX = "/v1/projects/ward/locations/europe-west4/publishers"


class TokenEndpoint(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(unquote(self.path))
        self.rfile.read(int(self.headers.get("content-length", 0)))
        granted = {"access_token": TOKEN, "expires_in": 3600, "expires_on": int(time.time()) + 3600}
        self.send_response(self.server.status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(
            json.dumps(granted if self.server.status == 200 else {"error": "invalid_grant"}).encode()
        )

    do_POST = do_GET

    def log_message(self, *_):
        pass


@cache
def private_key():
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return rsa.generate_private_key(65537, 2048).private_bytes(*form).decode()


@pytest.fixture(autouse=True)
def tokens(provider, tmp_path, monkeypatch):
    """Signs this machine in to all three clouds, and returns the server that hands out their tokens."""
    endpoint = HTTPServer(("127.0.0.1", 0), TokenEndpoint)
    endpoint.asked, endpoint.status, url = [], 200, f"http://127.0.0.1:{endpoint.server_port}/token"
    account = {
        "type": "service_account",
        "client_email": "a@b.invalid",
        "project_id": "ward",
        "token_uri": url,
    }
    (tmp_path / "google.json").write_text(json.dumps(account | {"private_key": private_key()}))
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("IDENTITY_", "MSI_", "IMDS_")):
            monkeypatch.delenv(name)
    for name, value in {
        "AZURE_TOKEN_CREDENTIALS": "ManagedIdentityCredential",  # as on App Service, and nothing else
        "IDENTITY_ENDPOINT": url,
        "IDENTITY_HEADER": "made-up",
        "GOOGLE_APPLICATION_CREDENTIALS": tmp_path / "google.json",
        "NO_GCE_CHECK": "true",
        "AWS_ACCESS_KEY_ID": "MADEUPKEYID",
        "AWS_SECRET_ACCESS_KEY": "made-up-secret",
        "AWS_SESSION_TOKEN": TOKEN,
        "AWS_CONFIG_FILE": tmp_path / "aws_config",
        "AWS_SHARED_CREDENTIALS_FILE": tmp_path / "aws_credentials",
        "AWS_EC2_METADATA_DISABLED": "true",
        **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"), "for-the-maker-alone"),
    }.items():
        monkeypatch.setenv(name, str(value))
    resolve = socket.getaddrinfo

    def only_loopback(host, *details, **options):
        assert host == "127.0.0.1", f"A library tried to reach {host}."
        return resolve(host, *details, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    threading.Thread(target=endpoint.serve_forever, args=[0.002], daemon=True).start()
    yield endpoint
    endpoint.shutdown()
    endpoint.server_close()


@pytest.fixture(params=CLOUDS)
def cloud(request, provider, monkeypatch):
    """A kind of rater, whose address in the environment is the stand-in provider's."""
    monkeypatch.setenv(PROVIDERS[request.param].service.url_variable, provider.url)
    return request.param


def test_each_cloud_rates_a_drawing_with_its_own_credentials(cloud, provider, tokens, swatches):
    drawings = swatches([4, 2])
    ratings = rate_drawings([f"{cloud}:m"], drawings, Settings(workers=1, **ACCOUNT))
    call = provider.calls[0]
    assert list(ratings.scores[f"{cloud}:m"]) == [3, 3]
    assert call.images == [drawings.items[0].png]
    assert "for-the-maker-alone" not in str(call)
    assert (call.kind, call.path) == {
        "azure": ("openai", "/openai/v1/chat/completions"),
        "foundry": ("anthropic", "/anthropic/v1/messages"),
        "bedrock": ("anthropic", "/model/m/invoke"),
        "vertex": ("gemini", f"{VERTEX}/google/models/m:generateContent"),
        "vertex-claude": ("anthropic", f"{VERTEX}/anthropic/models/m:rawPredict"),
    }[cloud]
    if cloud == "bedrock":
        assert call.headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=MADEUPKEYID/")
        assert "/europe-west4/bedrock/" in call.headers["authorization"]
    else:
        assert (call.headers["authorization"], len(tokens.asked)) == (f"Bearer {TOKEN}", 1)


@pytest.mark.parametrize("typed", [False, True])
def test_a_key_takes_the_place_of_the_sign_in(cloud, provider, server, tokens, typed):
    settings = Settings(server.url if typed else None, keys={cloud: KEY}, **ACCOUNT)
    assert "answered from 127.0.0.1" in greet(f"{cloud}:m", settings)
    (call,) = (server if typed else provider).calls
    assert {KEY, f"Bearer {KEY}"} & set(call.headers.values())
    assert not tokens.asked and TOKEN not in str(call) and "MADEUPKEYID" not in str(call)


def test_a_cloud_gets_the_temperature_and_the_schema(cloud, server, swatches):
    rate_drawings([f"{cloud}:m"], swatches([3]), Settings(server.url, keys={cloud: KEY}, **ACCOUNT))
    sent = sent_settings(server.calls[0])
    assert (sent["temperature"], sent["schema"]["required"]) == (0, ["score"])


def test_azure_takes_the_dated_api_when_a_version_is_set(provider, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", f"{provider.url}/openai/v1/")
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    ask_texts("azure:ward", ["signed in"], Settings())
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    ask_texts("azure:ward", ["by key"], Settings())
    first, second = provider.calls
    assert first.path == "/openai/deployments/ward/chat/completions?api-version=2024-10-21"
    assert (first.headers["authorization"], second.headers["api-key"]) == (f"Bearer {TOKEN}", KEY)


def test_cloud_credentials_never_go_to_a_typed_address_elsewhere(cloud, server, tokens):
    with pytest.raises(InputError, match=r"cloud credentials are not sent to 127.0.0.1"):
        ask_texts(f"{cloud}:m", ["case"], Settings(server.url, **ACCOUNT))
    assert not server.calls and not tokens.asked


@pytest.mark.parametrize("key", ["", KEY])
def test_a_visitor_never_gets_the_servers_cloud_account(cloud, provider, tokens, key):
    settings = Settings(provider.url, keys={cloud: key}, use_environment=False, allow_remote=True, **ACCOUNT)
    with pytest.raises(InputError, match="for visitors"):
        greet(f"{cloud}:m", settings)
    with pytest.raises(InputError, match="for visitors"):
        forecast_texts(f"{cloud}:m", ["case"], settings)
    assert not provider.calls and not tokens.asked


@pytest.mark.parametrize(
    ("kind", "environment", "host"),
    [
        ("azure", {"AZURE_OPENAI_ENDPOINT": "https://ward.openai.azure.com/"}, "ward.openai.azure.com"),
        ("foundry", {"ANTHROPIC_FOUNDRY_RESOURCE": "ward"}, "ward.services.ai.azure.com"),
        ("bedrock", {"AWS_REGION": "eu-west-3"}, "bedrock-runtime.eu-west-3.amazonaws.com"),
        ("vertex", {"GOOGLE_CLOUD_LOCATION": "europe-west4"}, "europe-west4-aiplatform.googleapis.com"),
        ("vertex", {"GOOGLE_CLOUD_LOCATION": "global"}, "aiplatform.googleapis.com"),
        ("vertex-claude", {"CLOUD_ML_REGION": "eu"}, "aiplatform.eu.rep.googleapis.com"),
    ],
)
def test_consent_names_the_real_host(kind, environment, host, tokens, monkeypatch):
    """A forecast sends nothing and signs in nowhere."""
    for name, value in (environment | {"GOOGLE_CLOUD_PROJECT": "ward"}).items():
        monkeypatch.setenv(name, value)
    assert forecast_texts(f"{kind}:m", ["case"], Settings()).remote_hosts == (host,)
    assert (
        PROVIDERS[kind].service.endpoint(kind, Settings(f"https://{host}").for_run([kind])).from_environment
    )
    assert not tokens.asked


def test_bedrock_takes_its_region_from_the_aws_profile(tmp_path):
    (tmp_path / "aws_config").write_text("[default]\nregion = ca-central-1\n")
    (host,) = forecast_texts("bedrock:m", ["case"], Settings()).remote_hosts
    assert host == "bedrock-runtime.ca-central-1.amazonaws.com"


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("azure", {}, "AZURE_OPENAI_ENDPOINT"),
        ("foundry", {}, "--base-url"),
        ("bedrock", {}, "set AWS_REGION.*--region"),
        ("bedrock", {"region": "Paris (EU)"}, "is not a cloud region"),
        ("vertex", {"region": "eu"}, "set GOOGLE_CLOUD_PROJECT.*--project"),
    ],
)
def test_no_region_project_or_resource_is_guessed(kind, options, message):
    with pytest.raises(InputError) as raised:
        forecast_texts(f"{kind}:m", ["case"], Settings(**options))
    assert re.search(message, f"{raised.value} {raised.value.flag}")


def test_a_failed_sign_in_says_how_to_sign_in(cloud, provider, tokens, monkeypatch):
    tokens.status = 400
    monkeypatch.setattr("boto3.Session.get_credentials", lambda session: None)
    with pytest.raises(InputError, match=r"Cannot sign in .* Run “(az|aws|gcloud) "):
        ask_texts(f"{cloud}:m", ["case"], Settings(**ACCOUNT))
    assert not provider.calls


def test_an_aws_sign_in_that_has_expired_ends_the_run(provider, monkeypatch):
    """boto3 finds single sign-on credentials at once, and learns only on using them that they have expired."""
    from botocore.exceptions import UnauthorizedSSOTokenError

    monkeypatch.setenv("ANTHROPIC_BEDROCK_BASE_URL", provider.url)
    monkeypatch.setattr(
        "botocore.credentials.Credentials.get_frozen_credentials", Mock(side_effect=UnauthorizedSSOTokenError)
    )
    with pytest.raises(InputError, match=r"Cannot sign in .*expired.*aws sso login"):
        ask_texts("bedrock:m", ["case"], Settings(**ACCOUNT))
    assert not provider.calls


def test_a_missing_package_gives_the_install_command(cloud, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[cloud\]"'):
        ask_texts(f"{cloud}:m", ["case"], Settings(**ACCOUNT))


def test_a_refusal_of_access_is_quoted_without_the_token(cloud, provider):
    provider.reply = lambda call: Raw(403, {"message": f"Token {TOKEN} lacks the role"})
    with pytest.raises(InputError, match=r"Token \[key\] lacks the role"):
        ask_texts(f"{cloud}:m", ["case"], Settings(**ACCOUNT))
