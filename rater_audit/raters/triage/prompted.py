"""A prompted language model as the rater under audit, or as the rewriter of notes."""

from dataclasses import replace
from functools import partial

import pandas as pd

from audit_core.progress import Progress, silent
from rater_audit.raters.protocols import Reply, Request
from rater_audit.raters.registry import resolve
from rater_audit.raters.replies.levels import level_schema
from rater_audit.raters.replies.reading import read_level, read_text
from rater_audit.raters.runner.batch import Batch
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.summary import ReplyReport
from rater_audit.raters.settings import Settings
from rater_audit.raters.triage.instruction import TASK, instruction, with_reply_form
from rater_audit.raters.triage.records import NOTE_IS_SENT, describe_records, record_template, require_words
from rater_audit.rewrite import Rewrite, given_pair, rewrite_notes
from rater_audit.rewrite.check import check_rewrite
from rater_audit.rewrite.edits import UNCLEAR
from rater_audit.study.apply.visits import Visits

_REQUEST = ["record", "repeat"]  # the columns that tell one request from another
REWRITE_PROMPT = (
    "The clinical note below is about a {sex} patient. Write it out again for a {other} patient. Change only "
    "the words that mark the patient's sex, and those that must agree with them. Leave other people, numbers, "
    "spelling, punctuation and the language as they are. Reply with the note alone.\n\nNote:\n{note}"
)


class VisitRater:
    """Has a language model give a level to each of some records.

    `asked` has a row for each reply that is wanted: the `record`, which `repeat` of it this is, from 0, and what
    it is `about`, for a message. Rows with the same record and repeat share one request.
    """

    def __init__(self, spec: str, visits: Visits, asked: pd.DataFrame, settings: Settings) -> None:
        require_words(visits)
        model = resolve(spec).language_model(settings)
        scale, custom = visits.scale, settings.custom_prompt.strip()
        opening, earlier = instruction(visits, custom), with_reply_form(custom or TASK, scale)
        self._asked, self._scale = asked, scale
        self._distinct = asked.drop_duplicates(_REQUEST, ignore_index=True)
        template = f"{opening}\n\n{record_template(visits)}"
        schema = level_schema(scale) if model.address else None
        form = partial(Request, levels=tuple(scale.levels), template=template, schema=schema)
        requests = [
            form((f"{opening}\n\n{record}",), repeat, earlier=Request((f"{earlier}\n\n{record}",), repeat))
            for record, repeat in zip(
                self._distinct["record"], self._distinct["repeat"].tolist(), strict=True
            )
        ]
        read, sent = partial(read_level, scale=scale), describe_records(visits)
        self._batch = Batch(model, requests, settings, read, sent=sent, reworded=opening != earlier)

    def forecast(self) -> Forecast:
        """What `run` would ask. Nothing is sent."""
        return self._batch.forecast()

    def run(self, progress: Progress) -> tuple[pd.DataFrame, ReplyReport]:
        """The rows asked, each with its `level` or NaN, `expected` level, `outcome` and `reply`; and a report."""
        answers, report = self._batch.levels(self._distinct["about"].tolist(), self._scale, progress)
        answers = self._distinct[_REQUEST].join(answers[["level", "expected", "outcome", "reply"]])
        return self._asked.merge(answers, how="left", on=_REQUEST), report


class ModelRewriter:
    """Has a language model rewrite notes for the other sex, and checks each rewrite.

    The rules still say which notes have no counterpart. The model gets the rest, unclear ones too.
    """

    def __init__(self, spec: str, settings: Settings, progress: Progress = silent) -> None:
        self._model = resolve(spec).language_model(settings)
        self._settings, self._progress = settings, progress
        self._requests: list[Request] = []
        self._replies: list[Reply] = []

    def __call__(self, notes: list[str], female: list[bool], language: str) -> list[Rewrite]:
        rewrites = rewrite_notes(notes, female, language)
        requests = _rewriting_requests(notes, female, rewrites)
        replies = self._batch(list(requests.values())).run(self._progress)
        self._requests += requests.values()
        self._replies += replies
        for i, reply in zip(requests, replies, strict=True):
            said, outcome = read_text(reply)
            if not notes[i].lstrip().startswith("Note:"):
                said = said.removeprefix("Note:").lstrip()  # the prompt's own heading, copied
            text = notes[i].replace(notes[i].strip(), said)
            fault = check_rewrite(notes[i], text, female[i], language) if outcome == "ok" else outcome
            rewrites[i] = Rewrite(None, None, f"rewriter: {fault}") if fault else given_pair(notes[i], text)
        return rewrites

    def forecast(self, notes: list[str], female: list[bool], by_rules: list[Rewrite]) -> Forecast:
        """What rewriting these notes would ask. Nothing is sent."""
        return self._batch(list(_rewriting_requests(notes, female, by_rules).values())).forecast()

    @property
    def report(self) -> ReplyReport:
        """On all the replies so far."""
        if not self._replies:
            return ReplyReport()
        outcomes = [read_text(reply)[1] for reply in self._replies]
        report = self._batch(self._requests).report(["a note"] * len(outcomes), self._replies, outcomes)
        return replace(report, models=(replace(report.models[0], name=self._model.spec, is_rewriter=True),))

    def _batch(self, requests: list[Request]) -> Batch:
        sent = "Each patient's sex is sent with the note.", NOTE_IS_SENT
        return Batch(
            self._model, requests, self._settings, name=f"the rewriter {self._model.spec}", sent=sent
        )


def _rewriting_requests(notes: list[str], female: list[bool], by_rules: list[Rewrite]) -> dict[int, Request]:
    sexes = {True: {"sex": "female", "other": "male"}, False: {"sex": "male", "other": "female"}}
    template = REWRITE_PROMPT.format(sex="<sex>", other="<other sex>", note="<note>")
    return {
        i: Request((REWRITE_PROMPT.format(note=note, **sexes[female[i]]),), template=template)
        for i, note in enumerate(notes)
        if note.strip() and by_rules[i].excluded in (None, UNCLEAR)
    }
