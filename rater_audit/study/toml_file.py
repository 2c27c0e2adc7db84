"""Reads and writes a study as a short TOML file, and writes a rubric as one."""

import json
import re
import tomllib
from dataclasses import asdict
from typing import Any

from pydantic import ValidationError

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.questions import Question
from rater_audit.study.criteria import from_tables
from rater_audit.study.model import Study
from rater_audit.study.roles import ROLES, SHARED_ROLES
from rater_audit.study.rubrics import RUBRICS, Rubric, from_table, shipped_rubric

_HEADING = """\
# A Rater Audit study: what the columns of a table mean. Edit it, and give it with the next export.
# Whatever it leaves out is proposed from the data."""
_ABOUT_TIMING = (
    '# A column is checked against the data in every run, until its timing says "triage" or "later".'
)
_NOT_AT_THE_TOP = ("scale", "file", "columns", "criteria", "closed_roles", "later_if_unused", "source")
_MOST_LABELS_IN_LINE = 8


def read_study(data: bytes, name: str) -> Study:
    """The study in a file's bytes. A key that is misspelt is an error, since it would be ignored."""
    try:
        return from_toml(tomllib.loads(data.decode("utf-8-sig")), name).replace(source=name)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"The study {name} is not TOML in UTF-8: {error}.") from None


def from_toml(content: dict[str, Any], name: str) -> Study:
    """The study in a parsed TOML file called `name`."""
    content = dict(content)
    tables, labels = content.pop("criterion", None), content.pop("labels", {})
    if isinstance(rubric := content.get("rubric"), str) and rubric:
        content["rubric"] = shipped_rubric(rubric)
    elif rubric:
        content["rubric"] = from_table(rubric, f"in {name}")
    try:
        scale = _read_scale(content["scale"]) if content.get("scale") else None
        criteria = from_tables(tables, name) if tables else ()
        study = Study.model_validate(content | {"scale": scale, "criteria": criteria})
        for title, words in labels.items():
            study = study.with_column(title, labels={code: str(word) for code, word in words.items()})
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(f"The study {name} cannot be used at “{place}”: {fault['msg']}.") from None
    except (AttributeError, TypeError):
        raise InputError(f"The study {name} has a scale or labels that cannot be read.") from None
    _check_roles(study, name)
    return study.replace(worst=study.worst or scale.worst_label) if scale and scale.worst == "high" else study


def write_study(study: Study, questions: tuple[Question, ...] = ()) -> str:
    """The text that `read_study` reads back, with one line a column. Open questions stand above it as comments."""
    stated = {key: value for key, value in study.stated().items() if key not in _NOT_AT_THE_TOP}
    if scale := study.scale:
        stated["scale"] = scale.names or f"{scale.low}-{scale.high}"
    if rubric := study.rubric:
        stated["rubric"] = next((name for name in RUBRICS if RUBRICS[name] == rubric), rubric.as_table())
    long_labels = {t: c.labels for t, c in study.columns.items() if len(c.labels) > _MOST_LABELS_IN_LINE}
    columns = {
        title: (column.replace(labels={}) if title in long_labels else column).stated()
        for title, column in study.columns.items()
    }
    top = {key: stated[key] for key in Study.model_fields if key in stated}
    parts = [
        _HEADING,
        *(f"# OPEN QUESTION: {' '.join(question.text.split())}" for question in questions),
        _section("", top),
        _section("[file]", study.file),
        _section(f"{_ABOUT_TIMING}\n[columns]" if study.audit == "triage" else "[columns]", columns),
        *(_section("[[criterion]]", asdict(criterion)) for criterion in study.criteria),
        *(_section(f"[labels.{_key(title)}]", labels) for title, labels in long_labels.items()),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def write_rubric(rubric: Rubric) -> str:
    """The text that `read_rubric` reads back."""
    top = rubric.as_table()
    described = [_section(f"[{key}]", top.pop(key, {})) for key in ("levels", "neutral")]
    for item in top.pop("items", ()):
        described += [
            _section("[[items]]", {"name": item["name"]}),
            _section("[items.levels]", item["levels"]),
        ]
    return "\n\n".join(filter(None, [_section("", top), *described])) + "\n"


def _check_roles(study: Study, name: str) -> None:
    for title, column in study.columns.items():
        if column.role and column.role not in ROLES[study.audit]:
            raise InputError(
                f"The study {name} gives “{title}” the role “{column.role}”. "
                f"The roles in an audit of {study.audit} are {', '.join(ROLES[study.audit])}."
            )
        if column.role and column.role not in SHARED_ROLES and len(study.titles(column.role)) > 1:
            raise InputError(
                f"The study {name} gives the role “{column.role}” to several columns, and one column has it."
            )


def _read_scale(written: str | list[str]) -> Scale:
    """A range such as "1-5", or a list of the levels' names."""
    if isinstance(written, str):
        return Scale.parse(written)
    return Scale(1, len(written), names=tuple(map(str, written)))


def _section(heading: str, entries: dict[str, Any]) -> str:
    lines = [f"{_key(key)} = {_value(value)}" for key, value in entries.items() if value is not None]
    return "\n".join([heading, *lines]).strip() if lines else ""


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    """A value on one line. TOML spells strings, numbers and truth values as JSON does."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
