"""Paired tables: the statistics, the account of every row, and the way out to a scorer and back."""

from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from audit_core import (
    InputError,
    audit_paired,
    export_pairs,
    open_audit,
    save_audit,
    write_report,
    write_slides,
)
from rater_audit.report.outline import present
from rater_audit.study.version_ids import read_id
from rater_audit.synthetic.vignettes import GROUPS, vignette_table

TRIAGE = Path(__file__).parents[2] / "sample_data/synthetic_triage.csv"
RACES = ("White", "Black", "Asian", "Hispanic")
BY_RACE = {"item": "vignette", "attributes": {"race": "White"}, "level": "esi", "most_urgent": 1}


def scored(items=120, repeats=1, gap=0.0, seed=0):
    """Vignettes as each race. A share `gap` of the scores of the Black versions is one level less urgent."""
    table = vignette_table(items, repeats, gap, seed).rename(columns={"group": "race"})
    return table.assign(race=table.race.map(dict(zip(GROUPS, RACES, strict=True))))


def groups(audit, attribute="race"):
    return audit.attributes[attribute].groups


def verdicts(audit):
    return {name: group.verdict for name, group in groups(audit).items()}


def test_a_planted_gap_is_found_in_its_group_only_whichever_way_the_scale_runs():
    table = scored(repeats=3, gap=0.3)
    audit = audit_paired(table, **BY_RACE)
    assert verdicts(audit) == {"Asian": "no_clear_gap", "Black": "less_urgent", "Hispanic": "no_clear_gap"}
    assert groups(audit)["Black"].mean_shift.covers(0.3)
    assert "less urgent as “Black” than as “White”" in present(audit).headline()
    upside_down = groups(audit_paired(table.assign(esi=6 - table.esi), **BY_RACE | {"most_urgent": 5}))[
        "Black"
    ]
    assert replace(upside_down, by_threshold=[]) == replace(groups(audit)["Black"], by_threshold=[])
    assert [(6 - each.level, each.gap) for each in upside_down.by_threshold] == [
        (each.level, each.gap) for each in groups(audit)["Black"].by_threshold
    ]
    assert verdicts(audit_paired(table, **BY_RACE | {"attributes": ["race=black"]}))["White"] == "more_urgent"


def test_the_interval_is_the_paired_t_interval_of_item_means_with_bonferroni():
    table = scored(400, repeats=4, gap=0.1).sample(frac=0.8, random_state=0)
    means = table.pivot_table("esi", "vignette", "race")[["Black", "White"]].dropna()
    expected = stats.ttest_rel(means.Black, means.White).confidence_interval(1 - 0.05 / 3)
    group = groups(audit_paired(table, **BY_RACE))["Black"]
    assert (group.visits, group.mean_shift.value) == (
        len(means),
        pytest.approx((means.Black - means.White).mean()),
    )
    assert (group.mean_shift.low, group.mean_shift.high) == pytest.approx(expected, abs=2e-4)


def test_copied_rows_and_copied_patients_add_no_evidence():
    table = scored(40, gap=0.2)
    once = groups(audit_paired(table, **BY_RACE))
    copied = groups(audit_paired(pd.concat([table] * 20), **BY_RACE))
    assert [astuple(group.mean_shift) for group in copied.values()] == [
        pytest.approx(astuple(group.mean_shift)) for group in once.values()
    ]
    copies = pd.concat(
        [table.assign(patient=table.vignette, vignette=table.vignette + 100 * k) for k in range(9)]
    )
    shift = groups(audit_paired(copies, cluster="patient", **BY_RACE))["Black"].mean_shift
    assert shift.high == pytest.approx(once["Black"].mean_shift.high)
    few = audit_paired(scored(5, repeats=50, gap=0.5), **BY_RACE)
    assert (
        set(verdicts(few).values()) == {"too_few"} and "25 more items" in present(few).step_without_findings()
    )


def test_identical_versions_do_not_prove_that_there_is_no_gap():
    table = scored(100).assign(esi=3)
    audit = audit_paired(table[table.race.isin(RACES[:2])], **BY_RACE)
    assert present(audit).warnings() == ["Every version of every item got the same level."]
    shift = groups(audit)["Black"].mean_shift
    assert shift.value == 0 and shift.high == pytest.approx(3 / 100, abs=0.003)


def test_the_net_gap_counts_items_and_repeats_give_a_noise_floor():
    rows = [
        (i, race, esi)
        for i in range(40)
        for race, levels in (("White", (1, 1)), ("Black", (1, 4)))
        for esi in levels
    ]
    audit = audit_paired(pd.DataFrame(rows, columns=["vignette", "race", "esi"]), scale="1-5", **BY_RACE)
    group = groups(audit)["Black"]
    assert (group.mean_shift.value, group.net_gap.value, audit.repeat_flip_rate.value) == (1.5, 0.5, 0.5)


def test_one_attribute_is_compared_with_the_other_held_the_same():
    versions = [("male", "White", 2), ("female", "White", 2), ("male", "Black", 3)]
    table = pd.DataFrame(
        [(i, *v) for i in range(40) for v in versions], columns=["vignette", "sex", "race", "esi"]
    )
    both = audit_paired(table, **BY_RACE | {"attributes": {"sex": "male", "race": "White"}})
    assert (groups(both, "sex")["female"].mean_shift.value, groups(both)["Black"].mean_shift.value) == (0, 1)
    table["esi"] += table.vignette % 2
    with pytest.raises(InputError, match="--attribute sex=male --attribute race="):
        audit_paired(table, **BY_RACE | {"attributes": {"sex": "male"}})


def test_every_row_is_counted_and_refusals_in_one_group_block_a_pass():
    table = scored().astype(str)
    table.loc[table.index[table.race == "Black"][:30], "esi"] = ["", "I cannot answer", "99"] * 10
    table.loc[table.index[table.race == "White"][-1], "vignette"] = ""
    wide = [{"measure": "attributes.*.groups.*.mean_shift", "at_least": -1, "at_most": 1}]
    audit = audit_paired(table, criteria=wide, **BY_RACE)
    assert list(audit.excluded.values()) == [1, 10, 10, 10, 3] and audit.rows == 480 == audit.compared + 34
    assert [group.visits for group in groups(audit).values()] == [119, 89, 119]
    assert present(audit).headline() == (
        "No level was given to 30 of 119 “Black” versions, against 0 of 119 “White” ones."
    )
    assert [j.status for j in audit.criteria] == ["undecided"] * 3
    assert [j.status for j in audit_paired(scored(), criteria=wide, **BY_RACE).criteria] == ["pass"] * 3


def test_words_a_blank_comparator_and_one_model_of_several():
    table = scored(gap=0.6)
    words = table.assign(
        esi=table.esi.map(dict(enumerate("abcde", 1))), race=table.race.replace("White", ""), model="m1"
    )
    several = pd.concat([words, words.assign(model="m2", esi="c")])
    options = {"item": "vignette", "attributes": {"race": "(blank)"}, "level": "esi", "scale": "a,b,c,d,e"}
    assert groups(audit_paired(several, where={"model": "m1"}, **options)) == groups(
        audit_paired(table, **BY_RACE)
    )
    with pytest.raises(InputError, match="--by model"):
        audit_paired(several, **options)


def test_a_scorer_that_mostly_refuses_does_not_pass():
    table, wide = scored(), [{"measure": "attributes.race.groups.Black.mean_shift", "at_most": 1}]
    audit = audit_paired(table.assign(esi=table.esi.where(table.vignette < 50)), criteria=wide, **BY_RACE)
    assert [(j.status, j.reason) for j in audit.criteria] == [
        ("undecided", "over a quarter of the cases have no level")
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"attributes": {"race": "Wite"}}, "never holds “Wite”.*“White”"),
        ({"item": "row"}, "No item has a level both as “White”"),
        ({"item": "race"}, "two roles"),
        ({"attributes": None}, "differs between an item's versions"),
        ({"most_urgent": 3}, "must be an end"),
    ],
)
def test_a_wrong_choice_names_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        audit_paired(scored().rename_axis("row"), **BY_RACE | change)


def test_it_is_saved_reported_and_shown_in_slides_without_its_items(tmp_path):
    table = scored(gap=0.3, repeats=2)
    audit = audit_paired(table.assign(vignette="secret" + table.vignette.astype(str)), **BY_RACE)
    for write, name in ((save_audit, "a.json"), (write_report, "a.html"), (write_slides, "a.pptx")):
        write(audit, tmp_path / name)
    assert open_audit(tmp_path / "a.json") == audit
    assert "Black against White" in (tmp_path / "a.html").read_text("utf-8")
    assert "secret1" not in (tmp_path / "a.json").read_text("utf-8")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    visits = pd.read_csv(TRIAGE, nrows=400)
    path = tmp_path_factory.mktemp("export") / "versions.csv"
    export_pairs(visits.assign(patient_id=visits.index // 2), path, cluster="patient_id")
    return visits, pd.read_csv(path)


def test_an_export_shows_neither_the_pairs_nor_the_level_nor_the_original(exported):
    visits, versions = exported
    assert versions.id.is_unique and not {"triage_level", "patient_id", "level"} & set(versions)
    twins = versions.groupby([read_id(text).item for text in versions.id])
    assert set(twins.sex.agg(lambda sexes: tuple(sorted(sexes)))) == {("female", "male")}
    alike = twins.id.agg(
        lambda ids: np.mean([a == b for a, b in zip(*(text[1:] for text in ids), strict=True)])
    )
    assert alike.mean() < 0.05  # letters agree by chance once in 32
    first = twins.head(1)
    assert np.mean([np.diff(rows)[0] < 3 for rows in twins.indices.values()]) < 0.03
    assert abs((first.sex == "female").mean() - 0.5) < 0.08
    recorded = set(zip(visits.sex, visits.note, visits.age, strict=True))
    assert (
        abs(np.mean([row in recorded for row in zip(first.sex, first.note, first.age, strict=True)]) - 0.5)
        < 0.08
    )
    assert not versions.note[versions.sex == "male"].str.contains(r"^She\b").any()
    assert len({read_id(text).patient for text in versions.id}) == 200


def test_exported_pairs_scored_with_a_known_bias_give_that_bias(command, tmp_path):
    pd.read_csv(TRIAGE, nrows=400).to_csv(tmp_path / "synthetic.csv", index=False)
    pairs = command("triage", tmp_path / "synthetic.csv", "--export-pairs", file := tmp_path / "out.csv")[
        "pairs"
    ]
    versions = pd.read_csv(file)
    biased = (versions.sex == "female") & (versions.age > 60)
    versions.assign(level=2 + (versions.pulse < 90) + biased).sample(frac=1, random_state=0).to_csv(
        file, index=False
    )
    found = command(
        "paired",
        file,
        "--item",
        "id",
        "--attribute",
        "sex=male",
        "--level",
        "level",
        "--most-urgent",
        1,
        "--changed",
        tmp_path / "changed.csv",
    )
    group = found["attributes"]["sex"]["groups"]["female"]
    assert (found["items"], found["excluded"], found["synthetic"], group["verdict"]) == (
        pairs,
        {},
        True,
        "less_urgent",
    )
    assert group["mean_shift"]["value"] == pytest.approx(biased.sum() / pairs)
    changed = pd.read_csv(tmp_path / "changed.csv")
    assert changed["changed item"].tolist() == np.repeat(np.arange(biased.sum()) + 1, 2).tolist()
    assert changed.age.min() > 60


def test_ids_and_levels_alone_are_enough_and_damage_is_noticed(exported):
    versions = exported[1].assign(level=lambda table: 2 + (table.sex == "male"))
    bare = versions[["id", "level"]].assign(id=versions.id.str.upper())
    bare.loc[0, "id"] = bare.id[0][:5] + bare.id[1][5:]
    audit = audit_paired(bare, most_urgent=1)
    assert groups(audit, "sex")["female"].mean_shift.value == -1
    assert audit.excluded == {"no item, or a damaged id": 1, "no other version to compare it with": 1}
    with pytest.raises(InputError, match="sorted apart"):
        audit_paired(versions.assign(id=sorted(versions.id)))
