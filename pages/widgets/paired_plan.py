"""Confirming the columns of a paired table."""

from functools import partial

import streamlit as st

from pages.widgets import controls
from pages.widgets.column_controls import attributes_input, missing_input, row_filter, scale_input
from pages.widgets.controls import bound_widget, pick
from pages.widgets.page_state import PageState
from rater_audit.audits import paired
from rater_audit.files.table import Table
from rater_audit.study.paired import PairedPlan, attribute_values, with_exported_sex
from rater_audit.study.visits.groups import MOST_ATTRIBUTE_VALUES


def paired_plan(state: PageState, table: Table) -> None:
    known, fields = state.plan, paired.PairedOptions.model_fields
    chosen = state.options(paired.PairedOptions, skip_invalid=True)
    plan: PairedPlan = controls.job_result(state, "plan", paired.guess, table, chosen)
    table = controls.job_result(state, "with sex", with_exported_sex, table, plan.item)
    columns, comparators = list(table.frame.columns), dict(plan.attributes)
    left, middle, right = st.columns(3)
    with left:
        pick("Item", columns, known, "item", plan.item, help=fields["item"].description, empty="(choose)")
        pick("Patient id", columns, known, "cluster", plan.cluster, help=fields["cluster"].description)
        row_filter(known, columns, partial(_values, table))
    with middle:
        pick("Level", columns, known, "level", plan.level, ["scale", "most_urgent"], empty="(choose)")
        scale_input(known, plan.scale, str(fields["scale"].description))
        if plan.scale:
            ends = [plan.scale.labels[0], plan.scale.labels[-1]]
            st.selectbox("Most urgent level", ends, **bound_widget(known, "most_urgent", plan.most_urgent))
    with right:
        attributes_input(
            "What differs between versions", known, columns, comparators, partial(_values, table)
        )
        missing_input(known, plan.missing)


def _values(table: Table, title: str) -> list[str]:
    return list(attribute_values(table, title).unique()[:MOST_ATTRIBUTE_VALUES])
