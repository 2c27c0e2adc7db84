"""An equity review is the same from the page, the command and Python."""

import numpy as np

import audit_core
from benchmarks.cohorts import null_cohort
from tests.dashboard.test_one_pipeline import Page, by_command, no_examples  # noqa: F401


def test_every_question_can_be_asked_in_all_three_ways(tmp_path):
    table = null_cohort("numbered_sites", 600, 0).rename(columns={"hospital_id": "place"})
    row = table.index
    table = table.assign(
        race=1 + row % 3, ward=row % 5 == 0, second=table.acuity[::-1].to_numpy(), w=1 + row % 4
    )
    table.assign(yr=np.where(row % 2, 2021, 2023)).to_csv(file := tmp_path / "visits.csv", index=False)
    (book := tmp_path / "codes.csv").write_text(
        "column,code,label\nrace,1,White\nrace,2,Black\nrace,3,Asian\n"
    )

    page = Page("triage", file)
    page.set("toggle", "Use a codebook", True)
    next(box for box in page.app.file_uploader if box.label == "Codebook").upload(
        book.name, book.read_bytes()
    )
    page.settle()
    page.set("multiselect", "Hospital or site", ["place"])
    page.set("multiselect", "Also audit by", ["race"])
    page.set("selectbox", "Compare race with", "Black")
    page.set("multiselect", "Outcomes", ["ward"])
    page.set("selectbox", "Expert's level", "second")
    page.set("selectbox", "Survey weight", "w")
    page.set("selectbox", "Follow over time by", "yr")
    page.set("selectbox", "Keep only rows by", "age")
    page.set("multiselect", "With the value", ["18–39", "40–64"])
    page.set("checkbox", "Look for the gap's source", False)

    single = {"expert": "second", "weight": "w", "time": "yr", "codebook": book}
    audit = audit_core.audit_triage(
        file,
        sites="place",
        attributes={"race": "Black"},
        outcomes="ward",
        where={"age": ["18–39", "40–64"]},
        **single,
    )
    flags = ["--site", "place", "--attribute", "race=Black", "--outcome", "ward"]
    flags += [
        "--where",
        "age=18–39",
        "--where",
        "age=40–64",
        *(f"--{name}={value}" for name, value in single.items()),
    ]
    assert page.run() == audit == by_command(tmp_path, "triage", file, *flags)
    assert audit.pairs == (table.age < 65).sum() and list(audit.attributes["race"].groups) == [
        "Asian",
        "White",
    ]
