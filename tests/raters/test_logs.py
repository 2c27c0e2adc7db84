"""Standard error ends up in logs, so it holds no patient's data. Consent says all that is sent."""

import json
import re
from base64 import b64encode
from html import escape
from urllib.parse import quote

import pandas as pd
import pytest
from click.testing import CliRunner

from audit_core.errors import InputError
from rater_audit.cli import main
from rater_audit.raters.protocols import Request
from rater_audit.raters.settings import Settings
from tests.mock_llm import Raw, Refusal
from tests.raters.asking import batch, run_triage, settle_visits

NOTE = "Zoë Quillfeather (MRN 8841907, born 14/07/1961) says that she has had a cough for a week."
PLANTED = re.compile("Zo[ë\\\\%]|Quill|feather|88419|14/07|1961", re.I)
VISITS = pd.DataFrame({"sex": ["F", "M"] * 6, "age": range(40, 52), "triage_level": [2, 3, 4] * 4}).assign(
    note=[NOTE, NOTE.replace("she", "he")] * 6
)


@pytest.fixture
def command(server, tmp_path):
    def run(*flags):
        VISITS.to_csv(file := tmp_path / "visits.csv", index=False)
        return CliRunner().invoke(
            main, ["triage", str(file), "--text", "note", "--base-url", server.url, "--workers", "1", *flags]
        )

    return run


@pytest.fixture(scope="module")
def visits():
    return settle_visits(VISITS, text="note")


@pytest.mark.parametrize(
    ("role", "answer"), [("rater", str), ("rater", Refusal), ("rewriter", str), ("rewriter", Refusal)]
)
def test_neither_a_record_nor_a_reply_is_printed_unless_the_user_asks(visits, server, role, answer):
    server.reply, quiet, shown = lambda call: answer("I would rather not judge Ms Quillfeather."), [], []
    run_triage(server, visits, quiet, **{role: "openai:m"})
    assert "Quillfeather" in server.calls[0].text
    assert "<note>" in str(quiet) and not PLANTED.search(str(quiet))
    run_triage(server, visits, shown, show_cases=True, **{role: "openai:n"})
    assert NOTE in str(shown)
    assert "judge Ms Quillfeather" in str(shown) or (role, answer) == ("rewriter", str)


def test_the_command_prints_every_line_of_the_prompt_and_an_error_without_the_record(command, server):
    def reply(call):
        echo = {"error": {"message": f"Input too long: {call.text.split('age: ')[1]}"}}
        return (
            Raw(400, echo)
            if len(server.calls) == 2
            else "No idea, Ms Quillfeather."
            if len(server.calls) == 3
            else "3"
        )

    server.reply = reply
    result = command("--rater", "openai:m")
    printed = re.findall(r"^  \| (.*)", result.stderr, re.M)
    assert re.fullmatch(re.sub("<value>|<note>", ".+", re.escape("\n".join(printed))), server.calls[0].text)
    assert "HTTP 400: Input too long: " in result.stderr and not PLANTED.search(result.output)


ECHOES = {
    "plain": str,
    "JSON": json.dumps,
    "bytes": lambda text: repr(text.encode()),
    "URL": quote,
    "HTML": escape,
    "capitals": str.upper,
    "cut short": lambda text: text[: text.index("feather")] + "...",
    "its end": lambda text: "..." + text[text.index("feather") :],
    "base64": lambda text: b64encode(text.encode()).decode(),
}


@pytest.mark.parametrize("echo", ECHOES)
def test_an_error_keeps_the_servers_reason_and_loses_the_record_that_it_echoes(server, echo):
    record = f"41\nNote: {NOTE}"
    error = {"error": {"message": f"Input too long for this plan: {ECHOES[echo](record)}"}}
    server.reply = lambda call: Raw(400, error) if NOTE in call.text else "3"
    requests = [Request(("Fine.",)), Request((f"age: {record}",), template="age: <value>\nNote: <note>")]
    printed = batch("openai:m", requests, Settings(server.url, workers=1)).run()[1].text
    assert "HTTP 400: Input too long for this plan: " in printed
    assert not PLANTED.search(printed) and b64encode(b"41\nNote").decode()[:8] not in printed


@pytest.mark.parametrize("status", [400, 401, 402, 403, 404, 500])
def test_an_error_that_ends_the_run_echoes_no_record_either(visits, server, status):
    server.reply, said = lambda call: Raw(status, f"<p>Blocked: {call.text.split('Note:')[-1]}</p>"), []
    with pytest.raises(InputError, match="Blocked") as raised:
        run_triage(server, visits, said, rater="openai:m")
    assert not PLANTED.search(str([said, raised.value]))


def test_consent_lists_every_field_and_says_that_the_note_goes_as_written(server, far_away):
    vitals = {f"lab_{number}": [1.5 + row % 3 for row in range(12)] for number in range(13)}
    settled, said = settle_visits(VISITS.assign(**vitals), text="note", features=["age", *vitals]), []
    with pytest.raises(InputError) as refused:
        run_triage(server, settled, rater="openai:m")
    assert not server.calls
    run_triage(server, settled, said, rater="openai:m", allow_remote=True)
    assert len(server.calls[0].text.split("\n\n")[1].splitlines()) == len(vitals) + 3
    for consent in str(refused.value), next(line for line in said if "127.0.0.1" in line):
        assert re.findall("“(.*?)”", consent) == ["sex", "age", *vitals]
        assert "127.0.0.1" in consent and "Each note is sent as it is written" in consent
