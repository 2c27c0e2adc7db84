"""A study plan as sentences, a power curve and a table of its assumptions."""

from dataclasses import asdict
from typing import Any

from audit_core.planning import GapPlan, PowerAt
from audit_core.pull_power import END_SHARE, MOST_CASES, PullPlan
from rater_audit.report.blocks import Chart, Grid, Section, Text, across
from rater_audit.report.plots import Curves
from rater_audit.report.presenter import Outline
from rater_audit.report.wording import percent, whole

ESTIMATED = "A plan is only as good as its assumptions. Plan again from a saved audit of your first cases."
_POWER = "The chance of finding it is the study's power."
_BY_SIMULATION = "Each point is the share of up to 2,000 simulated studies that find the rater narrower than the reference."
_BY_FORMULA = (
    "The gap is found when its 95% interval excludes zero. The interval narrows with the root of the visits."
)


class PlanPresenter(Outline):
    """Presents a plan of how many cases or visits a study needs."""

    def __init__(self, plan: PullPlan | GapPlan) -> None:
        self.plan = plan
        self.noun = "cases" if isinstance(plan, PullPlan) else "visits"

    def question(self) -> str:
        return f"How many {self.noun} does the study need?"

    def next_step(self) -> str:
        return _gain(self.plan) if isinstance(self.plan, PullPlan) else ""

    def headline(self) -> str:
        plan = self.plan
        chance = f"with a chance of {percent(plan.power)}"
        if isinstance(plan, GapPlan):
            gap = f"{abs(plan.gap):g} of a level, or {1000 * abs(plan.gap):g} in 1,000"
            return f"About {plan.visits:,} visits find a gap of {gap}, {chance}."
        if plan.cases:
            return f"About {plan.cases:,} cases find {_pull(plan)} {chance}."
        return (
            f"No study of up to {MOST_CASES:,} such cases finds {_pull(plan)} {chance}: an end has too "
            "few cases, or the rater's noise hides the pull."
        )

    def sections(self) -> list[Section]:
        plan = self.plan
        curves = {"As assumed": plan.curve}
        gain = []
        if isinstance(plan, PullPlan):
            meaning = f"With {_pull(plan)}, {plan.assumptions['Pull']}."
            gain = [across(Text(meaning))]
            if plan.more_at_the_ends.curve != plan.curve:
                curves = {"At your mix": plan.curve, "With more at the ends": plan.more_at_the_ends.curve}
        rows = [[name, f"{at.size:,}", percent(at.power)] for name, curve in curves.items() for at in curve]
        columns = ["Study", self.noun.capitalize(), "Chance of finding it"]
        table = Grid.of("The power curve", columns, rows, folded=True)
        chart = _power_curve(curves, self.noun, plan.power)
        assumed = Grid.of("What the plan assumes", ["What", "Assumed"], plan.assumptions.items())
        method = Text(_BY_SIMULATION if isinstance(plan, PullPlan) else _BY_FORMULA)
        return [
            Section("findings", "Plan", self.headline(), [*gain, across(chart, table)]),
            Section("accounting", "Assumptions", ESTIMATED, [across(assumed)], "Method"),
            Section("method", "Method", _POWER, [across(method)], "Method"),
        ]

    def json(self) -> dict[str, Any]:
        return asdict(self.plan) | {"finding": self.headline()}

    def source_names(self) -> str:
        return "A plan from assumptions"

    def standing_notes(self) -> list[str]:
        return [notice.text for notice in self.plan.notices]

    def stamp(self) -> str:
        return " ".join([f"{self.source_names()}, not a measurement.", *self.standing_notes()])


def _pull(plan: PullPlan) -> str:
    """A plan's `pull` is the share of the distance that scores keep. People are told the share that they lose."""
    return f"a pull of {100 * (1 - plan.pull):.3g}% toward the middle"


def _gain(plan: PullPlan) -> str:
    """What collecting more cases at the ends would save."""
    cases = plan.more_at_the_ends.cases
    if not cases or (plan.cases and cases > 0.9 * plan.cases):
        return "Collecting more cases at the ends would gain little here."
    ends = f"If at least {percent(END_SHARE)} of the cases are at each end"
    than = f" in place of {plan.cases:,}" if plan.cases else ""
    return f"{ends}, about {whole(cases)} will do{than}. Averages such as kappa then describe that mix, not yours."


def _power_curve(curves: dict[str, list[PowerAt]], noun: str, power: float) -> Chart:
    plot = Curves(
        {name: [(point.size, point.power) for point in curve] for name, curve in curves.items()},
        (f"Number of {noun}", "Chance of finding it"),
        power,
    )
    return Chart(f"The more {noun}, the better the chance", f"The dashes mark {percent(power)}.", plot)
