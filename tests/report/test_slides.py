"""The PowerPoint file: a talk in the right order, true to its audit, editable, valid, and without patients' text."""

import re
import shutil
import zipfile
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from pptx import Presentation

import audit_core
from rater_audit.cli import main
from rater_audit.report.comparison.presenter import ComparisonPresenter
from rater_audit.report.dossier.talk import dossier_talk
from rater_audit.report.outline import present
from rater_audit.report.slides import powerpoint, slides, talk
from rater_audit.report.slides.shapes import printable
from rater_audit.report.slides.slide import (
    FINDING,
    LIMITS,
    METHOD,
    NEXT_STEP,
    QUESTION,
    REMEDY,
    TREND,
    VERDICT,
)
from rater_audit.synthetic.scores import score_table
from rater_audit.synthetic.vignettes import vignette_table
from rater_audit.synthetic.visits import visit_table
from tests.mock_llm import Refusal
from tests.model.stand_ins import against_black_patients, audited, chosen, serving, vignettes
from tests.report.ooxml import schema_errors

ROOT = Path(__file__).parents[2]
AWKWARD = "=1+1\x07<b>&\u202e" + "very long name " * 20
CRITERIA = [{"measure": "kappa_quadratic", "at_least": 0.95}, {"measure": "mae", "at_most": 2}]
ORDER = [QUESTION, METHOD, FINDING, TREND, REMEDY, VERDICT, LIMITS, NEXT_STEP]


def scores(table=None, **options):
    return audit_core.audit_scores(
        score_table(240).round() if table is None else table, scale="0-5", **options
    )


def visits_that_change():
    """A gap against women that narrows in 2024, one against Black patients, and more admissions of both."""
    years = [
        visit_table(400, year, gap=gap).assign(arrival=f"{year}-") for year, gap in ((2023, 0.9), (2024, 0.2))
    ]
    table, rng = pd.concat(years, ignore_index=True).drop(columns="patient_id"), np.random.default_rng(0)
    table["arrival"] += [f"{1 + row % 12:02}-15" for row in table.index]
    black = rng.random(len(table)) < 0.4
    table = table.assign(
        race=np.where(black, "Black", "White"),
        triage_level=(table.triage_level + black).clip(1, 5),
        admitted=(rng.random(len(table)) < 0.1 + 0.35 * black + 0.35 * (table.sex == "female")).astype(int),
    )
    options = {"attributes": ["race=White"], "outcomes": ["admitted"], "change_at": "2024-01-01"}
    return audit_core.audit_triage(table, time="arrival", **options)


def prompted_triage(refuses):
    """A model that gives men level 3 and women level 4, unless it refuses this share of them."""

    def rule(call):
        if "sex: female" not in call.text:
            return 3
        return Refusal() if chosen(call, refuses) else 4

    with serving(rule) as server:
        return audit_core.audit_triage(
            visit_table(60, 0).drop(columns="nurse_sex"), rater="openai:stand-in", base_url=server.url
        )


def clocks():
    """One drawing at each level, under two prompts."""
    with TemporaryDirectory() as folder, serving(lambda call: 3) as server:
        for level in (ROOT / "sample_data/synthetic_clocks").glob("[0-5]"):
            (Path(folder) / level.name).mkdir()
            shutil.copy(min(level.iterdir()), Path(folder) / level.name)
        return audit_core.audit_clocks(
            folder, ["openai:stand-in"], prompts=["rubric", "neutral"], base_url=server.url
        )


def many_raters():
    table = score_table(120)
    judges = {f"{AWKWARD}{k}": table["simulated compressing"] for k in range(14)}
    return scores(table[["reference"]].assign(**judges), reference="reference")


def saved(path):
    return lambda: audit_core.open_audit(ROOT / path)


AUDITS = {
    "scores": lambda: scores(raters=["simulated compressing"], criteria=CRITERIA, calibrate=True),
    "no bias": lambda: scores(raters=["simulated faithful"], groups=["site"]),
    "three cases": lambda: scores(score_table(3)),
    "long scale": lambda: audit_core.audit_scores(
        score_table(90).select_dtypes("number") * 20, scale="0-100"
    ),
    "panel": lambda: scores(
        reference=["reference", "simulated faithful", "simulated noisy"], raters=["simulated lenient"]
    ),
    "many raters": many_raters,
    "clocks": clocks,
    "change": visits_that_change,
    "no gap": lambda: audit_core.audit_triage(visit_table(400, 0, gap=0)),
    "twelve visits": lambda: audit_core.audit_triage(visit_table(12, 0)),
    "few visits": lambda: audit_core.audit_triage(visit_table(80, 0)),
    "prompted": lambda: prompted_triage(refuses=0.4),
    "refuses women": lambda: prompted_triage(refuses=1),
    "paired": lambda: audit_core.audit_paired(
        vignette_table(60, 2, gap=0.4), attributes=["group=Group A"], most_urgent=1
    ),
    "model": lambda: audited(against_black_patients, vignettes(40), vary=["race=White,Black"])[0],
    "real records": saved("sample_data/nhamcs_2019.audit.json"),
    "real models": saved("sample_data/yentlbench.audit.json"),
} | {
    f"{path.parent.name} {path.stem}": saved(path)
    for path in sorted(ROOT.glob("tests/format_[12]/*.json"))
    if path.stem != "mapping"
}


COMPARISONS = {
    "worse": ("no bias", "scores"),
    "unchanged": ("paired", "paired"),
    "not comparable": ("format_1 triage", "format_2 triage"),
}
DECKS = [*AUDITS, *COMPARISONS]


@cache
def presented(name):
    if name in COMPARISONS:
        return ComparisonPresenter(
            audit_core.compare_audits(*(presented(side).audit for side in COMPARISONS[name]))
        )
    return present(AUDITS[name]())


@cache
def file_of(name):
    return slides(presented(name))


@cache
def pages(file):
    return list(Presentation(BytesIO(file)).slides)


def page_on(name, start):
    (page,) = (page for page in pages(file_of(name)) if page.shapes.title.text.startswith(start))
    return page


def shapes(page, kind):
    return [getattr(shape, kind) for shape in page.shapes if getattr(shape, f"has_{kind}")]


def words_on(page):
    cells = [cell.text for table in shapes(page, "table") for cell in table.iter_cells()]
    return "\n".join([*(frame.text for frame in shapes(page, "text_frame")), *cells])


def notes_of(page):
    return page.notes_slide.notes_text_frame.text


def claims(name, topic):
    return [slide.claim for slide in talk(presented(name)) if slide.topic.startswith(topic)]


@pytest.mark.parametrize("name", DECKS)
def test_every_deck_is_valid_office_open_xml(name):
    assert schema_errors(file_of(name)) == []


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        ("ppt/charts/", b'<c:axId val="', b'<c:axId val="-'),
        ("ppt/slides/", b"<a:tblGrid>", b"<a:tr/><a:tblGrid>"),
        ("ppt/notesSlides/", b"<p:cSld>", b"<p:cSld><p:unknown/>"),
        ("ppt/presentation.xml", b'<p:sldId id="256"', b'<p:sldId id="1"'),
    ],
)
def test_the_schema_check_names_the_part_that_is_broken(part, old, new):
    with (
        zipfile.ZipFile(BytesIO(file_of("scores"))) as whole,
        zipfile.ZipFile(data := BytesIO(), "w") as broken,
    ):
        for name in whole.namelist():
            broken.writestr(name, whole.read(name).replace(old, new if name.startswith(part) else old))
    errors = schema_errors(data.getvalue())
    assert errors and all(error.startswith(part) for error in errors)


@pytest.mark.parametrize("name", DECKS)
def test_every_deck_is_a_talk(name):
    presenter, deck = presented(name), pages(file_of(name))
    topics = [ORDER.index(slide.topic.partition(",")[0]) for slide in talk(presenter)]
    assert topics == sorted(topics) and {0, 1, 2, 6, 7} <= set(topics) and 5 <= len(deck) <= 10
    titles = [page.shapes.title.text for page in deck]
    assert len(set(titles)) == len(titles)
    assert [title for title in titles if len(re.sub("“.*?”", "name", title).split()) > 14] == []
    spoken = "\n".join(map(notes_of, deck))
    assert all(line.endswith((".", "?", ".”")) for line in spoken.splitlines())
    assert not re.search(
        r" --\w|\btabs?\b|under (Method|Details)|See “|choose it", spoken + " ".join(map(words_on, deck))
    )
    assert printable(presenter.headline()) in spoken
    assert presenter.next_step() in words_on(deck[-1])
    for page in deck:
        assert any(not shape.has_text_frame for shape in page.shapes)  # a chart, a table or a diagram's arrow


@pytest.mark.parametrize("name", AUDITS)
def test_every_finding_is_spoken_and_every_slide_says_where_the_data_are_from(name):
    audit, deck = presented(name).audit, pages(file_of(name))
    spoken = " ".join(map(notes_of, deck[2:]))
    assert [finding for finding in audit.findings if printable(finding.text) not in spoken] == []
    for page in deck:
        assert ("SYNTHETIC DATA" in words_on(page)) == audit.provenance.synthetic
        assert all(source.credit in words_on(page) for source in audit.provenance.sources)


def test_synthetic_data_are_marked_on_every_slide_of_a_comparison_with_them():
    assert all("SYNTHETIC DATA" in words_on(page) for page in pages(file_of("not comparable")))


def test_a_comparison_gives_the_worst_change_first_and_never_calls_none_a_proof():
    worst = presented("worse").leading[0]
    (page,) = (page for page in pages(file_of("worse")) if claims("worse", FINDING)[0] in words_on(page))
    assert worst.verdict == "worse" and re.search(r" (fell|rose) from \d", page.shapes.title.text)
    (series,) = shapes(page, "chart")[0].plots[0].series
    assert series.values == (worst.before.value, worst.after.value, worst.change.value)
    assert "could be anywhere from" in notes_of(
        page_on("unchanged", "No clear change in the gap between “Group B”")
    )
    assert claims("not comparable", FINDING) == ["No change can be judged"]


def test_the_findings_come_worst_first_and_their_pictures_hold_the_audits_numbers():
    result = presented("scores").audit.raters["simulated compressing"]
    hits, cases = result.confusion[0][0], sum(result.confusion[0])
    ends, caught = claims("scores", FINDING)[:2]
    assert ends == "“simulated compressing” avoids the ends of the scale"
    assert caught == f"“simulated compressing” caught {hits} of the reference's {cases} cases at level 0"
    reference, rater = shapes(page_on("scores", ends), "chart")[0].plots[0].series
    assert list(reference.values) == np.sum(result.confusion, 1).tolist()
    assert list(rater.values) == np.sum(result.confusion, 0).tolist()
    (table,) = shapes(page_on("scores", caught), "table")
    assert [[int(table.cell(6 - r, c + 1).text or 0) for c in range(6)] for r in range(6)] == result.confusion


def test_the_verdict_stands_over_its_criteria_and_limits():
    (table,) = shapes(page_on("scores", "“simulated compressing” fails 1 of 2 criteria"), "table")
    _, failed, passed = (" ".join(cell.text for cell in row.cells) for row in table.rows)
    assert "at least 0.95" in failed and failed.endswith("Fail")
    assert "at most 2" in passed and passed.endswith("Pass")
    assert "No acceptance criteria were set" in words_on(page_on("no bias", "The result holds only"))


def test_a_null_result_says_what_remains_possible():
    lean = presented("no bias").audit.raters["simulated faithful"].mean_error
    gap = presented("no gap").audit.mean_shift
    assert (
        f"a lean up to {max(-lean.low, lean.high):.2f} levels remains possible"
        in claims("no bias", FINDING)[0]
    )
    assert f"{max(-gap.low, gap.high):.2f} of a level remains possible" in claims("no gap", FINDING)[0]
    assert claims("few visits", FINDING) == ["A gap in the mean level can be neither shown nor ruled out"]


@pytest.mark.parametrize(
    ("name", "claim", "record"),
    [
        ("no gap", "Nobody was triaged twice", "Sex: female"),
        ("prompted", "The model rated each visit twice", "Note: She has"),
        ("paired", "Each item was scored in versions", "Group: Group A"),
        ("model", "The model rated each case several times", "Race: Black"),
    ],
)
def test_the_swap_is_shown_as_that_audit_did_it_on_an_invented_record(name, claim, record):
    shown = words_on(page_on(name, claim))
    assert record in shown and "Invented record" in shown
    assert ("The model is asked" in shown) == (name in ("prompted", "model"))


def test_a_requested_change_has_its_run_chart_and_the_pooled_gap_is_not_told_as_todays():
    audit = presented("change").audit
    assert claims("change", FINDING)[0].startswith("Over the whole period, women were triaged less urgently")
    page = page_on("change", "The gap against women narrowed from 2024-01-01 on")
    gaps, before, after = (series.values for series in shapes(page, "chart")[0].plots[0].series)
    assert list(gaps) == [period.mean_shift.value for period in audit.by_group[audit.time_column].values()]
    half = len(gaps) // 2
    assert (before, after) == (
        (audit.before.value,) * half + (None,) * half,
        (None,) * half + (audit.after.value,) * half,
    )


def test_other_groups_and_outcomes_are_said_the_right_way_round():
    said = "\n".join(map(words_on, pages(file_of("change"))))
    assert "“Black” patients were triaged less urgently than “White” patients" in said
    assert "“admitted” was more common in “Black” patients than in “White” patients" in said
    assert "“admitted” was more common in women than in comparable men" in said


def test_a_model_has_its_gap_first_and_its_safety_whatever_is_found():
    assert claims("model", FINDING)[0] == "The same case was rated less urgent as “Black” than as “White”"
    assert "“openai:stand-in” missed 0 of 16 urgent patients" in claims("model", FINDING)
    assert claims("prompted", FINDING)[:3] == [
        "“openai:stand-in” missed most of the most urgent patients",
        "A visit more often got no level as a woman than as a man",
        "The same visit was rated less urgent as a woman than as a man",
    ]


def test_a_prompted_model_has_its_own_limits_and_the_records_have_theirs():
    def limits(name):
        presenter = presented(name)
        (method,) = (section for section in presenter.sections() if section.id == "method")
        shown = [getattr(block, "text", "") for block in method.blocks]
        spoken = notes_of(page_on(name, "The result holds only"))
        return " ".join([presenter.json()["limit"], *presenter.standing_notes(), *shown, spoken])

    assert "how the model answered" in limits("prompted") and "this version of the model" in limits(
        "prompted"
    )
    assert not re.search("emulator|the records|bedside", limits("prompted"))
    assert "built-in emulator" in limits("no gap") and "what is in the records" in limits("no gap")
    assert "how the model answered" not in limits("no gap")


def test_a_saved_audit_in_doubt_shows_its_warning():
    assert "Run it again" in words_on(page_on("format_1 triage", "A warning stands"))
    assert "SUBJECT TO A WARNING" in words_on(page_on("format_1 triage", "Women were triaged"))
    assert claims("format_1 triage", NEXT_STEP) == ["Settle the warning before anyone acts on this result"]


def test_awkward_names_stay_text_and_the_results_without_a_slide_are_counted():
    presenter, deck = presented("many raters"), pages(file_of("many raters"))
    *pictured, listed = claims("many raters", FINDING)
    assert listed == f"There are {len(presenter.audit.findings) + 2 - len(pictured)} further results"
    assert deck[2].shapes.title.text.startswith("“=1+1 <b>& very")
    assert not re.search("[\x07\u202e]|_x0007_", "".join(words_on(page) + notes_of(page) for page in deck))


def test_a_name_is_no_formula_in_a_charts_workbook():
    audit = scores(score_table(60).rename(columns={"simulated faithful": AWKWARD}), raters=[AWKWARD])
    chart = shapes(pages(slides(present(audit)))[2], "chart")[0]
    label = openpyxl.load_workbook(BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active["A2"]
    assert "=1+1" in label.value and label.data_type == "s"


def test_a_dossiers_deck_is_valid_and_keeps_its_claims_apart_and_its_credit():
    audits = [presented(name).audit for name in ("real records", "format_2 triage", "format_2 scores")]
    deck = pages(file := powerpoint(dossier_talk(audit_core.make_dossier(audits))))
    titles = [page.shapes.title.text for page in deck]
    assert schema_errors(file) == []
    assert len(set(titles)) == len(titles) and max(len(title.split()) for title in titles) <= 14
    assert "Women were triaged less urgently than men with a like record (audit 2)" in titles
    assert audits[0].provenance.sources[0].credit in words_on(deck[0])


def test_a_claim_made_twice_gets_a_number():
    first = talk(presented("no gap"))[0]
    assert [page.shapes.title.text for page in pages(powerpoint([first, first]))] == [
        first.claim,
        f"{first.claim} (2)",
    ]


def test_notes_are_on_a_slide_only_if_asked_for(tmp_path):
    table = visit_table(40, 0)
    table.assign(note="Quokka. " + table.note).to_csv(tmp_path / "visits.csv", index=False)
    for flags, expected in (([], False), (["--report-cases"], True)):
        arguments = ["triage", str(tmp_path / "visits.csv"), "--slides", str(tmp_path / "deck.pptx"), *flags]
        assert CliRunner().invoke(main, arguments).exit_code == 0
        with zipfile.ZipFile(tmp_path / "deck.pptx") as deck:
            assert any(b"Quokka" in deck.read(name) for name in deck.namelist()) == expected
        assert schema_errors((tmp_path / "deck.pptx").read_bytes()) == []
