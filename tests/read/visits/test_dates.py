"""What is not a date."""

import pytest

from rater_audit.files.table import read_table
from rater_audit.synthetic.visits import visit_table
from tests.visits import read_visits


@pytest.mark.parametrize("form", ["{:.1E}", "{:.1e}", "{:.4E}"])
def test_ages_with_an_exponent_are_ages(form):
    visits = visit_table(80, 0).query("age < 100")
    data = visits.assign(age=visits.age.map(form.format)).to_csv(index=False).encode()
    assert read_visits(read_table(data, "visits.csv")).fields["age"].tolist() == list(visits.age)
