"""A rubric: what was to be drawn, what each score means, which end is the worst, and who is referred.

The rubrics that ship are the TOML files in this folder, in the same form as a user's own.
"""

import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from audit_core.errors import InputError
from audit_core.scale import Scale
from audit_core.scores.screening import check_cutoff
from rater_audit.files.spelling import squeeze
from rater_audit.storage import read_file

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
CLOCK_TASK = "draw a clock with all its numbers and to set the hands to ten past eleven"
TOTAL = "score"  # what the sum of the items is called, in a reply and in a table
# A reply or a table of scores has fields with these names beside its items.
_RESERVED = (TOTAL, "total", "totalscore", "sum", "file", "scorer", "panelmember")


class Item(BaseModel):
    """One part of a drawing, whose points count toward the score."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Words
    levels: dict[int, Words]  # what earns each number of points


class Rubric(BaseModel):
    """It describes either each level of the score, or the items that add up to the score."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    title: Words
    drawing: Words = "clock"  # what the picture shows
    task: Words = CLOCK_TASK  # completes "The patient was asked to"
    worst: int  # the lowest score or the highest; every item runs the same way
    cutoff: int  # this score or worse is referred
    levels: dict[int, Words] = {}
    neutral: dict[int, Words] = {}  # the levels without clinical words
    items: tuple[Item, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.levels) == bool(self.items):
            raise ValueError("it needs either levels or items, and not both")
        if (self.drawing == "clock") != (self.task == CLOCK_TASK) and not self.model_fields_set >= {
            "drawing",
            "task",
        }:
            raise ValueError("it must give “drawing” and “task” together")
        for name, levels in self.parts.items():
            if len(levels) < 2 or max(levels) - min(levels) != len(levels) - 1:
                raise ValueError(f"“{name}” needs two or more levels, numbered without a gap")
        names = [squeeze(item.name) for item in self.items]
        if len(set(names)) < len(names) or not all(names) or set(names) & set(_RESERVED):
            raise ValueError("each item needs a name of its own, other than “score”, “total” or “file”")
        if self.neutral and self.neutral.keys() != self.levels.keys():
            raise ValueError("“neutral” must describe the same levels as “levels”")
        if self.worst not in (self.scale.low, self.scale.high):
            raise ValueError(f"“worst” must be an end of its scale, {self.scale.low} or {self.scale.high}")
        check_cutoff(self.scale, self.cutoff)
        return self

    @property
    def parts(self) -> dict[str, dict[int, str]]:
        """The levels of all that a scorer chooses: each item, or else the score itself."""
        return {item.name: item.levels for item in self.items} or {TOTAL: self.levels}

    @property
    def scale(self) -> Scale:
        low, high = (sum(map(end, self.parts.values())) for end in (min, max))
        return Scale(low, high, "low" if self.worst == low else "high")

    @property
    def item_scales(self) -> dict[str, Scale]:
        return {item.name: Scale(min(item.levels), max(item.levels), self.scale.worst) for item in self.items}

    @property
    def is_for_clocks(self) -> bool:
        return re.search(r"\bclocks?\b", self.drawing, re.IGNORECASE) is not None

    def renumbered(self, scale: Scale) -> "Rubric":
        """The same levels and cut-off, worst for worst, on another scale of the same size."""
        own, other = (each.levels[:: 1 if each.worst == "low" else -1] for each in (self.scale, scale))
        new = dict(zip(own, other, strict=True))
        described = {
            key: {new[level]: words for level, words in getattr(self, key).items()}
            for key in ("levels", "neutral")
        }
        return self.model_copy(update=described | {"worst": new[self.worst], "cutoff": new[self.cutoff]})

    def as_table(self) -> dict[str, Any]:
        """The keys of its TOML file."""
        return {"title": self.title, "drawing": self.drawing, "task": self.task} | self.model_dump(
            mode="json", exclude_defaults=True
        )


def from_table(content: dict[str, Any], name: str) -> Rubric:
    """The rubric with these keys. `name` says in a message where it came from."""
    try:
        return Rubric.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = f" at “{'.'.join(map(str, fault['loc']))}”" if fault["loc"] else ""
        cause = str(fault.get("ctx", {}).get("error", fault["msg"])).rstrip(".")
        raise InputError(f"The rubric {name} cannot be used{place}: {cause}.") from None


def read_rubric(data: bytes, name: str) -> Rubric:
    """The rubric in a file's bytes."""
    try:
        return from_table(tomllib.loads(data.decode("utf-8-sig")), name)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"The rubric {name} is not TOML in UTF-8: {error}.") from None


RUBRICS = {
    name: read_rubric(files(__package__).joinpath(f"{name}.toml").read_bytes(), name)
    for name in ("shulman", "nhats", "three-item")
}
ORIGINAL_SHULMAN = Scale(1, 6, "high")


def shipped_rubric(name: str) -> Rubric:
    if name.lower() not in RUBRICS:
        raise InputError(f"There is no rubric “{name}”. Choose from {', '.join(RUBRICS)}, or give a file.")
    return RUBRICS[name.lower()]


def load_rubric(source: str | Path) -> Rubric:
    """The shipped rubric with this name, or else the one in this file."""
    path = Path(source)
    if str(source).lower() not in RUBRICS and (path.suffix or path.is_file()):
        return read_rubric(read_file(path), path.name)
    return shipped_rubric(str(source))


def rubric_on(scale: Scale, chosen: Rubric | None) -> Rubric | None:
    """The rubric that describes this scale's levels, if any does. A chosen one that does not raises InputError.

    Without a choice, six levels are taken as Shulman's, but not 1 to 6 with 6 the best: on his form 6 is the worst.
    """
    shulman, numbers = RUBRICS["shulman"], Scale(scale.low, scale.high, scale.worst)
    if chosen is None:
        is_shulman = scale.size == shulman.scale.size and scale != Scale(1, 6, "low")
        return shulman.renumbered(scale) if is_shulman else None
    if numbers == chosen.scale or (chosen, numbers) == (shulman, ORIGINAL_SHULMAN):
        return chosen if numbers == chosen.scale else shulman.renumbered(scale)
    raise InputError(
        f"The rubric “{chosen.title}” runs {_in_words(chosen.scale)}, but the scale is said to run "
        f"{_in_words(scale)}. Leave the scale to the rubric, or choose another rubric.",
        "--scale",
    )


def _in_words(scale: Scale) -> str:
    return f"from {scale.worst_label} (worst) to {scale.worst_first[-1]} (best)"
