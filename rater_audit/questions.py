"""Questions for the user, asked where the data have two readings and the result depends on which."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from audit_core.errors import InputError

Answers: TypeAlias = Mapping[str, Mapping[str, Any]]  # the options of each answer, by its words


@dataclass(frozen=True)
class Answer:
    """One reading of the data, in plain words, with the options that choose it."""

    text: str
    options: dict[str, Any]  # keywords of the audit's function, from which the flags are spelt too


@dataclass(frozen=True)
class Question:
    """`text` names the column or sheet and shows what depends on the answer. It cites no flag."""

    code: str  # of several questions with one code, only the first is asked
    text: str
    answers: tuple[Answer, ...]
    # Whichever answer is given, the same further questions arise, so they can be asked along with this one.
    independent: bool = False

    @classmethod
    def of(cls, code: str, text: str, answers: Answers, independent: bool = False) -> "Question":
        """The question with these answers, in their order."""
        return cls(
            code, text, tuple(Answer(words, dict(each)) for words, each in answers.items()), independent
        )


class OpenQuestions(InputError):
    """The audit gives no result until these questions are answered."""

    def __init__(self, questions: Sequence[Question], message: str = "") -> None:
        super().__init__(message or "\n\n".join(question.text for question in questions))
        self.questions = tuple(questions)
