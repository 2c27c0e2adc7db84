import pytest

from rater_audit.files.table import read_table
from rater_audit.study.visits.guess import guess_visits
from rater_audit.study.visits.records import read_visits


@pytest.fixture(scope="session")
def visits_of():
    def read(frame, **known):
        table = read_table(frame.to_csv(index=False).encode(), "synthetic.csv")
        return read_visits(table, guess_visits(table, **known))

    return read
