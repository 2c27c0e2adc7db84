"""An audit as text for a terminal."""

import re
import textwrap
from collections.abc import Iterable
from itertools import zip_longest

from rater_audit.report.blocks import Block, Grid, Section, Text
from rater_audit.report.presenter import Outline

WIDTH = 120
_INTERVAL = re.compile(r"(?<=[\d%]) to (?=[\d+−])")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # a column's name must not drive the terminal


def summary(outline: Outline) -> str:
    """The first section and those on the method in full; of the others, the summary and the first table."""
    first, *others = outline.sections()
    further = (
        textwrap.fill(f"- {line}", WIDTH, subsequent_indent="  ") for line in outline.further_findings()
    )
    parts = [_filled(outline.preface()), "\n".join([_filled(outline.headline()), *further])]
    parts += map(_filled, outline.warnings())
    parts += [_filled(f"Next: {step}")] if (step := outline.next_step()) else []
    parts += [*map(_filled, outline.standing_notes()), *map(_block, first.blocks)]
    for section in others:
        in_brief = [*map(_filled, section.standing_notes), *map(_table, section.grids[:1])]
        parts += [_opening(section), *(map(_block, section.blocks) if section.tab == "Method" else in_brief)]
    return _CONTROL.sub(" ", "\n\n".join(filter(None, parts)))


def as_text(blocks: Iterable[Block]) -> str:
    """Paragraphs, and tables with their captions."""
    return _CONTROL.sub(" ", "\n\n".join(filter(None, map(_block, blocks))))


def _opening(section: Section) -> str:
    return f"{section.title.upper()}\n{_filled(section.summary)}"


def _block(block: Block) -> str:
    if isinstance(block, Grid):
        return f"{_table(block)}\n{_filled(block.caption)}".strip()
    return _filled(block.text) if isinstance(block, Text) else ""


def _table(grid: Grid) -> str:
    """Cells wrap at the widest size that fits, and never inside an interval."""
    rows = [list(grid.frame.columns), *grid.frame.to_numpy().tolist()]
    natural = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cap = next((c for c in range(WIDTH, 18, -1) if sum(min(c, n) + 2 for n in natural) <= WIDTH), 18)
    cells = [[textwrap.wrap(_INTERVAL.sub("\xa0to\xa0", cell), cap) or [""] for cell in row] for row in rows]
    widths = [max(len(line) for cell in column for line in cell) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join(map(str.ljust, line, widths)) for row in cells for line in zip_longest(*row, fillvalue="")
    )
    return "\n".join(line.rstrip() for line in lines).replace("\xa0", " ")


def _filled(text: str) -> str:
    return textwrap.fill(text.replace("\n", ": "), WIDTH, break_on_hyphens=False)
