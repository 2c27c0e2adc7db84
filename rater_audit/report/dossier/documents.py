"""A dossier as one HTML file, and as text for a terminal."""

from rater_audit.report.blocks import Block, Text
from rater_audit.report.dossier.contents import Dossier
from rater_audit.report.dossier.first_page import BLANK, first_page
from rater_audit.report.html_report import document
from rater_audit.report.outline import present
from rater_audit.report.terminal import as_text


def dossier_report(dossier: Dossier) -> str:
    """The first page, and then each audit's report from a new page. It needs no network."""
    audits = [(entry, present(entry.audit)) for entry in dossier.audits]
    return document("dossier.html", dossier=dossier, page=first_page(dossier), audits=audits)


def dossier_summary(dossier: Dossier) -> str:
    """The first page, and then each audit's headline and methods."""
    blocks: list[Block] = list(map(Text, dossier.opening()))
    for grid in first_page(dossier):
        if grid.frame.empty:
            continue
        blocks.append(Text(grid.title.upper()))
        if "Field" in grid.frame:
            blocks += [
                Text(f"{name}: {' '.join(typed.split()) or BLANK}") for name, typed in grid.frame.to_numpy()
            ]
        else:
            blocks.append(grid)
    for entry in dossier.audits:
        presenter = present(entry.audit)
        blocks += map(
            Text, [f"AUDIT {entry.number}: {entry.data}", presenter.headline(), presenter.methods()]
        )
    return as_text(blocks)
