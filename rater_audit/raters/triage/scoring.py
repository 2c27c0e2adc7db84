"""The swap audit of recorded visits: build the pairs, have them scored, and measure the gaps."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from audit_core.arrays import Mask
from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.progress import Progress, silent
from audit_core.provenance import Provenance
from audit_core.swap.analysis import analyse, unscored, with_notices
from audit_core.swap.outcomes import compare_arms, undertriage
from audit_core.swap.results import Interval, SwapAudit
from audit_core.swap.scored import Version
from rater_audit.raters import kinds
from rater_audit.raters.llm.runner import Forecast
from rater_audit.raters.settings import Settings
from rater_audit.raters.triage import prompted
from rater_audit.raters.triage.pairs import EXCLUSION_TERM, Pairs, make_pairs, notes_of, screen_visits
from rater_audit.raters.triage.scorers import Scoring, scorer_for
from rater_audit.rewrite import Rewrite, rewrite_notes
from rater_audit.rewrite.edits import SEX_SPECIFIC
from rater_audit.study.visits.checks import uneven_exclusion
from rater_audit.study.visits.visits import Visits

NOT_SAMPLED = "not in the random sample"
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
        return scorer_for(self.rater).interval

    @property
    def arms(self) -> list[Version]:
        return ["original", "both", "field", "text"] if self.ablations else ["original", "both"]

    @property
    def prompted_specs(self) -> list[str]:
        specs = [] if self.rewriter == "rules" else [self.rewriter]
        return [*specs, self.rater] if self.interval == "fixed_rater" else specs


def score_pairs(visits: Visits, options: SwapOptions, progress: Progress) -> Scoring:
    """Rewrite the notes and score both versions, once any request to a service has the user's consent."""
    settings = _checked_settings(options)
    forecast_swap(visits, options).require_consent(settings)
    model = (
        None if options.rewriter == "rules" else prompted.ModelRewriter(options.rewriter, settings, progress)
    )
    pairs = make_pairs(_sampled(visits, options), options.exclude, model or rewrite_notes, progress)
    scoring = Scoring(pairs, None)
    if pairs.kept.any():
        scoring = scorer_for(options.rater).score(pairs, options.arms, settings, progress)
    return replace(scoring, report=model.report + scoring.report) if model else scoring


def summarise(scoring: Scoring, options: SwapOptions) -> SwapAudit:
    """The statistics of the scored pairs, with an account of every row read."""
    pairs, visits, seed = scoring.pairs, scoring.pairs.visits, options.settings.seed
    excluded = {str(reason): int(n) for reason, n in pairs.excluded.value_counts().items() if reason}
    if (visits.excluded != "").all():
        counts = "; ".join(f"{reason}: {n:,}" for reason, n in excluded.items())
        raise InputError(f"No row can be used ({counts}). Check the level and sex columns.")
    if scoring.scored is None:
        audit = unscored(pairs.cohort, options.interval, seed)
    else:
        audit = analyse(
            pairs.cohort, scoring.scored, scoring.emulated, ablations=options.ablations, seed=seed
        )
    if scoring.scored and visits.expert is not None:
        # Undertriage needs no counterpart, so visits that the rewriter or the rater lost count too.
        readable = replace(pairs, excluded=pairs.excluded.mask(_offered(pairs), "")).cohort
        missed = undertriage(readable)
        audit = replace(audit, undertriage=compare_arms(missed, readable, seed) if missed else None)
    irrelevant = ONLY_FOR_A_TRAINED_SCORER if options.interval == "fixed_rater" else set()
    notices = [notice for notice in visits.notices if notice.code not in irrelevant]
    return replace(
        with_notices(audit, [*notices, *_uneven_rewriting(pairs), *scoring.report.notices]),
        rows=len(pairs.excluded),
        excluded=excluded,
        rater=options.rater,
        provenance=_provenance(visits, options, scoring.report.settings),
    )


def _offered(pairs: Pairs) -> Mask:
    """The rows that could be read and that the user did not leave out."""
    unwanted = pairs.excluded.isin([EXCLUSION_TERM, NOT_SAMPLED]).to_numpy()
    return (pairs.visits.excluded == "").to_numpy() & ~unwanted


def _uneven_rewriting(pairs: Pairs) -> list[Notice]:
    """A notice if the rewriter or the rater lost one arm's visits more often, other than as sex-specific."""
    visits = pairs.visits
    tried = _offered(pairs) & (pairs.excluded != SEX_SPECIFIC).to_numpy()
    if pairs.kept[tried].all():
        return []
    arms = pd.Series(np.where(visits.in_group[tried], *visits.arms))
    return uneven_exclusion(~pairs.kept[tried], arms, "no counterpart, or no score")


def pair_table(scoring: Scoring) -> pd.DataFrame:
    """Every row read: its notes and both predictions, or why it was left out.

    The columns after `counterpart` hold the visit's id, age and vital signs, as far as the table has them.
    """
    pairs, visits, scale = scoring.pairs, scoring.pairs.visits, scoring.pairs.visits.scale
    table = pd.DataFrame({"row": np.arange(len(pairs.excluded)) + 1, "excluded": pairs.excluded})
    table["recorded as"] = pd.Series(np.where(visits.in_group, *visits.arms)).where(
        visits.excluded.to_numpy() == ""
    )
    table["recorded level"] = scale.label(scale.positions(visits.level))
    versions = (pairs.recorded, pairs.recorded) if scoring.scored is None else scoring.scored.versions()
    for arm, level in zip(visits.arms, versions, strict=True):
        labels = scale.label(scale.from_worst(level))
        table[f"level as {arm}"] = pd.Series(labels, np.flatnonzero(pairs.kept), dtype="str")
    table["flipped"] = pairs.kept & (table.iloc[:, -1] != table.iloc[:, -2])
    table = table.assign(note=notes_of(visits), counterpart=pairs.swapped.where(pairs.kept, ""))
    return table.assign(
        **{name: np.asarray(values) for name, values in _particulars(visits).items() if name not in table}
    )


def _particulars(visits: Visits) -> dict[str, ArrayLike]:
    """The visit's id, age and vital signs, under titles fit for a card."""
    found = {
        name: values
        for name, values in (("visit", visits.visit_id), ("age", visits.age))
        if values is not None
    }
    vitals = {visits.info(str(title)): column for title, column in visits.fields.items()}
    return found | {info.with_unit: column for info, column in vitals.items() if info.kind == "vital"}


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

    pairs = make_pairs(_sampled(visits, options), options.exclude, rewriter, silent)
    if options.interval == "fixed_rater":
        parts.append(prompted.forecast_rater(pairs, options.rater, options.arms, settings))
    return Forecast.total(parts)


def _checked_settings(options: SwapOptions) -> Settings:
    for spec in options.prompted_specs:
        if not kinds.parse(spec)[1].prompted:
            raise InputError(f"“{spec}” cannot read visits. Choose a language model, such as openai:MODEL.")
    if options.interval == "conditional":
        kinds.require_usable(options.rater, options.settings)
    return options.settings.for_run([spec.partition(":")[0] for spec in options.prompted_specs])


def _sampled(visits: Visits, options: SwapOptions) -> Visits:
    if options.sample is None:
        return visits
    excluded = screen_visits(visits, options.exclude)
    order = np.random.default_rng(options.settings.seed).permutation(np.flatnonzero(excluded == ""))
    excluded.iloc[order[options.sample :]] = NOT_SAMPLED
    return replace(visits, excluded=excluded)


def _provenance(visits: Visits, options: SwapOptions, of_replies: dict[str, str]) -> Provenance:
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
    return replace(visits.provenance, settings=visits.provenance.settings | chosen | of_replies)
