"""Completes a study from the scores themselves, once it is known who gave them: above all, its scale."""

from dataclasses import replace

import numpy as np

from audit_core.arrays import Floats
from audit_core.scale import MAX_LEVELS, Scale
from rater_audit.files import declared
from rater_audit.questions import Answers
from rater_audit.study.apply import values
from rater_audit.study.apply.score_cases import CaseScores, case_rows
from rater_audit.study.apply.scorers import Scorer, cells_of, find_scorers
from rater_audit.study.propose import off_scale, score_checks
from rater_audit.study.propose.direction import propose_worst
from rater_audit.study.propose.ids import ask_about_rounded_ids
from rater_audit.study.propose.names import is_named_for_triage
from rater_audit.study.propose.patterns import correlation
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.scales import known_scale, labelled_codes

_THIN_END = 0.05  # a reference with fewer of its cases at an end may have missed the next level by chance


def propose_from_scores(proposal: Proposal, scale: Scale) -> None:
    """Fill in the scale and its direction, and ask about failed ratings, other scales and pooled conditions.

    `scale` is the study's own, or else that of the reference alone. Failed ratings are asked about first, since
    they would distort every other check.
    """
    score_checks.propose_whose_failures(proposal)
    study, everyone = proposal.study, find_scorers(proposal)
    cases, references = case_rows(proposal, everyone), [each for each in everyone if each.is_reference]
    scores = cases.scores(proposal, everyone, scale)
    if not (scale.offsets(scores.reference) >= 0).any():
        return proposal.change(scale=scale)
    score_checks.ask_about_failures(proposal, cases, scores, scale)
    if not (study.scale or scale.names):
        _ask_about_label_order(proposal, everyone)
    if proposal.questions:
        return ask_about_rounded_ids(proposal)
    if not study.scale:
        if not declared.category_order(proposal.frame[references[0].column]):
            for_triage = is_named_for_triage(*(name for s in references for name in (s.name, s.column)))
            scale = _widened(scale, scores, for_triage)
            proposal.change(off_scale=())
        proposal.change(scale=(scale := replace(scale, worst="low")))
    propose_worst(proposal, references, scores.reference, scale)
    rescaled = [*study.rater_ranges, *_ask_about_ranges(proposal, scores, scale)]
    strays = off_scale.stray_scores(proposal, [each for each in everyone if each.name not in rescaled], scale)
    for value, rows in off_scale.unknown_strays(proposal, strays).items():
        off_scale.ask_about_strays(proposal, f"scale_in_doubt:{value}", {value: rows})
    if study.audit == "scores" and cases.case is None:
        score_checks.propose_conditions(proposal, cases, scores, scale)
    ask_about_rounded_ids(proposal)


def is_on_another_scale(scores: Floats, reference: Floats, scale: Scale) -> bool:
    """Whether scores are shares, or run over a far wider, far narrower or shifted range than the scale."""
    given, _ = values.without_codes(scores)
    given, span = given[~np.isnan(given)], scale.size - 1
    if scale.names or len(np.unique(given)) < 3:
        return False
    if scale.size > 2 and given.min() >= 0 and given.max() <= 1:
        return True
    outside = given[abs(given - np.clip(given, scale.low, scale.high)) >= 1]
    share, width = len(outside) / len(given), np.ptp(given) / span
    if len(np.unique(outside)) > 1:
        return bool(share > 0.4 or (share > 0.1 and width >= 1.4))
    is_shifted = share > off_scale.SLIPS and width == 1  # such as 0 to 4 for 1 to 5
    is_short = span >= 9 and given.max() <= scale.low + span / 2 and np.nanmean(reference > given.max()) > 0.2
    return bool((is_shifted or is_short) and correlation(reference, scores) > 0.5)


def _widened(scale: Scale, scores: CaseScores, for_triage: bool) -> Scale:
    """The reference's scale with the further levels that raters use.

    Such a level counts if raters give it to cases near that end, or if the reference has few cases at the end.
    A 0 given to all kinds of case stays outside, since it is a common code for a failure.
    """
    if scale.names:
        return scale
    reference, five_levels = scores.reference, for_triage and scale.low >= 1 and scale.high <= 5
    ends, reach = {-1: scale.low, 1: scale.high}, max(1, (scale.size - 1) // 4)
    on_scale = reference[scale.offsets(reference) >= 0]
    for own in (own for own in scores.raters.values() if not is_on_another_scale(own, reference, scale)):
        for step, end in (-1, scale.low), (1, scale.high):
            is_thin = np.mean(abs(on_scale - end) < reach - 0.5) < _THIN_END * reach
            halfway = abs(on_scale.mean() - end) / 2
            for level in np.unique(own[(own % 1 == 0) & ((own - end) * step > 0)])[::step]:
                cases = reference[own == level]
                follows = np.isfinite(cases).any() and abs(np.nanmean(cases) - end) < halfway
                often = len(cases) > max(1, off_scale.SLIPS * len(own))
                plausible = (is_thin and (follows or level != 0)) or (follows and often)
                allowed = 1 <= level <= 5 if five_levels else plausible and min(0, scale.low) <= level != 101
                if allowed and 0 < (level - ends[step]) * step <= reach:
                    ends[step] = int(level)
    return Scale(ends[-1], ends[1]) if ends[1] - ends[-1] < MAX_LEVELS else scale


def _ask_about_ranges(proposal: Proposal, scores: CaseScores, scale: Scale) -> list[str]:
    """Ask about each rater or member of a panel whose scores run the other way or over another range, and name them."""
    misfits = []
    for name, own in (scores.panel | scores.raters).items():
        falls = _runs_the_other_way(own, scores.reference, scale)
        elsewhere = is_on_another_scale(own, scores.reference, scale)
        if name in proposal.study.rater_ranges or not (falls or elsewhere):
            continue
        misfits.append(name)
        code, seen = "reversed_rater", "fall as the reference rises"
        ranges: list[tuple[float, float]] = [(scale.low, scale.high)]
        if elsewhere:
            given, _ = values.without_codes(own)
            low, high = np.nanmin(given), np.nanmax(given)
            code, seen = "other_scale", f"run from {low:g} to {high:g}, and the reference's scale is {scale}"
            ranges = [(low, high), (0, 1)] if low >= 0 and high <= 1 else [(low, high)]
        answers: dict[str, dict[str, object]] = {}
        for first, last in (ends[::-1] if falls else ends for ends in ranges):
            meaning = f"Its {first:g} stands for {scale.low}, and its {last:g} for {scale.high}"
            answers[meaning] = {"rater_ranges": {name: f"{first:g}..{last:g}"}}
        answers["Audit the scores as they are written"] = {"confirm": [f"{code}:{name}"]}
        if name in scores.raters and len(scores.raters) > 1 and proposal.study.audit == "scores":
            answers["It is no rater"] = {"raters": [other for other in scores.raters if other != name]}
        text = f"The scores of “{name}” {seen}. Taken as they are, most would be errors. What do they mean?"
        proposal.ask(f"{code}:{name}", text, answers, independent=True)
    return misfits


def _runs_the_other_way(scores: Floats, reference: Floats, scale: Scale) -> bool:
    """Whether scores fall as the reference rises, over enough levels to show it."""
    levels = (len(np.unique(each[~np.isnan(each)])) for each in (scores, reference))
    return not scale.names and min(levels) >= min(4, scale.size) and correlation(reference, scores) < -0.6


def _ask_about_label_order(proposal: Proposal, scorers: list[Scorer]) -> None:
    """Ask about labelled codes whose last stands apart, as a level does that was added to a form later."""
    columns = [cells_of(proposal, scorer) for scorer in scorers]
    labels = labelled_codes(columns, proposal.missing_codes(scorers[0].column))
    codes, names = list(labels), list(labels.values())
    can_be_a_scale = len(set(names)) == len(names) >= 3 and "," not in "".join(names)
    if not can_be_a_scale or codes[-1] - codes[-2] == 1 or known_scale(names):
        return
    text = (
        f"The codes of “{scorers[0].name}” skip a number: {', '.join(f'{c:g} {name}' for c, name in labels.items())}. "
        f"Every error is measured along their order. Where does “{names[-1]}” belong?"
    )
    missing = [f"{title}={codes[-1]:g}" for title in dict.fromkeys(scorer.column for scorer in scorers)]
    answers: Answers = {
        "The codes are the levels": {"confirm": ["label_order"]},
        f"“{names[-1]}” is no score": {"missing": missing},
        **off_scale.scale_answers(proposal.study, off_scale.each_place(names[:-1], names[-1]), False),
    }
    proposal.ask("label_order", text, answers, independent=True)
