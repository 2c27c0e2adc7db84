"""Scoring drawings by hand: one scorer's sitting, and the lead's view of all the scorers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from audit_core.scale import Scale
from rater_audit.audits.hand_scoring import second_reading_sample
from rater_audit.drawings.drawing import Drawings
from rater_audit.drawings.hand_scores import (
    SECOND_READING,
    HandScores,
    Marks,
    Panel,
    Scores,
    disagreements,
    in_own_order,
    labels_table,
)
from rater_audit.study.apply.scorers import SETTLED
from rater_audit.study.rubrics import TOTAL, Rubric


@dataclass
class Sitting:
    """One scorer's work on some drawings, which are given by their digests in the order to show them."""

    store: HandScores
    drawings: Drawings
    scorer: str
    digests: Sequence[str]
    captions: dict[str, str] = field(default_factory=dict)  # by digest
    history: list[tuple[str, Scores]] = field(default_factory=list)  # each change, with what it replaced

    def given(self) -> Scores:
        """This scorer's own scores."""
        own, shown = self.store.of(self.drawings).get(self.scorer, {}), set(self.digests)
        return {digest: marks for digest, marks in own.items() if digest in shown}

    def give(self, digest: str, marks: Marks | None) -> None:
        self.history.append((digest, {key: old for key, old in self.given().items() if key == digest}))
        self.store.update(self.scorer, give={digest: marks})

    def undo(self) -> None:
        if self.history:
            digest, earlier = self.history.pop()
            self.store.update(self.scorer, give=earlier, forget=[] if earlier else [digest])

    def delete_all(self) -> None:
        self.history.clear()
        self.store.update(self.scorer, forget=self.digests)

    def table(self) -> pd.DataFrame:
        """This scorer's scores, to send to the lead."""
        return labels_table(self.drawings, {self.scorer: self.given()}, "scorer")


class Scorers:
    """Everyone's scores of these drawings, as they are now kept in `folder`."""

    def __init__(self, folder: Path, drawings: Drawings, scale: Scale, rubric: Rubric | None) -> None:
        self.store, self.drawings = HandScores(folder / "hand_scores.json", scale, rubric), drawings
        self.digests = {item.digest for item in drawings.items}
        kept = self.store.of(drawings)
        self.second_reading, self._settled = kept.pop(SECOND_READING, {}), kept.pop(SETTLED, {})
        self.members = dict(sorted(kept.items()))

    def progress(self) -> pd.DataFrame:
        """How far each member has come, which says nothing of their scores."""
        rows = []
        for name, scores in self.members.items():
            scored = sum(map(bool, scores.values()))
            rows.append((name, scored, len(scores) - scored, len(self.digests) - len(scores)))
        return pd.DataFrame(rows, columns=["Scorer", "Scored", "Skipped", "To do"])

    def table(self, members: Panel) -> pd.DataFrame:
        """A labels table of these members' scores, and of the settled score wherever they differ."""
        settled: Scores = {digest: self._settled.get(digest) for digest in disagreements(members)}
        return labels_table(self.drawings, members | {SETTLED: settled})

    def sitting_for(self, typed_name: str) -> Sitting:
        """All the drawings, in this scorer's own order."""
        scorer = self.store.scorer_called(typed_name)
        return Sitting(self.store, self.drawings, scorer, in_own_order(self.digests, scorer))

    def sitting_to_settle(self, members: Panel) -> Sitting:
        """The drawings on which these members differ, each with what they gave."""
        captions = {
            digest: " · ".join(
                f"{name}: {in_words(own[digest])}" for name, own in members.items() if digest in own
            )
            for digest in disagreements(members)
        }
        return Sitting(self.store, self.drawings, SETTLED, list(captions), captions)

    def sitting_to_read_again(self, size: int) -> Sitting:
        """A random sample for a blind second reading."""
        return Sitting(self.store, self.drawings, SECOND_READING, second_reading_sample(self.drawings, size))


def in_words(marks: Marks | None) -> str:
    """A score with its items: "2 (contour 1, numbers 1, hands 0)"."""
    if not marks:
        return "skipped"
    items = ", ".join(f"{name} {points}" for name, points in marks.items() if name != TOTAL)
    return f"{marks[TOTAL]} ({items})" if items else marks[TOTAL]
