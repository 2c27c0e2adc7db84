"""The base of every options class, and the field types that they share.

A field is declared once. Its name is the Python keyword, its docstring is the help text, and its `Flag`, if it
needs one, says how the command line spells it.
"""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, InstanceOf, ValidationError

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.questions import OpenQuestions, Question


@dataclass(frozen=True)
class Flag:
    """How an option is spelt on the command line. By default it is the field's name, with dashes."""

    name: str = ""
    metavar: str = ""
    from_file: bool = False  # the flag names a UTF-8 file, whose text is the option's value
    hidden: bool = False  # the option has no flag


def as_tuple(values: Any) -> Any:
    """One value stands for a list of one."""
    if values is None:
        return None
    return tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else (values,)


def _as_assignments(values: Any) -> Any:
    """`COL=VALUE` strings, or a mapping from a column to its value or values, as pairs."""
    if isinstance(values, Mapping):
        return tuple((column, value) for column, wanted in values.items() for value in as_tuple(wanted) or ())
    pairs = []
    for value in as_tuple(values) or ():
        if isinstance(value, str) and "=" not in value:
            raise ValueError("write it as COL=VALUE")
        pairs.append(value.partition("=")[::2] if isinstance(value, str) else value)
    return tuple(pairs)


def _as_scale(scale: Any) -> Any:
    return Scale.parse(scale) if isinstance(scale, str) else scale


# For columns, None means "guess it", and "" or an empty list means "there is none".
Column: TypeAlias = Annotated[str | None, Flag(metavar="COL")]
Columns: TypeAlias = Annotated[tuple[str, ...] | None, BeforeValidator(as_tuple), Flag(metavar="COL")]
Values: TypeAlias = Annotated[tuple[str, ...] | None, BeforeValidator(as_tuple), Flag(metavar="VALUE")]
Assignments: TypeAlias = Annotated[
    tuple[tuple[str, str], ...], BeforeValidator(_as_assignments), Flag(metavar="COL=VALUE")
]
WrittenScale: TypeAlias = Annotated[InstanceOf[Scale], BeforeValidator(_as_scale)]


class Options(BaseModel):
    """Frozen, checked choices. Make them with `of`."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """None keeps an option's default. A wrong value raises `InputError`, and an unknown name `TypeError`."""
        known = cls.model_fields
        if unknown := values.keys() - known.keys():
            raise TypeError(f"There is no option “{min(unknown)}”. The options are {', '.join(known)}.")
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault.get("ctx", {}).get("error", fault["msg"])
            if isinstance(cause, InputError):
                raise cause from None
            name = str(fault["loc"][0])
            raise InputError(f"The option “{name}” cannot be used: {cause}.", cls.flag(name).name) from None

    @classmethod
    def flag(cls, name: str) -> Flag:
        """An option's spelling on the command line. A later `Flag` in its type overrides an earlier one's parts."""
        flags = [item for item in cls.model_fields[name].metadata if isinstance(item, Flag)]
        parts = {part: value for flag in flags for part, value in vars(flag).items() if value}
        return replace(Flag(f"--{name.replace('_', '-')}"), **parts)

    @classmethod
    def asking(cls, questions: Sequence[Question]) -> OpenQuestions:
        """The error that asks these questions, with the flags that give each answer."""
        asked = [
            "\n".join(
                [question.text, *(f"  {each.text}: {cls._spelt(each.options)}" for each in question.answers)]
            )
            for question in questions
        ]
        opening = f"The audit needs {'an answer' if len(asked) == 1 else f'{len(asked)} answers'} before it can run."
        return OpenQuestions(questions, "\n\n".join([opening, *asked]))

    @classmethod
    def _spelt(cls, options: Mapping[str, Any]) -> str:
        """Keywords as they are typed on the command line."""
        words = []
        for name, given in options.items():
            pairs = _as_assignments(given) if isinstance(given, Mapping) else as_tuple(given)
            for value in pairs:
                words.append(cls.flag(name).name)
                if value is not True:
                    words.append("=".join(value) if isinstance(value, tuple) else str(value))
        return shlex.join(words)

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some options changed. None restores an option's default."""
        return self.of(**vars(self) | changes)

    def pick(self, names: Iterable[str]) -> dict[str, Any]:
        """The named options as keywords, leaving out names that are no option."""
        return {name: getattr(self, name) for name in names if name in type(self).model_fields}

    def result_key(self) -> Self:
        """These options less those that only give access. Runs with equal keys give equal results."""
        return self


class AuditOptions(Options):
    """What every audit takes."""

    groups: Annotated[Columns, Flag("--group")] = None
    """Report each value of this column apart."""
    cluster: Column = None
    """Rows that share this column's value, such as a patient id, are not independent."""
    seed: int = Field(default=0, ge=0)
    """Decides the resamples and folds. The same seed gives the same figures."""
