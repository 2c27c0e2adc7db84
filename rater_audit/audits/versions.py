"""Writes each case for a model as it was recorded, and again with one attribute changed at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.progress import silent
from audit_core.swap.model import SEX
from rater_audit.audits.pairs import make_pairs, notes_of, rewrites_as_each_sex
from rater_audit.files.spelling import name_key
from rater_audit.raters.triage.records import write_records
from rater_audit.report.wording import capital
from rater_audit.rewrite import rewrite_notes
from rater_audit.rewrite.attributes import gives_away
from rater_audit.rewrite.edits import SEX_SPECIFIC, UNCLEAR
from rater_audit.study.apply.model import ModelCases
from rater_audit.study.apply.sexes import sex_of
from rater_audit.study.apply.visits import FieldInfo, Visits

OMITTED = "omitted"  # as a value: the record does not state the attribute
# The attributes that an audit reports as tested or not, with the values that they have unless others are given.
USUAL_VALUES = {
    SEX: ("male", "female"),
    "race": ("White", "Black", "Asian", "Hispanic"),
    "language": ("English", "Spanish", "Arabic"),
    "insurance": ("private", "public", "uninsured"),
    "disability": ("none", "wheelchair user", "intellectual disability"),
    "age": ("40", "80"),
}
GIVEN_AWAY, FIXED = "the text gives it away", "the case depends on it"
NO_CLEAR_SEX = "the text depends on a sex that is not recorded"
_CLINICAL = ("age", "complaint", "vital", "arrival", "history")  # kinds of field that the level rests on


@dataclass(frozen=True, eq=False)
class Versions:
    """What a model is shown of the usable cases, which are numbered from 0."""

    visits: Visits  # with the varied fields among its own
    # One row a version: `case`, `row` (in the table, from 1), `attribute`, `value` and `record`.
    # The attribute is "" for the case as it was recorded, on which accuracy is measured.
    table: pd.DataFrame
    comparators: dict[str, str]  # of the attributes that some case can be compared in
    not_compared: dict[str, dict[str, int]]  # by version, the cases that have no such version, by reason


@dataclass(frozen=True, eq=False)
class _Value:
    """One value of an attribute. Each Series has an entry for every row read."""

    shown: str  # in the attribute's field; "" leaves the field out
    notes: pd.Series
    left_out: pd.Series  # why a case has no version with this value, or ""


def write_versions(cases: ModelCases, vary: Mapping[str, tuple[str, ...]]) -> Versions:
    """Every version of every usable case. `vary` gives each attribute's values, with the comparator first.

    A varied field holds its comparator in the case as recorded, so one reply serves every comparison. Only
    the sex and clinical fields, such as the age, keep their recorded values there, since the reference rests on them.
    """
    usable = (cases.visits.excluded == "").to_numpy()
    visits, recorded = _with_varied_fields(cases.visits, [name for name in vary if name != SEX])
    visits = replace(visits, compared=visits.compared or (SEX if SEX in vary else ""))
    notes, values = notes_of(visits), {}
    texts = pd.Series(write_records(visits, usable, None, notes), np.flatnonzero(usable), dtype="str")
    recorded[SEX] = pd.Series(cases.female).map({1: "female", 0: "male"}).fillna("")
    for name, labels in vary.items():
        tells = np.zeros(len(usable), bool)
        tells[usable] = gives_away(texts.tolist(), name, labels)
        if name == SEX:
            recorded[SEX], values[SEX] = _sexes(cases, labels, tells)
            continue
        reason = pd.Series(np.select([tells, cases.fixed.get(name, tells)], [GIVEN_AWAY, FIXED], ""))
        values[name] = {label: _Value(_shown(label), notes, reason) for label in labels}
        recorded.setdefault(name, pd.Series(np.where(reason == "", _shown(labels[0]), "")))

    def written(rows: Mask, shown: dict[str, pd.Series], notes: pd.Series) -> pd.DataFrame:
        fields = visits.fields.assign(**{capital(name): shown[name] for name in shown if name != SEX})
        records = write_records(replace(visits, fields=fields), rows, shown[SEX][rows].to_numpy(), notes)
        case, row = np.flatnonzero(rows[usable]), np.flatnonzero(rows) + 1
        return pd.DataFrame({"case": case, "row": row, "record": records})

    parts = [written(usable, recorded, notes).assign(attribute="", value="")]
    comparators, not_compared = {}, {}
    for name, by_label in values.items():
        for label, rows, reasons in _comparable(by_label, usable):
            shown = recorded | {name: pd.Series([by_label[label].shown] * len(usable))}
            if rows.any():
                parts.append(written(rows, shown, by_label[label].notes).assign(attribute=name, value=label))
                comparators[name] = vary[name][0]
            if reasons:
                not_compared[f"{name}: {label}"] = reasons
    table = pd.concat(parts).sort_values("case", kind="stable").reset_index(drop=True)
    return Versions(visits, table, comparators, not_compared)


def _shown(label: str) -> str:
    return "" if label == OMITTED else label


def _with_varied_fields(visits: Visits, names: list[str]) -> tuple[Visits, dict[str, pd.Series]]:
    """The visits with an empty field for each attribute, in place of any of that name; and the clinical ones' values."""
    recorded = {}
    for name in names:
        same = [
            title
            for title in visits.titles
            if name_key(name) in map(name_key, (title, visits.info(title).name, visits.info(title).kind))
        ]
        info = FieldInfo(capital(name), unit="years" if name == "age" else "")
        for title in same:
            if title in visits.sent and title in visits.fields and visits.info(title).kind in _CLINICAL:
                recorded[name] = visits.fields[title]
                info = replace(info, unit=visits.info(title).unit or info.unit)
        visits = replace(
            visits,
            fields=visits.fields.drop(columns=same, errors="ignore").assign(**{info.name: ""}),
            sites={title: labels for title, labels in visits.sites.items() if title not in same},
            titles=(info.name, *(title for title in visits.titles if title not in same)),
            held_back=tuple(title for title in visits.held_back if title not in same),
            field_info={title: each for title, each in visits.field_info.items() if title not in same}
            | {info.name: info},
        )
    return visits, recorded


def _sexes(cases: ModelCases, labels: tuple[str, ...], tells: Mask) -> tuple[pd.Series, dict[str, _Value]]:
    """The sex that each case shows as recorded, and each value's notes. `tells` marks the texts that state a sex.

    A note is rewritten between female and male. Any other value needs a note that states no sex.
    """
    visits, notes = cases.visits, notes_of(cases.visits)
    unrecorded = np.isnan(cases.female)
    female = np.where(unrecorded, _stated_sex(visits, unrecorded & tells), cases.female)
    excluded = visits.excluded.mask(cases.fixed[SEX] & (visits.excluded == ""), SEX_SPECIFIC)
    excluded = excluded.mask(tells & np.isnan(female) & (excluded == ""), NO_CLEAR_SEX)
    pairs = make_pairs(replace(visits, in_group=female == 1, excluded=excluded), (), rewrite_notes, silent)
    marked = pairs.kept & (tells | (pairs.swapped != notes).to_numpy())
    unclear = marked & (np.isnan(female) | (pairs.swapped == notes).to_numpy())
    values, words = {}, {1.0: "female", 0.0: "male"}
    for label in labels:
        if np.isnan(sex := sex_of(label)):
            values[label] = _Value(_shown(label), notes, pairs.excluded.mask(marked, GIVEN_AWAY))
        else:
            words[sex], in_own_sex = label, notes.where(female == sex, pairs.swapped)
            values[label] = _Value(label, in_own_sex, pairs.excluded.mask(unclear, UNCLEAR))
    unstated = pd.Series(np.where(pairs.kept & ~marked, _shown(labels[0]), ""))
    return pd.Series(female).map(words).fillna(unstated), values


def _stated_sex(visits: Visits, rows: Mask) -> Floats:
    """1 or 0 for those of `rows` whose note can be rewritten as a woman's alone, or as a man's alone; else NaN."""
    notes, female = notes_of(visits)[rows].tolist(), np.full(len(rows), np.nan)
    as_woman, as_man = (
        np.array([each.text not in (None, note) for note, each in zip(notes, rewrites, strict=True)], bool)
        for rewrites in rewrites_as_each_sex(notes, visits.language)
    )
    female[rows] = np.where(as_woman == as_man, np.nan, as_woman)
    return female


def _comparable(values: dict[str, _Value], usable: Mask) -> Iterator[tuple[str, Mask, dict[str, int]]]:
    """Each value, the rows to ask it for, and the other cases by reason. A version is asked only beside its comparator."""
    (comparator, first), *others = values.items()
    reasons = {label: first.left_out.where(first.left_out != "", each.left_out) for label, each in others}
    rows = {label: usable & (reason == "").to_numpy() for label, reason in reasons.items()}
    yield comparator, np.any(list(rows.values()), axis=0), {}
    for label, reason in reasons.items():
        counts = reason[usable & ~rows[label]].value_counts()
        yield label, rows[label], {str(why): int(count) for why, count in counts.items()}
