"""Confirming the columns of a score table."""

from dataclasses import replace
from typing import Any

import streamlit as st

from audit_core.errors import InputError
from audit_core.scale import Scale
from pages.widgets import controls
from pages.widgets.column_controls import CLUSTER_HELP, missing_input, row_filter
from pages.widgets.controls import pick, pick_several
from pages.widgets.page_state import PageState
from rater_audit.audits import scores
from rater_audit.files.spelling import find
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.apply.worst_end import with_worst
from rater_audit.study.scores.guess import rater_choices
from rater_audit.study.scores.plan import ScorePlan
from rater_audit.study.scores.scale import keep_direction


def score_plan(state: PageState, table: Table) -> None:
    known, columns = state.plan, list(table.frame.columns)
    chosen = state.options(scores.ScoreOptions, skip_invalid=True)
    plan: ScorePlan = controls.job_result(state, "plan", scores.guess, table, chosen)
    offered = rater_choices(table, plan)
    references = list(dict.fromkeys([*offered, *columns]))
    left, middle, right = st.columns([3, 4, 3])
    with left:
        help = "The scores taken as right, such as an expert's. Choose several for a panel."
        guessed = [find(name, references) or table.find(name) or "" for name in plan.reference]
        reference = pick_several("Reference", references, known, "reference", guessed, help)
        if len(reference) > 1:
            _margin(state)
    with middle:
        others = [name for name in offered if name not in reference]
        raters = pick_several("Raters", others, known, "raters", plan.raters, "The scores to audit.")
        if "raters" in known:
            known["raters"] = raters  # less one that has become the reference
    with right, st.container(horizontal=True):
        _scale_and_direction(known, plan)
    with left:
        pick("Patient id", columns, known, "cluster", plan.cluster, help=CLUSTER_HELP)
    with middle:
        pick_several(
            "Compare groups", columns, known, "groups", plan.groups, "Such as sex, site or education."
        )
    with right:
        row_filter(known, columns, lambda title: values.choices(table.frame[title])[:500])
    with controls.folded(state, "Counts, long format, probabilities and missing codes"):
        _shapes(state, columns, plan)


def _scale_and_direction(known: dict[str, Any], plan: ScorePlan) -> None:
    """The levels, and apart from them the worse end, which retyping the levels leaves as it was.

    `known["direction"]` is the last scale whose worse end the user chose or kept.
    """
    before = known.get("direction") or (plan.scale if plan.worst else None)

    def set_levels(levels: Scale) -> Scale:
        directed = keep_direction(levels, before)
        known.update(direction=directed or before, worst=None if directed else "")
        return directed or levels

    def retyped(text: str) -> Scale | str | None:
        try:
            return set_levels(Scale.parse(text))
        except InputError:
            return text.strip() or None  # a mistyped scale is reported when the options are gathered

    def chose(level: str) -> None:
        directed = with_worst(scale, level) if scale and level else None
        known.update(scale=directed or scale, direction=directed, worst=None if directed else "")

    if not known.get("scale") and known.get("direction") and plan.scale:
        # The box was emptied, so the levels were guessed anew.
        known["scale"] = set_levels(replace(plan.scale, worst="low"))
    typed = known.get("scale")
    scale = typed if isinstance(typed, Scale) else plan.scale
    shown = typed if isinstance(typed, str) else replace(scale, worst="low").written if scale else ""
    help = "The levels in their order: 0-5, or none,mild,severe."
    st.text_input("Scale", help=help, **controls.bound_widget(known, "scale", shown, parse=retyped))
    settled = known.get("worst") is None if isinstance(typed, Scale) else plan.worst
    binding = controls.bound_widget(
        known, "worse end", scale.worst_label if scale and settled else "", parse=chose
    )
    st.selectbox(
        "Worse end",
        ["", scale.labels[0], scale.labels[-1]] if scale else [""],
        format_func=lambda level: level or "(not known)",
        help="The most impaired or most urgent level. The clinical cost depends on it.",
        **binding,
    )


def _margin(state: PageState) -> None:
    about = scores.ScoreOptions.model_fields["margin"]
    binding = controls.persisted_widget(state.choices, "margin", about.default)
    st.number_input("Replacement margin", 0.0, 0.95, step=0.05, help=about.description, **binding)


def _shapes(state: PageState, columns: list[str], plan: ScorePlan) -> None:
    known, anew = state.plan, ["reference", "raters", "scale", "worst", "direction"]
    left, middle, right = st.columns(3)
    with left:
        pick("Long format: who rated", columns, known, "rater_column", plan.rater_column, anew)
        pick("Count", columns, known, "count", plan.count, help="How many cases each row stands for.")
        controls.seed(state)
    with middle:
        pick("Long format: what was rated", columns, known, "item", plan.item)
        pick_several(
            "Probability of each level, lowest first", columns, known, "probabilities", plan.probabilities
        )
    with right:
        pick("Long format: the score", columns, known, "score_column", plan.score_column, anew)
        missing_input(known, plan.missing)
        controls.calibrate(state)
