"""Rater Audit's dashboard. Start it with `rater-audit app` or `streamlit run app.py`."""

import streamlit as st

from audit_core.errors import InputError
from pages.widgets import blocks, launch, navigation


def main() -> None:
    """Draw the chosen page. Streamlit calls this again after every click."""
    st.set_page_config(page_title="Rater Audit", page_icon="🕚", layout="wide")
    page = navigation.chosen_page()
    blocks.load_assets()
    try:
        page.run()
    except InputError as error:  # shown here, where no folded panel can hide it
        st.error(blocks.escape_markdown(str(error)))


if __name__ == "__main__":  # run as a page's script, as Streamlit's AppTest does
    main()
else:  # imported by `streamlit run`
    app = st.App(main, lifespan=launch.announce_link, middleware=launch.MIDDLEWARE)
