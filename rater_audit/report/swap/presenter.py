"""The outline of the swap audit: its sections in order, its method and its JSON."""

from dataclasses import asdict
from typing import Any

from audit_core.swap.results import SwapAudit
from rater_audit.report.blocks import Column, Section, Text
from rater_audit.report.presenter import Presenter, without_unrequested
from rater_audit.report.swap import how_sure, who_and_where
from rater_audit.report.swap.charts import first_picture
from rater_audit.report.swap.sentences import LIMIT, SwapSentences
from rater_audit.text import counted

_METHOD = {
    "Method": (
        "Each visit gets a counterpart in which only the patient's sex, or the chosen field, is changed. Visits with "
        "no counterpart are left out and counted. Both versions are scored by the same rater. An emulator is a model "
        "trained to give the recorded levels. The built-in one predicts both the level and the sex from the rest of "
        "the record, for patients that it was not trained on, and compares what is left of each (double machine "
        "learning). The verdict follows the 95% interval of the mean shift.",
    ),
    "Limits": (
        "Only what was recorded is taken into account. If something that justly affects the level goes with sex and "
        "is not in the record, it shows here as a gap; so does a symptom or measurement that truly means something "
        "different in women and men. A bias already written into the notes does not show. Only two sexes are compared.",
        "The built-in emulator compares like with like, so a complaint that is mostly one sex's counts for little in "
        "the overall gap. Gaps by complaint, age, level and site are searched apart.",
    ),
}


class SwapPresenter(Presenter[SwapAudit]):
    METHOD = _METHOD
    LIMIT = LIMIT

    def question(self) -> str:
        words = SwapSentences(self.audit)
        who = "patient" if words.about_sex else "case"
        return f"Is the same {who} rated differently as {words.as_first} and as {words.as_second}?"

    def without_findings(self) -> str:
        return SwapSentences(self.audit).headline()

    def step_without_findings(self) -> str:
        return SwapSentences(self.audit).action()

    def sample_size(self) -> str:
        scorer = "the built-in emulator" if self.audit.interval == "with_training" else self.audit.rater
        return f"{counted(self.audit.pairs, 'pair')} scored by {scorer}"

    def own_sections(self) -> list[Section]:
        audit = self.audit
        if not audit.pairs:
            return [first_screen(audit)]
        return [first_screen(audit), *who_and_where.sections(audit), *how_sure.sections(audit)]

    def accounting(self) -> Section:
        return self._accounting("row", "scored as pairs", self.audit.excluded, [])

    def results_json(self) -> dict[str, Any]:
        return {"limit": LIMIT} | asdict(self.audit, dict_factory=without_unrequested)


def first_screen(audit: SwapAudit) -> Section:
    """The finding's one picture, and how sure it is."""
    story = SwapSentences(audit)
    if not audit.pairs:
        return Section("findings", "Findings", story.headline())
    said = [
        story.size(),
        story.sites(),
        story.other_gaps(),
        story.noise(audit.noise_floor) if audit.noise_floor else "",
    ]
    beside: Column = [*(Text(sentence) for sentence in said if sentence)]
    return Section("findings", "Findings", story.headline(), [[[first_picture(audit)], beside]])
