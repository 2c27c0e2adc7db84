"""Plans a study, from stated assumptions or from a saved audit."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import BeforeValidator, Field

from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.planning import POWER, GapPlan, Z, error_with_gap, plan_gap, round_up
from audit_core.pull_power import PullPlan, fitted_noise, plan_pull, usual_noise
from audit_core.scale import Scale
from audit_core.scores.agreement import FEWEST_CASES
from audit_core.scores.notices import PULL
from audit_core.scores.results import ScoreAudit
from audit_core.swap.results import FEWEST_FOR_AN_EMULATOR, SwapAudit
from rater_audit import saved
from rater_audit.audits.options import Flag, Options, WrittenScale
from rater_audit.report.wording import percent

USUAL_NOISE = 0.73  # levels that the record leaves unexplained: gives the interval of NHAMCS 2019
LONG_SCALE = 12  # levels, from which the mix may be given for equal bands
Like: TypeAlias = ScoreAudit | SwapAudit | Path | str | None
A = TypeVar("A", ScoreAudit, SwapAudit)


def _as_numbers(mix: Any) -> Any:
    if not isinstance(mix, str):
        return mix
    try:
        return tuple(map(float, re.split(r"[\s,;%]+", mix.strip(" ,;%"))))
    except ValueError:
        raise ValueError("write it as numbers with commas between, such as 3,5,10,20,30,32") from None


Mix: TypeAlias = Annotated[Any, BeforeValidator(_as_numbers), Flag(metavar="3,5,10,…")]


class PlanOptions(Options):
    power: float = Field(default=POWER, ge=0.5, le=0.99)
    """The chance of finding it that you want. By default 0.8."""


class PullOptions(PlanOptions):
    scale: Annotated[WrittenScale | None, Flag(metavar="0-5")] = None
    """The lowest and highest level. By default 0-5."""
    mix: Mix = None
    """How common each reference level is, lowest first, as counts or shares. By default all are alike."""
    pull: float = Field(default=PULL, gt=0, lt=1)
    """The share of each case's distance from the middle that the rater keeps. By default 0.8."""
    noise: float | None = Field(default=None, gt=0, le=100)
    """The standard deviation of the rater's random error, in levels. By default 0.5 on a short scale."""


class GapOptions(PlanOptions):
    gap: float = Field(default=0.02, ge=-10, le=10)
    """The mean shift to find, in levels. By default 0.02, which is 20 in 1,000 visits."""
    noise: float | None = Field(default=None, gt=0, le=100)
    """The standard deviation of the level among visits with a similar record. By default 0.73."""
    female_share: float | None = Field(default=None, gt=0, lt=1)
    """The share of women among visits with a similar record. By default 0.5."""


def plan_scores(options: PullOptions, like: Like = None) -> PullPlan:
    """The cases needed to find a pull. A saved audit gives the scale, mix and noise that `options` leave out."""
    audit = _opened(like, ScoreAudit, "scores or drawings")
    scale, mix, noise = options.scale or (audit.scale if audit else Scale(0, 5)), options.mix, options.noise
    origin = "as given" if noise else "a default"
    if audit:
        if scale.size != audit.scale.size:
            raise InputError(
                f"The saved audit is on the scale {audit.scale}, not {scale}. Leave the scale out."
            )
        mix = audit.reference_counts if mix is None else mix
        judged = {name: r for name, r in audit.raters.items() if r.n >= FEWEST_CASES}
        if judged and noise is None:
            noise, name = max((fitted_noise(result.confusion), name) for name, result in judged.items())
            origin = f"as “{name}” in the saved audit" + (", its noisiest rater" if len(judged) > 1 else "")
    plan = plan_pull(_checked_mix(mix, scale), options.pull, noise or usual_noise(scale.size), options.power)
    shares = ", ".join(
        f"{label}: {percent(share)}" for label, share in zip(scale.labels, plan.mix, strict=True)
    )
    assumptions = {
        "Scale": str(scale),
        "Reference levels": "equally common" if mix is None else shares,
        "Pull": f"the rater keeps {plan.pull:g} of each case's distance from the middle",
        "Rater's noise": f"a standard deviation of {plan.noise:g} levels ({origin}), then rounded to a level",
        "Cases": "independent, all scored, against one reference without error",
    }
    return replace(plan, assumptions=assumptions, notices=_synthetic(audit))


def plan_triage(options: GapOptions, like: Like = None) -> GapPlan:
    """The visits needed to find a gap. A saved audit gives the width of its interval in place of assumptions."""
    if not abs(options.gap) >= 1e-4:
        raise InputError("The gap to find must be at least 0.0001 of a level, such as 0.02.")
    if audit := _opened(like, SwapAudit, "triage"):
        if options.noise or options.female_share:
            raise InputError(
                "A saved audit takes the place of the noise and the share of women. Give one or the other."
            )
        return _plan_like(audit, options)
    if abs(options.gap) >= 1 and not options.noise:
        raise InputError(
            f"The gap is in levels, so {options.gap:g} would move every visit. For {options.gap:g}% of visits, give "
            f"{options.gap / 100:g}. On a long scale, give the noise too."
        )
    noise, women = options.noise or USUAL_NOISE, options.female_share or 0.5
    plan = plan_gap(options.gap, noise / (women * (1 - women)) ** 0.5, options.power, FEWEST_FOR_AN_EMULATOR)
    assumptions = {
        "Unexplained spread of the level": f"a standard deviation of {noise:g} levels among visits with a similar record"
        + ("" if options.noise else " (a default, as in NHAMCS 2019)"),
        "Women": f"{percent(women)} of visits with a similar record"
        + ("" if options.female_share else " (a default)"),
        "Visits": "independent, and audited by the built-in emulator",
    }
    return replace(plan, assumptions=assumptions)


def _plan_like(audit: SwapAudit, options: GapOptions) -> GapPlan:
    shift, fixed = audit.mean_shift, audit.interval == "fixed_rater"
    if shift.low is None or shift.high is None or audit.interval == "conditional":
        raise InputError("That audit has no full interval to plan from. Use another, or leave it out.")
    error = (shift.high - shift.low) / 2 / Z * audit.pairs**0.5
    shown = abs(shift.value or 0) if shift.sign else 0
    with_gap = error_with_gap(error, options.gap, shown, 1 if fixed else 0.5)
    plan = plan_gap(options.gap, with_gap, options.power, FEWEST_CASES if fixed else FEWEST_FOR_AN_EMULATOR)
    assumptions = {
        "Visits": f"like the {audit.pairs:,} of the saved audit, with as many for each patient and site",
        "Standard error": f"{error / audit.pairs**0.5:.3g} of a level there, falling with the root of the visits",
    }
    if audit.rows > audit.pairs:
        rows = round_up(plan.visits * audit.rows / audit.pairs)
        assumptions["Rows to collect"] = (
            f"about {rows:,}, if {percent(audit.pairs / audit.rows)} can be used again"
        )
    notices = _synthetic(audit)
    if audit.verdict == "too_few" or (fixed and (audit.flip_rate.value or 0) * audit.pairs < 10):
        text = "The saved audit has few visits, or few whose level changed, so this plan is rough."
        notices.append(Notice("rough_plan", text))
    if not fixed and audit.estimator == "additive":
        text = "An earlier estimator made the saved audit, and its interval can be too narrow. Plan for more."
        notices.append(Notice("earlier_estimator", text))
    return replace(plan, assumptions=assumptions, notices=notices)


def _opened(like: Like, kind: type[A], of: str) -> A | None:
    audit = saved.read_audit(like) if isinstance(like, Path | str) else like
    if audit is not None and not isinstance(audit, kind):
        raise InputError(f"This plan needs a saved audit of {of}, and that one is of another kind.")
    return audit


def _synthetic(audit: ScoreAudit | SwapAudit | None) -> list[Notice]:
    text = "The saved audit is of synthetic data, so the plan holds only for such data."
    return [Notice("synthetic_plan", text)] if audit and audit.provenance.synthetic else []


def _checked_mix(mix: Any, scale: Scale) -> tuple[float, ...]:
    """A weight for each level. On a long scale, fewer numbers stand for equal bands."""
    weights = [1.0] * scale.size if mix is None else [float(weight) for weight in mix]
    if not (all(0 <= weight < 1e12 for weight in weights) and any(weights)):
        raise InputError("The mix must be counts or shares: none below 0, and not all 0.")
    if len(weights) != scale.size and not LONG_SCALE <= scale.size > len(weights):
        raise InputError(
            f"The mix has {len(weights)} numbers, but the scale {scale} has {scale.size} levels."
        )
    return tuple(weights[level * len(weights) // scale.size] for level in range(scale.size))
