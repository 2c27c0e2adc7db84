"""An audit as HTML: the whole report, and the pieces that the dashboard shares with it."""

import json
from base64 import b64encode
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from audit_core.present import figures, record
from audit_core.present.blocks import Section
from audit_core.present.export import to_csv
from audit_core.present.record import Audit


def report(audit: Audit, sections: list[Section]) -> str:
    """One file that needs no network."""
    from plotly.offline import get_plotlyjs  # slow to import

    page = _templates().get_template("report.html")
    return page.render(
        title=record.title(audit),
        source=record.source_names(audit.provenance),
        notes=record.standing_notes(audit),
        stamp=record.stamp(audit),
        sections=sections,
        today=date.today().isoformat(),
        plotly=get_plotlyjs(),
    )


def piece(name: str, *arguments: Any) -> str:
    """The HTML of one macro in blocks.html."""
    return str(getattr(_templates().get_template("blocks.html").module, name)(*arguments))


def asset(name: str) -> str:
    return files(__package__).joinpath("html", name).read_text("utf-8")


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(loader=jinja2.FunctionLoader(asset), autoescape=True, trim_blocks=True)
    templates.filters |= {
        "kind": lambda block: type(block).__name__,
        "base64": lambda data: b64encode(data).decode(),
        "csv": to_csv,
        "slide": figures.slide,
        # Without angle brackets, which would make an HTML sanitiser drop the attribute that holds it.
        "data": lambda figure: json.dumps(figure).replace("<", r"\u003c").replace(">", r"\u003e"),
    }
    return templates
