"""Small audits whose results are known."""

from pathlib import Path

import numpy as np
import pandas as pd

import audit_core
from tests.model.stand_ins import serving, vignettes

ROOT = Path(__file__).parents[2]
EARLIER = [path for path in sorted(ROOT.glob("tests/format_*/*.json")) if path.name != "mapping.json"]
TRUTH = np.tile(np.arange(6.0), 20)
NARROW = np.clip(TRUTH, 1, 4)


def scores(raters, truth=TRUTH, columns=None, **options):
    """The audit of each rater's scores, by name, on the scale 0–5."""
    table = pd.DataFrame({"truth": truth} | raters | (columns or {}))
    return audit_core.audit_scores(table, reference="truth", raters=list(raters), scale="0-5", **options)


def model(rule, version="stand-in", cases=40, **options):
    """The audit of a stand-in model whose server answers under the name `version`."""
    with serving(rule) as server:
        server.model = version
        return audit_core.audit_model(vignettes(cases), ["openai:stand-in"], base_url=server.url, **options)


def paired(levels, items=40, **options):
    """The audit of items scored as female and as male by each named scorer's rule."""
    rows = pd.MultiIndex.from_product([levels, range(items), ["female", "male"]])
    table = rows.to_frame(index=False, name=["model", "item", "sex"])
    table["level"] = [levels[name](item, sex) for name, item, sex in rows]
    by = {"by": "model"} if len(levels) > 1 else {}
    return audit_core.audit_paired(
        table,
        item="item",
        attributes={"sex": "male"},
        level="level",
        most_urgent=1,
        scale="1-5",
        **by,
        **options,
    )
