"""An audit as HTML: the whole report, and the pieces that the dashboard shares with it."""

import json
from base64 import b64encode
from collections.abc import Sequence
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from rater_audit.report import plotly_figures
from rater_audit.report.blocks import Section
from rater_audit.report.export import to_csv
from rater_audit.report.presenter import Outline


def report(outline: Outline, cases: Sequence[Section] = ()) -> str:
    """The report, as one file that needs no network. `cases` are further sections that hold patients' data."""
    return document("report.html", outline=outline, sections=[*outline.sections(), *cases])


def document(template: str, **values: Any) -> str:
    """A whole HTML file from a template that extends page.html."""
    from plotly.offline import get_plotlyjs  # slow to import

    return _templates().get_template(template).render(values, today=date.today(), plotly=get_plotlyjs())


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
        "figure": plotly_figures.figure,
        "standalone": plotly_figures.standalone_figure,
        # Without angle brackets, which would make an HTML sanitiser drop the attribute that holds it.
        "data": lambda figure: json.dumps(figure).replace("<", r"\u003c").replace(">", r"\u003e"),
    }
    return templates
