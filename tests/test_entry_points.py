"""What the command and the Python functions load, document and refuse before any data are read."""

import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import audit_core
from rater_audit.cli import COMMANDS


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=True)


@pytest.mark.parametrize("name", [name for name in audit_core.__all__ if name[0].islower()])
def test_every_keyword_is_documented(name):
    function = getattr(audit_core, name)
    for keyword in inspect.signature(function).parameters.keys() - {"options"}:
        assert f" {keyword}: " in function.__doc__


def test_the_list_of_commands_loads_none_of_them():
    script = "import sys; from rater_audit.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    printed = set(python("-c", script).stdout.split())
    assert printed >= COMMANDS.keys()
    assert not printed & {"numpy", "pandas", "pydantic"}


def test_the_statistics_load_nothing_that_touches_the_world():
    script = "import sys, audit_core.scores, audit_core.scores.audit; print(*sys.modules)"
    loaded = {name.partition(".")[0] for name in python("-c", script).stdout.split()}
    world = {
        "rater_audit",
        "streamlit",
        "plotly",
        "matplotlib",
        "PIL",
        "httpx2",
        "requests",
        "openai",
        "sqlite3",
    }
    assert "numpy" in loaded and not loaded & world


def test_a_wrong_option_is_named():
    with pytest.raises(audit_core.InputError, match="“workers”"):
        audit_core.audit_clocks("nowhere", workers=0)
    with pytest.raises(TypeError, match="“refrence”"):
        audit_core.audit_scores("nowhere", refrence="a")
