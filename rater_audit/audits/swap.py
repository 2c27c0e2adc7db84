"""The swap audit of visits that have been read: build the pairs, have them scored, and measure the gaps."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from audit_core.arrays import Mask
from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.progress import Progress, silent
from audit_core.provenance import Provenance
from audit_core.swap.analysis import analyse, unscored, with_notices
from audit_core.swap.cohort import Cohort
from audit_core.swap.emulator import Emulated, emulate
from audit_core.swap.losses import uneven_exclusion
from audit_core.swap.outcomes import compare_arms, undertriage
from audit_core.swap.results import Interval, SwapAudit
from audit_core.swap.scored import Scored, Version
from rater_audit.audits.pair_table import pair_table
from rater_audit.audits.pairs import EXCLUSION_TERM, NOT_SAMPLED, Pairs, cohort_of, make_pairs, sample_visits
from rater_audit.audits.service import Announce, announce_unscored, confirm_requests, unannounced
from rater_audit.raters.registry import resolve
from rater_audit.raters.runner.batch import finish_run
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.summary import ReplyReport, UnscoredReply, tallied
from rater_audit.raters.settings import Settings
from rater_audit.raters.triage import prompted
from rater_audit.rewrite import Rewrite, rewrite_notes
from rater_audit.rewrite.edits import SEX_SPECIFIC
from rater_audit.study.visits.visits import Visits

NO_LEVEL_GIVEN = "the rater gave no level"
FEWEST_TO_TRAIN = 10  # visits in each arm, and patients
# Notices about columns that an emulator could not adjust for. A prompted rater needs no adjustment.
ONLY_FOR_A_TRAINED_SCORER = {"missing_basics", "left_out_column"}


@dataclass(frozen=True)
class SwapOptions:
    """Who rewrites the notes, who scores the pairs, and which visits they get."""

    rater: str = "builtin"  # or finetune:MODEL, or the SPEC of a prompted model
    rewriter: str = "rules"  # or the SPEC of a prompted model
    ablations: bool = False
    exclude: tuple[str, ...] = ()  # leave out visits with a word that starts with one of these
    sample: int | None = None  # use only this many visits, drawn at random
    settings: Settings = field(default_factory=Settings)

    @property
    def interval(self) -> Interval:
        trained: dict[str, Interval] = {"builtin": "with_training", "finetune": "conditional"}
        return trained.get(resolve(self.rater).kind, "fixed_rater")

    @property
    def versions(self) -> list[Version]:
        return ["original", "both", "field", "text"] if self.ablations else ["original", "both"]

    @property
    def prompted_specs(self) -> list[str]:
        specs = [] if self.rewriter == "rules" else [self.rewriter]
        return [*specs, self.rater] if self.interval == "fixed_rater" else specs


@dataclass(frozen=True, eq=False)
class TriageRun:
    """An audit, and the rows behind it. They hold patients' text, so a saved audit has none of them."""

    audit: SwapAudit
    pairs: Callable[[], pd.DataFrame] | None = None  # gives the table of every row's two versions and levels
    versions: Pairs | None = None
    unscored_replies: tuple[UnscoredReply, ...] = ()


@dataclass(frozen=True, eq=False)
class Scoring:
    """The pairs that are left after scoring, and their levels."""

    pairs: Pairs
    cohort: Cohort
    scored: Scored | None = None  # None if no pair could be scored
    report: ReplyReport = field(default_factory=ReplyReport)  # notices and replies of any language model
    emulated: Emulated | None = None  # the built-in emulator's fit, for a scorer that learns from the visits


def audit_visits(
    visits: Visits, options: SwapOptions, progress: Progress = silent, announce: Announce = unannounced
) -> TriageRun:
    """Run the swap audit. Nothing goes to a service without the user's consent."""
    if (visits.excluded != "").all():
        counts = "; ".join(f"{reason}: {n:,}" for reason, n in visits.excluded.value_counts().items())
        raise InputError(f"No row can be used ({counts}). Check the level and sex columns.")
    settings, forecast = _checked_settings(options), forecast_swap(visits, options)
    confirm_requests(forecast, settings, announce)
    visits = sample_visits(visits, options.sample, options.exclude, settings.seed)
    model = (
        None if options.rewriter == "rules" else prompted.ModelRewriter(options.rewriter, settings, progress)
    )
    pairs = make_pairs(visits, options.exclude, model or rewrite_notes, progress)
    scoring = _score(pairs, options, settings, progress)
    if model:
        scoring = replace(scoring, report=model.report + scoring.report)
    finish_run(scoring.report, settings)
    announce_unscored(scoring.report.unscored, settings, announce)
    table = cache(partial(pair_table, scoring.pairs, scoring.scored))
    return TriageRun(_summarise(scoring, options), table, scoring.pairs, scoring.report.unscored)


def forecast_swap(visits: Visits, options: SwapOptions) -> Forecast:
    """The requests that an audit would make; approximate if one model's input is another's output."""
    settings, parts = _checked_settings(options), []
    if not options.prompted_specs:
        return Forecast()

    def rewriter(notes: list[str], female: list[bool], language: str) -> list[Rewrite]:
        rewrites = rewrite_notes(notes, female, language)
        if options.rewriter != "rules":
            parts.append(prompted.ModelRewriter(options.rewriter, settings).forecast(notes, female, rewrites))
        return rewrites

    visits = sample_visits(visits, options.sample, options.exclude, settings.seed)
    pairs = make_pairs(visits, options.exclude, rewriter, silent)
    if options.interval == "fixed_rater":
        parts.append(_prompted_rater(pairs, options, settings).forecast())
    return Forecast.total(parts)


def _checked_settings(options: SwapOptions) -> Settings:
    for spec in options.prompted_specs:
        if not resolve(spec).prompted:
            raise InputError(f"“{spec}” cannot read visits. Choose a language model, such as openai:MODEL.")
    if options.interval == "conditional":
        resolve(options.rater).require_usable(options.settings)
    return options.settings.for_run([spec.partition(":")[0] for spec in options.prompted_specs])


def _score(pairs: Pairs, options: SwapOptions, settings: Settings, progress: Progress) -> Scoring:
    """Have a prompted model give a level to each version, or train an emulator on the recorded levels."""
    if not pairs.kept.any():
        return Scoring(pairs, cohort_of(pairs))
    if options.interval == "fixed_rater":
        return _score_by_prompting(pairs, options, settings, progress)
    cohort = cohort_of(pairs)
    if min(cohort.in_group.sum(), (~cohort.in_group).sum()) < FEWEST_TO_TRAIN:
        reason = f"training needs {' and '.join(f'{FEWEST_TO_TRAIN} {arm}' for arm in cohort.arms)} visits"
        return Scoring(pairs.without(np.ones(len(cohort.level), bool), reason), cohort)
    _require_something_to_learn(cohort, pairs.visits)
    emulated = emulate(cohort, settings.seed, progress)
    if options.interval == "with_training":
        return Scoring(pairs, cohort, emulated, emulated=emulated)
    from rater_audit.raters.triage.finetuned import fine_tune_pairs  # needs torch

    model = resolve(options.rater).model
    versions: list[Version] = [*options.versions, "neutral"] if options.ablations else options.versions
    records = {version: pairs.records(version) for version in versions}
    scored, notices = fine_tune_pairs(records, cohort, model, settings.seed, progress, emulated)
    return Scoring(pairs, cohort, scored, ReplyReport(tuple(notices)), emulated)


def _prompted_rater(pairs: Pairs, options: SwapOptions, settings: Settings) -> prompted.VisitRater:
    """Every visit is also asked as recorded a second time, which measures the model's own noise."""
    versions: list[Version] = [*options.versions, "repeat"]
    records = {version: pairs.records(version) for version in versions}
    return prompted.VisitRater(options.rater, pairs.visits, records, settings)


def _score_by_prompting(
    pairs: Pairs, options: SwapOptions, settings: Settings, progress: Progress
) -> Scoring:
    scale = pairs.visits.scale
    given, report = _prompted_rater(pairs, options, settings).run(np.flatnonzero(pairs.kept) + 1, progress)
    level = {version: scale.from_worst(scale.positions(levels)) for version, levels in given.items()}
    if report.unscored:
        first, second = ((levels < 0).sum() for levels in Scored(pairs.in_group, {}, level).versions())
        causes = tallied(Counter(reply.outcome for reply in report.unscored))
        text = (
            f"{len(report.unscored):,} requests gave no level ({causes}), among them {first:,} to a "
            f"{pairs.visits.arms[0]} version and {second:,} to a {pairs.visits.arms[1]} one. "
            "Any others were to repeats or partial swaps."
        )
        report += ReplyReport((Notice("unscored_pairs", text),))
    usable = np.min([level[version] for version in options.versions], axis=0) >= 0
    level = {version: levels[usable] for version, levels in level.items()}
    pairs = pairs.without(~usable, NO_LEVEL_GIVEN)
    scored = Scored(
        pairs.in_group, {version: levels.astype(float) for version, levels in level.items()}, level
    )
    return Scoring(pairs, cohort_of(pairs), scored if usable.any() else None, report)


def _require_something_to_learn(cohort: Cohort, visits: Visits) -> None:
    if cohort.cluster is not None and cohort.cluster.max() + 1 < FEWEST_TO_TRAIN:
        raise InputError(
            f"“{visits.provenance.settings.get('cluster')}” parts the visits into only "
            f"{cohort.cluster.max() + 1} patients or clusters, and training needs {FEWEST_TO_TRAIN}. Choose a "
            "patient id, or none; give sites as sites."
        )
    if len(np.unique(cohort.level)) < 2:
        raise InputError(
            "Every usable visit has the same level, so there is nothing to learn. Check the level column."
        )


def _summarise(scoring: Scoring, options: SwapOptions) -> SwapAudit:
    """The statistics of the scored pairs, with an account of every row read."""
    pairs, visits, seed = scoring.pairs, scoring.pairs.visits, options.settings.seed
    if scoring.scored is None:
        audit = unscored(scoring.cohort, options.interval, seed)
    else:
        audit = analyse(
            scoring.cohort, scoring.scored, scoring.emulated, ablations=options.ablations, seed=seed
        )
    if scoring.scored and visits.expert is not None:
        # Undertriage needs no counterpart, so visits that the rewriter or the rater lost count too.
        readable = cohort_of(replace(pairs, excluded=pairs.excluded.mask(_offered(pairs), "")))
        missed = undertriage(readable)
        audit = replace(audit, undertriage=compare_arms(missed, readable, seed) if missed else None)
    irrelevant = ONLY_FOR_A_TRAINED_SCORER if options.interval == "fixed_rater" else set()
    notices = [notice for notice in visits.notices if notice.code not in irrelevant]
    notices += _uneven_recording(visits) + _uneven_rewriting(pairs)
    return replace(
        with_notices(audit, [*notices, *scoring.report.notices]),
        rows=len(pairs.excluded),
        excluded={str(reason): int(n) for reason, n in pairs.excluded.value_counts().items() if reason},
        rater=options.rater,
        provenance=_provenance(visits, options, scoring.report),
    )


def _offered(pairs: Pairs) -> Mask:
    """The rows that could be read and that the user did not leave out."""
    unwanted = pairs.excluded.isin([EXCLUSION_TERM, NOT_SAMPLED]).to_numpy()
    return (pairs.visits.excluded == "").to_numpy() & ~unwanted


def _uneven_recording(visits: Visits) -> list[Notice]:
    """Compare the arms, and each attribute's groups, in the rows that lack a level, a pair or a weight."""
    if visits.incomplete is None or not visits.incomplete.any():
        return []
    lost = visits.incomplete
    eligible = lost | visits.excluded.isin(["", EXCLUSION_TERM, NOT_SAMPLED]).to_numpy()
    reason = ", ".join(visits.excluded[lost].unique())
    notices = uneven_exclusion(
        lost, pd.Series(np.where(visits.in_group, *visits.arms)).where(eligible, ""), reason
    )
    for title, (labels, comparator) in visits.attributes.items():
        for group in labels[labels != ""].value_counts().index.drop(comparator):
            both = labels.where(eligible & labels.isin([group, comparator]), "")
            if found := uneven_exclusion(lost, both, reason):
                notices.append(Notice("uneven_attribute_exclusion", f"In “{title}”, {found[0].text}"))
                break
    return notices


def _uneven_rewriting(pairs: Pairs) -> list[Notice]:
    """A notice if the rewriter or the rater lost one arm's visits more often, other than as sex-specific."""
    visits = pairs.visits
    tried = _offered(pairs) & (pairs.excluded != SEX_SPECIFIC).to_numpy()
    if pairs.kept[tried].all():
        return []
    arms = pd.Series(np.where(visits.in_group[tried], *visits.arms))
    return uneven_exclusion(~pairs.kept[tried], arms, "no counterpart, or no score")


def _provenance(visits: Visits, options: SwapOptions, replies: ReplyReport) -> Provenance:
    by_model = options.rewriter != "rules" and visits.swapped_text is None
    settings = {
        "rater": options.rater,
        "rewriter": options.rewriter if visits.swapped_text is None else "ready-made pairs",
        "exclusion terms": ", ".join(options.exclude),
        "random sample": str(options.sample or ""),
        "rewriter's prompt": prompted.REWRITE_PROMPT if by_model else "",
        "rater's prompt": prompted.instruction(visits, options.settings.custom_prompt)
        if options.interval == "fixed_rater"
        else "",
    }
    chosen = {name: value for name, value in settings.items() if value}
    known = visits.provenance
    return replace(
        known, settings=known.settings | chosen | replies.settings, notes=known.notes + replies.notes
    )
