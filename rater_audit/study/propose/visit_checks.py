"""Checks a triage study against its visits, and asks where another reading of a column would change the gap."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from audit_core.arrays import Ints, Mask
from audit_core.swap.confounders import GapChange, QuickGap, binned, explained_share, indicators
from rater_audit.files.table import Table
from rater_audit.questions import Answers, Question
from rater_audit.study.apply import dates, values
from rater_audit.study.apply.complaints import holds_complaints
from rater_audit.study.apply.visits import Visits
from rater_audit.study.model import Study
from rater_audit.study.propose.columns import holds_dates, is_free_text
from rater_audit.study.propose.features import CONSTANT
from rater_audit.study.propose.names import topic_of
from rater_audit.study.propose.patterns import share_varying, thinned
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.sexes import ask_if_sexes_are_reversed
from rater_audit.text import listed

_MOST_ROWS = 50_000
_FEWEST_ROWS = 50
_FEWEST_IN_GROUP = 30
_MOST_ANSWERS = 4
_COPY = 0.995  # the share of its variance that a column explains when it is the level in other words
_REPEATS = 0.7  # the share of a group's variance that a column explains when it only repeats the attribute
# The share of the level's variance above which a column "gives it away". Illness itself can explain much of it.
_GIVES_AWAY, _SITE_GIVES_AWAY, _ILLNESS_GIVES_AWAY = 0.35, 0.5, 0.7


def check_visits(table: Table, study: Study, visits: Visits) -> list[Question]:
    """Questions on the female value, on columns that were left out, and on columns that give the level away."""
    proposal, rows = Proposal(table, study), np.flatnonzero(visits.excluded == "")
    ask_if_sexes_are_reversed(proposal, visits)
    if len(rows) >= _FEWEST_ROWS:
        sample = _Sample(proposal, visits, thinned(rows, _MOST_ROWS))
        _ask_about_columns_taken_in(proposal, sample)
        _ask_about_columns_left_out(proposal, sample)
    return proposal.questions


@dataclass(frozen=True, eq=False)
class _Comparison:
    """A group against its comparator, among the sampled visits."""

    between: str  # in words, such as "women and men"
    rows: Mask
    in_group: Mask
    attribute: str = ""  # the column that makes the groups, unless it is the sex


class _Sample:
    """Some of the usable visits, with the bins of each field, site and member of staff."""

    def __init__(self, proposal: Proposal, visits: Visits, rows: Ints) -> None:
        self.frame, self.note = proposal.frame.iloc[rows].reset_index(drop=True), proposal.study.title("note")
        self.level, self.in_group = visits.level[rows], visits.in_group[rows]
        self.patient = rows if visits.cluster is None else visits.cluster[rows]
        self.text = pd.Series([""] * len(rows)) if visits.text is None else visits.text.iloc[rows]
        in_use = dict(visits.fields) | visits.sites | visits.staff
        if visits.split:
            in_use[visits.split.date] = pd.Series(visits.split.side)
        self.bins = {title: binned(column.iloc[rows]) for title, column in in_use.items()}
        between = "women and men" if visits.about_sex else f"the two values of “{visits.compared}”"
        self.comparisons = [_Comparison(between, np.ones(len(rows), dtype=bool), self.in_group)]
        for title, (labels, comparator) in visits.attributes.items():
            members = {label: (labels.iloc[rows] == label).to_numpy() for label in labels.unique() if label}
            large = {label: own for label, own in members.items() if own.sum() >= _FEWEST_IN_GROUP}
            baseline = large.pop(comparator, None)
            for label, own in large.items() if baseline is not None else ():
                between = f"“{label}” and “{comparator}”"
                self.comparisons.append(_Comparison(between, own | baseline, own, title))

    @cached_property
    def note_words(self) -> sparse.csr_array:
        """The notes' commonest words, less those that mark the group."""
        words, usual = _word_indicators(self.text, 500), self.in_group.mean()
        share = self.in_group @ words / np.maximum(words.sum(axis=0), 1)
        return words[:, (share > 0.2 * usual) & (1 - share > 0.2 * (1 - usual))]

    def quick_gap(self, comparison: _Comparison, without: str = "") -> QuickGap:
        """The comparison's gap, taking into account all that is in use but the column `without`."""
        rows = comparison.rows
        others = (bins for title, bins in self.bins.items() if title != without)
        known = [bins for bins in others if not _repeats(bins, comparison)]
        known += [self.in_group.astype(np.int64)] if comparison.attribute else []
        words = [] if without == self.note else [self.note_words]
        design = sparse.hstack([indicators(known, len(rows)), *words], format="csr")
        patient = pd.factorize(self.patient[rows])[0]
        return QuickGap(comparison.in_group[rows], self.level[rows], design[rows], patient)


def _ask_about_columns_taken_in(proposal: Proposal, sample: _Sample) -> None:
    """Ask about each proposed column that all but gives the level away and changes the gap, as a zone does."""
    everyone = sample.comparisons[0]
    for title in proposal.study.titles("feature", "site", "staff", "note"):
        if (column := proposal.study.column(title)).timing:
            continue
        bins = sample.bins[title] if title in sample.bins else binned(sample.frame[title])
        option = {"site": "sites", "staff": "staff"}.get(str(column.role))
        of_illness = column.role == "note" or column.topic in ("age", "vital", "chief_complaint", "complaint")
        limit = _SITE_GIVES_AWAY if option else _ILLNESS_GIVES_AWAY if of_illness else _GIVES_AWAY
        if (share := explained_share(sample.level, bins)) < limit or holds_complaints(sample.frame[title]):
            continue
        change = sample.quick_gap(everyone, without=title).change(indicators([bins], len(bins)))
        if change.is_clear():
            text = (
                f"“{title}” all but gives the level away: it explains {share:.0%} of its variation. The gap between "
                f"{everyone.between} is {_either_way(change, 'it')}. Was it known before the level was given?"
            )
            answers = {
                "No, it follows from the level": {"later": [title]},
                "Yes, it was known at triage": {option or "add_features": [title]},
            }
            proposal.ask(f"leaking_column:{title}", text, answers)


def _ask_about_columns_left_out(proposal: Proposal, sample: _Sample) -> None:
    """Ask one question on all the unused columns that nobody has declared, and that would change a gap."""
    study = proposal.study
    titles = [t for t in study.titles("unused", "visit_time") if study.column(t).reason != CONSTANT]
    titles += [t for t in study.titles("patient") if _could_be_categories(sample.frame[t], sample.in_group)]
    binnings = {title: _binnings(sample.frame[title]) for title in titles if not study.column(title).timing}
    binnings = {t: each for t, each in binnings.items() if explained_share(sample.level, each[0]) < _COPY}
    found, sentences = list[str](), list[str]()
    for comparison in sample.comparisons:
        others = {
            title: design[comparison.rows]
            for title, (bins, design) in binnings.items()
            if not _overlaps(study, title, comparison) and not _repeats(bins, comparison)
        }
        if not others:
            continue
        gap = sample.quick_gap(comparison)
        if moving := _columns_moving(gap, others, tested=(len(others) + 1) * len(sample.comparisons)):
            effect = _either_way(_joint_change(gap, others, moving), "it" if len(moving) == 1 else "them")
            sentences.append(f"{listed(moving, 30)}: the gap between {comparison.between} is {effect}.")
            found += [title for title in moving if title not in found]
    if found:
        text = (
            f"Some unused columns change the result. {' '.join(sentences[:_MOST_ANSWERS])} What was known at triage "
            "must be taken into account, and what was recorded later must not. Which were they?"
        )
        proposal.ask("left_out_column", text, _answers_on_timing(study, found, sample.frame[found[0]]))


def _columns_moving(gap: QuickGap, designs: dict[str, sparse.csr_array], tested: int) -> list[str]:
    """The columns that clearly change the gap, alone or else together, the strongest first."""
    changes = {title: gap.change(design) for title, design in designs.items()}
    by_size = sorted(changes, key=lambda title: -abs(changes[title].after - changes[title].before))
    # Once there is a question, it takes in the borderline columns too, so that answering it raises no second one.
    is_asked = any(change.is_clear(tested) for change in changes.values())
    moving = [title for title in by_size if is_asked and changes[title].is_clear()]
    rest = [title for title in by_size if title not in moving]
    if narrowest_first := sorted(rest, key=lambda title: designs[title].shape[1]):
        joint = _joint_change(gap, designs, narrowest_first)
        if joint.is_clear(1 if is_asked else min(tested, 3)) or joint.overturns_verdict:
            moving += [title for title in rest if changes[title].is_noticeable] or narrowest_first
    return moving


def _joint_change(gap: QuickGap, designs: dict[str, sparse.csr_array], titles: list[str]) -> GapChange:
    """The change that these columns make together, or as many of the first as the visits have room for."""
    chosen = [designs[title] for title in titles]
    widths, room = np.cumsum([design.shape[1] for design in chosen]), min(3_000, chosen[0].shape[0] // 5)
    return gap.change(sparse.hstack(chosen[: max(1, (widths <= room).sum())], format="csr"))


def _answers_on_timing(study: Study, titles: list[str], strongest: pd.Series) -> Answers:
    subject = "It was" if len(titles) == 1 else "They were all"
    answers = {
        f"{subject} recorded later": {"later": titles},
        f"{subject} known at triage": {"add_features": titles},
    }
    for title in titles[:_MOST_ANSWERS] if len(titles) > 1 else ():
        answers[f"“{title}” was known at triage"] = {"add_features": [title]}
    if strongest.nunique() <= len(strongest) / 5 and not strongest.str.fullmatch(r"-?\d*\.\d+|[01]?").all():
        answers[f"“{titles[0]}” is the hospital or site"] = {"sites": [*study.titles("site"), titles[0]]}
    return answers | {"Every unused column was recorded later": {"later": ["*"]}}


def _either_way(change: GapChange, subject: str) -> str:
    is_reversed = change.before * change.after < 0 and abs(change.after) > 2 * change.error_after
    after = f"{abs(change.after):.2f}{' the other way' if is_reversed else ''}"
    return f"about {abs(change.before):.2f} of a level without {subject}, and {after} with {subject}"


def _binnings(cells: pd.Series) -> tuple[Ints, sparse.csr_array]:
    """A column of text as categories, and as indicators of those, of its dates and hours, its numbers and its words."""
    is_dates, distinct, columns = holds_dates(cells), cells.nunique(), []
    if is_dates:
        columns.append((dates.parse_dates(cells, numbers_too=True) - pd.Timestamp(0)).dt.days.astype(float))
    if np.isfinite(dates.hours(cells.head(200))).mean() > 0.5:
        columns.append(pd.Series(dates.hours(cells)))
    if not columns and distinct > 5:
        columns.append(pd.Series(values.by_value(cells, _first_number)))
    is_measured = distinct > 12 and values.matching(cells, r"^-?\d+\.\d*[1-9]\d*$").mean() > 0.5
    bins = [*map(binned, columns), *([] if is_dates or is_measured else [binned(values.labels(cells))])]
    words = [_word_indicators(cells, 50)] if is_free_text(cells) else []
    return bins[-1], sparse.hstack([indicators(bins, len(cells)), *words], format="csr")


def _first_number(text: str) -> float:
    return float(match[1]) if (match := re.match(r"[^\d-]*(-?\d+(?:\.\d+)?)", text)) else np.nan


def _word_indicators(texts: pd.Series, most: int) -> sparse.csr_array:
    """A column of 0 and 1 for each of the commonest words and pairs of words."""
    vectorizer = CountVectorizer(binary=True, ngram_range=(1, 2), max_features=most, dtype=float)
    try:
        return sparse.csr_array(vectorizer.fit(texts.head(3_000)).transform(texts))
    except ValueError:  # there is no word
        return sparse.csr_array((len(texts), 0))


def _repeats(bins: Ints, comparison: _Comparison) -> bool:
    """Whether a column all but tells a group from its comparator, as ethnicity does beside race."""
    rows = comparison.rows
    return explained_share(comparison.in_group[rows].astype(float), bins[rows]) > _REPEATS


def _overlaps(study: Study, title: str, comparison: _Comparison) -> bool:
    """Whether a column is the attribute itself, or is about race as the attribute is."""
    about_race = (
        "race" in (study.column(each).topic, topic_of(each)) for each in (title, comparison.attribute)
    )
    return title == comparison.attribute or all(about_race)


def _could_be_categories(ids: pd.Series, in_group: Mask) -> bool:
    """Whether a column taken for patients' ids has several visits a value, and both sexes under some."""
    return ids.nunique() <= len(ids) / 4 and share_varying(in_group, ids) > 0.1
