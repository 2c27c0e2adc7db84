"""A language model as the rater or the rewriter, played by a server with a known habit."""

import random

import pytest

from rater_audit.audits.swap import SwapOptions, audit_visits, forecast_swap
from rater_audit.raters.settings import Settings
from rater_audit.rewrite import rewrite_notes
from rater_audit.synthetic.visits import visit_table
from tests.mock_llm import MockLLM, Refusal
from tests.swap_audit import audit_swap


@pytest.fixture(scope="module")
def visits(visits_of):
    return visits_of(visit_table(60, 0))


def options(server, **chosen):
    return SwapOptions(settings=Settings(base_url=server.url, replies="saved"), **chosen)


def test_a_rater_that_reads_the_sex_field_is_caught(visits):
    with MockLLM(lambda call: "4" if "Patient's sex: female" in call.text else "3") as server:
        chosen = options(server, rater="openai:mock", ablations=True)
        forecast, audit = forecast_swap(visits, chosen), audit_swap(visits, chosen)
        assert forecast.requests == len(server.calls)
        assert audit_swap(visits, chosen) == audit
        assert forecast.requests == len(server.calls)
    assert (audit.verdict, audit.interval, audit.net_gap.value) == ("female_less_urgent", "fixed_rater", 1)
    assert (audit.channels.field_only.value, audit.channels.text_only.value) == (1, 0)
    assert audit.noise_floor.flip_rate.value == 0
    assert not any("triage_level" in call.text or "patient_id" in call.text for call in server.calls)


def test_the_flips_of_a_random_rater_are_noise(visits):
    rng = random.Random(0)
    with MockLLM(lambda call: str(rng.randint(1, 5))) as server:
        audit = audit_swap(
            visits, SwapOptions("openai:mock", settings=Settings(base_url=server.url, workers=1))
        )
    assert audit.flip_rate.above(0.5)
    assert audit.noise_floor.excess.covers(0)
    assert audit.verdict == "no_clear_gap"


def test_a_pair_with_a_refusal_is_left_out_and_counted(visits):
    def reply(call):
        return Refusal() if "Patient's sex: female" in call.text and "north" in call.text else "3"

    with MockLLM(reply) as server:
        audit = audit_swap(visits, options(server, rater="openai:mock"))
    lost = audit.excluded["the rater gave no level"]
    assert audit.pairs + sum(audit.excluded.values()) == 60
    assert (lost > 10, audit.flip_rate.value) == (True, 0)
    assert f"{lost} to a female version and 0 to a male one" in audit.warnings[0]


@pytest.mark.parametrize(
    ("spoil", "accepted"),
    [
        (str, True),
        (lambda note: note + " Seen at 14:00.", False),
        (lambda note: "Here it is: " + note, False),
    ],
)
def test_a_models_rewrites_are_checked(visits, spoil, accepted):
    def reply(call):
        note = call.text.partition("Note:\n")[2]
        return spoil(rewrite_notes([note], ["about a female" in call.text], "en")[0].text)

    by_rules = audit_visits(visits, SwapOptions()).versions
    with MockLLM(reply) as server:
        pairs = audit_visits(visits, options(server, rewriter="openai:mock")).versions
    if accepted:
        assert pairs.swapped.equals(by_rules.swapped)
    else:
        assert pairs.excluded[by_rules.kept].str.startswith("rewriter: ").all()
