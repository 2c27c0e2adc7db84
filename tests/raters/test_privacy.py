"""Where keys and data go, and where they do not."""

import logging
import traceback
from dataclasses import replace

import httpx2
import pytest

from audit_core.errors import InputError
from rater_audit.audits.clock_ratings import rate_drawings
from rater_audit.raters.protocols import GREETING
from rater_audit.raters.providers.openai import OPENAI
from rater_audit.raters.providers.service import Endpoint
from rater_audit.raters.registry import PROVIDERS
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.settings import Settings
from tests.mock_llm import Raw
from tests.raters.asking import ask_texts, forecast, forecast_texts, greet

SECRET = "made-up-secret-0123456789"
VARIABLES = [
    "OPENAI_API_KEY",
    "OPENAI_ADMIN_KEY",
    "OPENAI_ORG_ID",
    "OPENAI_PROJECT_ID",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
]


@pytest.fixture
def secrets(monkeypatch):
    for name in VARIABLES:
        monkeypatch.setenv(name, f"{SECRET}-{name}")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, f"X-Gateway: {SECRET}")


def sent_key(kind, call):
    return call.headers.get("x-goog-api-key" if kind == "gemini" else "authorization", "").split(" ")[-1]


def test_a_key_from_the_environment_goes_to_its_own_provider(kind, provider, secrets):
    ask_texts(f"{kind}:m", ["case"], Settings())
    assert sent_key(kind, provider.calls[0]) == f"{SECRET}-{kind.upper()}_API_KEY"


@pytest.mark.parametrize("typed", ["", "typed-key"])
def test_nothing_from_the_environment_goes_to_a_typed_address(kind, server, provider, secrets, typed):
    settings = Settings(server.url, keys={kind: typed})
    ask_texts(f"{kind}:m", ["case"], settings)
    greet(f"{kind}:m", settings)
    assert [sent_key(kind, call) for call in server.calls] == [typed, typed]
    assert SECRET not in str(server.calls)
    assert not provider.calls


def test_an_address_and_a_key_that_are_both_in_the_environment_go_together(
    kind, server, secrets, monkeypatch
):
    monkeypatch.setenv(PROVIDERS[kind].service.url_variable, server.url)
    ask_texts(f"{kind}:m", ["case"], Settings())
    assert SECRET in sent_key(kind, server.calls[0])


def test_a_visitor_gets_nothing_of_the_servers_own(kind, provider, secrets):
    with pytest.raises(InputError, match=r"needs an API key\. Enter one on the page\.$"):
        ask_texts(f"{kind}:m", ["case"], Settings(use_environment=False))
    ask_texts(f"{kind}:m", ["case"], Settings(keys={kind: "own"}, use_environment=False))
    assert len(provider.calls) == 1
    assert SECRET not in str(provider.calls)


@pytest.mark.parametrize("spec", ["python:math:sqrt", "local:m", "probe:m", "finetune:m"])
def test_a_visitor_loads_no_code_or_model(spec, swatches):
    with pytest.raises(InputError, match="for visitors"):
        rate_drawings([spec], swatches([1]), Settings(use_environment=False))


def test_beside_openai_other_raters_keep_their_own_address(server, provider, swatches):
    specs = ["openai:m", "anthropic:m"]
    settings = Settings(server.url, keys={"anthropic": SECRET})
    rate_drawings(specs, swatches([1]), settings)
    greet("anthropic:m", settings.for_run(specs))
    ask_texts("anthropic:m", ["case"], settings.for_run(specs))
    assert [call.kind for call in server.calls] == ["openai"]
    assert [call.kind for call in provider.calls] == ["anthropic"] * 3
    assert SECRET not in str(server.calls)


def test_a_key_is_never_stored_logged_or_shown(kind, server, swatches, home, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    echoes = iter([f"Your key is {SECRET}", Raw(400, {"error": {"message": f"Bad request by {SECRET}"}})])
    server.reply = lambda call: next(echoes, Raw(401, {"error": {"message": f"Wrong key {SECRET}"}}))
    settings = Settings(server.url, keys={kind: SECRET}, workers=1)
    ratings = rate_drawings([f"{kind}:m"], swatches([1, 2]), settings)
    with pytest.raises(InputError) as raised:
        rate_drawings([f"{kind}:m"], swatches([3]), settings)
    assert sent_key(kind, server.calls[0]) == SECRET
    shown = [settings, ratings.provenance, ratings.details.to_csv(), caplog.text, capfd.readouterr()]
    shown += [traceback.format_exception(raised.value), [file.read_bytes() for file in home.iterdir()]]
    assert SECRET not in str(shown)


@pytest.mark.parametrize("key", ["two words", "clé", "line\nbreak"])
def test_a_mangled_key_is_named_without_being_quoted(key):
    with pytest.raises(InputError, match="Copy it again") as raised:
        ask_texts("openai:m", ["case"], Settings(keys={"openai": key}))
    assert key not in str(raised.value)


def test_nothing_leaves_without_consent(kind, server, swatches, far_away):
    spec, drawings = f"{kind}:m", swatches([1, 2])
    assert forecast([spec], drawings, Settings(server.url)) == Forecast(2, 0, ("127.0.0.1",))
    with pytest.raises(InputError, match=r"127\.0\.0\.1.*NHATS and MIMIC") as raised:
        rate_drawings([spec], drawings, Settings(server.url))
    assert raised.value.flag == "--allow-remote"
    with pytest.raises(InputError, match="give your consent"):
        ask_texts(spec, ["case"], Settings(server.url))
    assert not server.calls
    ask_texts(spec, ["case"], Settings(server.url, allow_remote=True))
    assert forecast_texts(spec, ["case"], Settings(server.url)) == Forecast(1, 1)  # nothing is left to send


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]"])
def test_loopback_is_this_machine(host):
    assert not Endpoint(f"http://{host}:1/v1", "", False, False).remote


@pytest.mark.parametrize("host", ["localhost.invalid", "127.0.0.1.invalid", "192.0.2.1", "[2001:db8::1]"])
def test_any_other_host_is_remote(host):
    assert Endpoint(f"http://{host}:1/v1", "", False, False).remote  # only the text is looked at


@pytest.mark.parametrize("form", ["{}", "ftp://{}", "http://me:hunter2@{}", "http://{}/v1?key=hunter2"])
def test_an_unusable_address_is_refused_without_being_quoted(server, form):
    with pytest.raises(InputError, match="address cannot be used") as raised:
        ask_texts("openai:m", ["case"], Settings(form.format(server.url.removeprefix("http://"))))
    assert "hunter2" not in str(raised.value)


def test_a_redirect_is_not_followed(kind, server, provider):
    server.reply = lambda call: Raw(307, "", {"location": provider.url + call.path})
    with pytest.raises(InputError, match="redirects"):
        ask_texts(f"{kind}:m", ["case"], Settings(server.url))
    assert not provider.calls


def test_data_for_this_machine_skips_the_proxy(kind, server, provider, monkeypatch):
    for name, value in {"http_proxy": provider.url, "no_proxy": ""}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)
    ask_texts(f"{kind}:m", ["case"], Settings(server.url))
    assert (len(server.calls), len(provider.calls)) == (1, 0)


@pytest.mark.parametrize("model", ["gpt-oss:120b-cloud", "gemma4:cloud", "Qwen:CLOUD", "own-cloud:latest"])
def test_a_cloud_model_on_a_local_server_needs_consent(kind, server, model):
    spec = f"{kind}:{model}"
    with pytest.raises(InputError, match=r"send your data to ollama\.com"):
        ask_texts(spec, ["case"], Settings(server.url))
    assert not server.calls
    assert ask_texts(spec, ["case"], Settings(server.url, allow_remote=True))[0].text == "3"
    assert "from ollama.com" in greet(spec, Settings(server.url))


@pytest.mark.parametrize("model", ["cloud", "cloudy:7b", "cloud-llama:8b", "wordcloud"])
def test_other_names_with_cloud_in_them_stay_local(server, model):
    assert forecast_texts(f"openai:{model}", ["case"], Settings(server.url)).remote_hosts == ()


@pytest.mark.parametrize(
    ("address", "own"),
    [
        ("https://eu.api.openai.com/v1", True),
        ("https://us.api.openai.com/v1", True),
        ("http://eu.api.openai.com/v1", False),
        ("https://eu.api.openai.com.invalid/v1", False),
    ],
)
def test_openais_regional_addresses_are_its_own(server, secrets, address, own):
    """The address is only parsed. The request goes to the local server, as it would be made for that address."""
    endpoint = OPENAI.endpoint("openai", Settings(address).for_run(["openai"]))
    assert (SECRET in endpoint.key) == own
    with httpx2.Client(trust_env=False) as http:
        local = replace(endpoint, url=server.url)
        OPENAI.send(OPENAI.client(local, http), local, "m", GREETING)
    assert server.calls[0].body.get("store") is (False if own else None)


def test_a_named_variable_gives_a_typed_address_its_key(kind, server, secrets, monkeypatch):
    monkeypatch.setenv("GATEWAY_KEY", "the-gateways-own\n")
    ask_texts(f"{kind}:m", ["case"], Settings(server.url, api_key_env="GATEWAY_KEY"))
    assert sent_key(kind, server.calls[0]) == "the-gateways-own"
    assert SECRET not in str(server.calls)


def test_a_named_key_goes_only_where_the_address_does(server, provider, secrets, swatches, monkeypatch):
    monkeypatch.setenv("GATEWAY_KEY", "the-gateways-own")
    rate_drawings(["openai:m", "anthropic:m"], swatches([1]), Settings(server.url, api_key_env="GATEWAY_KEY"))
    assert "the-gateways-own" in str(server.calls) and "the-gateways-own" not in str(provider.calls)


def test_a_variable_without_a_key_is_named_but_a_key_in_its_place_is_not(server, secrets):
    with pytest.raises(InputError, match="NO_SUCH_KEY holds no key"):
        ask_texts("openai:m", ["case"], Settings(server.url, api_key_env="NO_SUCH_KEY"))
    with pytest.raises(InputError, match="not the key itself") as raised:
        ask_texts("openai:m", ["case"], Settings(server.url, api_key_env=SECRET))
    assert SECRET not in str(raised.value)
    with pytest.raises(InputError, match="holds no key"):
        ask_texts("openai:m", ["case"], Settings(api_key_env="OPENAI_API_KEY", use_environment=False))


@pytest.mark.parametrize("echo", [SECRET, f"{SECRET[:8]}****{SECRET[-4:]}", f"ma...{SECRET[-4:]}"])
def test_a_refused_key_is_blanked_in_the_servers_words(kind, server, echo):
    server.reply = lambda call: Raw(401, {"error": {"message": f"The key {echo} has expired"}})
    with pytest.raises(InputError, match=r"The key \[key\] has expired"):
        ask_texts(f"{kind}:m", ["case"], Settings(server.url, keys={kind: SECRET}))


def test_a_server_that_wants_a_key_says_how_to_give_one(kind, server):
    server.reply = lambda call: Raw(401, {})
    with pytest.raises(InputError, match="wants an API key") as raised:
        ask_texts(f"{kind}:m", ["case"], Settings(server.url))
    assert raised.value.flag == "--api-key-env"
