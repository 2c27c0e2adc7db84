"""Questions for the user, asked where the data have two readings and the result depends on which."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from audit_core.errors import InputError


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


class OpenQuestions(InputError):
    """The audit gives no result until these questions are answered."""

    def __init__(self, questions: Sequence[Question], message: str = "") -> None:
        super().__init__(message or "\n\n".join(question.text for question in questions))
        self.questions = tuple(questions)
