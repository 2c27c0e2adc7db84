import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of other people's data, which is not part of the project."""
    if not os.environ.get("RATER_AUDIT_DATA"):
        pytest.skip("RATER_AUDIT_DATA is not set, so the public data sets are not at hand")
    return Path(os.environ["RATER_AUDIT_DATA"]).resolve()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep everything stored away from the user's own."""
    monkeypatch.setenv("RATER_AUDIT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
