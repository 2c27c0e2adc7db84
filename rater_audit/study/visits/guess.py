"""Guesses the role of each column in a triage table."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rater_audit.files.table import Table
from rater_audit.rewrite import guess_language
from rater_audit.study.apply import values
from rater_audit.study.columns.guessing import given
from rater_audit.study.layout import recognise
from rater_audit.study.propose.ids import guess_cluster
from rater_audit.study.propose.names import columns_matching, is_id, name_matches, rank, words
from rater_audit.study.propose.sampling import sample_rows
from rater_audit.study.visits import dates, sexes
from rater_audit.study.visits.codebook import ColumnReader
from rater_audit.study.visits.features import reasons_not_to_use
from rater_audit.study.visits.levels import guess_most_urgent, level_columns, level_scale
from rater_audit.study.visits.plan import VisitPlan
from rater_audit.study.visits.vocabulary import cells_say, is_later_event

_SITE_SIZE = 10  # with this many visits each and both sexes among them, clusters are not patients


def guess_visits(table: Table, add_features: tuple[str, ...] | None = None, **known: Any) -> VisitPlan:
    """Fill in what `known`, a plan's fields, leaves out or gives as None. What cannot be guessed stays empty.

    `add_features` are used on top of the features that are given or guessed.
    """
    chosen: dict[str, Any] = {
        role: tuple(filter(None, choice)) if isinstance(choice, tuple) else choice
        for role, choice in given(known).items()
    }
    chosen = _from_layout(table, chosen) | chosen
    plan, sample = VisitPlan(**chosen), sample_rows(table)
    reader = ColumnReader(table, plan.codebook, plan.missing)

    def fill(role: str, guess: Callable[[], Any]) -> VisitPlan:
        return plan if role in chosen else replace(plan, **{role: guess()})

    def free(even_features: bool = False) -> list[str]:
        features = () if even_features else (*chosen.get("features", ()), *(add_features or ()))
        taken = plan.taken(table) | set(map(table.find, features))
        return [title for title in sample if title not in taken]

    def column(name: str | None) -> pd.Series:
        title = table.find(name) if name else None
        return reader.codes_with_labels(title) if title else pd.Series([], dtype="str")

    plan = fill("sex", lambda: _sex(sample, [title for title in free() if not name_matches(title, "staff")]))
    plan = fill("female", lambda: sexes.guess_female(column(plan.sex)))
    plan = fill("level", lambda: _level(sample, free()))
    plan = fill("scale", lambda: level_scale(column(plan.level), plan))
    plan = fill("most_urgent", lambda: guess_most_urgent(column(plan.level), plan.scale, "scale" in chosen))
    plan = fill("expert", lambda: _expert(sample, free(), plan))
    plan = fill("staff_sex", lambda: _staff_sex(sample, free(), column(plan.sex), plan))
    plan = fill("staff_female", lambda: _staff_female(column(plan.staff_sex), column(plan.sex), plan))
    plan = fill("sites", lambda: _sites(sample, free(even_features=True)))
    plan = fill("staff", lambda: _staff(sample, free(even_features=True)))
    as_female, as_male = (_text(sample, columns_matching(free(), sex)) for sex in ("female", "male"))
    if as_female and as_male and as_female != as_male and "text" not in chosen:
        plan = fill("text", lambda: as_female)
        plan = fill("swapped_text", lambda: as_male)
    else:
        plan = fill(
            "text", lambda: _text(sample, [title for title in free() if not name_matches(title, "swapped")])
        )
        plan = fill(
            "swapped_text", lambda: _text(sample, columns_matching(free(), "swapped")) if plan.text else None
        )
    plan = fill("language", lambda: _language(sample, table.find(plan.text or ""), free(even_features=True)))
    plan = fill("cluster", lambda: _patient(table, free()))
    if role := _role_of_cluster(table, plan):
        moved: dict[str, Any] = {role: (*getattr(plan, role), plan.cluster), "cluster": None}
        plan = replace(plan, **moved)
        plan = replace(plan, cluster=_patient(table, columns_matching(free(), "patient")))
    plan = fill("features", lambda: tuple(t for t, why in reasons_not_to_use(table, plan).items() if not why))
    return replace(plan, features=(*plan.features, *filter(None, add_features or ())))


def _from_layout(table: Table, chosen: dict[str, Any]) -> dict[str, Any]:
    """A known layout's plan, less what is absent from this table or overruled by the user's choices."""
    visits = recognise(table.frame).visits
    plan, taken = given(visits), VisitPlan(**chosen).taken(table)
    dependents = {"level": ("scale", "most_urgent", "expert"), "sex": ("female",), "text": ("language",)}
    for role in ("level", "sex", "text", "cluster", "expert"):
        title = table.find(plan.get(role, ""))
        overruled = table.find(chosen[role]) != title if role in chosen else title in taken
        if plan.get(role) and (title is None or overruled):
            plan = {key: value for key, value in plan.items() if key not in (role, *dependents.get(role, ()))}
        elif title:
            plan[role] = title
    if "scale" in chosen:
        plan.pop("most_urgent", None)
    if plan.get("female") and plan["sex"] in table.frame:
        plan["female"] = sexes.guess_female(table.frame[plan["sex"]]) or plan["female"]
    if "sites" in plan:
        plan["sites"] = tuple(t for t in map(table.find, plan["sites"]) if t and t not in taken)
    if "features" in plan:
        taken = VisitPlan(**(plan | chosen)).taken(table)
        found = map(table.find, (*plan["features"], visits["sex"]))
        plan["features"] = tuple(title for title in found if title and title not in taken)
    return plan


def _sex(sample: pd.DataFrame, titles: list[str]) -> str | None:
    few = [title for title in titles if sample[title].nunique() <= 20]
    return next(iter(columns_matching(few, "sex")), None) or next(
        (t for t in few if sexes.holds_sexes(sample[t])), None
    )


def _staff_sex(sample: pd.DataFrame, titles: list[str], patients: pd.Series, plan: VisitPlan) -> str | None:
    def fits(title: str) -> bool:
        coded = name_matches(title, "sex") and _staff_female(sample[title], patients, plan)
        return bool(coded) or sexes.holds_sexes(sample[title])

    return (
        next(filter(fits, columns_matching(titles, "staff")), None) if sexes.is_about_sex(patients) else None
    )


def _staff_female(staff: pd.Series, patients: pd.Series, plan: VisitPlan) -> str | None:
    """A word for female, else the patients' code if the staff column uses it."""
    same_code = plan.female if plan.female and values.equals(staff, plan.female).any() else None
    return sexes.guess_female(staff) or (None if sexes.guess_female(patients) else same_code)


def _level(sample: pd.DataFrame, titles: list[str]) -> str | None:
    """The recorded decision, rather than an expert's review of it, or a pain level."""
    return min(
        level_columns(sample, titles), key=lambda t: name_matches(t, "expert", "reference"), default=None
    )


def _expert(sample: pd.DataFrame, titles: list[str], plan: VisitPlan) -> str | None:
    """A column named as an expert's level, with its values on the scale."""
    for title in columns_matching(titles, "expert") if plan.scale else []:
        filled = sample[title][~values.blank(sample[title], plan.missing)]
        if name_matches(title, "level") and len(filled) and plan.scale:
            on_scale = np.isin(values.levels(filled, plan.scale), plan.scale.levels)
            return title if on_scale.mean() > 0.9 else None
    return None


def _sites(sample: pd.DataFrame, titles: list[str]) -> tuple[str, ...]:
    """Columns named as a hospital or site. Under "hospital", yes and no mean an admission."""

    def is_flag(title: str) -> bool:
        answers = cells_say(sample[title], "yes") | cells_say(sample[title], "no") | (sample[title] == "")
        return bool(answers.all()) and words(title) in ("hosp", "hospital", "hopital", "ed")

    return _distinct_groupings(
        sample, [title for title in columns_matching(titles, "site") if not is_flag(title)]
    )


def _staff(sample: pd.DataFrame, titles: list[str]) -> tuple[str, ...]:
    """Columns that name whoever gave the level: a nurse, or else another clinician."""
    found = _distinct_groupings(sample, columns_matching(titles, "staff_id"))
    return tuple(title for title in found if rank(title, "staff_id") == rank(found[0], "staff_id"))


def _distinct_groupings(sample: pd.DataFrame, titles: list[str]) -> tuple[str, ...]:
    """The columns that split the visits into groups, each split once: a site's name repeats its id."""
    splits: dict[bytes, str] = {}
    for title in titles:
        if 2 <= sample[title].nunique() <= len(sample) / 2:
            splits.setdefault(pd.factorize(sample[title])[0].tobytes(), title)
    return tuple(splits.values())


def _patient(table: Table, titles: list[str]) -> str | None:
    """An id that repeats; else a patient id that does not, which shows that nobody came twice."""
    titles = [title for title in titles if not is_later_event(title) or words(title).startswith("stay")]
    titles = [title for title in titles if not name_matches(title, "complaint", "staff")]
    unique = (title for title in columns_matching(titles, "patient") if table.frame[title].is_unique)
    return guess_cluster(replace(table, frame=table.frame[titles])) or next(unique, None)


def _role_of_cluster(table: Table, plan: VisitPlan) -> str | None:
    """Return "sites" or "staff" if the cluster column holds those and not patients; they belong in every fold."""
    title, sex = table.find(plan.cluster or ""), table.find(plan.sex or "")
    if title is None:
        return None
    ids = table.frame[title]
    if name_matches(title, "staff_id", "site"):
        return "sites" if name_matches(title, "site") else "staff"
    if sex is None or name_matches(title, "patient") or ids.nunique() * _SITE_SIZE > (ids != "").sum():
        return None
    is_mixed = (table.frame[sex].groupby(ids).nunique() > 1).mean() > 0.5
    return None if not is_mixed else "staff" if name_matches(title, "staff") else "sites"


def _text(sample: pd.DataFrame, titles: list[str]) -> str | None:
    """A column of words that is named as a note or complaint; else any that holds sentences."""

    def wordy(title: str, fewest: int) -> bool:
        column = sample[title][sample[title] != ""]
        if is_later_event(title) or is_id(title) or "code" in words(title).split():
            return False
        in_words = column.str.contains(r"[A-Za-z]{2}\S*" + r"\s+\S+" * (fewest - 1)).mean() > 0.5
        is_flag = (cells_say(column, "yes") | cells_say(column, "no")).mean() > 0.5 if in_words else False
        return bool(in_words and not is_flag and not dates.holds_dates(column))

    by_name = (title for title in columns_matching(titles, "text") if wordy(title, 1))
    return next(by_name, None) or next((t for t in titles if sample[t].nunique() > 5 and wordy(t, 4)), None)


def _language(sample: pd.DataFrame, text: str | None, titles: list[str]) -> str:
    """The language of the notes, or else of the complaints."""
    title = text or next(iter(columns_matching(titles, "chief_complaint")), None)
    notes = sample[title].iloc[:: max(1, len(sample) // 200)].str[:500] if title else []
    return guess_language(" ".join(notes))
