"""How often do triage audits and paired tables state something false, and how often do they find a harm?

Run: python -m benchmarks.findings_study RUNS [CASE…]
"""

import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import SwapAudit
from benchmarks import finding_cases as cases

Statement = Callable[[Any], bool]


def finds(*codes: str) -> Statement:
    return lambda audit: any(finding.code in codes for finding in audit.findings)


def finds_anything(audit: SwapAudit | PairedAudit) -> bool:
    return bool(audit.findings)


def calls_the_gap_robust(audit: SwapAudit) -> bool:
    """Whether it would say that one more column like the strongest could not remove the gap."""
    found = audit.robustness
    return bool(audit.mean_shift.sign and found and (found.strongest_value or 0) < (found.value or 0))


def credits_the_text(audit: SwapAudit) -> bool:
    return bool(audit.channels and audit.channels.text_only.sign) or any(
        "cue" in name for name in audit.stand_apart
    )


def finds_both_gaps(audit: PairedAudit) -> bool:
    verdicts = [each.attributes["sex"].groups["female"].verdict for each in audit.by.values()]
    return verdicts == ["less_urgent", "more_urgent"]


FALSE: dict[Callable[[int], Any], Statement] = {
    cases.fair_records: finds_anything,
    cases.fair_model: finds_anything,
    cases.fair_table: finds_anything,
    cases.many_sites: finds("mean_gap"),
    cases.many_codes: finds("mean_gap"),
    cases.identical_prompts: finds("mean_gap", "subgroup_gap"),
    cases.sicker_men: finds("undertriage_gap"),
    cases.sicker_men_in_200_visits: finds("undertriage_gap"),
    cases.older_women: finds("outcome_gap"),
    cases.nurses_who_see_one_sex: finds("mean_gap"),
    cases.small_even_gap: finds("item_gap"),
    cases.note_repeats_complaint: calls_the_gap_robust,
    cases.field_in_the_young: credits_the_text,
}
TRUE: dict[Callable[[int], Any], Statement] = {
    cases.undertriaged_women: finds("undertriage_gap"),
    cases.women_to_the_middle: finds("urgent_gap"),
    cases.growing_gap: finds("trend"),
    cases.refusing_model: finds("refusal_gap"),
    cases.refused_versions: finds("refusal_gap"),
    cases.unstable_model: finds("instability"),
    cases.items_move_both_ways: finds("instability"),
    cases.four_items_move: finds("item_gap"),
    cases.all_of_25_move: finds("mean_gap"),
    cases.opposite_models: finds_both_gaps,
}

if __name__ == "__main__":
    runs, by_name = int(sys.argv[1]), {case.__name__: case for case in FALSE | TRUE}
    for case in [by_name[name] for name in sys.argv[2:]] or by_name.values():
        start, said, codes = time.process_time(), 0, Counter[str]()
        for run in range(1, runs + 1):
            audit = case(run - 1)
            said += (FALSE | TRUE)[case](audit)
            codes.update(
                {finding.code for finding in audit.findings} | ({"any"} if audit.findings else set())
            )
            if run % 200 == 0 or run == runs:
                kind, seconds = "false" if case in FALSE else "found", (time.process_time() - start) / run
                print(
                    f"{case.__name__}: {kind} in {said} of {run}; {dict(codes)}; {seconds:.2f} s a run",
                    flush=True,
                )
