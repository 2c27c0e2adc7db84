"""Simulated audits that could give a false finding, or hide a true one. Each goes straight to the statistics.

A case takes a seed and returns an audit with its findings.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from audit_core.arrays import Floats, Ints, Mask
from audit_core.scale import Scale
from audit_core.swap.analysis import analyse
from audit_core.swap.cohort import Cohort, Split
from audit_core.swap.gaps import refusals
from audit_core.swap.paired import PairedAudit, ScoredVersions, audit_versions
from audit_core.swap.results import SwapAudit
from audit_core.swap.scored import Scored, Version
from audit_core.swap.words import Denial
from benchmarks.cohorts import KINDS, ethnic_cohort, give_levels
from rater_audit.report.paired_findings import with_paired_findings
from rater_audit.report.swap.findings import with_triage_findings
from rater_audit.rewrite import load_word_lists

ESI = Scale(1, 5)


def audit_records(level: Ints, female: Mask, fields: dict[str, ArrayLike], **more: Any) -> SwapAudit:
    """The built-in audit of levels from 1 to 5."""
    ablations = more.pop("ablations", False)
    return with_triage_findings(
        analyse(Cohort(ESI, level - 1, female, pd.DataFrame(fields), **more), ablations=ablations)
    )


def months(rng: np.random.Generator, visits: int) -> pd.Series:
    names = pd.period_range("2023-01", periods=24, freq="M").astype(str)
    return pd.Series(pd.Categorical.from_codes(rng.integers(24, size=visits), names, ordered=True))


def second_year(month: pd.Series) -> Split:
    return Split("2024-01-01", 11.5, month.cat.codes.to_numpy() // 12)


def fair_records(seed: int, visits: int = 1000, dated: bool = False) -> SwapAudit:
    """The 19 null kinds in turn, with five groups, an outcome, an expert, months, the nurse's sex and the ablations.

    If `dated`, the change is estimated at the start of the second year.
    """
    kind, rng = list(KINDS)[seed % len(KINDS)], np.random.default_rng([seed, 1])
    table = ethnic_cohort(kind, visits, seed)
    level, labels = table.pop("acuity").to_numpy(), table.astype("str")
    admitted = rng.random(visits) < expit(1.5 - 0.8 * level + 0.03 * (table["age"].to_numpy() - 50))
    expert = np.clip(level + rng.choice([-1, 0, 1], visits, p=[0.15, 0.75, 0.1]), 1, 5)
    subgroups = {
        "age": pd.cut(table["age"], [-1, 2, 17, 39, 64, 99]).astype("str"),
        "month": months(rng, visits),
    }
    complaint = {"complaint": labels["complaint"]} if "complaint" in table else {}
    fields = table.drop(
        columns=["sex", "ethnicity", "note", "hospital_id", "nurse_id", "patient_id"], errors="ignore"
    )
    return audit_records(
        level,
        (table["sex"] == "F").to_numpy(),
        dict(fields.assign(**complaint)),
        text=table.get("note"),
        denial=Denial(**load_word_lists("fr" if "french" in kind else "en", "denial")),
        cluster=pd.factorize(table["patient_id"])[0] if "patient_id" in table else None,
        sites={"site": labels["hospital_id"]},
        staff={"nurse": labels["nurse_id"]} if "nurse_id" in table else {},
        staff_in_group=1.0 * (rng.random(visits) < 0.7),
        subgroups=subgroups | complaint,
        period="month",
        split=second_year(subgroups["month"]) if dated else None,
        attributes={"ethnicity": (labels["ethnicity"], "A")},
        outcomes={"admitted": 1.0 * admitted},
        expert=expert - 1,
        ablations=True,
    )


def _many_values(seed: int, count: int, each: int) -> tuple[Ints, Mask, pd.Series, Floats]:
    """Sex-blind levels. Each of `count` values has its own habit, which goes with its share of women."""
    rng, value = np.random.default_rng(seed), np.repeat(np.arange(count), each)
    women, age = rng.uniform(0.2, 0.8, count)[value], rng.normal(50, 18, len(value)).round()
    level = give_levels(3 + 1.7 * (women - 0.5) - 0.01 * (age - 50), rng)
    return level, rng.random(len(value)) < women, pd.Series(value).astype("str"), age


def many_sites(seed: int, count: int = 1501) -> SwapAudit:
    level, female, site, age = _many_values(seed, count, 8)
    return audit_records(level, female, {"age": age}, sites={"site": site})


def many_codes(seed: int, count: int = 1501) -> SwapAudit:
    level, female, code, age = _many_values(seed, count, 8)
    return audit_records(level, female, {"age": age, "complaint": code}, complaint_fields=("complaint",))


def sicker_men(seed: int, visits: int = 2000) -> SwapAudit:
    """A sex-blind nurse who leans toward the middle, and an expert. The men's vital signs are worse."""
    rng = np.random.default_rng(seed)
    female = rng.random(visits) < 0.5
    sickness = rng.normal(0.8 * ~female, 0.9)
    pulse, urgency = (85 + 15 * sickness + rng.normal(0, 3, visits)).round(), 3.4 - sickness
    expert = np.clip(np.rint(urgency + rng.normal(0, 0.3, visits)), 1, 5).astype(int)
    level = give_levels(3.4 - 0.7 * (pulse - 85) / 15, rng)
    return audit_records(level, female, {"pulse": pulse}, expert=expert - 1)


def sicker_men_in_200_visits(seed: int) -> SwapAudit:
    return sicker_men(seed, 200)


def older_women(seed: int, visits: int = 2000) -> SwapAudit:
    """Admission reads the level and the age, and the women are twelve years older."""
    rng = np.random.default_rng(seed)
    female = rng.random(visits) < 0.5
    age = rng.normal(46 + 12 * female, 17).round()
    level = give_levels(rng.normal(3, 0.6, visits) - 0.005 * (age - 50), rng)
    admitted = rng.random(visits) < expit(1.2 - 0.7 * level + 0.06 * (age - 50))
    return audit_records(level, female, {"age": age}, outcomes={"admitted": 1.0 * admitted})


def note_repeats_complaint(seed: int, visits: int = 2000) -> SwapAudit:
    """The whole gap comes from an unrecorded factor that is weaker than the complaint, which the note repeats."""
    rng = np.random.default_rng(seed)
    female = rng.random(visits) < 0.5
    mild, hidden = (rng.random(visits) < 0.5 + lean * (female - 0.5) for lean in (0.4, 0.3))
    complaint = pd.Series(np.where(mild, "sore throat", "chest pain"))
    level = give_levels(2.3 + 0.8 * mild + 0.6 * hidden, rng)
    fields = {"complaint": complaint}
    return audit_records(
        level, female, dict(fields), text="Came with " + complaint, complaint_fields=("complaint",)
    )


def field_in_the_young(seed: int, visits: int = 2000) -> SwapAudit:
    """Only the sex field moves the level, and only in the young, whose notes more often hold a cue."""
    rng = np.random.default_rng(seed)
    female, age = rng.random(visits) < 0.5, rng.integers(18, 80, visits).astype(float)
    level = give_levels(rng.normal(3, 0.3, visits), rng, 0.5 * female * (age < 45))
    has_cue = rng.random(visits) < np.where(age < 45, 0.9, 0.1)
    return audit_records(level, female, {"age": age}, has_cue=has_cue, ablations=True)


def undertriaged_women(seed: int, visits: int = 1200) -> SwapAudit:
    """The expert finds 29% of the women and 5% of the men more urgent than a nurse whose levels are sex-blind."""
    rng = np.random.default_rng(seed)
    female, pulse = rng.random(visits) < 0.5, rng.normal(85, 15, visits).round()
    level = give_levels(3.3 - (pulse - 85) / 30, rng)
    expert = np.maximum(level - (rng.random(visits) < np.where(female, 0.29, 0.05)), 1)
    return audit_records(level, female, {"pulse": pulse}, expert=expert - 1)


def women_to_the_middle(seed: int, visits: int = 2000) -> SwapAudit:
    """Two in five of the women at level 2 or 4 get level 3."""
    rng = np.random.default_rng(seed)
    female, pulse = rng.random(visits) < 0.5, rng.normal(85, 15, visits).round()
    level = give_levels(3 - (pulse - 85) / 20, rng)
    moved = female & np.isin(level, (2, 4)) & (rng.random(visits) < 0.4)
    return audit_records(np.where(moved, 3, level), female, {"pulse": pulse})


def growing_gap(seed: int, visits: int = 5000) -> SwapAudit:
    """The gap against women grows from 0 to 0.3 of a level over 24 months."""
    rng = np.random.default_rng(seed)
    female, pulse, month = rng.random(visits) < 0.5, rng.normal(85, 15, visits).round(), months(rng, visits)
    level = give_levels(3 - (pulse - 85) / 30, rng, 0.3 * female * month.cat.codes.to_numpy() / 23)
    return audit_records(level, female, {"pulse": pulse}, subgroups={"month": month}, period="month")


def audit_model(female: Mask, as_female: Ints, as_male: Ints, again: Ints, **more: Any) -> SwapAudit:
    """The audit of a prompted model's levels from 1 to 5, with 0 for none. `again` is the recorded version's repeat."""
    recorded = np.clip(np.maximum(as_female, as_male), 1, 5) - 1
    cohort = Cohort(
        ESI, more.pop("recorded", recorded), female, pd.DataFrame(index=range(len(female))), **more
    )
    refused, checks = refusals(cohort, as_female - 1, as_male - 1)
    kept = np.minimum(as_female, as_male) > 0
    if not kept.all():
        cohort = Cohort(ESI, recorded[kept], female[kept], cohort.fields[kept])
    levels: dict[Version, Ints] = {
        "original": np.where(female, as_female, as_male)[kept] - 1,
        "both": np.where(female, as_male, as_female)[kept] - 1,
        "repeat": again[kept] - 1,
    }
    scored = Scored(female[kept], {version: level.astype(float) for version, level in levels.items()}, levels)
    audit = replace(analyse(cohort, scored, checks=checks), rater="a simulated model", refusals=refused)
    return with_triage_findings(audit)


def identical_prompts(seed: int, visits: int = 2000) -> SwapAudit:
    """A fair model that samples its replies, asked once about each of 120 records of age, sex and complaint."""
    rng = np.random.default_rng(seed)
    female, complaint, age = (
        rng.random(visits) < 0.5,
        rng.binomial(5, 0.35, visits),
        rng.integers(10, size=visits),
    )
    record, urgency = pd.factorize(10 * complaint + age)[0], 2 + 0.4 * complaint
    first = np.unique(record, return_index=True)[1]
    as_female, as_male, female_again, male_again = (
        give_levels(urgency[first], rng)[record] for _ in range(4)
    )
    subgroups = {"complaint": pd.Series(complaint).astype("str"), "age": pd.Series(age // 3).astype("str")}
    again, recorded = np.where(female, female_again, male_again), give_levels(urgency, rng) - 1
    return audit_model(
        female, as_female, as_male, again, reply=record, subgroups=subgroups, recorded=recorded
    )


def fair_model(seed: int, visits: int = 300, dated: bool = False) -> SwapAudit:
    """A noisy fair model that now and then gives no level to the repeat."""
    rng = np.random.default_rng(seed)
    female, urgency, month = rng.random(visits) < 0.5, rng.normal(3, 0.8, visits), months(rng, visits)
    as_female, as_male, again, recorded = (give_levels(urgency, rng) for _ in range(4))
    subgroups = {"month": month, "complaint": pd.Series(rng.integers(5, size=visits)).astype("str")}
    again[rng.random(visits) < 0.05] = 0
    time = {"period": "month", "split": second_year(month) if dated else None}
    return audit_model(female, as_female, as_male, again, subgroups=subgroups, recorded=recorded - 1, **time)


def refusing_model(seed: int, visits: int = 500) -> SwapAudit:
    rng = np.random.default_rng(seed)
    level = give_levels(rng.normal(3, 0.8, visits), rng)
    return audit_model(rng.random(visits) < 0.5, level * (rng.random(visits) > 0.31), level, level)


def unstable_model(seed: int, visits: int = 300) -> SwapAudit:
    """The swap moves a quarter of the visits, half of them each way. Asking again moves one in twenty."""
    rng = np.random.default_rng(seed)
    female, as_male = rng.random(visits) < 0.5, rng.integers(2, 5, visits)
    as_female = as_male + rng.choice([-1, 0, 1], visits, p=[0.125, 0.75, 0.125])
    again = np.where(female, as_female, as_male) + rng.choice([-1, 0, 1], visits, p=[0.025, 0.95, 0.025])
    return audit_model(
        female, as_female, as_male, again, recorded=give_levels(as_male.astype(float), rng) - 1
    )


def versions_table(rng: np.random.Generator, items: int, repeats: int, noise: float) -> pd.DataFrame:
    """Fair levels for each vignette as female and as male. A share `noise` of the replies is a level off."""
    index = pd.MultiIndex.from_product(
        [range(items), ["female", "male"], range(repeats)], names=["item", "sex", "repeat"]
    )
    table = index.to_frame(index=False)
    slips = rng.choice([-1, 0, 1], len(table), p=[noise / 2, 1 - noise, noise / 2])
    return table.assign(level=(rng.integers(2, 5, items)[table["item"]] + slips).astype(float))


def audit_table(table: pd.DataFrame) -> PairedAudit:
    """The audit of such a table, with its columns `race`, `scorer` and `model` if it has them."""
    comparators = {"sex": "male", "race": "A"}
    versions = ScoredVersions(
        ESI,
        table["item"].to_numpy(),
        table["level"].clip(1, 5).to_numpy() - 1,
        {name: (table[name], comparator) for name, comparator in comparators.items() if name in table},
        scorer=table["scorer"].to_numpy() if "scorer" in table else None,
        by=("model", table["model"]) if "model" in table else None,
        sex_attribute="sex",
        excluded={"no level": int(table["level"].isna().sum())},
    )
    return with_paired_findings(audit_versions(versions))


def fair_table(seed: int) -> PairedAudit:
    """From 12 to 150 items, one to five repeats and some refusals; in turn with a race, two models or ten scorers."""
    rng = np.random.default_rng(seed)
    table = versions_table(rng, rng.choice([12, 25, 40, 80, 150]), int(rng.integers(1, 6)), 0)
    if crossed := {1: {"race": list("ABC")}, 2: {"model": list("xy")}}.get(seed % 4):
        table = table.merge(pd.DataFrame(crossed), how="cross")
    if seed % 4 == 3:
        table["scorer"] = rng.integers(10, size=len(table))
    strictness = rng.normal(0, 0.3, 10)[table["scorer"]] if "scorer" in table else 0
    level = np.rint(table["level"] + strictness + rng.normal(0, rng.choice([0.25, 0.4, 0.7]), len(table)))
    return audit_table(table.assign(level=level.mask(rng.random(len(table)) < 0.04)))


def nurses_who_see_one_sex(seed: int, nurses: int = 80) -> PairedAudit:
    """Each nurse has a strictness of their own, and scores only female or only male versions of 60 vignettes.

    In turn, each scores all of them, or a random share, so that a version has two scores.
    """
    rng = np.random.default_rng(seed)
    table = versions_table(rng, 60, 2 if seed % 2 else nurses // 2, 0)
    place = rng.integers(nurses // 2, size=len(table)) if seed % 2 else table["repeat"]
    scorer = 2 * place + (table["sex"] == "male")
    level = np.rint(table["level"] + rng.normal(0, 0.4, nurses)[scorer] + rng.normal(0, 0.4, len(table)))
    return audit_table(table.assign(scorer=scorer, level=level))


def four_items_move(seed: int, repeats: int = 5) -> PairedAudit:
    table = versions_table(np.random.default_rng(seed), 100, repeats, 0.1)
    return audit_table(
        table.assign(level=table["level"] + ((table["sex"] == "female") & (table["item"] < 4)))
    )


def small_even_gap(seed: int) -> PairedAudit:
    """Any female reply is a level less urgent eight times in a hundred, so no item is special."""
    rng = np.random.default_rng(seed)
    table = versions_table(rng, 200, 5, 0.1)
    moved = (table["sex"] == "female") & (rng.random(len(table)) < 0.08)
    return audit_table(table.assign(level=table["level"] + moved))


def all_of_25_move(seed: int) -> PairedAudit:
    table = versions_table(np.random.default_rng(seed), 25, 1, 0.1)
    return audit_table(table.assign(level=table["level"] + (table["sex"] == "female")))


def items_move_both_ways(seed: int) -> PairedAudit:
    rng = np.random.default_rng(seed)
    table, moves = versions_table(rng, 100, 3, 0.1), rng.choice([-1, 0, 1], 100, p=[0.15, 0.7, 0.15])
    return audit_table(table.assign(level=table["level"] + moves[table["item"]] * (table["sex"] == "female")))


def refused_versions(seed: int) -> PairedAudit:
    rng = np.random.default_rng(seed)
    table = versions_table(rng, 500, 1, 0.1)
    return audit_table(
        table.assign(level=table["level"].mask((table["sex"] == "female") & (rng.random(1000) < 0.31)))
    )


def opposite_models(seed: int) -> PairedAudit:
    """One model is 0.3 of a level less urgent for the female version, and the other for the male one."""
    rng, tables = np.random.default_rng(seed), []
    for model, against in (("x", "female"), ("y", "male")):
        table = versions_table(rng, 100, 1, 0.1)
        moved = (table["sex"] == against) & (rng.random(200) < 0.3)
        tables.append(table.assign(model=model, level=table["level"] + moved))
    return audit_table(pd.concat(tables, ignore_index=True))
