"""The editor's controls for a gap that is followed over time: the date of a change, and the length of a period."""

from datetime import date
from typing import get_args

import streamlit as st

from pages.widgets.draft import Draft
from rater_audit.study.model import Period, Study


def timeline_controls(draft: Draft, study: Study) -> None:
    st.date_input(
        "Estimate the change at",
        value=None,
        min_value=date(1900, 1, 1),
        max_value=date(2250, 1, 1),
        format="YYYY-MM-DD",
        help="The first day of an intervention. The gap from that day on is compared with the gap before it.",
        width=220,
        **draft.control(
            "change_at",
            study.change_at and date.fromisoformat(study.change_at),
            lambda said, day: said.replace(change_at=day and day.isoformat()),
        ),
    )
    st.selectbox(
        "Chart the gap by",
        get_args(Period),
        index=None,
        placeholder="Automatic",
        width=220,
        **draft.control("period", study.period, lambda said, period: said.replace(period=period)),
    )
