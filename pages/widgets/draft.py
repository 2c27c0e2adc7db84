"""The user's choices about a table: the steps that they took, and the partial study that those add up to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, TypeAlias

from audit_core.errors import InputError
from pages.widgets import controls
from pages.widgets.page_state import PageState
from rater_audit.audits.settle import Settled, StudyOptions
from rater_audit.audits.tables import TableOptions
from rater_audit.questions import Question
from rater_audit.study.model import Study

Change: TypeAlias = Callable[[Study], Study]


@dataclass(frozen=True, eq=False)
class Step:
    """One change to the study. A step with a `text` is listed on the page, where it can be taken back."""

    change: Change
    text: str = ""
    question: Question | None = None  # which the step answers


@dataclass(frozen=True)
class Draft:
    """Reads and changes the steps, which live in the page's choices and are forgotten with its files."""

    state: PageState
    kind: type[StudyOptions]

    @property
    def steps(self) -> tuple[Step, ...]:
        steps: tuple[Step, ...] = self.state.choices.get("steps", ())
        return steps

    @property
    def study(self) -> Study:
        """What the user has said, and nothing that was proposed."""
        study: Study = self.state.choices.get("study") or Study(audit=self.kind.AUDIT)
        rubric = self.state.choices.get("rubric")  # which outlives the steps
        return study.replace(rubric=rubric) if rubric else study

    @property
    def settled(self) -> Settled[Any] | None:
        """The latest proposal, whose study also has any steps taken since. The editor shows this."""
        return self.state.choices.get("settled")

    def take(self, step: Step) -> None:
        """Add a step. One that cannot be taken changes nothing, and leaves its reason for the page."""
        settled = self.settled
        said = self.state.choices.get("study") or Study(audit=self.kind.AUDIT)
        try:
            study, shown = step.change(said), settled and step.change(settled.study)
        except InputError as error:
            self.state.choices["fault"] = str(error)
            return
        earlier = (_unlisted_if_overruled(each, study) for each in self.steps)
        self.state.choices |= {"steps": (*earlier, step), "study": study}
        if settled and shown:
            still_open = tuple(question for question in settled.questions if question != step.question)
            self.state.choices["settled"] = replace(settled, study=shown, questions=still_open)

    def take_back(self, *unwanted: Step) -> None:
        """Go on as if these steps had never been taken."""
        steps = tuple(step for step in self.steps if step not in unwanted)
        study = reduce(lambda study, step: step.change(study), steps, Study(audit=self.kind.AUDIT))
        self.state.choices |= {"steps": steps, "study": study}

    def answer(self, question: Question, text: str) -> None:
        options = next(answer.options for answer in question.answers if answer.text == text)
        self.take(Step(self.declaring(**options), text, question))

    def declaring(self, **options: Any) -> Change:
        """The change that these options of the audit make to a study."""
        if options.keys() <= TableOptions.model_fields.keys():
            return lambda study: study.replace(file=study.file | options)
        assert self.settled
        table = self.settled.table

        def declare(study: Study) -> Study:
            declared = self.kind.of(**options).declare(table, study)
            # The option `outcomes` lists them all, while an answer speaks of one.
            others = [title for title in study.titles("outcome") if declared.column(title).role is None]
            return declared.with_role("outcome", others)

        return declare

    def control(self, name: str, value: Any, change: Callable[[Study, Any], Study]) -> controls.Binding:
        """Make a widget show `value`, and take the step `change(study, chosen)` when it is changed."""

        def changed(chosen: Any) -> None:
            self.take(Step(lambda study: change(study, chosen)))

        return controls.showing(f"{name} {id(self.state)}", value, changed)

    def column_control(self, title: str, fact: str, value: Any, **resets: Any) -> controls.Binding:
        """As `control`, for one fact about a column. `resets` are the facts that a change makes meaningless."""
        return self.control(
            f"{fact} of {title}", value, lambda study, new: study.with_column(title, **{fact: new}, **resets)
        )


def _unlisted_if_overruled(step: Step, study: Study) -> Step:
    """An answer that a later step has overruled must not stand on the page as if it still held."""
    return Step(step.change) if step.question and step.change(study) != study else step
