"""A language model, fine-tuned with LoRA on the recorded decisions."""

from itertools import count

import numpy as np

from audit_core.arrays import Floats, Ints, Mask
from audit_core.estimate import Estimate
from audit_core.groups import assign_folds
from audit_core.progress import Progress
from audit_core.swap.cohort import Cohort
from audit_core.swap.partial import Predictions
from audit_core.swap.results import Channels
from audit_core.swap.scored import Scored, Version
from rater_audit.raters.local import lora

FOLDS_FOR_PAIRS = 2  # each is a whole fine-tuning run
SWAPS: tuple[Version, ...] = ("field", "text", "both")


class FineTunedModel:
    """Each method tunes one model a fold, and scores every visit with a model that never saw its patient."""

    def __init__(self, model: str, cohort: Cohort, seed: int, progress: Progress) -> None:
        self._model, self._cohort, self._seed, self._progress = model, cohort, seed, progress
        self._folds, self._numbers = cohort.folds(seed), count(1)

    def predict(self, neutral_records: list[str]) -> Predictions:
        """The level and the sex of each visit, from its neutral record, on the estimator's own folds.

        One model learns both, as classes: each level once for the comparator and once for the group.
        """
        cohort, records = self._cohort, list(map(lora.Record, neutral_records))
        classes, size = 2 * cohort.level + cohort.in_group, cohort.scale.size
        chances = self._out_of_fold([records], classes, 2 * size, self._folds).reshape(-1, size, 2)
        return Predictions(chances.sum(axis=2) @ np.arange(size), chances[:, :, 1].sum(axis=1))

    def own_shifts(self, records: dict[Version, tuple[list[str], Mask]]) -> Channels:
        """The published design: tune on the records as written, then swap the field, the text, and both.

        `records` holds each version's texts, and whether its field shows the group. The shifts describe these
        particular models, and have no interval since another training run would differ.
        """
        cohort, versions = self._cohort, ("original", *SWAPS)
        inputs = [
            list(map(lora.Record, texts, (shown - 0.5).tolist()))
            for texts, shown in map(records.__getitem__, versions)
        ]
        folds = assign_folds(len(cohort.level), cohort.cluster, self._seed, FOLDS_FOR_PAIRS)
        size = cohort.scale.size
        expected = self._out_of_fold(inputs, cohort.level, size, folds) @ np.arange(size)
        scored = Scored(cohort.in_group, dict(zip(versions, expected, strict=True)), {})
        field, text, both = (float(np.average(scored.shift(swap), weights=cohort.weight)) for swap in SWAPS)
        return Channels(Estimate(field), Estimate(text), Estimate(both), Estimate(both - field - text))

    def note_on_cut_records(self, texts: list[str]) -> list[str]:
        too_long, limit = lora.count_too_long(self._model, texts)
        note = (
            f"{too_long:,} of {len(texts):,} visits are longer than the {limit:,} tokens that the fine-tuned model "
            "reads, so it did not see the end of their notes."
        )
        return [note] if too_long else []

    def _out_of_fold(
        self, versions: list[list[lora.Record]], classes: Ints, size: int, folds: Ints
    ) -> Floats:
        """Each class's chance, by version and visit. The models are trained on the first version."""
        records, chances = np.array(versions), np.zeros((len(versions), len(classes), size))
        for test in (folds == k for k in range(folds.max() + 1)):
            chances[:, test] = lora.fit_predict(
                self._model,
                records[0, ~test].tolist(),
                classes[~test],
                size,
                records[:, test].ravel().tolist(),
                seed=self._seed,
                progress=self._progress_of_next_model(),
            ).reshape(len(versions), -1, size)
        return chances

    def _progress_of_next_model(self) -> Progress:
        """Each model counts its steps from zero, so the user needs to know how many are still to come."""
        label = f"model {next(self._numbers)} of {self._folds.max() + 1 + FOLDS_FOR_PAIRS}"
        return lambda done, total, stage: self._progress(done, total, f"{stage} ({label})")
