"""An audit as a talk in PowerPoint: each slide has one claim, one picture and notes for the speaker."""

from collections.abc import Sequence
from typing import Any

from rater_audit.report.blocks import Section
from rater_audit.report.comparison.presenter import ComparisonPresenter
from rater_audit.report.model.presenter import ModelPresenter
from rater_audit.report.paired import PairedPresenter
from rater_audit.report.presenter import Outline
from rater_audit.report.scores.presenter import ScorePresenter
from rater_audit.report.slides.comparison import ComparisonTalk
from rater_audit.report.slides.model import ModelTalk
from rater_audit.report.slides.paired import PairedTalk
from rater_audit.report.slides.scores import ScoreTalk
from rater_audit.report.slides.slide import Slide
from rater_audit.report.slides.triage import TriageTalk
from rater_audit.report.swap.presenter import SwapPresenter

_TALKS: dict[type, Any] = {
    ScorePresenter: ScoreTalk,
    SwapPresenter: TriageTalk,
    PairedPresenter: PairedTalk,
    ModelPresenter: ModelTalk,
    ComparisonPresenter: ComparisonTalk,
}


def slides(outline: Outline, cases: Sequence[Section] = ()) -> bytes:
    """The talk as a PowerPoint file."""
    return powerpoint(talk(outline, cases))


def talk(outline: Outline, cases: Sequence[Section] = ()) -> list[Slide]:
    """The slides as data. `cases` are sections that hold patients' data; the first gets a slide."""
    found: list[Slide] = _TALKS[type(outline)](outline).slides(cases)
    return found


def powerpoint(talk: Sequence[Slide]) -> bytes:
    """A PowerPoint file of these slides."""
    from rater_audit.report.slides.deck import deck  # python-pptx is slow to import

    return deck(talk)
