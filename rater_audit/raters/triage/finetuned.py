"""A language model, fine-tuned with LoRA, as the emulator."""

from itertools import count

import numpy as np

from audit_core.arrays import Mask
from audit_core.groups import assign_folds
from audit_core.notice import Notice
from audit_core.progress import Progress
from audit_core.swap.cohort import Cohort
from audit_core.swap.scored import Conditional, Scored, Version, rounded_into_scale, spread_over_levels
from rater_audit.raters.local import lora

FOLDS = 2  # each is a whole fine-tuning run


def fine_tune_pairs(
    texts: dict[Version, list[str]],
    cohort: Cohort,
    model: str,
    seed: int,
    progress: Progress,
    baseline: Scored,
) -> tuple[Scored, list[Notice]]:
    """Score each half of the patients with a model tuned on the other half.

    `baseline` is the built-in emulator's result, which a notice sets beside this one.
    """
    recorded, size = cohort.level, cohort.scale.size
    arms: list[Version] = [version for version in texts if version != "neutral"]
    fold = assign_folds(len(recorded), cohort.cluster, seed, FOLDS)
    scored = Conditional(cohort.in_group, {}, {})
    runs: list[list[Version]] = [arms, ["neutral"]] if "field" in arms else [arms]
    numbers = count(1)
    notices = _cut_short(model, texts["original"])
    for run in runs:  # trains on the first of its versions
        records = np.array([_records(texts[arm], cohort.in_group, arm) for arm in run])
        expected, stretched = np.zeros((2, *records.shape))
        for test in (fold == k for k in range(FOLDS)):
            probabilities = lora.fit_predict(
                model,
                records[0, ~test].tolist(),
                recorded[~test],
                size,
                records[:, test].ravel().tolist(),
                seed=seed,
                progress=_labelled(progress, f"model {next(numbers)} of {FOLDS * len(runs)}"),
            )
            expected[:, test] = scores = (probabilities @ np.arange(size)).reshape(len(run), -1)
            stretched[:, test] = spread_over_levels(scores, scores[0], recorded[~test], size)
        scored.expected.update(zip(run, expected, strict=True))
        scored.level.update(zip(run, rounded_into_scale(stretched, size), strict=True))
    limits = (
        f"The fine-tuned model's mean shift is {scored.shift().mean():+.2f} levels, and the built-in emulator's on "
        f"the same visits is {baseline.shift().mean():+.2f}. A fine-tuned model can show a large gap, but it cannot "
        "tell a small one from none, and its intervals are too narrow. For a verdict, use the built-in emulator."
    )
    return scored, [*notices, Notice("finetune_limits", limits)]


def _records(texts: list[str], in_group: Mask, version: Version) -> list[lora.Record]:
    signs = (in_group ^ (version in ("both", "field"))) - 0.5
    return list(map(lora.Record, texts, (signs * (version != "neutral")).tolist()))


def _cut_short(model: str, texts: list[str]) -> list[Notice]:
    too_long, limit = lora.count_too_long(model, texts)
    text = (
        f"{too_long:,} of {len(texts):,} visits are longer than the {limit:,} tokens that the fine-tuned model "
        "reads, so it did not see the end of their notes."
    )
    return [Notice("notes_cut_short", text)] if too_long else []


def _labelled(progress: Progress, label: str) -> Progress:
    """Each model counts its steps from zero, so the user needs to know how many are still to come."""
    return lambda done, total, stage: progress(done, total, f"{stage} ({label})")
