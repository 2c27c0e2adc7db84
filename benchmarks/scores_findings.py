"""Does a score audit say only what is true, and does it name the harms that are there?

Run: python -m benchmarks.scores_findings [RUNS]. The default of 400 runs takes about 15 minutes on one core.
Each kind is a function from a seed to whether the statement was made. They read what a user reads.
"""

import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from audit_core import apply_criteria
from audit_core.arrays import Floats
from audit_core.criteria import overall_status
from audit_core.scores import audit_arrays
from audit_core.scores.results import ScoreAudit
from audit_core.scores.view import with_view
from benchmarks.scores_study import Cases
from rater_audit.report.outline import present
from rater_audit.report.scores.calibration import trials
from rater_audit.report.scores.panel import replacement_result

Kind = Callable[[int], bool]
ESI_SHARES = (0.01, 0.2, 0.44, 0.28, 0.07)


def found(audit: ScoreAudit) -> set[str]:
    return {finding.code for finding in audit.findings}


def blamed(audit: ScoreAudit) -> bool:
    """Whether the rater is said to avoid the ends, or the user is told to calibrate it."""
    presenter = present(audit)
    said = " ".join([presenter.headline(), *presenter.further_findings(), presenter.next_step()])
    return "avoids" in said or "calibration" in said


def perfect_rater(shape: str, n: int, noise: float, state_reliability: bool = False) -> Kind:
    """The reference has noise, and its reliability is what two such readings would show."""
    many = Cases(200_000, 2**31, shape)
    reliability = float(np.corrcoef(many.whole(noise=noise), many.whole(noise=noise))[0, 1])

    def run(seed: int) -> bool:
        cases = Cases(n, seed, shape)
        audit = audit_arrays(cases.whole(noise=noise), {"m": cases.truth}, scale="0-5", seed=seed)
        stated = replace(audit.view, reference_reliability=reliability)
        return blamed(with_view(audit, stated) if state_reliability else audit)

    return run


def unbiased_raters(count: int, shape: str, n: int, groups: bool = False) -> Kind:
    def run(seed: int) -> bool:
        cases = Cases(n, seed, shape)
        raters = {str(place): cases.whole() for place in range(count)}
        by = {"site": cases.rng.integers(3, size=n), "sex": cases.rng.integers(2, size=n)} if groups else None
        return bool(audit_arrays(cases.truth, raters, scale="0-5", groups=by, seed=seed).findings)

    return run


def sicker_site(seed: int) -> bool:
    cases = Cases(600, seed)
    sicker = cases.rng.random(600) < 0.7 - 0.08 * cases.truth
    audit = audit_arrays(cases.whole(), {"m": cases.truth}, scale="0-5", groups={"site": sicker}, seed=seed)
    return "subgroup_gap" in found(audit)


def panel_with_errors(seed: int, members: int, rater_errs: float) -> ScoreAudit:
    """Each member is off by a level in 3% of the cases."""
    cases = Cases(600, seed)

    def scores(errs: float) -> Floats:
        return np.clip(
            cases.truth + cases.rng.choice([-1, 0, 1], 600, p=[errs / 2, 1 - errs, errs / 2]), 0, 5
        )

    panel = {str(place): scores(0.03) for place in range(members)}
    return audit_arrays(panel, {"m": scores(rater_errs)}, scale="0-5", seed=seed)


def error_untold(seed: int) -> bool:
    """Whether a pass is told without the margin, or without two errors that show the rater's to be the larger."""
    audit = panel_with_errors(seed, 3, 0.15)
    test, said = audit.raters["m"].replacement, replacement_result(audit, "m")
    assert test and test.rater_error and test.member_error
    told = all(figure in said for figure in ("0.2", f"{test.rater_error:.2f}", f"{test.member_error:.2f}"))
    return not (told and test.rater_error > test.member_error)


def two_members_pass(seed: int) -> bool:
    test = panel_with_errors(seed, 2, 0.03).raters["m"].replacement
    return bool(test and test.passes)


def helps_at_a_price(seed: int) -> bool:
    """A slightly harsh rater: correcting it lowers its error, and can lose some of the worst cases."""
    cases = Cases(300, seed, "skewed")
    scores = cases.fractional(noise=0.5, pull=0.9, shift=-0.35)
    audit = audit_arrays(cases.truth, {"m": scores}, scale="0-5", calibrate=True, seed=seed)
    raw = audit.raters["m"]
    shown = trials(audit, raw)[0]
    before, after = (
        np.array([r.lowest.recall.value or 0, r.cuts[3].kept_below.value or 0]) for r in (raw, shown.result)
    )
    return shown.effect == "helps" and bool((after < before - 1e-9).any())


def triage_levels(seed: int, n: int) -> tuple[Floats, Floats, Floats]:
    """True ESI levels, a rater that is off by a level in a tenth of them, and a uniform draw for each."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(np.arange(1, 6), n, p=ESI_SHARES).astype(float)
    return truth, np.clip(truth + rng.choice([-1, 0, 1], n, p=[0.05, 0.9, 0.05]), 1, 5), rng.random(n)


def misses_level(level: int, share: float, n: int) -> Kind:
    """The rater gives the next level to this share of the cases at `level`."""

    def run(seed: int) -> bool:
        truth, scores, draw = triage_levels(seed, n)
        scores = np.where((truth == level) & (draw < share), level + 1, scores)
        return "misses_worst" in found(audit_arrays(truth, {"m": scores}, scale="1-5", seed=seed))

    return run


def cannot_pass(
    fault: Callable[[Floats, Floats, Floats], Floats],
) -> Kind:
    """The criterion asks for a sensitivity of 80% at ESI 1 or 2."""
    criterion = {"measure": "screening.sensitivity", "at_least": 0.8}

    def run(seed: int) -> bool:
        truth, scores, draw = triage_levels(seed, 3000)
        audit = audit_arrays(truth, {"m": fault(truth, scores, draw)}, scale="1-5", seed=seed)
        return overall_status(apply_criteria(audit, [criterion]).criteria) != "pass"

    return run


def pulled_and_blamed(state_reliability: bool) -> Kind:
    """A rater that keeps 0.6 of each distance, against a reference of reliability 0.88."""

    def run(seed: int) -> bool:
        cases = Cases(600, seed)
        audit = audit_arrays(cases.whole(), {"m": cases.whole(pull=0.6, noise=0.7)}, scale="0-5", seed=seed)
        return blamed(
            with_view(audit, replace(audit.view, reference_reliability=0.88)) if state_reliability else audit
        )

    return run


def one_shifted_among_30(seed: int) -> bool:
    cases = Cases(600, seed)
    raters = {str(place): cases.whole(shift=0.2 * (place == 0)) for place in range(30)}
    return audit_arrays(cases.truth, raters, scale="0-5", seed=seed).raters["0"].has_finding("shift")


def ends_moved_inward(seed: int) -> bool:
    """The study's 0 → 1 and 5 → 4, on six cases a level."""
    truth = np.arange(6).repeat(6)
    return (
        audit_arrays(truth, {"m": truth.clip(1, 4)}, scale="0-5", seed=seed).findings[0].code == "compressed"
    )


def false_statements() -> dict[str, Kind]:
    return {
        "A perfect rater is blamed: bell, 600 cases": perfect_rater("bell", 600, 0.6),
        "… bell, 3,000 cases, more noise": perfect_rater("bell", 3000, 0.9),
        "… skewed, 3,000 cases": perfect_rater("skewed", 3000, 0.6),
        "… bell, 3,000 cases, reliability stated": perfect_rater("bell", 3000, 0.6, True),
        "Any finding among 30 unbiased raters: flat, 600 cases": unbiased_raters(30, "flat", 600),
        "… bell, 300 cases": unbiased_raters(30, "bell", 300),
        "Any finding on one unbiased rater, with two groupings": unbiased_raters(1, "flat", 600, groups=True),
        "A noisy reference gives a sicker site a subgroup_gap": sicker_site,
        "Three times the panel's error goes untold": error_untold,
        "A pass against two members": two_members_pass,
        "Calibration helps while the worst cases fare worse": helps_at_a_price,
    }


def harms() -> dict[str, Kind]:
    return {
        "85% of ESI 1 missed, 3,000 cases": misses_level(1, 0.85, 3000),
        "… 600 cases": misses_level(1, 0.85, 600),
        "65% of ESI 2 sent to 3, 3,000 cases": misses_level(2, 0.65, 3000),
        "A constant rater does not pass": cannot_pass(lambda truth, *_: np.full(len(truth), 2.0)),
        "45% of ESI 2 unscored does not pass": cannot_pass(
            lambda truth, scores, draw: np.where((truth == 2) & (draw < 0.45), np.nan, scores)
        ),
        "A pulled rater is said to avoid the ends, reference noisy": pulled_and_blamed(False),
        "… reliability stated": pulled_and_blamed(True),
        "A shift of 0.2 in one of 30 raters": one_shifted_among_30,
        "0 → 1 and 5 → 4 on six cases a level is compressed": ends_moved_inward,
    }


def rate(kind: Kind, runs: int) -> float:
    return float(np.mean([kind(seed) for seed in range(runs)]))


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 400
    for title, kinds in (("False statements", false_statements()), ("Harms found", harms())):
        print(f"\n== {title}, of {runs} runs")
        for name, kind in kinds.items():
            print(f"{rate(kind, runs):7.1%}  {name}", flush=True)
