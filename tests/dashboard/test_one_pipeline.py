"""The page, the command and the Python function give the same audit: by the same choices, and by the page's study."""

import json
import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import audit_core
from benchmarks.cohorts import null_cohort
from rater_audit import saved
from rater_audit.audits.triage import TriageOptions, settle
from rater_audit.cli import main
from rater_audit.report.outline import present
from rater_audit.synthetic.scores import score_table
from rater_audit.synthetic.vignettes import vignette_table
from tests.dashboard.page import ROOT, Page


@pytest.fixture
def agree(tmp_path, downloads):
    """Checks the page's audit against the command and the function, each given nothing but its study and `options`."""

    def check(page, file, function, flags=(), **options):
        on_page = saved.load_audit(downloads["Save audit"](), "page.json")
        (study := tmp_path / "study.toml").write_bytes(downloads["Download the study"]())
        arguments = [page.name, file, "--study", study, *flags, "--json"]
        printed = CliRunner().invoke(main, list(map(str, arguments)))
        assert printed.exit_code == 0, printed.output
        in_python = function(file, study=study, **options)
        assert in_python == on_page
        assert json.loads(printed.stdout) == json.loads(json.dumps(present(on_page).json()))

    return check


def test_scores(tmp_path, agree):
    score_table(200).to_csv(file := tmp_path / "scores.csv", index=False)
    page = Page("scores", file)
    page.fill({f"Role of simulated {name}": "unused" for name in ("faithful", "lenient", "compressing")})
    page.fill({"Compare groups": ["sex"], "Keep only rows by": ["site"]})
    audit = page.fill({"Keep rows where site is": ["north"], "Calibrate": False, "Seed": 7}).run()
    by_options = audit_core.audit_scores(
        file, raters="simulated noisy", groups="sex", where={"site": "north"}, seed=7
    )
    assert audit.raters == by_options.raters
    assert audit.seed == 7 and audit.cases < 200 and "sex" in audit.raters["simulated noisy"].by_group
    page.show(page.app.tabs[1].label, "criteria").set("Measure", "mae")
    page.control("At most (levels)").set_value(5)
    assert "passes the criterion" in page.click("Add the criterion").text()
    agree(page, file, audit_core.audit_scores, ["--seed", 7], seed=7)


def test_triage(tmp_path, agree):
    table = null_cohort("numbered_sites", 400, 0).rename(columns={"hospital_id": "place"})
    row = table.index
    table = table.assign(
        race=1 + row % 3, ward=row % 5 == 0, second=table.acuity[::-1].to_numpy(), w=1 + row % 4
    )
    table.assign(yr=np.where(row % 2, 2021, 2023)).to_csv(file := tmp_path / "visits.csv", index=False)
    (book := tmp_path / "codes.csv").write_text(
        "column,code,label\nrace,1,White\nrace,2,Black\nrace,3,Asian\n"
    )

    page = Page("triage", file).upload(book, label="codebook")
    roles = {"place": "site", "ward": "outcome", "second": "expert", "w": "weight"}
    page.fill({f"Role of {title}": role for title, role in roles.items()})
    page.fill({"Also audit by": ["race"], "Follow over time by": ["yr"], "Keep only rows by": ["age"]})
    page.fill({"Compare race with": "Black", "Keep rows where age is": ["18–39", "40–64"]})
    options = TriageOptions.of(
        sites="place",
        attributes={"race": "Black"},
        outcomes="ward",
        where={"age": ["18–39", "40–64"]},
        expert="second",
        weight="w",
        time="yr",
        codebook=book,
    )
    assert page.state.jobs["settle"].result.study.columns == settle([file], options).study.columns

    # Weights and outcomes would multiply the time of the three runs that follow.
    page.fill({"Role of w": "unused", "Role of ward": "unused"})
    audit = page.fill({"Look for the gap's source": False, "Seed": 3}).run()
    assert audit.pairs == (table.age < 65).sum() and list(audit.attributes["race"].groups) == [
        "Asian",
        "White",
    ]
    agree(page, file, audit_core.audit_triage, ["--seed", 3], seed=3)


def test_paired(tmp_path, agree):
    vignette_table().to_csv(file := tmp_path / "vignettes.csv", index=False)
    page = Page("paired", file).set("Role of group", "attribute").set("Compare group with", "Group B")
    assert page.run().attributes["group"].comparator == "Group B"
    agree(page, file, audit_core.audit_paired)


def test_clocks(tmp_path, agree):
    for level in "05":
        (folder := tmp_path / "set" / level).mkdir(parents=True)
        for image in sorted((ROOT / "sample_data/synthetic_clocks" / level).iterdir())[:3]:
            shutil.copy(image, folder)
    file = Path(shutil.make_archive(tmp_path / "clocks", "zip", tmp_path / "set"))
    page = Page("clocks", file).set("Crop to the drawing", False).set("Worst level", "5").set("Seed", 5)
    audit = page.run()
    assert audit.provenance.settings["crop"] == "no" and audit.scale.worst == "high"
    flags = ["--no-crop", "--calibrate", "--seed", 5]
    agree(page, file, audit_core.audit_clocks, flags, crop=False, calibrate=True, seed=5)


def test_the_date_of_an_intervention_gives_the_same_change_as_in_python(tmp_path):
    days = pd.date_range("2023-06-01", periods=400).strftime("%Y-%m-%d")
    null_cohort("numbered_sites", 400, 0).assign(visit_date=days).to_csv(
        file := tmp_path / "v.csv", index=False
    )
    page = Page("triage", file).fill({"Look for the gap's source": False})
    audit = page.fill({"Estimate the change at": date(2024, 1, 1)}).run()
    assert (audit.change_at.before, audit.change_at.after) == (214, 186)
    assert audit.change.low is not None
    assert audit.change == audit_core.audit_triage(file, change_at="2024-01-01").change
