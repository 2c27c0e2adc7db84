"""An audit as a PowerPoint file of five to ten slides, made from the same sections as the page."""

from collections.abc import Sequence
from typing import Any

from rater_audit.report.blocks import Chart, Grid, Picture, Section, Text
from rater_audit.report.presenter import Presenter

MOST_SLIDES = 10
MOST_POINTS = 6


def slides(presenter: Presenter[Any], cases: Sequence[Section] = ()) -> bytes:
    """The question, the finding, its pictures, further results, the decision and the limits.

    `cases` are sections that hold patients' data; the first gets a slide.
    """
    from rater_audit.report.slides.deck import Deck  # python-pptx is slow to import

    first, *others, _, _ = presenter.sections()
    deck = Deck(presenter.stamp())
    said = [*presenter.further_findings(), *presenter.warnings()]
    details = [text for text in _texts(first) if text not in _texts(first, "aside")]
    if len(said) + len(details) <= MOST_POINTS:  # otherwise they are in the speaker's notes only
        said += details
    charts = [block for block in first.blocks if isinstance(block, Chart)]
    pairs = [charts[start : start + 2] for start in range(0, len(charts), 2)][:3]
    further = [section for section in (*others, presenter.accounting()) if _exhibits(section)]
    kept = _from_each_tab(further, MOST_SLIDES - 4 - len(pairs) - len(cases[:1]))
    omitted = [f"{section.title}: {section.summary}" for section in others if section not in kept]

    deck.add_title(presenter.question(), f"{presenter.source_names()}, {presenter.sample_size()}")
    deck.add_text("The finding", presenter.headline(), said, notes=[*said, *_texts(first), *omitted])
    for pair in pairs:
        title = presenter.about_rater(pair[0].rater) if pair[0].rater else first.summary
        deck.add_exhibits("The finding in pictures", title, pair, _texts(first, "aside"))
    for section in (*kept, *cases[:1]):
        deck.add_exhibits(section.title, section.summary, _exhibits(section), _texts(section))
    decided = [section.summary for section in others if section.tab == "Decision"]
    deck.add_text("The decision", presenter.next_step(), decided or [first.summary])
    limits = [*presenter.standing_notes(), presenter.accounting().summary, *presenter.LIMITS]
    limits += presenter.notices()
    method = [presenter.methods()]
    deck.add_text("The limits", presenter.method().summary, limits, notes=[*limits, *method])
    return deck.save()


def _from_each_tab(sections: list[Section], most: int) -> list[Section]:
    """The first section of each tab, then the second of each, until `most` are taken; in reading order."""
    place = {s: [other.tab for other in sections[:k]].count(s.tab) for k, s in enumerate(sections)}
    taken = sorted(sections, key=lambda section: (section.tab == "Method", place[section]))[:most]
    return [section for section in sections if section in taken]


def _texts(section: Section, tone: str | None = None) -> list[str]:
    return [b.text for b in section.blocks if isinstance(b, Text) and tone in (None, b.tone)]


def _exhibits(section: Section) -> Sequence[Chart | Grid | Picture]:
    """What a section's slide shows: its first drawings, or else its first chart or table."""
    pictures = [block for block in section.blocks if isinstance(block, Picture)]
    return pictures[:6] or [block for block in section.blocks if isinstance(block, Chart | Grid)][:1]
