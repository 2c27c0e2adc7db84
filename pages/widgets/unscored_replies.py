"""The replies that gave no score, as the model or the server worded them."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from rater_audit.raters.runner.summary import UnscoredReply


def show_unscored_replies(replies: Sequence[UnscoredReply]) -> None:
    if not replies:
        return
    rows = [(reply.rater, reply.case, reply.outcome.replace("_", " "), reply.text) for reply in replies]
    with st.expander(f"Replies that gave no score ({len(replies):,})"):
        st.dataframe(
            pd.DataFrame(rows, columns=["Rater", "Case", "Why", "What came back"]),
            hide_index=True,
            column_config={"What came back": st.column_config.TextColumn(width="large")},
        )
        st.caption("These may quote a note, so they are in no report or saved audit.")
