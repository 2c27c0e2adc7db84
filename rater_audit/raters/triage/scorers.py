"""Whatever gives levels to both versions of each visit: the built-in emulator, or a language model."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from audit_core.errors import InputError
from audit_core.progress import Progress
from audit_core.swap.emulator import Emulated, emulate
from audit_core.swap.results import Interval
from audit_core.swap.scored import Scored, Version
from rater_audit.raters import kinds
from rater_audit.raters.llm.report import ReplyReport
from rater_audit.raters.settings import Settings
from rater_audit.raters.triage import prompted
from rater_audit.raters.triage.pairs import Pairs

FEWEST_TO_TRAIN = 10  # visits in each arm, and patients


@dataclass(frozen=True, eq=False)
class Scoring:
    """The pairs that are left after scoring, and their levels."""

    pairs: Pairs
    scored: Scored | None  # None if no pair could be scored
    report: ReplyReport = field(default_factory=ReplyReport)  # notices and replies of any language model
    emulated: Emulated | None = None  # the built-in emulator's fit, for a scorer that learns from the visits


class Scorer(Protocol):
    """Scores the versions of each pair that `arms` names."""

    @property
    def interval(self) -> Interval:
        """What the intervals of its gaps allow for."""

    def score(self, pairs: Pairs, arms: list[Version], settings: Settings, progress: Progress) -> Scoring: ...


def scorer_for(spec: str) -> Scorer:
    """The scorer that a rater SPEC names."""
    _, kind, model = kinds.parse(spec)
    return kind.scorer(model) if kind.scorer else PromptedModel(spec)


@dataclass(frozen=True)
class BuiltinEmulator:
    """Learns the recorded decisions with ridge regression and boosted trees."""

    interval: Interval = "with_training"

    def score(self, pairs: Pairs, arms: list[Version], settings: Settings, progress: Progress) -> Scoring:
        cohort = pairs.cohort
        in_group, cluster = cohort.in_group, cohort.cluster
        if min(in_group.sum(), (~in_group).sum()) < FEWEST_TO_TRAIN:
            reason = (
                f"training needs {' and '.join(f'{FEWEST_TO_TRAIN} {arm}' for arm in cohort.arms)} visits"
            )
            return Scoring(pairs.without(np.ones(len(in_group), bool), reason), None)
        if cluster is not None and cluster.max() + 1 < FEWEST_TO_TRAIN:
            raise InputError(
                f"“{pairs.visits.provenance.settings.get('cluster')}” parts the visits into only "
                f"{cluster.max() + 1} patients or clusters, and training needs {FEWEST_TO_TRAIN}. Choose a "
                "patient id, or none; give sites as sites."
            )
        if len(np.unique(cohort.level)) < 2:
            raise InputError(
                "Every usable visit has the same level, so there is nothing to learn. Check the level column."
            )
        emulated = emulate(cohort, settings.seed, progress)
        return Scoring(pairs, emulated, emulated=emulated)


@dataclass(frozen=True)
class FineTunedModel:
    """Learns the recorded decisions by fine-tuning a language model."""

    model: str
    interval: Interval = "conditional"

    def score(self, pairs: Pairs, arms: list[Version], settings: Settings, progress: Progress) -> Scoring:
        from rater_audit.raters.triage.finetuned import fine_tune_pairs  # needs torch

        baseline = BuiltinEmulator().score(pairs, arms, settings, progress)
        if baseline.scored is None:
            return baseline
        scored, notices = fine_tune_pairs(pairs, self.model, arms, settings.seed, progress, baseline.scored)
        return Scoring(pairs, scored, ReplyReport(tuple(notices)), baseline.emulated)


@dataclass(frozen=True)
class PromptedModel:
    """Asks a language model to triage each version. The model itself is what is audited."""

    spec: str
    interval: Interval = "fixed_rater"

    def score(self, pairs: Pairs, arms: list[Version], settings: Settings, progress: Progress) -> Scoring:
        pairs, scored, report = prompted.rate_pairs(pairs, self.spec, arms, settings, progress)
        return Scoring(pairs, scored if pairs.kept.any() else None, report)
