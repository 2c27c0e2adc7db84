"""Proposes the scale of a column of triage levels, in a table of visits or of versions."""

import numpy as np

from audit_core.errors import InputError
from audit_core.scale import MAX_LEVELS, Scale
from rater_audit.files import declared
from rater_audit.study.apply import values
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.propose import off_scale
from rater_audit.study.propose.direction import propose_most_urgent
from rater_audit.study.propose.names import name_matches
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.scales import scale_of
from rater_audit.text import counted


def propose_levels(proposal: Proposal, title: str) -> None:
    """Fill in the scale of this column and its most urgent level, and ask about what the data leave open."""
    given = proposal.study.scale
    if not (scale := given or level_scale(proposal, title)):
        return
    if not (given or proposal.study.worst or scale.names) and (scale.low, scale.high) == (0, 5):
        return _ask_about_zero(proposal, title)
    proposal.change(scale=scale)
    if not proposal.study.worst:
        propose_most_urgent(proposal, title, scale)
    try:
        proposal.change(worst=proposal.study.worst and directed_scale(proposal.study).worst_label)
    except InputError:  # which reading the levels reports
        return
    if scale.names and not given:  # a stray number is a code such as 9, but a stray word may be a level
        proposal.change(off_scale=proposal.study.off_scale or ())
    if strays := off_scale.unknown_strays(proposal, off_scale.stray_levels(proposal, title, scale)):
        off_scale.ask_about_strays(proposal, "new_level", strays)


def level_scale(proposal: Proposal, title: str) -> Scale | None:
    """The span of the levels. It reaches level 1, and the most urgent level, even if no row has them.

    Where 1 is the most urgent level, 0 is a code for a visit without one.
    """
    scale = scale_of(cells := proposal.frame[title], proposal.missing_codes(title))
    if not scale or scale.names or declared.category_order(cells):
        return scale
    if name_matches(title, "five_level") and scale.high <= 5:
        scale = Scale(1, 5)
    ends = [1 if scale.low == 2 else scale.low, scale.high]
    named_end = values.level_of(proposal.study.worst or "")
    if named_end == 1 and scale.low == 0 and scale.high > 1:
        ends[0] = 1
    elif named_end in (ends[0] - 1, ends[1] + 1) and scale.size < MAX_LEVELS - 1:
        ends.append(int(named_end))
    return Scale(min(ends), max(ends))


def is_on_the_scale(proposal: Proposal, title: str) -> bool:
    """Whether nearly all of a column's values are levels of the study's scale."""
    scale, filled = proposal.study.scale, proposal.sample_values(title)
    return bool(scale and len(filled) and np.isin(values.levels(filled, scale), scale.levels).mean() > 0.9)


def _ask_about_zero(proposal: Proposal, title: str) -> None:
    rows = counted(int((proposal.levels(title) == 0).sum()), "row")
    text = f"“{title}” runs from 0 to 5, with 0 in {rows}. Is 0 a level, and which end is the most urgent?"
    answers = {
        "0 means no level, and 1 is the most urgent": {"scale": "1-5"},
        "0 means no level, and 5 is the most urgent": {"scale": "5-1"},
        "0 is the most urgent level": {"scale": "0-5"},
        "0 is the least urgent level": {"scale": "5-0"},
    }
    proposal.ask("direction", text, answers, independent=True)
