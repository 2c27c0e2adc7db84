import numpy as np
import pandas as pd
import pytest

from rater_audit.audits.tables import FileOptions, TableFile, load_table
from tests.scores import read_ratings
from tests.visits import read_visits


def _table(source):
    if isinstance(source, pd.DataFrame):
        source = source.to_csv(index=False)
    return (
        load_table(TableFile("table.csv", source.encode()), FileOptions())
        if isinstance(source, str)
        else source
    )


@pytest.fixture
def ratings():
    """Read a table, a frame or CSV text as scores, guessing whatever is not given."""
    return read_ratings


@pytest.fixture
def visits():
    """Read a table, a frame or CSV text as visits, guessing whatever is not given."""

    def read(source, **known):
        table = _table(source)
        return read_visits(table, **known)

    return read


@pytest.fixture
def ward():
    """Made-up visits, with accents, delimiters and quotes in the notes."""
    rng, rows = np.random.default_rng(0), 80
    notes = ['Chute à domicile; œdème, dit "ça va"', "Douleur thoracique depuis 2 h", "Fièvre à 38,5 et toux"]
    return pd.DataFrame(
        {
            "patient_id": [f"{number:03}" for number in rng.integers(0, 60, rows)],
            "sex": rng.choice(["F", "M"], rows),
            "age": rng.integers(1, 99, rows),
            "temperature": rng.integers(360, 400, rows) / 10,
            "note": rng.choice(notes, rows),
            "acuity": rng.integers(1, 6, rows),
        }
    )


@pytest.fixture
def panel():
    """Made-up scores from 0 to 5: a reference, a whole-number rater and a fractional one."""
    rng, rows = np.random.default_rng(1), 60
    truth = np.arange(rows) % 6
    return pd.DataFrame(
        {
            "case": [f"c{number:02}" for number in range(rows)],
            "reference": truth,
            "first": np.clip(truth + rng.integers(-1, 2, rows), 0, 5),
            "second": np.round(0.5 + 0.8 * truth + rng.uniform(-0.4, 0.4, rows), 2),
        }
    )
