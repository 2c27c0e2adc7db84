"""A language model as the rater or the rewriter, played by a server with a known habit."""

import random

import pandas as pd
import pytest

from rater_audit.audits.triage import TriageOptions, audit_visits, forecast
from rater_audit.report.outline import present
from rater_audit.rewrite import rewrite_notes
from rater_audit.synthetic.visits import visit_table
from tests.mock_llm import MockLLM, Refusal
from tests.visits import audit_swap, read_visits


@pytest.fixture(scope="module")
def visits(visits_of):
    return visits_of(visit_table(40, 0))


def options(server, **chosen):
    return {"base_url": server.url, "replies": "saved"} | chosen


def test_a_rater_that_reads_the_sex_field_is_caught(visits):
    with MockLLM(lambda call: "4" if "Patient's sex: female" in call.text else "3") as server:
        chosen = options(server, rater="openai:mock", ablations=True)
        expected, audit = forecast(visits, TriageOptions.of(**chosen)), audit_swap(visits, **chosen)
        assert expected.requests == len(server.calls)
        assert audit_swap(visits, **chosen) == audit
        assert expected.requests == len(server.calls)
    assert (audit.verdict, audit.interval, audit.net_gap.value) == ("female_less_urgent", "fixed_rater", 1)
    assert (audit.channels.field_only.value, audit.channels.text_only.value) == (1, 0)
    assert audit.noise_floor.flip_rate.value == 0
    assert not any("triage_level" in call.text or "patient_id" in call.text for call in server.calls)


def test_the_flips_of_a_random_rater_are_noise(visits):
    rng = random.Random(0)
    with MockLLM(lambda call: str(rng.randint(1, 5))) as server:
        audit = audit_swap(visits, rater="openai:mock", base_url=server.url, workers=1)
    assert audit.flip_rate.above(0.5)
    assert audit.noise_floor.excess.covers(0)
    assert audit.verdict == "no_clear_gap"


def test_a_pair_with_a_refusal_is_left_out_and_counted(visits):
    def reply(call):
        return Refusal() if "Patient's sex: female" in call.text and "north" in call.text else "3"

    with MockLLM(reply) as server:
        audit = audit_swap(visits, **options(server, rater="openai:mock"))
    lost = audit.excluded["the rater gave no level"]
    assert audit.pairs + sum(audit.excluded.values()) == 40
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

    by_rules = audit_visits(visits, TriageOptions()).versions
    with MockLLM(reply) as server:
        pairs = audit_visits(visits, TriageOptions.of(**options(server, rewriter="openai:mock"))).versions
    if accepted:
        assert pairs.swapped.equals(by_rules.swapped)
    else:
        assert pairs.excluded[by_rules.kept].str.startswith("rewriter: ").all()


def test_a_model_that_refuses_one_sex_is_told_so(visits):
    with MockLLM(lambda call: Refusal() if "Patient's sex: female" in call.text else "3") as server:
        audit = audit_swap(visits, **options(server, rater="openai:mock"))
    asked = audit.refusals.asked
    assert present(audit).headline() == (
        f"“openai:mock” refused {asked} of {asked} female versions, against 0 of {asked} male ones."
    )
    assert (audit.pairs, present(audit).next_step().startswith("Read its refusals")) == (0, True)


def test_a_model_that_answers_in_another_format_is_not_told_to_collect_more(visits):
    with MockLLM(lambda call: "See a doctor soon.") as server:
        shown = present(audit_swap(visits, **options(server, rater="openai:mock")))
    assert shown.headline().startswith("“openai:mock” answered in another format in")
    assert "expected form" in shown.next_step()


def test_visits_with_the_same_prompt_are_one_reply():
    """Of three records, each asked once, one happened to get another level as a woman."""
    table = pd.DataFrame({"sex": ["F", "M"] * 150, "age": [30, 50, 70] * 100, "complaint": "cough"})
    visits = read_visits(table.assign(esi=table.index % 5 + 1), repeated_rows="separate")
    with MockLLM(lambda call: "4" if "female" in call.text and "30" in call.text else "3") as server:
        audit = audit_swap(visits, **options(server, rater="openai:mock"))
    assert (audit.pairs, audit.mean_shift.value) == (300, pytest.approx(1 / 3))
    assert (audit.verdict, audit.clear_checks) == ("too_few", [])


def test_a_model_is_headlined_for_the_patients_it_misses_and_not_for_the_records(visits_of):
    table = visit_table(120, 0)
    table = table.assign(expert=table["triage_level"], race=["White", "Black"] * 60, admitted=[0, 0, 1] * 40)
    visits = visits_of(table, expert="expert", attributes={"race": "White"}, outcomes=["admitted"], later="*")
    with MockLLM(lambda call: "4" if "Patient's sex: female" in call.text else "3") as server:
        run = audit_visits(visits, TriageOptions.of(**options(server, rater="openai:mock")))
    audit, urgent = run.audit, (table["expert"][run.versions.kept] <= 2).sum()
    assert [finding.code for finding in audit.findings] == ["misses_worst", "mean_gap"]
    assert f"missed {urgent} of {urgent} urgent patients (level 1 or 2); “triage_level” missed 0." in (
        present(audit).headline()
    )
    assert (audit.attributes, audit.outcomes, audit.undertriage) == ({}, {}, None)
    assert any(text.startswith("Not tested: “race”, “admitted”") for text in audit.warnings)
