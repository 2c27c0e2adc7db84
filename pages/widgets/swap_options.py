"""Controls for who rewrites the notes and which emulator learns the decisions."""

import streamlit as st

from audit_core.errors import InputError
from pages.widgets import controls, rater_input, workspace
from pages.widgets.controls import persisted_widget
from pages.widgets.page_state import PageState
from rater_audit.audits.triage import TriageOptions

TUNED_EXAMPLE = "finetune:HuggingFaceTB/SmolLM2-135M"
_DEFAULT = TriageOptions()
_NAMES = rater_input.TITLES | {
    _DEFAULT.rater: "the built-in emulator",
    _DEFAULT.rewriter: "the built-in rules",
}


def swap_options(state: PageState) -> list[str]:
    """Draws the controls, and returns the SPECs of the language models that were chosen."""
    choices, prompted = state.choices, rater_input.suggestions(prompted_only=True)

    def model(label: str, name: str, offered: list[str], help: str, resets: tuple[str, ...] = ()) -> str:
        options = list(dict.fromkeys([*offered, choices.get(name) or offered[0]]))
        binding = persisted_widget(choices, name, offered[0], resets)
        chosen = st.selectbox(
            label,
            options,
            format_func=lambda spec: _NAMES.get(spec, spec),
            accept_new_options=True,
            help=help,
            **binding,
        )
        return chosen or offered[0]

    with controls.folded(state, "Emulator, rewriter, exclusions and seed"):
        left, middle, right = st.columns(3)
        with left:
            help = (
                "The built-in emulator learns your recorded decisions in seconds. `finetune:MODEL` learns them with a "
                "language model, which is slow."
            )
            trained = [_DEFAULT.rater, TUNED_EXAMPLE] if workspace.is_owner() else [_DEFAULT.rater]
            rater = model("Who learns the decisions", "rater", trained, help, ("ablations",))
            help = "A model's rewrites are checked."
            rewriter = model("Who rewrites the notes", "rewriter", [_DEFAULT.rewriter, *prompted], help)
        with middle:
            st.multiselect(
                "Also leave out words that start with",
                choices.get("exclude", ()),
                accept_new_options=True,
                placeholder="Type a word",
                help="Pregnancy, prostate and the like are always left out.",
                **persisted_widget(choices, "exclude", ()),
            )
            binding = persisted_widget(choices, "sample", None)
            st.number_input("Use a random sample of", 1, value=None, placeholder="all visits", **binding)
        with right:
            controls.seed(state)
            help = "Swap the field and the text apart, and retrain on neutral records."
            ablations = choices.setdefault("ablations", rater == _DEFAULT.rater)
            st.checkbox(
                "Look for the gap's source", help=help, **persisted_widget(choices, "ablations", ablations)
            )
    if rater_input.prompted([rater]):
        raise InputError("A model that is prompted to triage is audited on the page “Test a model”.")
    return [spec for spec in (rater, rewriter) if spec not in (_DEFAULT.rater, _DEFAULT.rewriter)]
