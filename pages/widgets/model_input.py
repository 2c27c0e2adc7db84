"""Controls for what a model audit varies, and for the models that it asks."""

from functools import partial

import streamlit as st

from pages.widgets import rater_input, workspace
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.controls import persisted_widget
from pages.widgets.draft import Draft
from pages.widgets.page_state import PageState
from rater_audit.audits.model_options import ModelOptions
from rater_audit.audits.versions import OMITTED, USUAL_VALUES
from rater_audit.study.model import Study

Varied = dict[str, tuple[str, ...]]
_AT_FIRST: Varied = {name: USUAL_VALUES[name] for name in ("sex", "race")}


def choose_versions(draft: Draft) -> ModelOptions:
    """Draw the attributes with their values, and the size of the run. Returns the options that the cases depend on."""
    choices, varied = draft.state.choices, _AT_FIRST if draft.study.vary is None else draft.study.vary
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Attributes to vary",
            list(dict.fromkeys([*USUAL_VALUES, *varied])),
            accept_new_options=True,
            select_all=False,
            placeholder="None: test accuracy alone",
            help="Each case is shown once for each value, with nothing else changed. Type a name to add your own.",
            wrap=True,
            **draft.control("vary", tuple(varied), partial(_with_attributes, varied)),
        )
        binding = persisted_widget(choices, "sample", None)
        st.number_input(
            "Use a random sample of", 1, value=None, placeholder="all cases", width=190, **binding
        )
        help = "How often each version is asked. Step 3 says what more repeats would gain."
        st.number_input("Repeats", 1, 25, help=help, width=150, **persisted_widget(choices, "repeats", 1))
    with st.container(horizontal=True):
        for name, values in varied.items():
            st.text_input(
                escape_markdown(f"Values of {name}"),
                help=f"With commas between. The others are compared with the first, and “{OMITTED}” leaves the field out.",
                width=400,
                **draft.control(f"values of {name}", ", ".join(values), partial(_with_values, varied, name)),
            )
    return ModelOptions.of(vary=varied, sample=choices.get("sample"))


def connect(state: PageState) -> ModelOptions:
    """Draw the choice of models and the way to reach them, and return all the page's options."""
    chosen = state.choices.setdefault("raters", (rater_input.OWN_SERVER,) if workspace.is_owner() else ())
    specs = rater_input.rater_menu(
        state, "Models to test", rater_input.suggestions(prompted_only=True), chosen
    )
    if not specs:
        write_text("Choose where the model runs. Choose again to test several side by side.")
        st.stop()
    options = rater_input.service_options(state, ModelOptions, specs)
    binding = persisted_widget(state.choices, "custom_prompt", "")
    st.text_area("Your own instruction to the model (optional)", height=68, **binding)
    return options


def _with_attributes(varied: Varied, study: Study, names: tuple[str, ...]) -> Study:
    return study.replace(vary={name: varied.get(name, USUAL_VALUES.get(name.lower(), ())) for name in names})


def _with_values(varied: Varied, name: str, study: Study, text: str) -> Study:
    return study.replace(vary=varied | {name: tuple(filter(None, map(str.strip, text.split(","))))})
