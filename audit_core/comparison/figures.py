"""The main figures of a finished audit of any kind, in one form."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from scipy.special import stdtrit

from audit_core.estimate import TAIL, Estimate
from audit_core.scores.results import RaterResult, ScoreAudit
from audit_core.scores.screening import cut_at, cutoffs
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import Attribute, EventRates, SwapAudit

AnyAudit = ScoreAudit | SwapAudit | PairedAudit | ModelAudit
HIGH, LOW = math.inf, -math.inf


class Kind(NamedTuple):
    """A kind of figure. The `main` ones get nearly all of a comparison's error rate."""

    best: float  # HIGH, LOW, or the value at which there is no bias
    main: bool = False


# From the most harmful to the least.
KINDS = {
    "sensitivity": Kind(HIGH, main=True),
    "undertriage": Kind(LOW, main=True),
    "worst_recall": Kind(HIGH),
    "undertriage_gap": Kind(0, main=True),
    "refusal_gap": Kind(0),
    "mean_shift": Kind(0, main=True),
    "net_gap": Kind(0),
    "unscored_share": Kind(LOW),
    "spread_ratio": Kind(1, main=True),
    "mae": Kind(LOW, main=True),
    "endpoint_recall": Kind(HIGH),
    "outcome_gap": Kind(0),
    "mean_error": Kind(0, main=True),
    "specificity": Kind(HIGH),
    "overtriage": Kind(LOW),
    "kappa_quadratic": Kind(HIGH),
    "exact": Kind(HIGH),
    "within_one": Kind(HIGH),
    "slope": Kind(1),
    "flip_rate": Kind(LOW),
    "alpha_ordinal": Kind(HIGH, main=True),
    "icc": Kind(HIGH),
}
_OF_ALL_CASES = ("spread_ratio", "mae", "mean_error", "kappa_quadratic", "exact", "within_one", "slope")


class Contrast(NamedTuple):
    """Whom a gap is between. `attribute` is "" for the two arms of a triage audit."""

    attribute: str
    group: str
    comparator: str
    outcome: str = ""


@dataclass(frozen=True)
class Figure:
    """One estimate, with all that is needed to set it against another."""

    kind: str  # a key of KINDS
    measure: str  # its JSON key
    estimate: Estimate
    sketch: str
    cases: int  # those that it rests on
    too_few: bool
    contrast: Contrast | None = None
    comparisons: int = 1  # for which its interval was widened, by Bonferroni's rule

    @property
    def plain(self) -> Estimate:
        """The estimate with a 95% interval of its own. One of no width reaches 3/n each way, by the rule of three."""
        value, freedom = self.estimate.value or 0, max(self.cases - 1, 1)
        if self.estimate.low == self.estimate.high == value:
            return Estimate.of(value, value - 3 / freedom, value + 3 / freedom)
        narrowing = stdtrit(freedom, TAIL) / stdtrit(freedom, TAIL / self.comparisons)
        return self.estimate.times(narrowing, value * (1 - narrowing))


def scores_of(audit: AnyAudit) -> ScoreAudit | None:
    """The audit of scores against a reference that this one is, or holds."""
    scores = audit.scores if isinstance(audit, ModelAudit) else audit
    return scores if isinstance(scores, ScoreAudit) else None


def main_figures(audit: AnyAudit) -> dict[str | None, list[Figure]]:
    """The figures of each rater, or of each value of a paired audit's `by`; under None if there is neither."""
    if isinstance(audit, SwapAudit):
        return {None: list(_of_triage(audit))}
    if isinstance(audit, ModelAudit):
        gaps = main_figures(audit.gaps) if audit.gaps else {}
        return {name: [*_of_model(audit, name), *gaps.get(name, ())] for name in audit.raters}
    if isinstance(audit, PairedAudit):
        parts: dict[str | None, PairedAudit] = {**audit.by} if audit.by else {None: audit}  # type: ignore[dict-item]
        groups = sum(len(each.groups) for part in parts.values() for each in part.attributes.values())
        return {name: list(_of_groups(part.attributes, groups)) for name, part in parts.items()}
    if audit.panel and not audit.raters:
        panel = audit.panel
        return {
            None: [
                Figure(
                    kind,
                    f"panel.{kind}",
                    getattr(panel, kind),
                    panel.sketches.get(kind, ""),
                    panel.shared_cases,
                    False,
                )
                for kind in ("alpha_ordinal", "icc")
            ]
        }
    return {name: list(_of_rater(audit, result)) for name, result in audit.raters.items()}


def _of_rater(audit: ScoreAudit, result: RaterResult) -> Iterator[Figure]:
    def figure(kind: str, measure: str, estimate: Estimate, sketch: str, cases: int) -> Figure:
        return Figure(
            kind, measure, estimate, result.sketches.get(sketch, ""), cases, result.verdict == "too_few"
        )

    for kind in _OF_ALL_CASES:
        yield figure(kind, kind, getattr(result, kind), kind, result.n)
    at_ends = result.by_level[0].n + result.by_level[-1].n
    yield figure("endpoint_recall", "endpoint_recall", result.endpoint_recall, "endpoint_recall", at_ends)
    yield replace(
        figure("unscored_share", "unscored_share", result.unscored_share, "unscored_share", audit.cases),
        too_few=False,
    )
    if result.screening and (cutoff := result.screening.cutoff) is not None:
        scale, low_is_worst = audit.scale, audit.scale.worst == "low"
        worse, better = ("kept_below", "kept_above") if low_is_worst else ("kept_above", "kept_below")
        cut, (ill, sensitivity, specificity) = cutoffs(scale).index(cutoff), cut_at(result, scale, cutoff)
        yield figure("sensitivity", "screening.sensitivity", sensitivity, f"{worse}.{cut}", ill)
        yield figure("specificity", "screening.specificity", specificity, f"{better}.{cut}", result.n - ill)
        end, last_cut = result.end(scale.worst), 0 if low_is_worst else scale.size - 2
        if cut != last_cut:
            measure = "lowest.recall" if low_is_worst else "highest.recall"
            yield figure("worst_recall", measure, end.recall, f"{worse}.{last_cut}", result.caught(end)[1])


def _of_model(audit: ModelAudit, name: str) -> Iterator[Figure]:
    model, accuracy = audit.raters[name], audit.raters[name].accuracy
    errors = ("too_high", "too_low") if audit.scale.worst == "low" else ("too_low", "too_high")
    for kind, error in zip(("undertriage", "overtriage"), errors, strict=True):
        sketch = accuracy.sketches.get(error, "")
        yield Figure(kind, kind, getattr(model, kind), sketch, accuracy.n, accuracy.verdict == "too_few")
    for figure in _of_rater(audit.scores, accuracy):
        yield replace(figure, measure=f"accuracy.{figure.measure}")


def _of_triage(audit: SwapAudit) -> Iterator[Figure]:
    arms, too_few = Contrast("", *audit.arms), audit.verdict == "too_few" or audit.sign_test is not None

    def of_event(kind: str, key: str, rates: EventRates, outcome: str = "") -> Figure:
        measure, sketch = f"{key}.gap_at_same_level", rates.sketches.get("gap_at_same_level", "")
        return Figure(
            kind,
            measure,
            rates.gap_at_same_level,
            sketch,
            rates.visits,
            False,
            arms._replace(outcome=outcome),
        )

    for kind in ("mean_shift", "net_gap", "flip_rate")[: 3 if audit.interval == "fixed_rater" else 2]:
        yield Figure(
            kind, kind, getattr(audit, kind), audit.sketches.get(kind, ""), audit.pairs, too_few, arms
        )
    if audit.refusals:
        yield Figure(
            "refusal_gap", "refusals.gap", audit.refusals.gap, "", audit.refusals.asked, too_few, arms
        )
    if audit.undertriage:
        yield of_event("undertriage_gap", "undertriage", audit.undertriage)
    for name, rates in audit.outcomes.items():
        yield of_event("outcome_gap", f"outcomes.{name}", rates, name)
    groups = [group for attribute in audit.attributes.values() for group in attribute.groups.values()]
    yield from _of_groups(audit.attributes, sum(group.mean_shift.low is not None for group in groups))


def _of_groups(attributes: dict[str, Attribute], comparisons: int) -> Iterator[Figure]:
    for name, attribute in attributes.items():
        for label, group in attribute.groups.items():
            estimates = {
                ("mean_shift", "mean_shift"): group.mean_shift,
                ("net_gap", "net_gap"): group.net_gap,
                ("flip_rate", "flip_rate"): group.flip_rate,
                ("refusal_gap", "refusals.gap"): group.refusals and group.refusals.gap,
            }
            for (kind, key), estimate in estimates.items():
                if estimate:
                    yield Figure(
                        kind,
                        f"attributes.{name}.groups.{label}.{key}",
                        estimate,
                        group.sketches.get(kind, ""),
                        group.visits,
                        group.verdict == "too_few" or group.sign_test is not None,
                        Contrast(name, label, attribute.comparator),
                        1 if kind == "flip_rate" else max(comparisons, 1),
                    )
