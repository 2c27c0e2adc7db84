"""A dossier as a talk: its first page, what each audit found, and the committee's decision."""

from collections.abc import Iterator
from dataclasses import replace

from rater_audit.report.blocks import Grid
from rater_audit.report.dossier.contents import Dossier
from rater_audit.report.dossier.first_page import BLANK, first_page
from rater_audit.report.outline import present
from rater_audit.report.slides import talk
from rater_audit.report.slides.slide import (
    FINDING,
    LIMITS,
    METHOD,
    NEXT_STEP,
    QUESTION,
    TREND,
    VERDICT,
    Slide,
)
from rater_audit.text import counted

_ROWS_A_SLIDE = 6


def dossier_talk(dossier: Dossier) -> list[Slide]:
    """Each table of the first page gets as many slides as it needs, so that no line is left off."""
    page, audits = first_page(dossier), counted(len(dossier.audits), "audit")
    stamp = f"From {audits}. {dossier.synthetic_warning()}".strip()

    def slides_of(topic: str, claim: str, grid: Grid, *notes: str) -> Iterator[Slide]:
        frame = grid.frame.replace({"Entry": {"": BLANK}}).rename(columns={"Field": grid.title, "Entry": ""})
        for start in range(0, len(frame), _ROWS_A_SLIDE):
            rows = frame[start : start + _ROWS_A_SLIDE]
            in_full = ["; ".join(filter(None, row)) for row in rows.to_numpy()]
            synthetic = any(entry.synthetic for entry in dossier.audits)
            yield Slide(topic, claim, Grid("", rows, grid.caption), [*notes, *in_full], stamp, synthetic)

    concerns = "The audits found no clear problem"
    if dossier.concerns:
        concerns = "These problems stand, whatever the criteria say"
    of_audits = [
        replace(slide, topic=f"Audit {entry.number}: {slide.topic}")
        for entry in dossier.audits
        for slide in talk(present(entry.audit))
        if slide.topic.startswith((METHOD, FINDING, TREND))
    ]
    decided = (
        "This is the committee's decision" if dossier.decision else "The decision is the committee's to make"
    )
    ask = "Ask the room to fill in any blank: who answers for this, what is decided, and when it is reviewed."
    return [
        *slides_of(
            QUESTION, f"What can the committee conclude from {audits}?", page.about, *dossier.opening()
        ),
        *slides_of(
            METHOD,
            "Each audit is about its own subject and its own data",
            page.audits,
            "Say what each tested.",
        ),
        *slides_of(
            VERDICT,
            dossier.tally().partition(".")[0],
            page.scorecard,
            dossier.tally(),
            page.scorecard.caption,
        ),
        *slides_of(
            FINDING,
            concerns,
            page.concerns,
            "A criterion covers one figure, so a pass can stand beside harm.",
        ),
        *slides_of(
            LIMITS,
            "What was not tested has not passed",
            page.not_tested,
            "Too few cases count as not tested.",
        ),
        *of_audits,
        *slides_of(NEXT_STEP, decided, page.decision, dossier.headline(), ask),
    ]
