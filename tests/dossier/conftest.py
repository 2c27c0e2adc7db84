import pandas as pd
import pytest

import audit_core
from rater_audit.synthetic.visits import visit_table


@pytest.fixture(scope="package")
def records():
    """An audit of 400 dated visits with a planted gap, no criteria, and a group too small to judge."""
    table = visit_table(400, 0, gap=0.5).drop(columns=["note", "nurse_sex"])
    table["visit_date"] = pd.date_range("2025-01-20", periods=400, freq="12h").strftime("%Y-%m-%d")
    table["race"] = ["Asian"] * 12 + ["White", "Black"] * 194
    return audit_core.audit_triage(table, attributes=["race=White"])
