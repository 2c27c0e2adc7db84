"""One page's files, choices and work. Streamlit forgets its own on a page switch or a refresh."""

import hashlib
import inspect
import logging
import threading
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar

from audit_core.errors import InputError
from rater_audit.audits.options import Options
from rater_audit.questions import OpenQuestions, Question

T = TypeVar("T", bound=Options)
# Which model to ask, in what words, by what rubric and at what address. Every other choice is forgotten with its file.
_OUTLIVE_FILES = (
    *("cases", "raters", "rater", "rewriter", "prompts", "custom_prompt"),
    *("rubric", "own rubric", "rubric form"),
    *("base_url", "project", "region", "workers", "timeout", "max_tokens"),
)


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False, compare=False)
    credit: str = ""  # whose data a sample holds
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", hashlib.sha256(self.data).hexdigest())


class _Stopped(BaseException):
    """Not an Exception, so that no rater takes it for a failed rating."""


class Job:
    """Runs `work(*inputs)` on a thread of its own, which no click can interrupt.

    Work that takes a `progress` argument reports through it, and is stopped through it. The result belongs to
    `key`, which by default is the inputs.
    """

    def __init__(self, work: Callable[..., Any], inputs: tuple[Any, ...], key: object = None) -> None:
        self.key, self.stopping, self.started_at = key or inputs, False, datetime.now()
        self.result: Any = None
        self.error: InputError | None = None  # in place of a result
        self.done, self.total, self.stage = 0, 0, "Starting"
        self._stage_began, self._moved = (time.monotonic(), 0), 0.0
        self._thread = threading.Thread(target=self._run, args=(work, inputs), daemon=True)
        self._thread.start()

    def finished(self, wait: float | None = 0) -> bool:
        self._thread.join(wait)
        return not self._thread.is_alive()

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.error.questions if isinstance(self.error, OpenQuestions) else ()

    @property
    def seconds_left(self) -> float | None:
        began, done_then = self._stage_began
        if self.done - done_then < 3 or self._moved - began < 2:
            return None
        return (self._moved - began) / (self.done - done_then) * (self.total - self.done)

    def _progress(self, done: int, total: int, stage: str) -> None:
        if self.stopping:
            raise _Stopped
        if stage != self.stage or done < self.done:
            self._stage_began = (time.monotonic(), done)
        if done != self.done:
            self._moved = time.monotonic()
        self.done, self.total, self.stage = done, total, stage

    def _run(self, work: Callable[..., Any], inputs: tuple[Any, ...]) -> None:
        reports = "progress" in inspect.signature(work).parameters
        try:
            self.result = work(*inputs, progress=self._progress) if reports else work(*inputs)
        except _Stopped:
            self.error = InputError("Stopped. Any replies so far are saved, and a new run goes on from them.")
        except OpenQuestions as asked:  # whose own message cites flags
            self.error = OpenQuestions(asked.questions)
        except InputError as error:
            self.error = error
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed")
            self.error = InputError(
                f"Rater Audit failed ({type(error).__name__}). The server's log has the details."
            )


@dataclass
class PageState:
    """A control writes to `choices` under the name of its option, and `options` gathers them."""

    files: dict[str, tuple[Upload, ...]] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)
    jobs: dict[str, Job] = field(default_factory=dict)
    is_example: bool = False  # the files are a sample, and none of the user's
    listed_as: str = ""  # the name of the page's audit in the tab's list
    opened: Any = None  # that audit, if it was opened from the list
    shown: Any = None  # and as it was last shown, with the user's criteria and view

    def job(self, slot: str, work: Callable[..., Any], *inputs: Any) -> Job:
        """The slot's job for these inputs, started if it has none."""
        if slot in self.jobs and self.jobs[slot].key != inputs:
            self.jobs.pop(slot).stopping = True
        if slot not in self.jobs:
            self.jobs[slot] = Job(work, inputs)
        return self.jobs[slot]

    def options(self, kind: type[T]) -> T:
        """The options chosen so far."""
        return kind.of(**{name: value for name, value in self.choices.items() if name in kind.model_fields})

    def start_run(
        self, run: Callable[..., Any], sources: Sequence[Any], options: Options, slot: str = "run"
    ) -> None:
        """Start a pipeline's `run(*sources, options)`."""
        self.jobs[slot] = Job(run, (*sources, options), key=(*sources, options.result_key()))

    def run_for(self, sources: Sequence[Any], options: Options, slot: str = "run") -> Job | None:
        """The run that was started, if it is for these inputs."""
        job = self.jobs.get(slot)
        return job if job and job.key == (*sources, options.result_key()) else None

    def copy(self) -> "PageState":
        return PageState(dict(self.files), dict(self.choices), dict(self.jobs), self.is_example)

    def hold(self, slot: str, uploads: tuple[Upload, ...], keep: Collection[str] = ()) -> None:
        """Make these the slot's files. Adding a file keeps all that the page has, and losing one forgets it.

        `keep` names the files, choices and jobs that do not depend on this slot's files.
        """
        if self.is_example:
            self.start_afresh()
            self.choices.clear()
        elif not set(self.files.get(slot, ())) <= set(uploads):
            self.start_afresh(keep)
        self.files[slot], self.is_example = uploads, False

    def start_afresh(self, keep: Collection[str] = ()) -> None:
        """Stop the jobs, and forget the files with all that was read, found or chosen for them."""
        self.files = {slot: uploads for slot, uploads in self.files.items() if slot in keep}
        for slot in self.jobs.keys() - set(keep):
            self.jobs.pop(slot).stopping = True
        for name in self.choices.keys() - {*keep, *_OUTLIVE_FILES}:
            del self.choices[name]
