"""An audit as the JSON that scripts read. Its keys: docs/command-line.md."""

from dataclasses import asdict, replace
from typing import Any

from audit_core.ordinal.audit import compare_raters
from audit_core.ordinal.results import Positions, ScoreAudit
from audit_core.present import score_sections, score_sentences
from audit_core.present.outline import View
from audit_core.present.record import Audit
from audit_core.present.swap_sentences import LIMIT, Story


def plain_data(audit: Audit, view: View) -> dict[str, Any]:
    marks = {"synthetic": audit.provenance.synthetic}
    if not isinstance(audit, ScoreAudit):
        return (
            {"finding": Story(audit).headline(), "limit": LIMIT}
            | marks
            | asdict(audit, dict_factory=_without_absent)
        )
    data = asdict(replace(audit, positions=Positions([], {}, None)), dict_factory=_without_absent)
    del data["positions"]
    for name, screening in score_sections.screenings(audit, view.cutoff, view.prevalence).items():
        data["raters"][name]["screening"] = asdict(screening)
    if view.yardstick:
        others = [name for name in audit.raters if name != view.yardstick]
        data["comparisons"] = [asdict(compare_raters(audit, view.yardstick, name)) for name in others]
    return {"finding": score_sentences.headline(audit)} | marks | data


def _without_absent(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """Calibration's keys appear only where it was asked for."""
    return {key: value for key, value in fields if value is not None or not key.startswith("calibrat")}
