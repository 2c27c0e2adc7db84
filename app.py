"""Rater Audit's dashboard: navigation and theme."""

import streamlit as st

from pages.widgets import examples, workspace
from pages.widgets.blocks import load_assets

# A URL that equals a page's file name would skip this script on a cold server, so none does.
PAGES = [
    st.Page("pages/start_page.py", title="Start", default=True),
    st.Page("pages/clocks_page.py", title="Clock drawings", url_path="clocks"),
    st.Page("pages/scores_page.py", title="Score table", url_path="scores"),
    st.Page("pages/triage_page.py", title="Triage", url_path="triage"),
    st.Page("pages/learn_page.py", title="Learn", url_path="learn"),
    st.Page("pages/saved_page.py", title="Saved audits", url_path="saved"),
]

st.set_page_config(page_title="Rater Audit", page_icon="🕚", layout="wide")
page = st.navigation(PAGES, position="top")
workspace.attach()
load_assets()
page.run()
examples.warm_up()
