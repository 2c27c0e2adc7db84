"""A dossier as a talk: its first page, what each audit found, and the committee's decision."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from rater_audit.report.blocks import Grid
from rater_audit.report.dossier import spoken
from rater_audit.report.dossier.contents import Dossier, within_audit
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
from rater_audit.report.wording import paragraph
from rater_audit.text import counted

_ROWS_A_SLIDE = 6
_TO_SAY = {
    QUESTION: "This talk gathers the audits for one decision. Here is the short answer.",
    METHOD: "What one audit tested says nothing about the subject of another.",
    VERDICT: "Each row is a limit that was set, with the figure that was found.",
    FINDING: "A criterion covers one figure, so a pass can stand beside harm.",
    LIMITS: "Too few cases count as not tested. Ask the room whether the intended use depends on any of these.",
    NEXT_STEP: "Ask the room to fill in any blank: who answers for this, what is decided, and when it is reviewed.",
}


def dossier_talk(dossier: Dossier) -> list[Slide]:
    """Each table of the first page gets as many slides as it needs, so that no line is left off."""
    page, audits = first_page(dossier), counted(len(dossier.audits), "audit")
    credits = dict.fromkeys(source.credit for source in dossier.sources)
    stamp = paragraph(f"From {audits}.", dossier.synthetic_warning(), *credits)

    def slides_of(topic: str, claim: str, grid: Grid, said_of_rows: list[str]) -> Iterator[Slide]:
        frame = _in_three_columns(grid)
        opening = [_TO_SAY[topic], *(dossier.opening() if topic == QUESTION else ())]
        for start in range(0, len(frame), _ROWS_A_SLIDE):
            rows = slice(start, start + _ROWS_A_SLIDE)
            notes = [*opening, *said_of_rows[rows], grid.caption]
            title = f"{claim} (from line {start + 1})" if start else claim
            yield Slide(topic, title, Grid("", frame[rows]), notes, stamp, dossier.synthetic)

    found = (
        "These problems stand, whatever the criteria say"
        if dossier.concerns
        else "No clear problem was found"
    )
    decided = "This is the committee's decision" if dossier.decision else "The decision is the committee's"
    question = f"What can the committee conclude from {audits}?"
    apart = "Each audit is about its own subject and its own data"
    return [
        *slides_of(QUESTION, question, page.about, spoken.about(dossier)),
        *slides_of(METHOD, apart, page.audits, spoken.audits(dossier)),
        *slides_of(VERDICT, dossier.criteria_tally(), page.scorecard, spoken.scorecard(dossier)),
        *slides_of(
            FINDING,
            "This is how many urgent cases or referrals were missed",
            page.missed,
            spoken.missed(dossier),
        ),
        *slides_of(FINDING, found, page.concerns, spoken.concerns(dossier)),
        *slides_of(LIMITS, "What was not tested has not passed", page.not_tested, spoken.not_tested(dossier)),
        *_of_each_audit(dossier),
        *slides_of(NEXT_STEP, decided, page.decision, spoken.decision(dossier)),
    ]


def _of_each_audit(dossier: Dossier) -> Iterator[Slide]:
    """How each audit tested, and what it found. A claim that several audits make says whose it is."""
    slides = [
        (entry.number, slide)
        for entry in dossier.audits
        for slide in talk(present(entry.audit))
        if slide.topic.startswith((METHOD, FINDING, TREND))
    ]
    made = Counter(slide.claim for _, slide in slides)
    for number, slide in slides:
        claim = f"{slide.claim} (audit {number})" if made[slide.claim] > 1 else slide.claim
        yield replace(slide, topic=f"Audit {number}: {slide.topic}", claim=claim)


def _in_three_columns(grid: Grid) -> pd.DataFrame:
    """The first page's narrow columns go into their neighbours."""
    frame = grid.frame.replace({"Entry": {"": BLANK}}).rename(columns={"Field": grid.title, "Entry": ""})
    if "Audit" in frame:
        frame["About"] = [
            f"{within_audit(about, number)}, in audit {number}" if number else about
            for about, number in zip(frame["About"], frame.pop("Audit"), strict=True)
        ]
    if "Result" in frame:
        frame["Found"] = (frame.pop("Result") + ": " + frame["Found"]).str.removesuffix(": ")
    if "Data" in frame:
        frame["Data"] += ". Dates: " + frame.pop("Dates of data").str.replace("\n", " ")
        frame["Data"] += ". Audited: " + frame.pop("Audited on")
    return frame.rename(columns={"Found": "Result"})
