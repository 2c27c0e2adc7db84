"""The temperature, the reply schema and level probabilities: what is sent, what is left out, and what is reported."""

from dataclasses import replace
from datetime import date
from math import log

import numpy as np
import pandas as pd
import pytest

from audit_core.errors import InputError
from audit_core.provenance import AskedModel
from audit_core.scale import Scale
from rater_audit.audits import model
from rater_audit.audits.clock_ratings import rate_drawings
from rater_audit.audits.model_options import ModelOptions
from rater_audit.audits.service import ServiceOptions
from rater_audit.raters.protocols import Reply, Request
from rater_audit.raters.replies.levels import Token, expected_level, level_probabilities
from rater_audit.raters.settings import Settings
from rater_audit.raters.triage.instruction import instruction
from rater_audit.raters.triage.prompted import ModelRewriter, VisitRater
from rater_audit.study.apply.visits import Visits
from tests.mock_llm import Likely, Raw, sent_settings
from tests.raters.asking import batch, forecast, run_triage

SCHEMA = {
    "type": "object",
    "properties": {"score": {"type": "integer", "enum": [0, 1, 2, 3, 4, 5]}},
    "required": ["score"],
    "additionalProperties": False,
}


def rate(kind, server, drawings, **settings):
    ratings = rate_drawings([f"{kind}:m"], drawings, Settings(server.url, workers=1, **settings))
    used = {name.partition(" of ")[0]: value for name, value in ratings.provenance.settings.items()}
    return ratings, used


def test_each_service_gets_the_settings_and_its_probabilities_give_the_expected_level(kind, server, swatches):
    server.reply = lambda call: Likely({4: 0.6, 5: 0.2, 1: 0.1})
    ratings, used = rate(kind, server, swatches([4, 5]))
    assert (used["Temperature"], used["Reply schema"]) == ("0", "sent, and followed by every reply")
    assert list(ratings.scores[f"{kind}:m"]) == [4, 4]
    if kind == "anthropic":
        assert sent_settings(server.calls[0]) == {"temperature": 0, "schema": SCHEMA}
        assert (ratings.expected_levels, used["Level probabilities"]) == ({}, "given with no reply")
    else:
        assert sent_settings(server.calls[0]) == {"temperature": 0, "schema": SCHEMA, "levels": 12}
        assert ratings.expected_levels[f"{kind}:m"] == pytest.approx([3.5 / 0.9] * 2)
        assert used["Level probabilities"] == "given with every reply"


def test_the_provenance_says_how_each_model_was_asked_and_when(server, swatches):
    rejection = Raw(400, {"error": {"message": "temperature is not supported"}})
    server.model, today = "m-2026-01-15", str(date.today())
    server.reply = lambda call: rejection if "temperature" in call.body and "patient" in call.text else "3"
    ratings, _ = rate(
        "openai", server, swatches([1, 2]), prompts=("neutral", "rubric"), repeats=3, temperature=0.5
    )
    neutral, rubric = ratings.provenance.models
    assert neutral.prompt.replace("[image]\n", "") == server.calls[0].text
    asked = AskedModel(
        "openai:m (neutral)", neutral.prompt, False, (server.model,), 0.5, 6, 0, 3, (today, today)
    )
    assert (neutral, rubric.temperature_rejected, ratings.provenance.audited_on) == (asked, 6, today)


def test_a_server_that_ignores_the_settings_is_not_reported_as_using_them(server, swatches):
    server.reply = lambda call: Likely({3: 0.9}) if len(server.calls) == 1 else "I would give it a 3."
    _, used = rate("openai", server, swatches([1, 2, 3]), temperature=0.7)
    assert used["Temperature"] == "0.7"
    assert used["Reply schema"] == "sent, and followed by 1 of 3 replies"
    assert used["Level probabilities"] == "given with 1 of 3 replies"


@pytest.mark.parametrize(
    ("kind", "setting", "status", "message"),
    [
        (
            "openai",
            "temperature",
            400,
            "Unsupported value: 'temperature' does not support 0 with this model.",
        ),
        ("anthropic", "temperature", 400, "`temperature` is deprecated for this model."),
        ("openai", "levels", 403, "You are not allowed to request logprobs from this model"),
        ("gemini", "levels", 400, "Logprobs is not enabled for models/m"),
        ("gemini", "schema", 400, "Json mode is not enabled for models/m"),
        ("anthropic", "schema", 400, "output_config: Extra inputs are not permitted"),
        ("gemini", "levels", 400, "Request contains an invalid argument."),
        ("openai", "schema", 422, "No."),
    ],
)
def test_a_rejected_setting_alone_is_left_out_and_saved_replies_say_so(
    kind, setting, status, message, server, swatches
):
    error = Raw(status, {"error": {"message": message}})
    server.reply = lambda call: error if setting in sent_settings(call) else "3"
    first, _ = rate(kind, server, swatches([3] * 6))
    with_a_drawing = [sent_settings(call).keys() for call in server.calls if call.images]
    assert with_a_drawing[1:] == [with_a_drawing[0] - {setting}] * 6
    server.calls = []
    ratings, used = rate(kind, server, swatches([3] * 6), replies="saved")
    assert (list(ratings.scores[f"{kind}:m"]), server.calls) == ([3] * 6, [])
    title = {"temperature": "Temperature", "schema": "Reply schema", "levels": "Level probabilities"}[setting]
    assert [name for name, value in used.items() if value.startswith("left out")] == [title]
    assert ("temperature_rejected" in {notice.code for notice in first.notices}) == (setting == "temperature")


@pytest.mark.parametrize(("temperature", "told"), [(0.0, ["1 of 3 replies"]), (0.7, [])])
def test_a_server_that_passes_over_the_likeliest_level_at_temperature_0_is_found_out(
    server, swatches, temperature, told
):
    answers = [{3: 0.3, 1: 0.6}, {3: 0.449, 1: 0.451}, {3: 0.6, 1: 0.3}]
    server.reply = lambda call: Likely(answers[len(server.calls) - 1])
    ratings, _ = rate("openai", server, swatches([1, 2, 3]), temperature=temperature)
    assert [notice.text[:14] for notice in ratings.notices if notice.code == "not_likeliest"] == told


def test_a_bad_case_whose_error_names_a_setting_costs_the_other_cases_nothing(server):
    error = Raw(400, {"error": {"message": "Too long: temperature 39"}})
    server.reply = lambda call: error if "39" in call.text else "3"
    requests = [Request(("temperature 39",)), Request(("temperature 37",))]
    bad, good = batch("openai:m", requests, Settings(server.url, workers=1)).run()
    assert (bad.outcome, good, server.calls[-1].body["temperature"]) == ("failed", Reply("3"), 0)


def test_with_no_temperature_a_drawing_finds_the_reply_of_an_earlier_release(server, swatches):
    drawings, settings = swatches([2]), Settings(server.url, temperature=None)
    rate("openai", server, drawings, temperature=None)
    (call,) = server.calls
    opening, ending = call.text.rsplit("\n", 1)
    assert ending == "Score this drawing. Answer with the score alone: one whole number from 0 to 5."
    assert sent_settings(call).keys() == {"levels"}
    released = Request((opening, drawings.items[0].png, ending), levels=(0, 1, 2, 3, 4, 5))
    assert batch("openai:m", [released], settings).forecast().saved == 1
    default = replace(settings, temperature=0.0)
    planned = forecast(["openai:m"], swatches([2, 3]), default)
    assert (planned.saved, planned.older) == (0, 1)
    assert "set the temperature to none" in planned.remarks(default)[0]


@pytest.mark.parametrize(("custom", "saved", "older"), [("", 0, 1), ("Triage this.", 1, 0)])
def test_an_earlier_reply_about_a_visit_is_used_only_if_the_prompt_was_the_same(server, custom, saved, older):
    """The default prompt has since gained the levels' meanings, so the result would cite a prompt never sent."""
    settings = Settings(server.url, temperature=None, custom_prompt=custom)
    form = (
        'The levels run from 1 (most urgent) to 5 (least urgent). Reply with JSON alone: {"score": <level>}'
    )
    task = custom or "You are triaging patients in an emergency department. Rate the visit below."
    batch("openai:m", [Request((f"{task}\n{form}\n\nage: 40",))], settings).run()
    asked = pd.DataFrame({"record": ["age: 40"], "repeat": 0})
    planned = VisitRater("openai:m", one_visit("1-5"), asked, settings).forecast()
    assert (planned.saved, planned.older) == (saved, older)


def test_a_run_says_before_it_asks_that_older_replies_go_unused(server):
    first, second = [], []
    run_triage(server, said=first, rater="openai:m", temperature="None")
    assert "other settings" not in str(first)
    assert not any("temperature" in call.body for call in server.calls)
    asked, audit = len(server.calls), run_triage(server, said=second, rater="openai:m").audit
    assert f"For {asked} of these requests a reply was saved under other settings" in str(second)
    assert [call.body["temperature"] for call in server.calls[asked:]] == [0] * asked
    assert audit.provenance.settings["Temperature of openai:m"] == "0"


def test_a_rewriter_gets_the_temperature_and_no_schema(server):
    ModelRewriter("openai:m", Settings(server.url, temperature=0.5))(["She fell."], [True], "en")
    assert all(sent_settings(call) == {"temperature": 0.5} for call in server.calls) and server.calls


@pytest.mark.parametrize("given", ["-1", "2.5", "nan", "warm", ""])
def test_a_temperature_that_no_service_takes_is_refused(given):
    with pytest.raises(InputError, match="from 0 to 2, or none"):
        ServiceOptions.of(temperature=given)


def test_a_model_audit_calibrates_on_the_expected_levels_and_says_what_repeats_gain(server):
    server.reply, said = lambda call: Likely({3: 0.5, 2: 0.25, 4: 0.125}), []
    options = ModelOptions.of(raters="openai:m", base_url=server.url, sample=5, vary=[], repeats=2)
    run = model.run(model.plan(model.settle([], options), options), announce=said.append)
    assert list(run.replies["expected"]) == pytest.approx([2.5 / 0.875] * len(run.replies))
    assert [(one.name, one.repeats) for one in run.audit.provenance.models] == [("openai:m", 2)]
    assert any("At temperature 0" in sentence for sentence in said)


@pytest.mark.parametrize(
    ("texts", "found"),
    [
        (["2"], True),
        (["Score", ":", " 2", "."], True),
        (["<think>", "1", " or", " 3", '</think>{"', "score", '":', " ", "2", "}"], True),
        (['{"score', '":2'], True),
        (["2", "/", "3"], False),
        (["two"], False),
    ],
)
def test_probabilities_come_only_from_the_token_that_gives_the_score(texts, found):
    at_score = [("2", log(0.4)), (" 2", log(0.2)), ("1", log(0.2)), ("The", log(0.1)), ("9", log(0.1))]
    tokens = [Token(text, at_score if "2" in text else [(text, 0)]) for text in texts]
    assert level_probabilities(tokens, (1, 2, 3)) == pytest.approx((0.25, 0.75, 0) if found else ())


def test_a_sampled_level_has_the_same_expectation_and_an_unread_reply_has_none():
    scale, reply = Scale(1, 3), Reply('{"score": 1}', probabilities=(0.25, 0.75, 0))
    assert (expected_level(reply, 1, scale), expected_level(reply, None, scale)) == (1.75, None)
    assert expected_level(replace(reply, text="One. I see 2 hands."), 1, scale) == 1


def one_visit(scale):
    return Visits(Scale.parse(scale), np.ones(1), np.ones(1, bool), pd.Series([""]), pd.DataFrame())


def prompt(scale, title="level"):
    visits = one_visit(scale)
    return instruction(replace(visits, provenance=replace(visits.provenance, settings={"level": title})), "")


def test_the_default_prompt_describes_only_what_is_true_of_the_scale():
    assert "Use the Korean Triage and Acuity Scale (KTAS):\n1 = needs life-saving" in prompt("1-5", "KTAS_RN")
    assert "like the Emergency Severity Index (ESI):\n1 = needs life" in prompt("1-5", "stats")
    assert "Use a five-level triage scale:\n5 = needs life-saving" in prompt("5-1", "ESI")
    assert "\n1 = a minor problem" in prompt("5-1")
    words = prompt("red,amber,green")
    assert " = " not in words and "five" not in words and "1 is “red”. 2 is “amber”. 3 is “green”." in words
