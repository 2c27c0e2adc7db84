"""Scores given by hand in the dashboard, kept for each scorer by a drawing's pixels, so no file name is stored."""

import hashlib
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit import storage
from rater_audit.drawings.drawing import Drawings
from rater_audit.files.spelling import find
from rater_audit.study.apply.scorers import MEMBER, SETTLED, scorer_names
from rater_audit.study.rubrics import RUBRICS, TOTAL, Rubric, rubric_on

Marks: TypeAlias = dict[str, str]  # one drawing's score, under TOTAL, and its points for each item
Scores: TypeAlias = dict[str, Marks | None]  # one scorer's, by digest, oldest first; None if it was skipped
Panel: TypeAlias = dict[str, Scores]  # by scorer

EARLIER = "Earlier scores"  # the scorer of all that was kept before scorers had names
SECOND_READING = "second reading"
# By way of scoring. Before scorers had names, each held a level by digest.
_FILE = TypeAdapter(dict[str, dict[str, Scores | str | None]])
_LOCK = threading.Lock()  # each browser tab has a thread


@dataclass(frozen=True)
class HandScores:
    """The scores in the file at `path` that were given on this scale, under this rubric."""

    path: Path
    scale: Scale
    chosen_rubric: Rubric | None = None

    @property
    def rubric(self) -> Rubric | None:
        return rubric_on(self.scale, self.chosen_rubric)

    @property
    def parts(self) -> dict[str, dict[str, str]]:
        """All that a scorer chooses for a drawing, with the meaning of each level, the best first."""
        rubric = self.rubric
        scales = (rubric and rubric.item_scales) or {TOTAL: self.scale}
        return {
            name: {
                label: rubric.parts[name][scale.levels[scale.labels.index(label)]] if rubric else ""
                for label in reversed(scale.worst_first)
            }
            for name, scale in scales.items()
        }

    def marks(self, chosen: Mapping[str, str]) -> Marks:
        """A level for each part, with their total."""
        if any(chosen.get(name) not in levels for name, levels in self.parts.items()):
            raise InputError("That score does not fit the rubric, and was not kept.")
        points = {name: chosen[name] for name in self.parts}
        return points if TOTAL in points else {TOTAL: str(sum(map(int, points.values())))} | points

    def of(self, drawings: Drawings) -> Panel:
        """Everyone's scores of these drawings."""
        kept, digests = self._load(), {item.digest for item in drawings.items}
        scorers = [EARLIER] if TOTAL in self.parts else []
        found = {
            scorer: {
                digest: marks
                for digest, marks in kept.get(self._key(scorer), {}).get(scorer, {}).items()
                if digest in digests
            }
            for scorer in [*scorers, *kept.get(self._key(""), {})]
        }
        return {scorer: scores for scorer, scores in found.items() if scores}

    def update(self, scorer: str, give: Scores | None = None, forget: Iterable[str] = ()) -> None:
        """Set some scores and remove others. The file is read again first, so no other tab's work is lost."""
        with _LOCK:
            kept = self._load()
            panel = kept.setdefault(self._key(scorer), {})
            scores = panel[scorer] = panel.get(scorer, {}) | (give or {})
            for digest in forget:
                scores.pop(digest, None)
            if not scores:
                del panel[scorer]
            storage.store_file(self.path, _FILE.dump_json(kept, indent=1))  # type: ignore[arg-type]

    def scorer_called(self, typed: str) -> str:
        """The scorer that a typed name stands for: one who has scored, however it is spelt, or else a new one."""
        name = " ".join(typed.split())
        if find(name, [SETTLED, SECOND_READING]) or not scorer_names(pd.Series([name], dtype="str"))[0]:
            raise InputError("Give your name, in a form that a table will not take for an empty cell.")
        return find(name, [EARLIER, *self._load().get(self._key(""), {})]) or name

    def _key(self, scorer: str) -> str:
        """What keeps scores under different rubrics apart. Earlier ones were kept by their scale alone."""
        rubric = self.chosen_rubric
        if rubric is None or rubric == RUBRICS["shulman"] or (scorer == EARLIER and not rubric.items):
            return self.scale.written
        items = (f"{name} {scale}" for name, scale in rubric.item_scales.items())
        return ", ".join([self.scale.written, rubric.title, *items])

    def _load(self) -> dict[str, Panel]:
        try:
            kept = _FILE.validate_json(storage.read_file(self.path)) if self.path.exists() else {}
        except ValidationError as error:
            raise InputError(
                f"{self.path}, which holds your scores, is damaged. Mend it or move it away."
            ) from error
        return {key: _with_named_scorers(entries) for key, entries in kept.items()}


def _with_named_scorers(entries: dict[str, Scores | str | None]) -> Panel:
    unnamed: Scores = {
        digest: None if level is None else {TOTAL: level}
        for digest, level in entries.items()
        if not isinstance(level, dict)
    }
    named = {scorer: scores for scorer, scores in entries.items() if isinstance(scores, dict)}
    return {EARLIER: unnamed} | named if unnamed else named


def in_own_order(digests: Iterable[str], scorer: str) -> list[str]:
    """The drawings in a random order that is always the same for this scorer, and owes nothing to their names."""
    return sorted(set(digests), key=lambda digest: hashlib.sha256(f"{scorer} {digest}".encode()).digest())


def disagreements(panel: Panel) -> list[str]:
    """The drawings on which the members differ, in the score or in any item."""
    given: dict[str, set[frozenset[tuple[str, str]]]] = {}
    for scorer, scores in panel.items():
        for digest, marks in scores.items():
            if marks and scorer != SETTLED:
                given.setdefault(digest, set()).add(frozenset(marks.items()))
    return [digest for digest, distinct in given.items() if len(distinct) > 1]


def labels_table(drawings: Drawings, panel: Panel, who: str = MEMBER) -> pd.DataFrame:
    """A labels table with a row for each scorer and scored drawing. The column `who` names the scorer."""
    names: dict[str, list[str]] = {}
    for item in drawings.items:
        names.setdefault(item.digest, []).append(item.name)
    rows = [
        {"file": name, who: scorer} | marks
        for scorer, scores in panel.items()
        for digest, marks in scores.items()
        if marks
        for name in names[digest]
    ]
    return pd.DataFrame(rows, columns=None if rows else ["file", who, TOTAL], dtype="str")
