import pytest

from rater_audit.files.table import read_table
from tests.visits import read_visits


@pytest.fixture(scope="session")
def visits_of():
    def read(frame, **known):
        table = read_table(frame.to_csv(index=False).encode(), "synthetic.csv")
        return read_visits(table, **known)

    return read
