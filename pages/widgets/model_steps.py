"""The steps before a model audit is paid for: the versions to ask about, the models, and three trial cases."""

from functools import partial

import pandas as pd
import streamlit as st

from pages.widgets import controls, panel, rater_input, workspace
from pages.widgets.blocks import escape_markdown, run_script, write_text
from pages.widgets.draft import Draft
from pages.widgets.page_state import PageState
from rater_audit.audits.model import ModelPlan
from rater_audit.audits.model_options import ModelOptions
from rater_audit.audits.versions import OMITTED, USUAL_VALUES
from rater_audit.report.model.plan import trial_table
from rater_audit.study.model import Study

Varied = dict[str, tuple[str, ...]]
_AT_FIRST: Varied = {name: USUAL_VALUES[name] for name in ("sex", "race")}


def choose_versions(draft: Draft) -> ModelOptions:
    """Draw the attributes with their values, and the size of the run. Returns the options that the cases depend on."""
    choices, varied = draft.state.choices, _AT_FIRST if draft.study.vary is None else draft.study.vary
    controls.menu_of_several(
        "Attributes to vary",
        list(USUAL_VALUES),
        draft.control("vary", tuple(varied), partial(_with_attributes, varied)),
        accept_new_options=True,
        placeholder="None: test accuracy alone",
        help="Each case is shown once for each value, with nothing else changed. Type a name to add your own.",
    )
    help = (
        f"With commas between. The others are compared with the first, and “{OMITTED}” leaves the field out."
    )
    with controls.row():
        for name, values in varied.items():
            binding = draft.control(
                f"values of {name}", ", ".join(values), partial(_with_values, varied, name)
            )
            st.text_input(escape_markdown(f"Values of {name}"), help=help, width=400, **binding)
    return ModelOptions.of(vary=varied, sample=choices.get("sample"))


def connect(state: PageState) -> ModelOptions:
    """Draw the choice of models and the way to reach them, and return all the page's options."""
    state.choices.setdefault("raters", (rater_input.OWN_SERVER,) if workspace.is_owner() else ())
    specs = rater_input.rater_menu(state, "Models to test", rater_input.suggestions(prompted_only=True))
    if not specs:
        write_text("Choose where the model runs. Choose again to test several side by side.")
        st.stop()
    options = rater_input.service_options(state, ModelOptions, specs)
    panel.seed_option()
    binding = controls.persisted_widget(state.choices, "custom_prompt", "")
    st.text_area("Your own instruction to the model (optional)", height=68, **binding)
    return options


def show_trial(state: PageState, plan: ModelPlan, replies: pd.DataFrame) -> None:
    """What each model made of the trial cases."""
    table = trial_table(replies, plan.cases)
    for name, cases in table.frame.groupby("Model", sort=False):
        write_text(f"What {name} made of the trial cases", "title")
        for place, case in zip(st.columns(len(cases), border=True), cases.to_dict("records"), strict=True):
            with place:
                write_text(f"Model: {case['Level given']} · Reference: {case['Reference']}", "title")
                st.text(case["Case, as it was sent"])
                write_text(f"Reply: {case['Reply'][:600]}", "aside")
    write_text(table.caption, "aside")
    if replies["level"].isna().any():
        st.warning("Some trial cases got no level. Read those replies before you pay for the rest.")
    if "run" not in state.jobs:  # the Run button is always in sight, so the cases must be too
        run_script(
            "trial", f"document.querySelector('[data-testid=stMain]')?.scrollTo(0, 1e6); // for {id(replies)}"
        )


def _with_attributes(varied: Varied, study: Study, names: tuple[str, ...]) -> Study:
    return study.replace(vary={name: varied.get(name, USUAL_VALUES.get(name.lower(), ())) for name in names})


def _with_values(varied: Varied, name: str, study: Study, text: str) -> Study:
    return study.replace(vary=varied | {name: tuple(filter(None, map(str.strip, text.split(","))))})
