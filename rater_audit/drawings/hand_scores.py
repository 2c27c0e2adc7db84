"""Scores given by hand in the dashboard. They are kept by a drawing's pixels, so no file name is stored."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit import storage
from rater_audit.drawings.drawing import Drawings

# Each drawing's level by its digest, oldest first; None if it was skipped.
Scores = dict[str, str | None]
_BY_SCALE = TypeAdapter(dict[str, Scores])
_LOCK = threading.Lock()  # each browser tab has a thread


@dataclass
class HandScores:
    """The scores on each scale: in the file at `path`, or in memory alone if there is no path."""

    path: Path | None = None
    _in_memory: dict[str, Scores] = field(default_factory=dict)

    def of(self, drawings: Drawings, scale: Scale) -> Scores:
        """The scores of these drawings, in the order in which they were first given."""
        digests = {item.digest for item in drawings.items}
        return {
            digest: label
            for digest, label in self._load().get(scale.written, {}).items()
            if digest in digests
        }

    def update(self, scale: Scale, give: Scores | None = None, forget: Iterable[str] = ()) -> None:
        """Set some scores and remove others. The file is read again first, so no other tab's work is lost."""
        with _LOCK:
            by_scale = self._load()
            scores = by_scale.setdefault(scale.written, {})
            scores.update(give or {})
            for digest in forget:
                scores.pop(digest, None)
            if self.path:
                storage.store_file(self.path, _BY_SCALE.dump_json(by_scale, indent=1))

    def _load(self) -> dict[str, Scores]:
        if self.path is None:
            return self._in_memory
        try:
            return _BY_SCALE.validate_json(storage.read_file(self.path)) if self.path.exists() else {}
        except ValidationError as error:
            raise InputError(
                f"{self.path}, which holds your scores, is damaged. Mend it or move it away."
            ) from error


def labels_table(drawings: Drawings, scores: Scores) -> pd.DataFrame:
    """The scored drawings as a labels table, in the order in which they were scored."""
    place = {digest: index for index, (digest, label) in enumerate(scores.items()) if label is not None}
    scored = sorted(
        (item for item in drawings.items if item.digest in place), key=lambda item: place[item.digest]
    )
    rows = [(item.name, scores[item.digest]) for item in scored]
    return pd.DataFrame(rows, columns=["file", "score"], dtype="str")
