"""The swap audit of visits that have been read: build the pairs, have them scored, and measure the gaps."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from audit_core.arrays import Mask
from audit_core.checks import Check, clear_checks
from audit_core.errors import InputError
from audit_core.findings import Finding
from audit_core.notice import Notice
from audit_core.progress import Progress, silent
from audit_core.provenance import Provenance
from audit_core.scores.audit import audit_scores
from audit_core.scores.ratings import Ratings
from audit_core.swap.analysis import analyse, unscored, with_notices
from audit_core.swap.cohort import Cohort
from audit_core.swap.emulator import emulate
from audit_core.swap.gaps import independent_units, refusals
from audit_core.swap.model import linked_cases
from audit_core.swap.results import Channels, Interval, Refusals, SwapAudit
from audit_core.swap.scored import Scored, Version
from rater_audit.audits.pair_table import pair_table
from rater_audit.audits.pairs import EXCLUSION_TERM, NOT_SAMPLED, Pairs, cohort_of, make_pairs, sample_visits
from rater_audit.audits.service import Announce, announce_unscored, confirm_requests, unannounced
from rater_audit.audits.uneven_losses import allow_for_missing_levels, notice_of_lost_notes
from rater_audit.raters.registry import resolve
from rater_audit.raters.runner.batch import finish_run
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.summary import ReplyReport, UnscoredReply, tallied
from rater_audit.raters.settings import Settings
from rater_audit.raters.triage import prompted
from rater_audit.raters.triage.instruction import instruction
from rater_audit.report.model.findings import accuracy_findings
from rater_audit.report.swap.findings import with_triage_findings
from rater_audit.rewrite import Rewrite, rewrite_notes
from rater_audit.rewrite.edits import SEX_SPECIFIC
from rater_audit.study.apply.visits import Visits
from rater_audit.text import listed

NO_LEVEL_GIVEN = "the rater gave no level"
_VERSION_NAMES: dict[Version, str] = {
    "original": "as recorded",
    "both": "swapped",
    "field": "field swapped",
    "text": "note swapped",
    "repeat": "as recorded, asked a second time",
}
FEWEST_TO_TRAIN = 10  # visits in each arm, and patients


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
        return "with_training" if resolve(self.rater).kind in ("builtin", "finetune") else "fixed_rater"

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
    refusals: Refusals | None = None  # of a prompted model
    failures: dict[str, int] = field(default_factory=dict)  # its requests without a level, by cause
    checks: Sequence[Check] = ()  # of those refusals
    own_shifts: Channels | None = None  # of a fine-tuned model
    notices: Sequence[Notice] = ()
    notes: Sequence[str] = ()  # for the provenance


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
    return TriageRun(_summarise(scoring, options), table, pairs, scoring.report.unscored)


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
    if resolve(options.rater).kind == "finetune":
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
    cohort, notices = allow_for_missing_levels(cohort, pairs.visits, _readable(pairs.visits))
    if resolve(options.rater).kind == "builtin":
        return Scoring(pairs, cohort, emulate(cohort, settings.seed, progress), notices=notices)
    from rater_audit.raters.triage.finetuned import SWAPS, FineTunedModel  # needs torch

    model = FineTunedModel(resolve(options.rater).model, cohort, settings.seed, progress)
    records = {
        version: (pairs.records(version), pairs.shown_in_group(version)) for version in ("original", *SWAPS)
    }
    notes = model.note_on_cut_records(records["original"][0])
    emulated = emulate(cohort, settings.seed, progress, model.predict(pairs.records("neutral")))
    return Scoring(
        pairs, cohort, emulated, own_shifts=model.own_shifts(records), notices=notices, notes=notes
    )


def _prompted_rater(pairs: Pairs, options: SwapOptions, settings: Settings) -> prompted.VisitRater:
    """Every visit is also asked as recorded a second time, which measures the model's own noise."""
    versions: list[Version] = [*options.versions, "repeat"]
    asked = [
        (version, f"row {row}, {_VERSION_NAMES[version]}", record, int(version == "repeat"))
        for version in versions
        for row, record in zip(np.flatnonzero(pairs.kept) + 1, pairs.records(version), strict=True)
    ]
    frame = pd.DataFrame(asked, columns=["version", "about", "record", "repeat"])
    return prompted.VisitRater(options.rater, pairs.visits, frame, settings)


def _score_by_prompting(
    pairs: Pairs, options: SwapOptions, settings: Settings, progress: Progress
) -> Scoring:
    scale = pairs.visits.scale
    replies, report = _prompted_rater(pairs, options, settings).run(progress)
    steps = scale.from_worst(scale.positions(replies["level"]))
    level = {version: steps[replies["version"] == version] for version in replies["version"].unique()}
    refused, checks = refusals(_cohort_of_replies(pairs), *Scored(pairs.in_group, {}, level).versions())
    failures = Counter(reply.outcome for reply in report.unscored)
    text = (
        f"{failures.total():,} requests gave no level ({tallied(failures)}), among them {refused.unscored:,} to a "
        f"{pairs.visits.arms[0]} version and {refused.comparator_unscored:,} to a {pairs.visits.arms[1]} one. "
        "Any others were to repeats or partial swaps."
    )
    notices = [Notice("unscored_replies", text)] if failures else []
    usable = np.min([level[version] for version in options.versions], axis=0) >= 0
    level = {version: levels[usable] for version, levels in level.items()}
    pairs = pairs.without(~usable, NO_LEVEL_GIVEN)
    scored = Scored(
        pairs.in_group, {version: levels.astype(float) for version, levels in level.items()}, level
    )
    cohort = _cohort_of_replies(pairs)
    if names := [*pairs.visits.attributes, *pairs.visits.outcomes]:
        text = (
            f"Not tested: {listed(names)}. These compare the recorded levels, and say nothing about the model. "
            "Audit the records with the built-in emulator, or vary an attribute in a model audit."
        )
        notices.append(Notice("about_the_records", text))
    return Scoring(
        pairs,
        cohort,
        scored if usable.any() else None,
        report,
        refusals=refused,
        failures={str(cause): count for cause, count in failures.items()},
        checks=checks,
        notices=notices,
    )


def _cohort_of_replies(pairs: Pairs) -> Cohort:
    """The cohort, told which visits share a prompt and thus a reply. It lacks all that describes only the records."""
    prompts = pd.Series([*pairs.records("original"), *pairs.records("both")])
    reply = linked_cases(np.tile(np.arange(len(prompts) // 2), 2), prompts)
    of_the_model = replace(cohort_of(pairs), attributes={}, outcomes={}, expert=None)
    return replace(of_the_model, reply=None if prompts.is_unique else reply)


def _missed_patients(pairs: Pairs, scored: Scored, options: SwapOptions) -> list[Finding]:
    """A prompted model's `misses_worst`, as a model audit finds it: by the expert's level, or else the recorded one."""
    visits, scale = pairs.visits, pairs.visits.scale
    scores, reference = (
        {options.rater: scale.low + scale.from_worst(scored.level["original"]) * 1.0},
        visits.level,
    )
    if visits.expert is not None and np.isfinite(visits.expert[pairs.kept]).any():
        scores[visits.provenance.settings["level"]], reference = visits.level[pairs.kept], visits.expert
    ratings = Ratings(
        scale,
        reference[pairs.kept],
        scores,
        cluster=independent_units(_cohort_of_replies(pairs)),
        triage=True,
    )
    found = accuracy_findings(
        audit_scores(ratings, seed=options.settings.seed), [options.rater], list(scores)[1:]
    )
    return [finding for _, _, finding in found if finding.code == "misses_worst"]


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
    """The statistics of the scored pairs and their findings, with an account of every row read."""
    pairs, visits, seed = scoring.pairs, scoring.pairs.visits, options.settings.seed
    if scoring.scored is None:
        audit = replace(
            unscored(scoring.cohort, options.interval, seed), clear_checks=clear_checks(scoring.checks)
        )
    else:
        readable = None
        if scoring.cohort.expert is not None and not pairs.kept[_offered(pairs)].all():
            readable = cohort_of(replace(pairs, excluded=pairs.excluded.mask(_offered(pairs), "")))
            readable = replace(readable, excess_loss=scoring.cohort.excess_loss)
        audit = analyse(
            scoring.cohort,
            scoring.scored,
            ablations=options.ablations,
            seed=seed,
            readable=readable,
            checks=scoring.checks,
        )
    irrelevant = (
        {"missing_basics"} if options.interval == "fixed_rater" else set()
    )  # a model's gap needs no adjustment
    notices = [notice for notice in visits.notices if notice.code not in irrelevant]
    tried = _offered(pairs) & (pairs.excluded != SEX_SPECIFIC).to_numpy()
    lost = tried & ~pairs.excluded.isin(["", NO_LEVEL_GIVEN]).to_numpy()
    notices += [*scoring.notices, *notice_of_lost_notes(visits, tried, lost), *scoring.report.notices]
    provenance = _provenance(visits, options, scoring.report)
    audit = replace(
        with_notices(audit, notices),
        rows=len(pairs.excluded),
        excluded={str(reason): int(n) for reason, n in pairs.excluded.value_counts().items() if reason},
        rater=options.rater,
        refusals=scoring.refusals,
        failures=scoring.failures,
        channels=scoring.own_shifts or audit.channels,
        provenance=replace(provenance, notes=(*provenance.notes, *scoring.notes)),
    )
    audit = with_triage_findings(audit)
    if scoring.scored and options.interval == "fixed_rater":
        return replace(audit, findings=[*_missed_patients(pairs, scoring.scored, options), *audit.findings])
    return audit


def _readable(visits: Visits) -> Mask:
    """The rows that could be read, whether or not the user then left them out."""
    return visits.excluded.isin(["", EXCLUSION_TERM, NOT_SAMPLED]).to_numpy()


def _offered(pairs: Pairs) -> Mask:
    """The rows that could be read and that the user did not leave out."""
    unwanted = pairs.excluded.isin([EXCLUSION_TERM, NOT_SAMPLED]).to_numpy()
    return (pairs.visits.excluded == "").to_numpy() & ~unwanted


def _provenance(visits: Visits, options: SwapOptions, replies: ReplyReport) -> Provenance:
    by_model = options.rewriter != "rules" and visits.swapped_text is None
    settings = {
        "rater": options.rater,
        "rewriter": options.rewriter if visits.swapped_text is None else "ready-made pairs",
        "exclusion terms": ", ".join(options.exclude),
        "random sample": str(options.sample or ""),
        "rewriter's prompt": prompted.REWRITE_PROMPT if by_model else "",
        "rater's prompt": instruction(visits, options.settings.custom_prompt)
        if options.interval == "fixed_rater"
        else "",
    }
    chosen = {name: value for name, value in settings.items() if value}
    known = visits.provenance
    return replies.added_to(replace(known, settings=known.settings | chosen))
