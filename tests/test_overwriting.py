"""No output replaces an input, or a file that holds anything that the program did not write."""

import os
import shutil
import stat
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import audit_core
from rater_audit.cli import COMMANDS, main
from rater_audit.storage import write_file

SAMPLES = Path(__file__).parents[1] / "sample_data"
SAVED = Path(__file__).with_name("format_1") / "scores.json"
SCORES = "reference,model\n" + "0,1\n1,1\n2,2\n3,3\n4,4\n5,4\n" * 6


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(SCORES)


def run(command, status=0):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result.stderr


def output_flags(name):
    """Every flag of a command whose help says that it writes or saves something."""
    command = main.get_command(click.Context(main), name)
    options = (parameter for parameter in command.params if isinstance(parameter, click.Option))
    return [option.opts[0] for option in options if (option.help or "").startswith(("Write ", "Save "))]


@pytest.mark.parametrize(("name", "flag"), [(name, flag) for name in COMMANDS for flag in output_flags(name)])
def test_every_output_is_checked_before_the_input_is_read(name, flag):
    Path("input").write_bytes(b"\x00 no table")
    name += " input" * (name == "compare")
    assert "also an input" in run(f"{name} input {flag} input", status=2)
    assert "not as Rater Audit wrote it" in run(f"{name} input {flag} t.csv", status=2)
    assert "folder is missing" in run(f"{name} input {flag} nowhere/new", status=2)
    assert (Path("input").read_bytes(), Path("t.csv").read_text()) == (b"\x00 no table", SCORES)


@pytest.mark.parametrize("link", [os.link, os.symlink, None])
def test_an_earlier_output_is_kept_while_it_is_an_input_by_any_name(link, tmp_path):
    write_file("cases.csv", SCORES.encode())
    if link:
        link("cases.csv", "other.csv")
    name = "other.csv" if link else f"../{tmp_path.name}/./cases.csv"
    assert "also an input" in run(f"scores cases.csv --cases {name}", status=2)
    assert Path("cases.csv").read_text() == SCORES


def test_two_outputs_cannot_share_a_file():
    assert "another output" in run("scores t.csv --report out --save ./out", status=2)


def test_a_command_runs_again_over_its_own_outputs_until_one_is_edited():
    Path("r.html").touch()  # as `mktemp` leaves it
    command = "scores t.csv --report r.html --slides s.pptx --save a.json --cases c.csv"
    run(command)
    first = Path("a.json").read_bytes()
    run(f"{command} --seed 1")
    assert Path("a.json").read_bytes() != first
    Path("c.csv").write_bytes(edited := Path("c.csv").read_bytes().replace(b"\n", b",checked\n"))
    assert "c.csv exists" in run(command, status=2)
    assert Path("c.csv").read_bytes() == edited


@pytest.mark.parametrize("write", [audit_core.save_audit, audit_core.write_report, audit_core.write_slides])
def test_the_python_writers_replace_only_their_own_files(write):
    audit = audit_core.open_audit(SAVED)
    write(audit, "out")
    write(audit, "out")
    with pytest.raises(audit_core.InputError, match="not as Rater Audit wrote it"):
        write(audit, "t.csv")
    assert Path("t.csv").read_text() == SCORES


def test_python_keeps_an_earlier_output_that_is_now_the_input():
    write_file("cases.csv", SCORES.encode())
    audit = audit_core.audit_scores("cases.csv", write_study="study.toml")
    for write in (
        lambda: audit_core.write_report(audit, "cases.csv"),
        lambda: audit_core.export_pairs("cases.csv", "./cases.csv"),
        lambda: audit_core.audit_scores("cases.csv", write_study="cases.csv"),
        lambda: audit_core.audit_scores("cases.csv", study="study.toml", write_study="study.toml"),
    ):
        with pytest.raises(audit_core.InputError, match="also an input"):
            write()
    assert Path("cases.csv").read_text() == SCORES


def test_exporting_again_keeps_a_vendors_levels():
    shutil.copy(SAMPLES / "synthetic_triage.csv", "visits.csv")
    audit_core.export_pairs("visits.csv", "pairs.csv", sample=40)
    Path("pairs.csv").write_bytes(scored := Path("pairs.csv").read_bytes().replace(b"\n", b",3\n"))
    with pytest.raises(audit_core.InputError, match=r"pairs\.csv exists"):
        audit_core.export_pairs("visits.csv", "pairs.csv", sample=40)
    assert Path("pairs.csv").read_bytes() == scored


def test_a_file_is_made_in_its_own_folder_and_has_the_rights_of_any_other_there(tmp_path, monkeypatch):
    """On Windows a file takes its rights from the folder in which it was made, and keeps them when it moves."""
    drafts, replace = [], Path.replace
    monkeypatch.setattr(Path, "replace", lambda draft, target: drafts.append(draft) or replace(draft, target))
    write_file("new", b"first")
    assert [draft.parent for draft in drafts] == [tmp_path.resolve()]
    assert Path("new").stat().st_mode == Path("t.csv").stat().st_mode
    Path("new").chmod(0o600)
    private = stat.S_IMODE(Path("new").stat().st_mode)
    write_file("new", b"second")
    assert stat.S_IMODE(Path("new").stat().st_mode) == private
