"""The order of a talk, and the slides that every talk has, whether it is about an audit or a comparison."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rater_audit.report.blocks import Grid, Picture, Section
from rater_audit.report.presenter import Outline
from rater_audit.report.slides.slide import CASES, FINDING, LIMITS, NEXT_STEP, Card, Flow, Slide

MOST_SLIDES = 10
MOST_WORDS = 14  # of a claim
_LEAST_ROOM = 4  # slides of results, even where that makes the talk longer than `MOST_SLIDES`
_MOST_LIMITS = 5  # rows of a table of warnings or limits; the notes have them all


class Result(NamedTuple):
    """The slide of one result. `kind` is a finding's code or a section's id, and `rater` says whose it is."""

    kind: str
    slide: Slide
    rater: str = ""


class Talk(ABC):
    """The slides of an outline. A subclass says what was asked, how it was tested and what was found."""

    def __init__(self, outline: Outline, synthetic: bool) -> None:
        self.outline, self.synthetic = outline, synthetic
        self.sections = {section.id: section for section in outline.sections()}

    @abstractmethod
    def opening(self) -> list[Slide]:
        """The question, and how it was tested."""

    @abstractmethod
    def results(self) -> list[Result]:
        """The findings, worst harm first, and then what was tested without a finding. There is always one."""

    @abstractmethod
    def limits(self) -> Slide:
        """What the result does not cover."""

    @abstractmethod
    def step_and_reason(self) -> tuple[str, str]:
        """The next step as a claim, and the sentence that it follows from."""

    def requested(self) -> list[Slide]:
        """The trends and remedies that the user asked for, which never lose their slides."""
        return []

    def verdict(self) -> list[Slide]:
        """The decision on the acceptance criteria, if there are any."""
        return []

    def stamp(self) -> str:
        return self.outline.stamp()

    def slides(self, cases: Sequence[Section] = ()) -> list[Slide]:
        """The whole talk. `cases` are sections that hold patients' data; the first gets a slide."""
        opening = self.opening()
        closing = [*self.requested(), *_single_cases(cases), *self.verdict(), *self._warnings()]
        closing += [self.limits(), self._next_step()]
        results = _within(max(MOST_SLIDES - len(opening) - len(closing), _LEAST_ROOM), self.results())
        if self.outline.warnings():
            results = [replace(each, topic=f"{each.topic}, subject to a warning") for each in results]
        stamp = self.stamp()
        return [
            replace(each, stamp=stamp, synthetic=self.synthetic) for each in (*opening, *results, *closing)
        ]

    def _warnings(self) -> list[Slide]:
        if not (warnings := list(dict.fromkeys(self.outline.warnings()))):
            return []
        claim = (
            f"{'Warnings stand' if warnings[1:] else 'A warning stands'} in the way of relying on this result"
        )
        notes = ["Read each warning out, since it limits everything that was said before.", *warnings]
        return [Slide(LIMITS, claim, first_rows(["Warning"], [[text] for text in warnings]), notes)]

    def _next_step(self) -> Slide:
        claim, reason = self.step_and_reason()
        step = self.outline.next_step()
        again = Card("Then", "Audit again, and compare the two audits.")
        flow = Flow("", [[Card("Because", reason)], [Card("Do next", step, marked=True)], [again]])
        notes = [
            step,
            "Ask the room who will do this, and by when. A later audit can show whether it helped.",
        ]
        return Slide(NEXT_STEP, claim, flow, notes)


def is_short(claim: str) -> bool:
    return len(claim.split()) <= MOST_WORDS


def first_rows(columns: list[str], rows: list[list[str]]) -> Grid:
    """A table of the first few of these long rows."""
    more = len(rows) - _MOST_LIMITS
    return Grid.of(
        "", columns, rows[:_MOST_LIMITS], f"The speaker's notes have {more:,} more." if more > 0 else ""
    )


def _within(room: int, results: list[Result]) -> list[Slide]:
    """At most `room` slides, in their order. The first of each kind is kept first, and a last slide lists the rest."""
    if len(results) <= room:
        return [result.slide for result in results]
    kinds = [result.kind for result in results]
    kept = sorted(range(len(results)), key=lambda k: kinds[:k].count(kinds[k]))[: room - 1]
    rest = [result.slide for k, result in enumerate(results) if k not in kept]
    notes = ["Each row is one more result, with no picture of its own.", *(slide.notes[0] for slide in rest)]
    picture = Grid.of("", ["The most harmful first"], ([slide.claim] for slide in rest))
    listed = Slide(FINDING, f"There are {len(rest):,} further results", picture, notes)
    return [*(results[k].slide for k in sorted(kept)), listed]


def _single_cases(sections: Sequence[Section]) -> list[Slide]:
    """The first drawings of the first section, or else the first rows of its table."""
    if not (sections and sections[0].grids):
        return []
    drawings = [block for block in sections[0].blocks if isinstance(block, Picture)]
    grid = sections[0].grids[0]
    rows = grid.frame.head(3).astype("str").fillna("")
    rows = rows.map(lambda cell: cell if len(cell) <= 90 else f"{cell[:89]}…")
    claim = "Single cases illustrate the result, but do not prove it"
    notes = [
        sections[0].summary,
        "This slide holds patients' data, so take it out before you share the file.",
    ]
    return [Slide(CASES, claim, drawings[:6] or Grid(grid.title, rows), notes)]
