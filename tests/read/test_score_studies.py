"""What is proposed for a score table, what is asked, and that a written study repeats the run."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from audit_core import InputError, audit_scores
from audit_core.scale import Scale
from rater_audit.report.outline import present
from tests.scores import read_ratings, settle

FILES = Path(__file__).parents[1] / "cases/files"
SAMPLES = Path(__file__).parents[2] / "sample_data"


def scored(cases=240, pull=1.0, seed=0, low=0, high=5):
    """Cases with a reference and one rater, which keeps a share `pull` of each distance from the middle."""
    rng = np.random.default_rng(seed)
    truth, middle = rng.integers(low, high + 1, cases), (low + high) / 2
    given = np.clip(np.round(middle + pull * (truth - middle) + rng.normal(0, 0.45, cases)), low, high)
    return pd.DataFrame({"case_id": np.arange(cases), "reference": truth, "llm": given.astype(int)})


def asked(table, **options):
    return [question.code for question in settle(table, **options).questions]


def answered(table, choice=0, **options):
    """The ratings, with one answer to the table's only question."""
    (question,) = settle(table, **options).questions
    return read_ratings(table, **options | question.answers[choice].options)


@pytest.mark.parametrize(
    ("name", "question", "rater", "cases", "verdict", "spread"),
    [
        ("judge_failed_flag", "failed_ratings:parse_error", "judge_score", 355, "no_clear_bias", 0.98),
        ("judge_zero_1to5", "failed_ratings:judge_failed", "judge_score", 358, "compressed", 0.74),
        ("normalised", "other_scale:geval_score", "geval_score", 300, "no_clear_bias", 1.02),
        ("minus_one", None, "gpt4_score", 367, "no_clear_bias", 1),
        ("layout_hides_model", None, "gpt4o_level", 240, "compressed", 0.67),
    ],
)
def test_the_known_cases_get_their_right_answer(name, question, rater, cases, verdict, spread):
    questions = settle(path := FILES / f"{name}.csv").questions
    assert [each.code for each in questions] == [question] * bool(question)
    audit = audit_scores(path, **questions[0].answers[0].options if question else {})
    result = audit.raters[rater]
    assert (result.n, result.verdict, round(result.spread_ratio.value, 2)) == (cases, verdict, spread)
    assert {notice.code for notice in (*audit.notices, *result.notices)} <= {
        "direction_unknown",
        "reference_noise",
    }


@pytest.mark.parametrize("title", ["acuity", "x"])
def test_a_level_beyond_a_thin_end_of_the_reference_is_on_the_scale(title):
    table = pd.read_csv(FILES / "rare_level_dropped.csv").set_axis(["case", title, "y"], axis=1)
    audit = audit_scores(table, reference=title)
    assert (str(audit.scale), audit.raters["y"].mean_error.value) == ("1–5", pytest.approx(0.376))


def test_shulmans_original_form_is_asked_about():
    assert answered(FILES / "shulman_1_to_6.csv").scale == Scale(1, 6, "high")


@pytest.mark.parametrize("name", ["synthetic_scores", "synthetic_clock_scores", "gpt4o_clock_counts"])
def test_the_samples_ask_nothing_and_know_their_direction(name):
    settled = settle(SAMPLES / f"{name}.csv")
    assert (settled.questions, settled.study.worst) == ((), "0")
    expected = ["model_reference"] if name == "gpt4o_clock_counts" else []
    assert [notice.code for notice in settled.cases.notices] == expected


@pytest.mark.parametrize("default", [0, 3])
@pytest.mark.parametrize("marks", [("ok", "timeout"), (1, 0), ("", None), ("a reply", "")])
def test_failures_are_found_by_the_data_and_spare_the_other_rater(default, marks):
    table, failed = scored().assign(other=scored(seed=0, pull=0.9).llm), np.arange(240) % 9 == 0
    table.loc[failed, "llm"] = default
    table["x"] = np.where(
        failed, marks[1] if marks[1] is not None else "error no. " + table.case_id.astype(str), marks[0]
    )
    (question,) = settle(table).questions
    found, kept = (read_ratings(table, **answer.options).scores for answer in question.answers)
    assert np.array_equal(np.isnan(found["llm"]), failed) and not np.isnan(found["other"]).any()
    assert not np.isnan(kept["llm"]).any()


def test_failures_in_a_long_table_mark_their_own_row():
    long = (
        scored()
        .assign(other=scored(pull=0.9).llm)
        .melt(["case_id", "reference"], var_name="model", value_name="score")
    )
    long["x"] = long.index % 11 == 0
    found = answered(long.assign(score=long.score.mask(long.x, 0)))
    assert [np.isnan(scores).sum() for scores in found.scores.values()] == [22, 22]


def test_an_unflagged_zero_below_the_scale_is_asked_about():
    table = pd.read_csv(FILES / "judge_zero_1to5.csv").drop(columns="judge_failed")
    found = answered(table)
    assert (found.scale, np.isnan(found.scores["judge_score"]).sum()) == (Scale(1, 5), 42)
    assert answered(table, 1).scale == Scale(0, 5)
    assert asked(table, scale="1-5") == []


@pytest.mark.parametrize("seed", range(4))
def test_columns_that_follow_from_the_scores_raise_no_question(seed):
    table = scored(pull=0.6, seed=seed)
    table = table.assign(
        a=table.llm == table.reference,
        b=table.llm == 4,
        c=(table.reference <= 3) & (table.llm > 3),
        d=np.where(table.llm <= 3, "refer", "clear"),
        site=np.random.default_rng(seed + 9).choice(["north", "south"], 240),
    )
    assert list(read_ratings(table).scores) == ["llm"]


@pytest.mark.parametrize(
    ("recode", "code"),
    [
        (lambda scores: 6 - scores, "reversed_rater"),
        (lambda scores: scores - 1, "other_scale"),
        (lambda scores: scores * 20, "other_scale"),
        (lambda scores: (scores - 1) / 4, "other_scale"),
    ],
)
def test_a_rater_on_another_scale_is_asked_about_and_put_on_the_scale(recode, code):
    table = scored(low=1)
    other = table.assign(llm=recode(table.llm))
    assert asked(other) == [f"{code}:llm"]
    np.testing.assert_array_equal(answered(other).scores["llm"], table.llm)


def test_a_rater_on_a_long_scale_may_go_a_little_beyond_the_reference():
    table = scored(low=12, high=30)
    assert read_ratings(table.assign(llm=table.llm - 3)).scale == Scale(9, 30)


@pytest.mark.parametrize("title", ["prompt", "x"])
def test_the_same_cases_under_two_prompts_are_pooled_only_if_the_rater_errs_alike(title):
    def stacked(pull):
        return pd.concat([scored().assign(**{title: "a"}), scored(pull=pull).assign(**{title: "b"})])

    assert read_ratings(stacked(1)).cluster.max() == 239
    assert asked(stacked(0.5)) == [f"pooled_conditions:{title}"]
    found = answered(stacked(0.5))
    np.testing.assert_array_equal(found.scores["b"], scored(pull=0.5).llm)
    assert read_ratings(stacked(0.5), pool=title).cluster.max() == 239


def test_prompts_without_ids_are_not_counted_twice():
    counts = scored()[["reference", "llm"]].value_counts().reset_index()
    assert asked(pd.concat([counts.assign(prompt="a"), counts.assign(prompt="b")])) == [
        "pooled_conditions:prompt"
    ]


@pytest.mark.parametrize("title", ["n", "x"])
def test_counts_beside_an_index_or_under_another_name_are_asked_about(title):
    counts = scored(2000)[["reference", "llm"]].value_counts().rename(title).reset_index()
    table = counts.rename_axis("id").reset_index()
    assert (len(answered(table).reference), len(answered(table, 1).reference)) == (2000, len(table))


def test_a_rater_who_scored_an_item_again_differently_is_asked_about():
    long = scored().melt("case_id", var_name="rater", value_name="score")
    table = pd.concat([long, long.tail(1).assign(score=(long.score.iloc[-1] + 1) % 6)])
    first, last, each = (answered(table, choice).scores["llm"] for choice in range(3))
    assert (first[-1], last[-1], each[-2:].tolist()) == (*table.score[-2:], table.score[-2:].tolist())


def test_all_open_questions_come_at_once():
    table = scored(low=1).assign(other=lambda frame: 6 - frame.llm, x=np.arange(240) % 9 == 0)
    assert asked(table.assign(llm=table.llm.mask(table.x, 1))) == ["failed_ratings:x", "reversed_rater:other"]


@pytest.mark.parametrize("failure", ["refused", 9])
def test_a_rater_that_mostly_failed_is_still_audited(failure):
    table = scored().assign(other=lambda frame: frame.llm.astype(object).mask(frame.index % 3 > 0, failure))
    assert audit_scores(table).raters["other"].n == 80


def test_prose_that_starts_with_a_number_is_no_rater():
    table = scored()
    reasons = np.array(["because the hands are wrong", "since the numbers are crowded", "as it looks fine"])
    table["x"] = table.llm.astype(str) + " - " + reasons[table.index % 3]
    assert list(read_ratings(table).scores) == ["llm"]


@pytest.mark.parametrize("order", [["patient_id", "visit_id"], ["visit_id", "patient_id"]])
def test_a_patients_id_is_not_the_item_where_a_visit_id_exists(order):
    long = scored().melt("case_id", var_name="rater", value_name="score")
    settled = settle(
        long.assign(visit_id=long.case_id, patient_id=long.case_id // 3)[[*order, "rater", "score"]]
    )
    assert (settled.study.title("item"), settled.study.title("patient")) == ("visit_id", "patient_id")
    assert (len(settled.cases.reference), settled.cases.cluster.max()) == (240, 79)


@pytest.mark.parametrize(
    "members",
    [["clinician_1", "clinician_2", "clinician_3"], ["nurse_a", "nurse_b"], ["expert_aaa", "expert_bbb"]],
)
def test_several_clinicians_columns_are_a_panel(members):
    table = scored()
    rng = np.random.default_rng(5)
    panel = pd.DataFrame({name: (table.reference + rng.integers(-1, 2, 240)).clip(0, 5) for name in members})
    found = read_ratings(panel.assign(mean=panel.mean(axis=1), llm=table.llm))
    assert (list(found.panel), list(found.scores)) == (members, ["llm"])


def test_references_for_different_questions_are_no_panel():
    one, other = scored(), scored(seed=1)
    columns = {"human_x1": one.reference, "human_tone": other.reference, "llm_tone": other.llm}
    assert asked(pd.DataFrame(columns)) == ["reference"]


@pytest.mark.parametrize(
    "words",
    [
        "Resuscitation,Emergency,Urgent,Semi-urgent,Non-urgent",
        "Immediately life-threatening,Imminently life-threatening,Potentially life-threatening,"
        "Potentially serious,Less urgent",
    ],
)
def test_the_australasian_words_are_a_scale(words):
    table = scored(low=1)[["reference", "llm"]].map(lambda level: words.split(",")[level - 1])
    found = read_ratings(table)
    assert (found.scale.written, found.notices, found.triage) == (words.lower(), (), True)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("judge_failed_flag", {"failed": {"parse_error": "True"}, "worst": "high"}),
        ("normalised", {"rater_ranges": {"geval_score": "0.2..1"}, "cluster": ""}),
        ("layout_hides_model", {"groups": ["Age"], "where": {"Sex": "Male"}, "raters": ["gpt4o_level"]}),
        ("../../read/score_files/repeats", {}),
    ],
)
def test_a_written_study_gives_the_same_result(name, options, tmp_path):
    first = audit_scores(FILES / f"{name}.csv", write_study=tmp_path / "study.toml", **options)
    assert (
        present(audit_scores(FILES / f"{name}.csv", study=tmp_path / "study.toml")).json()
        == present(first).json()
    )


def test_a_study_written_with_an_open_question_asks_it_again(tmp_path):
    with pytest.raises(InputError, match="parse_error"):
        audit_scores(FILES / "judge_failed_flag.csv", write_study=tmp_path / "study.toml")
    assert asked(FILES / "judge_failed_flag.csv", study=tmp_path / "study.toml") == [
        "failed_ratings:parse_error"
    ]


def test_next_quarters_export_is_checked_like_any_other():
    words = dict(enumerate(["none", "mild", "moderate", "severe", "very severe"]))
    table = scored(high=3).replace({"reference": words, "llm": words})
    study = settle(table).study
    assert list(read_ratings(table.assign(new=table.llm), study=study).scores) == ["llm", "new"]
    failing = table.assign(x=table.index % 9 == 0, llm=table.llm.mask(table.index % 9 == 0, "none"))
    assert asked(failing, study=study) == ["failed_ratings:x"]
    later = scored(high=4).replace({"reference": words, "llm": words})
    assert answered(later, 1, study=study).scale.worst_label == "very severe"
    assert asked(scored(), study=settle(scored(high=4)).study) == ["scale_in_doubt:5"]


MISLEADING = [
    "score",
    "age",
    "patient_id",
    "model",
    "count",
    "run",
    "date",
    "prompt",
    "status",
    "expert",
    "rater",
]


@pytest.mark.parametrize("seed", range(12))
def test_no_renaming_gives_another_verdict(seed):
    """Only the reference and the rater are never given each other's part, which no data can tell."""
    rng, pull = np.random.default_rng(seed), [1, 0.55][seed % 2]
    table = scored(pull=pull, seed=seed).assign(site=rng.integers(1, 4, 240), age=rng.integers(60, 95, 240))
    table = table.assign(
        second=scored(pull=0.95, seed=seed).llm, failed=rng.random(240) < [0, 0.15][seed % 3 == 0]
    )
    expected = audit_scores(table[["reference", "llm"]]).raters["llm"]
    table.loc[table.failed, "llm"] = 0
    if seed % 4 == 1:
        table = pd.concat([table.assign(copy=run) for run in ("a", "b", "c")])
    pool = MISLEADING if seed % 8 < 6 else [f"x{letter}" for letter in "abcdefghijk"]
    names = dict(zip(table.columns.drop("reference"), rng.permutation(pool).tolist(), strict=False))
    renamed = table.rename(columns=names)
    if asked(renamed):
        return
    audit = audit_scores(renamed)
    if not (found := audit.raters.get(names["llm"])):
        assert any(note.startswith("Not taken") and names["llm"] in note for note in audit.provenance.notes)
        return
    assert found.slope.value == pytest.approx(expected.slope.value)
    assert (found.verdict == "compressed") == (expected.verdict == "compressed")
    assert found.slope.high - found.slope.low > 0.8 * (expected.slope.high - expected.slope.low)
