"""Controls for who rewrites the notes and which emulator learns the decisions."""

from audit_core.errors import InputError
from pages.widgets import controls, panel, rater_input, workspace
from pages.widgets.page_state import PageState
from rater_audit.audits.triage import TriageOptions

TUNED_EXAMPLE = "finetune:HuggingFaceTB/SmolLM2-135M"
_DEFAULT = TriageOptions()


def swap_options(state: PageState) -> list[str]:
    """Draws the controls, and returns the SPECs of the language models that were chosen."""
    choices, tuned = state.choices, {TUNED_EXAMPLE: TUNED_EXAMPLE} if workspace.is_owner() else {}

    def model(name: str, label: str, offered: dict[str, str], help: str, *resets: str) -> str:
        chosen = choices.get(name) or getattr(_DEFAULT, name)
        binding = controls.bound_widget(choices, name, chosen, resets)
        controls.menu(
            label,
            offered | {chosen: offered.get(chosen, chosen)},
            binding,
            accept_new_options=True,
            help=help,
            width=280,
        )
        return chosen

    with panel.advanced():
        help = "The built-in emulator learns your decisions in seconds. `finetune:MODEL` uses a language model, and is slow."
        rater = model(
            "rater",
            "Who learns the decisions",
            {_DEFAULT.rater: "the built-in emulator"} | tuned,
            help,
            "ablations",
        )
        rewriters = {_DEFAULT.rewriter: "the built-in rules"} | rater_input.suggestions(prompted_only=True)
        rewriter = model("rewriter", "Who rewrites the notes", rewriters, "A model's rewrites are checked.")
        controls.menu_of_several(
            "Also leave out words that start with",
            (),
            controls.persisted_widget(choices, "exclude", ()),
            accept_new_options=True,
            help="Pregnancy, prostate and the like are always left out.",
        )
    choices.setdefault("ablations", rater == _DEFAULT.rater)
    panel.advanced_option(TriageOptions, "sample", "Use a random sample of", placeholder="all visits")
    panel.seed_option()
    panel.advanced_option(TriageOptions, "ablations", "Look for the gap's source")
    if rater_input.prompted([rater]):
        raise InputError("A model that is prompted to triage is audited on the page “Test a model”.")
    return [spec for spec in (rater, rewriter) if spec not in (_DEFAULT.rater, _DEFAULT.rewriter)]
