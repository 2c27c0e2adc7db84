"""An audit as a talk in PowerPoint: each slide has one claim, one picture and notes for the speaker."""

from collections.abc import Sequence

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


def slides(outline: Outline, cases: Sequence[Section] = ()) -> bytes:
    """The talk as a PowerPoint file."""
    return powerpoint(talk(outline, cases))


def talk(outline: Outline, cases: Sequence[Section] = ()) -> list[Slide]:
    """The slides as data. `cases` are sections that hold patients' data; the first gets a slide."""
    match outline:
        case ScorePresenter():
            return ScoreTalk(outline).slides(cases)
        case SwapPresenter():
            return TriageTalk(outline).slides(cases)
        case PairedPresenter():
            return PairedTalk(outline).slides(cases)
        case ModelPresenter():
            return ModelTalk(outline).slides(cases)
        case ComparisonPresenter():
            return ComparisonTalk(outline).slides(cases)
    raise TypeError(f"There is no talk for {type(outline).__name__}.")


def powerpoint(talk: Sequence[Slide]) -> bytes:
    """A PowerPoint file of these slides."""
    from rater_audit.report.slides.deck import deck  # python-pptx is slow to import

    return deck(talk)
