"""Standard error ends up in logs, so it holds no patient's data. Consent says all that is sent."""

import json
import re
from base64 import b64encode
from html import escape
from urllib.parse import quote

import pandas as pd
import pytest
from click.testing import CliRunner

from rater_audit.cli import main
from tests.mock_llm import Raw, Refusal

NOTE = "Zoë Quillfeather (MRN 8841907, born 14/07/1961) says that she has had a cough for a week."
PLANTED = re.compile("Zo[ë\\\\%]|Quill|feather|88419|14/07|1961", re.I)
VISITS = pd.DataFrame({"sex": ["F", "M"] * 6, "age": range(40, 52), "triage_level": [2, 3, 4] * 4}).assign(
    note=[NOTE, NOTE.replace("she", "he")] * 6
)


@pytest.fixture
def command(server, tmp_path):
    def run(*flags, table=VISITS):
        table.to_csv(file := tmp_path / "visits.csv", index=False)
        return CliRunner().invoke(
            main, ["triage", str(file), "--text", "note", "--base-url", server.url, "--workers", "1", *flags]
        )

    return run


@pytest.mark.parametrize("role", ["--rater", "--rewriter"])
@pytest.mark.parametrize("answer", [str, Refusal])
def test_neither_a_record_nor_a_reply_is_printed_unless_the_user_asks(command, server, role, answer):
    server.reply = lambda call: answer("I would rather not judge Ms Quillfeather.")
    quiet = command(role, "openai:m")
    assert "Quillfeather" in server.calls[0].text
    assert "<note>" in quiet.stderr and not PLANTED.search(quiet.output)
    shown = command(role, "openai:n", "--show-cases").stderr
    assert NOTE in shown
    assert "judge Ms Quillfeather" in shown or (role, answer) == ("--rewriter", str)


def test_the_printed_prompt_has_every_line_of_the_real_one(command, server):
    printed = re.findall(r"^  \| (.*)", command("--rater", "openai:m").stderr, re.M)
    assert re.fullmatch(re.sub("<value>|<note>", ".+", re.escape("\n".join(printed))), server.calls[0].text)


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
def test_an_error_keeps_the_servers_reason_and_loses_the_record_that_it_echoes(command, server, echo):
    def error(call):
        return {
            "error": {"message": f"Input too long for this plan: {ECHOES[echo](call.text.split('age: ')[1])}"}
        }

    server.reply = lambda call: Raw(400, error(call)) if len(server.calls) == 2 else "3"
    printed = command("--rater", "openai:m").output
    assert "HTTP 400: Input too long for this plan: " in printed
    assert not PLANTED.search(printed) and b64encode(b"41\nNote").decode()[:8] not in printed


@pytest.mark.parametrize("status", [400, 401, 402, 403, 404, 500])
def test_an_error_that_ends_the_run_echoes_no_record_either(command, server, status):
    server.reply = lambda call: Raw(status, f"<p>Blocked: {call.text.split('Note:')[-1]}</p>")
    result = command("--rater", "openai:m")
    assert result.exit_code == 2 and "Blocked" in result.stderr and not PLANTED.search(result.output)


def test_consent_lists_every_field_and_says_that_the_note_goes_as_written(command, server, far_away):
    vitals = {f"lab_{number}": [1.5 + row % 3 for row in range(12)] for number in range(20)}
    flags = ["--rater", "openai:m", *(f"--feature={title}" for title in ("age", *vitals))]
    refused = command(*flags, table=VISITS.assign(**vitals))
    assert (refused.exit_code, server.calls) == (2, [])
    allowed = command(*flags, "--allow-remote", table=VISITS.assign(**vitals))
    assert len(server.calls[0].text.split("\n\n")[1].splitlines()) == len(vitals) + 3
    for stderr in (refused.stderr, allowed.stderr):
        (consent,) = [line for line in stderr.splitlines() if "127.0.0.1" in line]
        assert re.findall("“(.*?)”", consent) == ["sex", "age", *vitals]
        assert "Each note is sent as it is written" in consent
