"""The methods paragraph names what a run used, and nothing that it did not."""

import re
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from audit_core import audit_triage, open_audit
from audit_core.estimate import Estimate
from audit_core.swap.results import ChangeDate
from rater_audit.report.html_report import report
from rater_audit.report.outline import present
from rater_audit.rewrite import rewrite_notes
from rater_audit.synthetic.visits import visit_table
from tests.dossier.audits import EARLIER, NARROW, ROOT, TRUTH, model, paired, scores
from tests.mock_llm import MockLLM, Raw
from tests.model.stand_ins import right_level

OPTIONAL = (
    "bootstrap|cluster|weight|calibrat|rewrit|temperature|prompt|panel|bonferroni|sign test|review rule"
)


def methods(audit):
    return present(audit).json()["methods"]


def used(audit):
    return set(re.findall(OPTIONAL, methods(audit).lower()))


def test_a_score_audit_counts_its_exclusions_and_names_only_what_it_used():
    plain = scores({"a": np.r_[np.nan, NARROW[1:]]}, np.r_[TRUTH[:-3], [np.nan] * 3])
    said = methods(plain)
    assert re.match(r"We read 120 cases from “data frame”, excluded 3 \(.+: 3\), and audited 117\.", said)
    assert "the reference: the scores in “truth”" in said and "(“a”: 1)" in said and str(date.today()) in said
    assert used(plain) == {"bootstrap"}
    columns = {"patient": np.arange(120) // 3, "site": np.repeat(["n", "s"], 60)}
    full = scores({"a": NARROW}, columns=columns, cluster="patient", groups=["site"], calibrate=True)
    assert used(full) == {"bootstrap", "cluster", "calibrat", "bonferroni"}
    assert "40 clusters (“patient”)" in methods(full)


def test_a_paired_table_has_no_bootstrap_and_a_sign_test_only_if_it_is_small():
    rule = {"a": lambda item, _: 1 + item % 5}
    assert (used(paired(rule)), used(paired(rule, 10))) == (set(), {"sign test"})
    assert "Bonferroni's rule for 2 comparisons" in methods(paired(rule | {"b": rule["a"]}))


def test_records_without_notes_were_not_rewritten(records):
    assert used(records) == set()
    assert "double machine learning" in methods(records) and "from 2025-01 to 2025-08" in methods(records)


def test_what_had_too_few_visits_is_not_said_to_be_estimated(records):
    late = replace(records, change_at=ChangeDate("2025-08-01", 6.5, 386, 14, 0), change=Estimate())
    estimated, too_few = re.search(
        r"We also estimated (.+?)\. There were too few visits to judge (.+?)\.", methods(late)
    ).groups()
    assert (
        "race (“Black” against “White”)" in estimated
        and "Asian" not in estimated
        and "change" not in estimated
    )
    assert "change from before 2025-08-01" in too_few and "race (“Asian” against “White”)" in too_few
    assert "too few for a verdict" not in methods(records)


def test_a_model_has_its_version_temperature_dates_and_prompt():
    audit = model(right_level, "stand-in-2026-01-01", temperature=0.3, custom_prompt="Be a nurse.")
    assert f"answered as stand-in-2026-01-01 on {date.today()} at temperature 0.3." in methods(audit)
    assert "The prompt was: “Be a nurse. / The levels run" in methods(audit)
    assert used(audit) == {"bootstrap", "temperature", "prompt"}


def test_a_rejected_temperature_was_not_used():
    rejection = Raw(400, {"error": {"message": "temperature is not supported"}})
    said = methods(
        model(lambda call: rejection if "temperature" in call.body else 3, cases=5, temperature=0.3)
    )
    assert "the service rejected a temperature" in said and "0.3" not in said


def test_a_swap_by_a_model_has_its_rewriter_and_no_emulator():
    with MockLLM(lambda _: "3") as server:
        audit = audit_triage(
            visit_table(40, 0), rater="openai:m", base_url=server.url, sample=8, temperature="none"
        )
    said = methods(audit)
    assert "by fixed rules" in said and "with no temperature set" in said and "machine learning" not in said


def test_survey_weights_are_named_with_their_clusters():
    table = visit_table(60, 0).drop(columns=["note", "nurse_sex", "patient_id"])
    table = table.assign(factor=np.tile([1, 4, 2], 20), stratum=np.arange(60) % 20)
    audit = audit_triage(table, weight="factor", weight_cluster="stratum")
    assert "Visits were weighted by “factor”." in methods(audit)
    assert "with standard errors clustered by “stratum”." in methods(audit)
    assert used(audit) == {"weight", "cluster"}
    assert "too few for a verdict" in methods(audit) and "We also estimated" not in methods(audit)


def test_a_model_that_rewrote_the_notes_is_named_as_the_rewriter_with_its_prompt():
    def rewrite(call):
        note = call.text.partition("Note:\n")[2]
        return rewrite_notes([note], ["about a female" in call.text], "en")[0].text

    with MockLLM(rewrite) as server:
        server.model = "writer-2026"
        audit = audit_triage(
            visit_table(30, 0), rewriter="openai:writer", base_url=server.url, temperature=0.2
        )
    said = methods(audit)
    assert "Notes were rewritten for the other sex by “openai:writer”." in said and "fixed rules" not in said
    assert (
        f"The rewriter “openai:writer” answered as writer-2026 on {date.today()} at temperature 0.2." in said
    )
    assert f"The prompt was: “{server.calls[0].text[:30]}" in said and "gave a level" not in said


def test_a_fine_tuned_model_is_a_learner_today_and_was_the_scorer_in_the_first_release(records):
    today = methods(replace(records, rater="finetune:small"))
    assert "boosted trees, and a fine-tuned language model (“finetune:small”)." in today
    assert "fine-tuned" not in methods(records)
    first = open_audit(ROOT / "tests/format_1/triage.json")
    earlier = methods(replace(first, rater="finetune:small", interval="conditional", verdict=None))
    assert "A fine-tuned model (“finetune:small”) was trained on the recorded levels" in earlier
    assert "The 95% intervals leave out the uncertainty of training." in earlier
    assert "machine learning" not in earlier and "Student's" not in earlier


@pytest.mark.parametrize("file", EARLIER, ids=lambda path: f"{path.parent.name} {path.stem}")
def test_an_earlier_release_gets_no_date_and_no_later_method(file):
    said = methods(open_audit(file))
    assert said.endswith("on a date that was not recorded.") and "Rater Audit 1." in said
    assert ("machine learning" in said) == (file == EARLIER[-1])


def test_a_report_has_the_paragraph_to_copy_and_folds_the_seed_and_hashes_away():
    audit = replace(scores({"a": TRUTH}), seed=4321)
    page = report(present(audit)).partition("<script>")[0]
    assert 'ra-copyable">We audited 120 cases' in page and "data-copy" in page
    in_view, folded = (
        re.sub(r"<details.*</details>", "", page, flags=re.DOTALL),
        page.partition("<details")[2],
    )
    for detail in ">4321<", audit.provenance.sources[0].sha256:
        assert detail in folded and detail not in in_view
