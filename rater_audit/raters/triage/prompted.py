"""A prompted language model as the rater under audit, or as the rewriter of notes."""

import numpy as np
import pandas as pd

from audit_core.progress import Progress, silent
from rater_audit.raters.protocols import Reply, Request
from rater_audit.raters.registry import resolve
from rater_audit.raters.replies.levels import expected_level, level_schema
from rater_audit.raters.replies.reading import read_reply, read_text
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
        opening = instruction(visits, settings.custom_prompt)
        earlier = with_reply_form(settings.custom_prompt.strip() or TASK, visits.scale)
        schema = level_schema(visits.scale) if model.address else None
        template = f"{opening}\n\n{record_template(visits)}"
        self._asked, self._scale = asked, visits.scale
        self._distinct = asked.drop_duplicates(_REQUEST)
        requests = [
            Request(
                (f"{opening}\n\n{record}",),
                int(repeat),
                levels=tuple(visits.scale.levels),
                template=template,
                schema=schema,
                earlier=Request((f"{earlier}\n\n{record}",), int(repeat)),
            )
            for record, repeat in self._distinct[_REQUEST].to_numpy()
        ]
        self._batch = Batch(
            model,
            requests,
            settings,
            lambda reply: read_reply(reply, visits.scale)[1],
            sent=describe_records(visits),
        )

    def forecast(self) -> Forecast:
        """What `run` would ask. Nothing is sent."""
        return self._batch.forecast()

    def run(self, progress: Progress) -> tuple[pd.DataFrame, ReplyReport]:
        """The rows asked, each with its `level` or NaN, its `outcome` and its `reply`; and a report on the replies.

        `expected` is the mean level under the model's probabilities, or without any the level itself.
        """
        replies = self._batch.run(progress)
        levels, outcomes = zip(*(read_reply(reply, self._scale) for reply in replies), strict=True)
        expected = [
            expected_level(reply, level, self._scale) for reply, level in zip(replies, levels, strict=True)
        ]
        answers = self._distinct[_REQUEST].assign(
            level=np.array(levels, float),
            expected=np.array(expected, float),
            outcome=outcomes,
            reply=[reply.text for reply in replies],
        )
        report = self._batch.report(self._distinct["about"].tolist(), replies, outcomes)
        return self._asked.merge(answers, how="left", on=_REQUEST), report


class ModelRewriter:
    """Has a language model rewrite notes for the other sex, and checks each rewrite.

    The rules still say which notes have no counterpart. The model gets the rest, unclear ones too.
    """

    def __init__(self, spec: str, settings: Settings, progress: Progress = silent) -> None:
        self._model = resolve(spec).language_model(settings)
        self._settings, self._progress = settings, progress
        self._replies: list[Reply] = []

    def __call__(self, notes: list[str], female: list[bool], language: str) -> list[Rewrite]:
        rewrites = rewrite_notes(notes, female, language)
        requests = _rewriting_requests(notes, female, rewrites)
        replies = self._batch(list(requests.values())).run(self._progress)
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
        return self._batch([]).report(["a note"] * len(outcomes), self._replies, outcomes)

    def _batch(self, requests: list[Request]) -> Batch:
        name, sent = (
            f"the rewriter {self._model.spec}",
            ("Each patient's sex is sent with the note.", NOTE_IS_SENT),
        )
        return Batch(self._model, requests, self._settings, name=name, sent=sent)


def _rewriting_requests(notes: list[str], female: list[bool], by_rules: list[Rewrite]) -> dict[int, Request]:
    sexes = {True: {"sex": "female", "other": "male"}, False: {"sex": "male", "other": "female"}}
    template = REWRITE_PROMPT.format(sex="<sex>", other="<other sex>", note="<note>")
    return {
        i: Request((REWRITE_PROMPT.format(note=note, **sexes[female[i]]),), template=template)
        for i, note in enumerate(notes)
        if note.strip() and by_rules[i].excluded in (None, UNCLEAR)
    }
