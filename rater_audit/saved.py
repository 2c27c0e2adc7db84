"""Audits and calibration mappings as versioned JSON files. The format: docs/saving.md."""

import hashlib
import json
from itertools import pairwise
from typing import Any

from pydantic import TypeAdapter, ValidationError

from audit_core.errors import InputError
from audit_core.scores.results import CalibrationMap, ScoreAudit
from audit_core.scores.review import is_in_order
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import SwapAudit
from rater_audit.earlier_formats import migrated

FORMAT = 3
AnyAudit = ScoreAudit | SwapAudit | PairedAudit | ModelAudit
_KINDS: dict[str, Any] = {
    "scores": ScoreAudit,
    "triage": SwapAudit,
    "paired": PairedAudit,
    "model": ModelAudit,
    "mapping": CalibrationMap,
}


def dump(thing: object) -> bytes:
    kind = next(name for name, of in _KINDS.items() if isinstance(thing, of))
    content = TypeAdapter(type(thing)).dump_python(thing, mode="json")
    check = {} if kind == "mapping" else {"sha256": _digest(content)}
    return json.dumps({"rater_audit_format": FORMAT, "kind": kind, **check, "content": content}).encode()


def load(data: bytes, name: str) -> AnyAudit | CalibrationMap:
    file = _envelope(data, name)
    if file["kind"] != "mapping" and file.get("sha256") != _digest(file["content"]):
        raise InputError(f"{name} was changed or damaged after it was saved. Use the original file.")
    thing: AnyAudit | CalibrationMap = _content(file, name)
    if file["rater_audit_format"] < FORMAT and not isinstance(thing, CalibrationMap | ModelAudit):
        thing = migrated(thing, file["rater_audit_format"])
    if isinstance(thing, CalibrationMap) and not (
        len(thing.levels) == len(thing.cuts) + 1
        and all(low <= high for low, high in pairwise(thing.cuts))
        and set(thing.levels) <= set(thing.scale.levels)
    ):
        raise InputError(f"{name} needs rising cuts, and one level of its scale more than it has cuts.")
    if isinstance(thing, CalibrationMap) and thing.review and not is_in_order(thing.review, thing.scale):
        raise InputError(
            f"{name} has a review rule whose thresholds are off its scale, or in the wrong order."
        )
    return thing


def load_audit(data: bytes, name: str) -> AnyAudit:
    if isinstance(thing := load(data, name), CalibrationMap):
        raise InputError(f"{name} is a calibration mapping, not an audit. Apply it to a table of scores.")
    return thing


def load_mapping(data: bytes, name: str) -> CalibrationMap:
    if not isinstance(thing := load(data, name), CalibrationMap):
        raise InputError(f"{name} is a saved audit, not a mapping. Open it, and download its mapping.")
    return thing


def _envelope(data: bytes, name: str) -> dict[str, Any]:
    try:
        file = json.loads(data)
    except (ValueError, RecursionError):
        file = None
    if not isinstance(file, dict) or not isinstance(file.get("rater_audit_format"), int):
        raise InputError(f"{name} is not a whole file saved by Rater Audit. Choose a saved audit or mapping.")
    if file["rater_audit_format"] > FORMAT:
        raise InputError(f"{name} was saved by a newer Rater Audit. Upgrade to open it.")
    if str(file.get("kind")) not in _KINDS or "content" not in file:
        raise InputError(f"{name} is damaged: it names no known kind of content. Use the original file.")
    return file


def _content(file: dict[str, Any], name: str) -> Any:
    try:
        return TypeAdapter(_KINDS[file["kind"]]).validate_python(file["content"])
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"{name} is damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg']}."
        ) from None


def _digest(content: Any) -> str:
    """The same however a JSON tool has spaced the file or written its whole numbers."""
    return hashlib.sha256(json.dumps(json.loads(json.dumps(content), parse_int=float)).encode()).hexdigest()
