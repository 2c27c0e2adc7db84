"""Audits and calibration mappings as versioned JSON files. The format: docs/saving.md."""

import hashlib
import json
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from audit_core.comparison.figures import AnyAudit as AnyAudit
from audit_core.errors import InputError
from audit_core.scores.results import CalibrationMap, ScoreAudit
from audit_core.scores.review import is_in_order
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import SwapAudit
from rater_audit.earlier_formats import migrated
from rater_audit.storage import read_file

FORMAT = 3
_adapter: Any = cache(TypeAdapter)  # each takes a tenth of a second to build
_KINDS: dict[str, Any] = {
    "scores": ScoreAudit,
    "triage": SwapAudit,
    "paired": PairedAudit,
    "model": ModelAudit,
    "mapping": CalibrationMap,
}


def kind_of(thing: object) -> str:
    """What a saved file calls this audit or mapping, such as "triage"."""
    return next(name for name, of in _KINDS.items() if isinstance(thing, of))


def dump(thing: object) -> bytes:
    """The file for an audit or a mapping. Only a mapping may be edited, so an audit's holds its hash."""
    kind, content = kind_of(thing), _adapter(type(thing)).dump_python(thing, mode="json")
    check = {} if kind == "mapping" else {"sha256": _digest(content)}
    return json.dumps({"rater_audit_format": FORMAT, "kind": kind, **check, "content": content}).encode()


def load(data: bytes, name: str) -> AnyAudit | CalibrationMap:
    """What a file of this or any earlier release holds. `name` is the file's, for messages."""
    file = _envelope(data, name)
    try:
        thing: AnyAudit | CalibrationMap = _adapter(_KINDS[file["kind"]]).validate_python(file["content"])
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"{name} is damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg']}."
        ) from None
    if isinstance(thing, CalibrationMap):
        _check_mapping(thing, name)
    elif file["rater_audit_format"] < FORMAT and not isinstance(thing, ModelAudit):
        thing = migrated(thing, file["rater_audit_format"])
    return thing


def load_audit(data: bytes, name: str) -> AnyAudit:
    if isinstance(thing := load(data, name), CalibrationMap):
        raise InputError(f"{name} is a calibration mapping, not an audit. Apply it to a table of scores.")
    return thing


def read_audit(path: Path | str) -> AnyAudit:
    return load_audit(read_file(path), Path(path).name)


def load_mapping(data: bytes, name: str) -> CalibrationMap:
    if not isinstance(thing := load(data, name), CalibrationMap):
        raise InputError(f"{name} is a saved audit, not a mapping. Open it, and download its mapping.")
    return thing


def _envelope(data: bytes, name: str) -> dict[str, Any]:
    """The file's JSON, once it is known to be whole and of a format that this release reads."""
    try:
        file = json.loads(data)
    except (ValueError, RecursionError):
        file = None
    if isinstance(file, dict) and "finding" in file:
        raise InputError(
            f"{name} is a printed result, not a saved audit. Run the audit again, and save it.", "--save"
        )
    if not isinstance(file, dict) or not isinstance(file.get("rater_audit_format"), int):
        raise InputError(f"{name} is not a whole file saved by Rater Audit. Choose a saved audit or mapping.")
    if file["rater_audit_format"] > FORMAT:
        raise InputError(f"{name} was saved by a newer Rater Audit. Upgrade to open it.")
    if str(file.get("kind")) not in _KINDS or "content" not in file:
        raise InputError(f"{name} is damaged: it names no known kind of content. Use the original file.")
    if file["kind"] != "mapping" and file.get("sha256") != _digest(file["content"]):
        raise InputError(f"{name} was changed or damaged after it was saved. Use the original file.")
    return file


def _check_mapping(mapping: CalibrationMap, name: str) -> None:
    rising = all(low <= high for low, high in pairwise(mapping.cuts))
    if not (
        rising
        and len(mapping.levels) == len(mapping.cuts) + 1
        and {*mapping.levels} <= {*mapping.scale.levels}
    ):
        raise InputError(f"{name} needs rising cuts, and one level of its scale more than it has cuts.")
    if mapping.review and not is_in_order(mapping.review, mapping.scale):
        raise InputError(
            f"{name} has a review rule whose thresholds are off its scale, or in the wrong order."
        )


def _digest(content: Any) -> str:
    """The same however a JSON tool has spaced the file or written its whole numbers."""
    return hashlib.sha256(json.dumps(json.loads(json.dumps(content), parse_int=float)).encode()).hexdigest()
