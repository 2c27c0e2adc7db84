"""Reads and writes a criteria file: TOML with one `[[criterion]]` table for each limit."""

import json
import math
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from typing import Any

from charset_normalizer import from_bytes

from audit_core.criteria import Criterion
from audit_core.errors import InputError
from rater_audit.text import listed

KEYS = [field.name for field in fields(Criterion)]
_SHAPE = 'Each criterion is a line [[criterion]], then lines such as measure = "mae" and at_most = 0.5.'


def read_criteria(data: bytes, name: str) -> tuple[Criterion, ...]:
    """The criteria in a file's bytes. An unknown key is an error, since a dropped limit would be a false pass."""
    text = str(from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best() or "")
    try:
        file = tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name} is not valid TOML: {error}. {_SHAPE}") from None
    if unknown := [key for key in file if key != "criterion"]:
        raise InputError(f"{name} has {listed(unknown)} where only “criterion” can stand. {_SHAPE}")
    tables = file.get("criterion", [])
    return from_tables(tables if isinstance(tables, list) else [tables], name)


def from_tables(tables: Iterable[Any], name: str) -> tuple[Criterion, ...]:
    """Criteria from mappings with the keys of a `[[criterion]]` table. `name` says where they came from."""
    criteria = tuple(
        _criterion(table, f"Criterion {place} of {name}") for place, table in enumerate(tables, 1)
    )
    if not criteria:
        raise InputError(f"There is no criterion in {name}. {_SHAPE}")
    return criteria


def write_criteria(criteria: Iterable[Criterion]) -> bytes:
    """A file that `read_criteria` reads back. TOML writes these strings and numbers as JSON does."""
    lines = ["# Acceptance criteria. Each passes or fails only when its whole 95% interval does."]
    for criterion in criteria:
        given = {key: value for key, value in asdict(criterion).items() if value is not None}
        lines += ["", "[[criterion]]"]
        lines += [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in given.items()]
    return "\n".join([*lines, ""]).encode()


def _criterion(table: Any, where: str) -> Criterion:
    if not isinstance(table, Mapping):
        raise InputError(f"{where} is not a table of keys. {_SHAPE}")
    if unknown := [str(key) for key in table if key not in KEYS]:
        raise InputError(f"{where} has the unknown key {listed(unknown)}. The keys are {listed(KEYS)}.")
    given = {key: value for key, value in table.items() if value is not None}
    if "measure" not in given:
        raise InputError(f"{where} names no measure. {_SHAPE}")
    for key, value in given.items():
        if key in ("measure", "rater") and not (isinstance(value, str) and value.strip()):
            raise InputError(f"{where} needs a name in quotes for “{key}”.")
        if key in ("at_least", "at_most") and not _is_number(value):
            raise InputError(f"{where} needs a number without quotes for “{key}”. Write 90% as 0.9.")
    limits = (None if given.get(key) is None else float(given[key]) for key in ("at_least", "at_most"))
    return Criterion(given["measure"].strip(), next(limits), next(limits), given.get("rater"))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
