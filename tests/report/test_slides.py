"""The PowerPoint file: its length, its editable exhibits, and what it must not hold."""

import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from pptx import Presentation

import audit_core
from rater_audit.cli import main
from rater_audit.report.outline import present
from rater_audit.synthetic.scores import score_table
from rater_audit.synthetic.visits import visit_table

STORED = Path(__file__).parents[1] / "format_1"


def deck_of(audit, folder):
    audit_core.write_slides(audit, folder / "deck.pptx")
    return list(Presentation(folder / "deck.pptx").slides)


def shapes(slides, kind):
    return [
        getattr(shape, kind) for slide in slides for shape in slide.shapes if getattr(shape, f"has_{kind}")
    ]


@pytest.mark.parametrize(
    "make",
    [
        lambda: audit_core.audit_scores(score_table(120), calibrate=True, groups=["site"]),
        lambda: audit_core.audit_scores(score_table(3), scale="0-5"),
        lambda: audit_core.audit_scores(score_table(90).select_dtypes("number") * 20, scale="0-100"),
        lambda: audit_core.audit_triage(visit_table(600, 0, gap=0.5), ablations=True),
        lambda: audit_core.audit_triage(visit_table(12, 0)),
        lambda: audit_core.open_audit(STORED / "scores.json"),
        lambda: audit_core.open_audit(STORED / "triage.json"),
    ],
)
def test_five_to_ten_slides_go_from_the_question_to_the_limits(tmp_path, make):
    slides = deck_of(audit := make(), tmp_path)
    assert 5 <= len(slides) <= 10
    assert [slide.shapes.title.text for slide in slides[:2]] == [
        present(audit).question(),
        present(audit).headline(),
    ]
    assert "not a diagnostic device" in slides[-1].shapes.title.text
    assert all(slide.notes_slide.notes_text_frame.text for slide in slides)


def test_the_pictures_are_a_chart_and_a_table_with_the_audits_numbers(tmp_path):
    audit = audit_core.audit_scores(score_table(120), raters=["simulated compressing"])
    slide, counts = deck_of(audit, tmp_path)[2:3], audit.raters["simulated compressing"].confusion
    ((chart,), (table,)) = shapes(slide, "chart"), shapes(slide, "table")
    reference, rater = chart.plots[0].series
    assert list(reference.values) == [sum(row) for row in counts]
    assert list(rater.values) == [sum(column) for column in zip(*counts, strict=True)]
    assert [[int(table.cell(6 - r, c + 1).text or 0) for c in range(6)] for r in range(6)] == counts


def test_each_raters_pictures_stand_under_its_own_finding(tmp_path):
    raters = ["simulated compressing", "simulated faithful"]
    slides = deck_of(audit_core.audit_scores(score_table(), raters=raters, scale="0-5"), tmp_path)
    assert slides[2].shapes.title.text.startswith("“simulated compressing” avoids the ends")
    assert slides[3].shapes.title.text.startswith("“simulated faithful” shows no clear bias")


def test_notes_are_on_a_slide_only_if_asked_for(tmp_path):
    table = visit_table(400, 0, gap=0.5)
    table.assign(note="Quokka. " + table.note).to_csv(tmp_path / "visits.csv", index=False)
    for flags, expected in (([], False), (["--report-cases"], True)):
        arguments = ["triage", str(tmp_path / "visits.csv"), "--slides", str(tmp_path / "deck.pptx"), *flags]
        assert CliRunner().invoke(main, arguments).exit_code == 0
        with zipfile.ZipFile(tmp_path / "deck.pptx") as deck:
            assert any(b"Quokka" in deck.read(name) for name in deck.namelist()) == expected


def test_a_chart_of_many_raters_shows_the_first_and_counts_the_rest(tmp_path):
    table = score_table(120)
    many = table[["reference"]].assign(**{f"judge {k}": table["simulated noisy"] for k in range(30)})
    slides = deck_of(audit_core.audit_scores(many, reference="reference"), tmp_path)
    overview = [slide for slide in slides if slide.shapes.title.text.startswith("The 30 raters")]
    bars = shapes(overview, "chart")[0].plots[0]
    assert list(bars.categories)[11:] == ["and 19 more, in the report"]
    assert len(bars.series[0].values) == 11
