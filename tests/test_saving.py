"""Saved audits and mappings. The files in tests/format_1 and format_2 were written by releases: never rewrite them."""

import errno
import json
from pathlib import Path

import pytest

import audit_core
from audit_core import InputError
from audit_core.scores.calibrate import apply_mapping
from rater_audit import saved
from rater_audit.report.outline import present
from rater_audit.report.terminal import summary
from rater_audit.storage import write_file

STORED = Path(__file__).with_name("format_1")


def holds(new, old):
    """Later formats may add keys, and must lose none."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize(
    "file", sorted(STORED.parent.glob("format_*/*.json")), ids=lambda file: "/".join(file.parts[-2:])
)
def test_an_earlier_format_opens_whole(file):
    data = file.read_bytes()
    assert holds(json.loads(saved.dump(saved.load(data, file.name)))["content"], json.loads(data)["content"])


@pytest.mark.parametrize(
    ("kind", "codes"),
    [
        ("scores", ["compressed", "misses_worst", "misses_worst", "misses_worst", "avoids_one_end", "shift"]),
        ("triage", ["mean_gap"]),
        ("paired", ["mean_gap"]),
    ],
)
def test_format_2_gains_findings_and_keeps_its_text(kind, codes):
    audit = audit_core.open_audit(STORED.with_name("format_2") / f"{kind}.json")
    assert sorted(finding.code for finding in audit.findings if finding.code in codes) == sorted(codes)
    said = " ".join(summary(present(audit)).split())
    parts = audit.raters.values() if kind == "scores" else ()
    assert all(notice.text in said for part in (audit, *parts) for notice in part.notices)


def test_a_saved_doubt_stands_under_the_headline_and_blocks_a_pass():
    audit = audit_core.open_audit(STORED.with_name("format_2") / "scores.json")
    assert present(audit).warnings() == [audit.notices[0].text] and audit.notices[0].code == "reversed_rater"
    assert "Run the audit again" in present(audit).next_step()
    judged = audit_core.apply_criteria(audit, [{"measure": "within_one", "at_least": 0.9}])
    assert [judgement.status for judgement in judged.criteria] == ["undecided", "undecided", "fail"]


@pytest.mark.parametrize(
    ("kind", "finding"), [("scores", "avoids the ends"), ("triage", "Women were triaged less urgently")]
)
def test_format_1_gives_a_report(tmp_path, kind, finding):
    audit_core.write_report(audit_core.open_audit(STORED / f"{kind}.json"), tmp_path / "r.html")
    html = (tmp_path / "r.html").read_text("utf-8")
    assert finding in html and "Run it again" in html


def test_an_audit_of_the_earlier_estimator_says_to_run_it_again(tmp_path):
    audit = audit_core.open_audit(STORED / "triage.json")
    assert audit.notices[0].code == "earlier_estimator" and "Run it again" in audit.notices[0].text
    audit_core.save_audit(audit, tmp_path / "again.json")
    assert audit_core.open_audit(tmp_path / "again.json") == audit


@pytest.mark.parametrize("write", ["save_audit", "write_report", "write_slides"])
def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch, write):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (folder := tmp_path / "out").mkdir()
    write_file(file := folder / "kept", b"earlier")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space left"):
        getattr(audit_core, write)(audit_core.open_audit(STORED / "scores.json"), file)
    assert (file.read_text(), list(folder.iterdir())) == ("earlier", [file])


def test_a_format_1_mapping_still_maps():
    mapping = saved.load_mapping((STORED / "mapping.json").read_bytes(), "m")
    assert apply_mapping(mapping, [0.8, 1.5, 2.2, 2.8, 3.5, 4.2]).tolist() == [0, 1, 2, 3, 4, 5]


def test_a_json_tool_may_respace_a_file():
    data = (STORED / "scores.json").read_bytes()
    assert saved.load(json.dumps(json.loads(data), indent=4).encode(), "a") == saved.load(data, "a")


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("scores", b'"compressed"', b'"no_clear_bias"', "changed or damaged"),
        ("scores", b'"rater_audit_format": 1', b'"rater_audit_format": 99', "newer"),
        ("triage", b"}}", b"", "not a whole file"),
        ("mapping", b'"cuts": [', b'"cuts": [9, ', "rising cuts"),
        ("mapping", b'"quantile"', b'"magic"', "damaged at method"),
    ],
)
def test_a_changed_file_is_refused(kind, old, new, message):
    with pytest.raises(InputError, match=message):
        saved.load((STORED / f"{kind}.json").read_bytes().replace(old, new), kind)
