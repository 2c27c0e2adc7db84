"""The section on a rubric's items, which shows where a rater goes wrong."""

import pandas as pd

from audit_core.scores.results import ScoreAudit
from rater_audit.report.blocks import Chart, Column, Grid, Row, Section, in_rows
from rater_audit.report.plots import RED, Facet, Forest, Heatmap
from rater_audit.report.scores.charts import Rater, facet_columns, measure_facet
from rater_audit.report.scores.sections import MOST_ACROSS
from rater_audit.report.wording import INTERVALS, percent


def weak_items(rater: Rater) -> list[str]:
    """The items whose agreement has an interval wholly under that of the best item, the weakest first."""
    exact = {name: item.exact for name, item in rater.result.items.items() if item.verdict != "too_few"}
    best = max((each.low or 0 for each in exact.values()), default=0)
    return sorted(
        (name for name in exact if exact[name].below(best)), key=lambda name: exact[name].value or 0
    )


def where_it_fails(rater: Rater) -> str:
    """A sentence on the items that are clearly weaker than the best; "" if none is."""
    if not (weak := weak_items(rater)):
        return ""
    shares = {name: item.exact.value or 0 for name, item in rater.result.items.items()}
    best = max(shares, key=shares.__getitem__)
    named = " and ".join(f"“{name}” ({percent(shares[name])} of drawings)" for name in weak)
    return f"“{rater.name}” agrees with the reference less often on {named} than on “{best}” ({percent(shares[best])})."


def items_section(audit: ScoreAudit, raters: list[Rater]) -> Section:
    """For each of these raters, every item side by side, and then each item's heatmap."""
    rows = [row for rater in raters for row in _rows(audit, rater)]
    found = " ".join(filter(None, map(where_it_fails, raters)))
    return Section("items", "Item by item", found or "No item is clearly scored worse than another.", rows)


def _rows(audit: ScoreAudit, rater: Rater) -> list[Row]:
    items, weak = rater.result.items, weak_items(rater)
    places = {name: RED if name in weak else rater.place for name in items}
    facets = [
        Facet("Same points as the reference", [item.exact for item in items.values()], percent, 1, True),
        measure_facet("mean_error", [item.mean_error for item in items.values()]),
    ]
    labels = [f"⚠ {name}" if name in weak else name for name in items]
    few = [item.verdict == "too_few" for item in items.values()]
    key = "⚠ is clearly under the best item. " if weak else ""
    overview = Chart(
        f"“{rater.name}”, item by item",
        f"{key}An item with more levels is harder to match exactly. {INTERVALS}",
        Forest(labels, list(places.values()), facets, few),
    )
    heatmaps: list[Column] = [
        [
            Chart(
                f"Points for “{name}”",
                "Points that match the reference lie on the framed diagonal.",
                Heatmap(item.confusion, audit.item_scales[name].labels, ("Reference", "Given"), places[name]),
            )
        ]
        for name, item in items.items()
    ]
    table = {"Item": list(items), "Drawings": [f"{item.n:,}" for item in items.values()]}
    table |= facet_columns(facets)
    table["Findings"] = [" ".join(finding.text for finding in item.findings) for item in items.values()]
    numbers = Grid(
        f"The items of “{rater.name}”, in numbers",
        pd.DataFrame(table),
        "Each item is tested on its own, so among many items a finding may arise by chance.",
    )
    return [[[overview]], *in_rows(heatmaps, MOST_ACROSS), [[numbers]]]
