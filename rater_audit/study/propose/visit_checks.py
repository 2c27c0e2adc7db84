"""Checks a triage study against its visits, and asks where another reading of a column would change the gap."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from audit_core.arrays import Ints, Mask
from audit_core.swap.confounders import GapChange, QuickGap, binned, explained_share, indicators
from rater_audit.files.table import Table
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import dates, values
from rater_audit.study.apply.complaints import holds_complaints
from rater_audit.study.apply.visits import Visits
from rater_audit.study.model import Study
from rater_audit.study.propose.columns import holds_dates, is_free_text, topic_of
from rater_audit.study.propose.features import CONSTANT
from rater_audit.study.propose.female_check import ask_if_sexes_are_reversed
from rater_audit.text import listed

_MOST_ROWS = 50_000
_FEWEST_ROWS = 50
_FEWEST_IN_GROUP = 30
_MOST_ANSWERS = 4
_COPY = 0.995  # the share of its variance that a column explains when it is the level in other words
_REPEATS = 0.7  # the share of a group's variance that a column explains when it only repeats the attribute
# The share of the level's variance above which a column "gives it away". Illness itself can explain much of it.
_GIVES_AWAY = {"age": 0.7, "vital": 0.7, "chief_complaint": 0.7, "complaint": 0.7, "site": 0.5, "other": 0.35}


def check_visits(table: Table, study: Study, visits: Visits) -> list[Question]:
    """Questions on the female value, on columns that were left out, and on columns that give the level away."""
    questions = ask_if_sexes_are_reversed(table, study, visits)
    rows = np.flatnonzero(visits.excluded == "")
    if len(rows) > _MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False))
    if len(rows) < _FEWEST_ROWS:
        return questions
    sample = _Sample(table, study, visits, rows)
    return [*questions, *_about_columns_taken_in(sample), *_about_columns_left_out(sample)]


@dataclass(frozen=True, eq=False)
class _Comparison:
    """A group against its comparator, among the sampled visits."""

    between: str  # in words, such as "women and men"
    rows: Mask
    in_group: Mask
    attribute: str = ""  # the column that makes the groups, unless it is the sex


@dataclass(frozen=True, eq=False)
class _Sample:
    """Some of the usable visits, with their columns in bins."""

    table: Table
    study: Study
    visits: Visits
    rows: Ints

    @cached_property
    def in_use(self) -> dict[str, Ints]:
        """The bins of each field, site and member of staff."""
        columns = (
            {str(title): column for title, column in self.visits.fields.items()}
            | self.visits.sites
            | self.visits.staff
        )
        if split := self.visits.split:
            columns[split.date] = pd.Series(split.side)
        return {title: binned(column.iloc[self.rows]) for title, column in columns.items()}

    @cached_property
    def note_words(self) -> sparse.csr_array:
        """The notes' commonest words, less those that mark the group."""
        in_group = self.visits.in_group[self.rows]
        words = _word_indicators(
            pd.Series([""] * len(self.rows))
            if self.visits.text is None
            else self.visits.text.iloc[self.rows],
            500,
        )
        share = in_group @ words / np.maximum(words.sum(axis=0), 1)
        return words[:, (share > 0.2 * in_group.mean()) & (1 - share > 0.2 * (1 - in_group.mean()))]

    @cached_property
    def comparisons(self) -> list[_Comparison]:
        visits = self.visits
        between = "women and men" if visits.about_sex else f"the two values of “{visits.compared}”"
        found = [_Comparison(between, np.ones(len(self.rows), dtype=bool), visits.in_group[self.rows])]
        for title, (labels, comparator) in visits.attributes.items():
            members = {
                label: (labels.iloc[self.rows] == label).to_numpy() for label in labels.unique() if label
            }
            large = {label: rows for label, rows in members.items() if rows.sum() >= _FEWEST_IN_GROUP}
            if (baseline := large.pop(comparator, None)) is not None:
                found += [
                    _Comparison(f"“{label}” and “{comparator}”", rows | baseline, rows, title)
                    for label, rows in large.items()
                ]
        return found

    def cells(self, title: str) -> pd.Series:
        return self.table.frame[title].iloc[self.rows].reset_index(drop=True)

    def quick_gap(self, comparison: _Comparison, without: str = "") -> QuickGap:
        """The comparison's gap, taking into account all that is in use but the column `without`."""
        rows, visits = comparison.rows, self.visits
        known = [
            bins for title, bins in self.in_use.items() if title != without and not _repeats(bins, comparison)
        ]
        known += [visits.in_group[self.rows].astype(np.int64)] if comparison.attribute else []
        words = [] if without == self.study.title("note") else [self.note_words]
        design = sparse.hstack([indicators(known, len(rows)), *words], format="csr")
        patient = self.rows if visits.cluster is None else visits.cluster[self.rows]
        return QuickGap(
            comparison.in_group[rows],
            visits.level[self.rows][rows],
            design[rows],
            pd.factorize(patient[rows])[0],
        )


def _about_columns_taken_in(sample: _Sample) -> Iterator[Question]:
    """Asks about each proposed column that all but gives the level away and changes the gap, as a zone does."""
    study, level = sample.study, sample.visits.level[sample.rows]
    for title in study.titles("feature", "site", "staff", "note"):
        column = study.column(title)
        if column.timing:
            continue
        bins = sample.in_use[title] if title in sample.in_use else binned(sample.cells(title))
        limit = _GIVES_AWAY.get(
            "site" if column.role in ("site", "staff") else str(column.topic), _GIVES_AWAY["other"]
        )
        if (share := explained_share(level, bins)) < (
            0.7 if column.role == "note" else limit
        ) or holds_complaints(sample.cells(title)):
            continue
        everyone = sample.comparisons[0]
        change = sample.quick_gap(everyone, without=title).change(indicators([bins], len(bins)))
        if change.is_clear():
            text = (
                f"“{title}” all but gives the level away: it explains {share:.0%} of its variation. The gap between "
                f"{everyone.between} is {_either_way(change, 'it')}. Was it known before the level was given?"
            )
            known = {"site": "sites", "staff": "staff"}.get(str(column.role), "add_features")
            answers = (
                Answer("No, it follows from the level", {"later": [title]}),
                Answer("Yes, it was known at triage", {known: [title]}),
            )
            yield Question(f"leaking_column:{title}", text, answers)


def _about_columns_left_out(sample: _Sample) -> list[Question]:
    """One question on all the unused columns that nobody has declared, and that would change a gap."""
    study = sample.study
    titles = [
        title for title in study.titles("unused", "visit_time") if study.column(title).reason != CONSTANT
    ]
    titles += [
        title
        for title in study.titles("patient")
        if _could_be_categories(sample.cells(title), sample.comparisons[0])
    ]
    binnings = {
        title: _binnings(sample.cells(title)) for title in titles if study.column(title).timing is None
    }
    level = sample.visits.level[sample.rows]
    binnings = {title: each for title, each in binnings.items() if explained_share(level, each[0]) < _COPY}
    found, sentences = list[str](), list[str]()
    for comparison in sample.comparisons if binnings else ():
        others = {
            title: design[comparison.rows]
            for title, (bins, design) in binnings.items()
            if not _overlaps(study, title, comparison) and not _repeats(bins, comparison)
        }
        tested = (len(others) + 1) * len(sample.comparisons)
        moving, change = (
            _columns_moving(sample.quick_gap(comparison), others, tested) if others else ([], None)
        )
        if change:
            subject = "it" if len(moving) == 1 else "them"
            sentence = f"{listed(moving, 30)}: the gap between {comparison.between} is {_either_way(change, subject)}."
            found, sentences = (
                [*found, *(title for title in moving if title not in found)],
                [*sentences, sentence],
            )
    if not found:
        return []
    text = " ".join(
        [
            "Some unused columns change the result.",
            *sentences[:_MOST_ANSWERS],
            "What was known at triage must be taken into account, and what was recorded later must not. Which were they?",
        ]
    )
    return [Question("left_out_column", text, tuple(_answers_on_timing(sample, found)))]


def _columns_moving(
    gap: QuickGap, designs: dict[str, sparse.csr_array], tested: int
) -> tuple[list[str], GapChange | None]:
    """The columns that clearly change the gap, alone or else together, and the change that they make together."""

    def together(titles: list[str]) -> GapChange:
        widths = np.cumsum([designs[title].shape[1] for title in titles])
        room = max(widths[0], min(3_000, designs[titles[0]].shape[0] // 5))
        return gap.change(
            sparse.hstack(
                [designs[t] for t, width in zip(titles, widths, strict=True) if width <= room], format="csr"
            )
        )

    changes = {title: gap.change(design) for title, design in designs.items()}
    by_size = sorted(changes, key=lambda title: -abs(changes[title].after - changes[title].before))
    # Once there is a question, it takes in the borderline columns too, so that answering it raises no second one.
    is_asked = any(change.is_clear(tested) for change in changes.values())
    moving = [title for title in by_size if is_asked and changes[title].is_clear()]
    if rest := sorted(
        (title for title in by_size if title not in moving), key=lambda title: designs[title].shape[1]
    ):
        joint = together(rest)
        if joint.is_clear(1 if is_asked else min(tested, 3)) or joint.overturns_verdict:
            moving += [title for title in by_size if title in rest and changes[title].is_noticeable] or rest
    return moving, together(moving) if moving else None


def _answers_on_timing(sample: _Sample, titles: list[str]) -> Iterator[Answer]:
    yield Answer(
        "It was recorded later" if len(titles) == 1 else "They were all recorded later", {"later": titles}
    )
    yield Answer(
        "It was known at triage" if len(titles) == 1 else "They were all known at triage",
        {"add_features": titles},
    )
    for title in titles[:_MOST_ANSWERS] if len(titles) > 1 else ():
        yield Answer(f"“{title}” was known at triage", {"add_features": [title]})
    strongest = sample.cells(titles[0])
    if strongest.nunique() <= len(strongest) / 5 and not strongest.str.fullmatch(r"-?\d*\.\d+|[01]?").all():
        yield Answer(
            f"“{titles[0]}” is the hospital or site", {"sites": [*sample.study.titles("site"), titles[0]]}
        )
    yield Answer("Every unused column was recorded later", {"later": ["*"]})


def _either_way(change: GapChange, subject: str) -> str:
    reversed_ = (
        " the other way"
        if change.before * change.after < 0 and abs(change.after) > 2 * change.error_after
        else ""
    )
    return f"about {abs(change.before):.2f} of a level without {subject}, and {abs(change.after):.2f}{reversed_} with {subject}"


def _binnings(cells: pd.Series) -> tuple[Ints, sparse.csr_array]:
    """A column of text as categories, and as indicators of those, of its dates and hours, its numbers and its words."""
    is_dates, columns = holds_dates(cells), []
    if is_dates:
        columns.append((dates.parse_dates(cells, numbers_too=True) - pd.Timestamp(0)).dt.days.astype(float))
    if np.isfinite(dates.hours(cells.head(200))).mean() > 0.5:
        columns.append(pd.Series(dates.hours(cells)))
    if not columns and cells.nunique() > 5:
        first_number = cells.str.replace(r"(?s)^[^\d-]*(-?\d+(?:\.\d+)?).*$", r"\1", regex=True)
        columns.append(pd.to_numeric(first_number, errors="coerce").astype(float))
    is_measured = is_dates or (
        cells.nunique() > 12 and cells.str.fullmatch(r"-?\d+\.\d*[1-9]\d*").mean() > 0.5
    )
    bins = [*map(binned, columns), *([] if is_measured else [binned(values.labels(cells))])]
    words = [_word_indicators(cells, 50)] if is_free_text(cells) else []
    return bins[-1], sparse.hstack([indicators(bins, len(cells)), *words], format="csr")


def _word_indicators(texts: pd.Series, most: int) -> sparse.csr_array:
    """A column of 0 and 1 for each of the commonest words and pairs of words."""
    vectorizer = CountVectorizer(binary=True, ngram_range=(1, 2), max_features=most, dtype=float)
    try:
        return sparse.csr_array(vectorizer.fit(texts.head(3_000)).transform(texts))
    except ValueError:  # there is no word
        return sparse.csr_array((len(texts), 0))


def _repeats(bins: Ints, comparison: _Comparison) -> bool:
    """Whether a column all but tells a group from its comparator, as ethnicity does beside race."""
    return (
        explained_share(comparison.in_group[comparison.rows].astype(float), bins[comparison.rows]) > _REPEATS
    )


def _overlaps(study: Study, title: str, comparison: _Comparison) -> bool:
    """Whether a column is the attribute itself, or is about race as the attribute is."""
    about_race = (
        study.column(each).topic == "race" or topic_of(each) == "race"
        for each in (title, comparison.attribute)
    )
    return title == comparison.attribute or all(about_race)


def _could_be_categories(ids: pd.Series, everyone: _Comparison) -> bool:
    """Whether a column taken for patients' ids has several visits a value, and both sexes under some."""
    if ids.nunique() > len(ids) / 4:
        return False
    return bool((pd.Series(everyone.in_group).groupby(ids.to_numpy()).nunique() > 1).mean() > 0.1)
