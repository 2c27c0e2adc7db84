"""Rater Audit's dashboard: navigation and theme."""

import streamlit as st

from pages.widgets import blocks, examples, navigation

st.set_page_config(page_title="Rater Audit", page_icon="🕚", layout="wide")
page = navigation.chosen_page()
blocks.load_assets()
examples.warm_up()
page.run()
