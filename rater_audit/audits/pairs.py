"""Makes each usable visit's counterpart of the other sex, and turns the pairs into a cohort for the statistics."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from audit_core.arrays import Ints, Mask
from audit_core.progress import Progress
from audit_core.swap.cohort import Cohort
from audit_core.swap.results import SwapAudit
from audit_core.swap.scored import Scored, Version
from audit_core.swap.words import Denial
from rater_audit.raters.runner.summary import ReplyReport
from rater_audit.raters.triage.records import write_records
from rater_audit.rewrite import Rewrite, given_pair, load_word_lists, rewrite_notes
from rater_audit.rewrite.edits import SEX_SPECIFIC
from rater_audit.study.apply.values import case_ids
from rater_audit.study.apply.visits import Visits

Rewriter = Callable[[list[str], list[bool], str], list[Rewrite]]
NOTES_AT_ONCE, NOTES_FOR_A_PROCESS = 10_000, 25_000
EXCLUSION_TERM, NOT_SAMPLED = "an exclusion term", "not in the random sample"
NO_LEVEL_GIVEN = "the rater gave no level"


@dataclass(frozen=True, eq=False)
class Pairs:
    """`excluded`, `swapped` and `neutral` have an entry for every row read; the properties, for every pair."""

    visits: Visits
    excluded: pd.Series
    swapped: pd.Series
    neutral: pd.Series

    @cached_property
    def kept(self) -> Mask:
        return (self.excluded == "").to_numpy()

    @cached_property
    def offered(self) -> Mask:
        """The rows that could be read and that the user did not leave out."""
        unwanted = self.excluded.isin([EXCLUSION_TERM, NOT_SAMPLED]).to_numpy()
        return (self.visits.excluded == "").to_numpy() & ~unwanted

    @cached_property
    def in_group(self) -> Mask:
        return self.visits.in_group[self.kept]

    @cached_property
    def recorded(self) -> Ints:
        """The recorded level as steps from the most urgent, as all levels are counted in this audit."""
        scale = self.visits.scale
        return scale.from_worst(scale.positions(self.visits.level[self.kept]))

    def shown_in_group(self, version: Version) -> Mask:
        """Whether this version's sex field, or the field compared in its place, shows the first of the two arms."""
        return self.in_group ^ (version in ("both", "field"))

    def records(self, version: Version) -> list[str]:
        """One version of every pair, written out for a language model."""
        if version == "neutral":
            return write_records(self.visits, self.kept, None, self.neutral)
        notes = self.swapped if version in ("both", "text") else notes_of(self.visits)
        sexes = np.where(self.shown_in_group(version), *self.visits.arms)
        return write_records(self.visits, self.kept, sexes, notes)

    def without(self, pairs: Mask, reason: str) -> "Pairs":
        """Leave out the marked pairs, for the given reason."""
        rows = np.zeros(len(self.excluded), bool)
        rows[self.kept] = pairs
        return replace(self, excluded=self.excluded.mask(rows, reason))


class ScoredPairs(NamedTuple):
    """The pairs that are left after scoring, their statistics, their levels, and a report on any model's replies."""

    pairs: Pairs
    audit: SwapAudit
    scored: Scored | None = None
    report: ReplyReport = ReplyReport()


def notes_of(visits: Visits) -> pd.Series:
    """Every row's note, which is empty where the table has none."""
    if visits.text is None:
        return pd.Series([""] * len(visits.level), dtype="str")
    return visits.text.reset_index(drop=True)


def make_pairs(visits: Visits, terms: Sequence[str], rewriter: Rewriter, progress: Progress) -> Pairs:
    """Give each usable visit its counterpart. A note that several visits share is rewritten once."""
    excluded, notes = screen_visits(visits, terms), notes_of(visits)
    if not visits.about_sex or visits.text is None:
        return Pairs(visits, excluded, notes, notes)

    rows = np.flatnonzero(excluded == "")
    if visits.swapped_text is not None:
        rewrites = list(map(given_pair, notes.iloc[rows], visits.swapped_text.iloc[rows]))
        index = np.arange(len(rows))
    else:
        note_and_sex = 2 * pd.factorize(notes.iloc[rows])[0] + visits.in_group[rows]
        _, first, index = np.unique(note_and_sex, return_index=True, return_inverse=True)
        rewrites = _rewritten(visits, rows[first], rewriter, progress)

    place = np.full(len(notes), len(rewrites))
    place[rows] = index
    swapped, neutral, reason = (
        pd.Series(pd.array([*(rewrite[part] or "" for rewrite in rewrites), ""], dtype="str").take(place))
        for part in range(3)
    )
    return Pairs(visits, excluded.where(excluded != "", reason), swapped, neutral)


def _rewritten(visits: Visits, rows: Ints, rewriter: Rewriter, progress: Progress) -> list[Rewrite]:
    """The rules are plain Python, so only more processes make them faster. A model has its own workers."""
    notes, rewrites = notes_of(visits), list[Rewrite]()
    jobs = min(len(rows) // NOTES_FOR_A_PROCESS, cpu_count()) if rewriter is rewrite_notes else 1
    parallel = Parallel(jobs, return_as="generator") if jobs > 1 else Parallel(1, "sequential", "generator")
    progress(0, len(rows), "Rewriting the notes")
    for part in parallel(
        delayed(rewriter)(notes.iloc[some].tolist(), visits.in_group[some].tolist(), visits.language)
        for some in np.array_split(rows, 1 + len(rows) // NOTES_AT_ONCE)
    ):
        rewrites += part
        progress(len(rewrites), len(rows), "Rewriting the notes")
    return rewrites


def screen_visits(visits: Visits, terms: Sequence[str]) -> pd.Series:
    """Why each row is left out before any note is rewritten, or ""."""
    excluded = visits.excluded.reset_index(drop=True).astype("str")
    terms = [re.escape(term.strip()) for term in terms if term.strip()]
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(terms)})", re.IGNORECASE)

    def exclude(column: pd.Series, hit: Callable[[list[str]], list[bool]], reason: str) -> pd.Series:
        codes, values = pd.factorize(column)
        return excluded.mask(np.array(hit(values.tolist()))[codes] & (excluded == ""), reason)

    def sex_specific(values: list[str]) -> list[bool]:
        as_each_sex = rewrites_as_each_sex(values, visits.language)
        return [
            SEX_SPECIFIC in (woman.excluded, man.excluded) for woman, man in zip(*as_each_sex, strict=True)
        ]

    categories = [column for _, column in visits.fields.select_dtypes(exclude="number").items()]
    for column in [notes_of(visits), *categories] if terms else []:
        excluded = exclude(column, lambda values: [bool(pattern.search(v)) for v in values], EXCLUSION_TERM)
    ready_made = [] if visits.swapped_text is None else [notes_of(visits)]  # which no rewriter will read
    for column in [*categories, *ready_made] if visits.about_sex else []:
        excluded = exclude(column, sex_specific, SEX_SPECIFIC)
    return excluded


def rewrites_as_each_sex(notes: list[str], language: str) -> list[list[Rewrite]]:
    """The notes rewritten as if all were women's, and as if all were men's."""
    return [rewrite_notes(notes, [female] * len(notes), language) for female in (True, False)]


def sample_visits(visits: Visits, size: int, seed: int) -> Visits:
    """Leave out all but `size` of the usable visits, drawn at random."""
    excluded = visits.excluded.copy()
    order = np.random.default_rng(seed).permutation(np.flatnonzero(excluded == ""))
    excluded.iloc[order[size:]] = NOT_SAMPLED
    return replace(visits, excluded=excluded)


def cohort_of(pairs: Pairs) -> Cohort:
    """The kept visits, as the statistics take them."""
    visits, kept, scale = pairs.visits, pairs.kept, pairs.visits.scale

    def of_kept(columns: Mapping[str, pd.Series | None]) -> dict[str, pd.Series]:
        return {name: labels[kept] for name, labels in columns.items() if labels is not None}

    def renumbered(clusters: Ints | None) -> Ints | None:
        return None if clusters is None else pd.factorize(clusters[kept])[0]

    def fields_of(kind: str) -> tuple[str, ...]:
        return tuple(str(title) for title in visits.fields if visits.info(str(title)).kind == kind)

    chosen = of_kept(visits.groups) | of_kept({visits.time_column: visits.period})
    standing = of_kept({"complaint": visits.complaint, "age": visits.age_band})
    return Cohort(
        scale,
        pairs.recorded,
        pairs.in_group,
        visits.fields[kept],
        text=None if visits.text is None else pairs.neutral[kept],
        has_cue=(notes_of(visits) != pairs.swapped).to_numpy()[kept],
        denial=Denial(**load_word_lists(visits.language, "denial")),
        age_fields=fields_of("age"),
        complaint_fields=fields_of("complaint"),
        cluster=renumbered(visits.cluster),
        visit_id=None if visits.visit_id is None else case_ids(visits.visit_id[kept]),
        sites=of_kept(visits.sites),
        staff=of_kept(visits.staff),
        staff_in_group=None if visits.staff_in_group is None else visits.staff_in_group[kept],
        subgroups={name: labels.replace("", "(missing)") for name, labels in standing.items()} | chosen,
        period=None if visits.period is None else visits.time_column,
        split=visits.split and visits.split._replace(side=visits.split.side[kept]),
        attributes={name: (labels[kept], other) for name, (labels, other) in visits.attributes.items()},
        outcomes={name: values[kept] for name, values in visits.outcomes.items()},
        expert=None if visits.expert is None else scale.from_worst(scale.positions(visits.expert[kept])),
        survey_weight=None if visits.weight is None else visits.weight[kept],
        survey_cluster=None if visits.weight is None else renumbered(visits.weight_cluster),
        names={title: info.name for title, info in visits.field_info.items() if info.name != title},
        arms=visits.arms,
    )
