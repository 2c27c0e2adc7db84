"""Every section of an audit, in reading order, for the report and the command line."""

from dataclasses import dataclass

from audit_core.ordinal.results import ScoreAudit
from audit_core.present import record, score_sections, swap_sections
from audit_core.present.blocks import Section
from audit_core.present.record import Audit


@dataclass(frozen=True)
class View:
    """A reader's choices about a finished central-tendency audit. None needs a rerun."""

    cutoff: int | None = None
    prevalence: float | None = None
    yardstick: str | None = None
    shares: bool = False


def sections(audit: Audit, view: View) -> list[Section]:
    if isinstance(audit, ScoreAudit):
        found = _score_sections(audit, view)
    else:
        found = [swap_sections.findings(audit)]
        if audit.pairs:
            found += [
                *swap_sections.sources(audit),
                *swap_sections.subgroups(audit),
                swap_sections.emulator(audit),
            ]
    return [*found, record.rows(audit), record.method(audit)]


def _score_sections(audit: ScoreAudit, view: View) -> list[Section]:
    found = [
        score_sections.findings(audit, shares=view.shares, across_most=2),
        score_sections.totals(audit),
        score_sections.cost(audit, view.cutoff, view.prevalence),
    ]
    if audit.prompt_changes:
        found.append(score_sections.prompts(audit))
    if view.yardstick and (others := [name for name in audit.raters if name != view.yardstick]):
        found.append(score_sections.comparison(audit, view.yardstick, others))
    raters = {name: audit.raters[name] for name in score_sections.most_worrying(audit)}
    found += [score_sections.subgroups(audit, name) for name, result in raters.items() if result.by_group]
    found += [
        score_sections.calibration(audit, name, view.shares) for name, r in raters.items() if r.calibrated
    ]
    return found
