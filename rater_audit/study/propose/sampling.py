"""Quick looks at a table, which cost the same however long it is."""

import pandas as pd

from audit_core.arrays import Floats
from rater_audit.files.table import Table


def sample_rows(table: Table) -> pd.DataFrame:
    """A sample of up to 2,000 rows, enough to tell what each column holds."""
    frame = table.frame
    return frame if len(frame) <= 2_000 else frame.sample(2_000, random_state=0).sort_index()


def correlation(one: Floats, other: Floats) -> float:
    """Spearman's correlation, which a stray 999 cannot sway. NaN for under 20 cases or a constant."""
    pair = pd.DataFrame({"one": one, "other": other}).iloc[:: max(1, len(one) // 5_000)]
    return float(pair.corr("spearman", min_periods=20).to_numpy()[0, 1])
