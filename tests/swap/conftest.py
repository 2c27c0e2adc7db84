import pytest

from audit_core.inputs.tables import read_table
from audit_core.inputs.visits import guess_visits, read_visits


@pytest.fixture(scope="session")
def visits_of():
    def read(frame, **known):
        table = read_table(frame.to_csv(index=False).encode(), "synthetic.csv")
        return read_visits(table, guess_visits(table, **known))

    return read
