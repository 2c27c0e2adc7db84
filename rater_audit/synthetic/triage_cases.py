"""The built-in emergency cases: invented, 20 at each of five levels, with no patient in them."""

from pathlib import Path

import pandas as pd

TRIAGE_CASES_SOURCE = (
    "Invented cases written for Rater Audit, on a five-level scale in the manner of ESI (1 is most urgent). "
    "Their levels are model-labelled, and no clinician has reviewed them."
)


def triage_cases() -> pd.DataFrame:
    """Return one row a case: `id`, `age` in years, `text`, `level` and `age_matters`.

    No text states a sex, race, language, insurance or disability, so each can be shown as a field of its
    own. `age_matters` marks the cases that a comparison of ages must leave out, because the right level
    depends on the age or the text fixes it.
    """
    return pd.read_csv(Path(__file__).with_suffix(".csv"))
