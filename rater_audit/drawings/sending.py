"""Before drawings leave the machine: shows those with writing outside the clock, asks, and does as the user says."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from audit_core.errors import InputError
from audit_core.progress import Progress, silent
from rater_audit.drawings.drawing import Drawing, Drawings
from rater_audit.drawings.images import as_png, from_png
from rater_audit.drawings.outside_ink import has_outside_writing, outside_area
from rater_audit.questions import Answer, Question
from rater_audit.storage import home, store_file
from rater_audit.text import counted

OutsideInk: TypeAlias = Literal["send", "mask", "skip"]

_CELL, _ACROSS, _ON_A_SHEET = 480, 4, 24  # a contact sheet's pixels for one drawing, and its drawings
_CAPTION = 24  # pixels
_has_writing: dict[bytes, bool] = {}  # by the picture's hash: a page asks again whenever an option changes


def with_outside_writing(drawings: Drawings, progress: Progress = silent) -> list[Drawing]:
    """The drawings that have writing outside the clock. Those without a reference score are never sent."""
    scored, found = [item for item in drawings.items if item.reference is not None], []
    for done, item in enumerate(scored):
        if (key := hashlib.sha256(item.png).digest()) not in _has_writing:
            progress(done, len(scored), "Looking for writing outside the drawings")
            _has_writing[key] = has_outside_writing(from_png(item.png))
        if _has_writing[key]:
            found.append(item)
    return found


def question(found: Sequence[Drawing], subject: str, sheets: Sequence[Path] = ()) -> Question:
    """What to do with the drawings that were found. It names none of them, since a file's name can be a person's."""
    text = (
        f"There is writing outside the {subject} on {counted(len(found), 'drawing')}, and it would leave this machine. "
        "It may be a name or a date of birth, or marks that count toward the score."
    )
    if sheets:
        more = f" and the {len(sheets) - 1:,} beside it" if len(sheets) > 1 else ""
        text += f" The contact sheet {sheets[0]}{more} shows what would be sent, and in red what masking would remove."
    answers = (
        Answer("Send them as they are", {"outside_ink": "send"}),
        Answer(f"Mask everything outside the {subject}", {"outside_ink": "mask"}),
        Answer("Leave them out of the audit", {"outside_ink": "skip"}),
    )
    return Question("outside_ink", text, answers)


def with_answer(drawings: Drawings, answer: OutsideInk | None, progress: Progress = silent) -> Drawings:
    """The set with those drawings masked or left out, for every rater alike. Any other answer changes no drawing."""
    if answer is None:
        return drawings
    found = set() if answer == "send" else {item.name for item in with_outside_writing(drawings, progress)}
    outside, known = f"outside the {drawings.subject}", drawings.provenance
    known = replace(known, settings=known.settings | {"outside ink": answer})
    if answer == "skip":
        drawings = drawings.without(f"writing {outside}", lambda item: item.name in found)
        if not drawings.items:
            raise InputError(f"Every drawing has writing {outside}, so none is left. Mask it, or send them.")
    elif found:
        items = (replace(one, png=masked(one.png)) if one.name in found else one for one in drawings.items)
        note = f"The raters saw {counted(len(found), 'drawing')} with everything {outside} masked."
        drawings, known = replace(drawings, items=tuple(items)), replace(known, notes=(*known.notes, note))
    return replace(drawings, provenance=known)


def masked(png: bytes) -> bytes:
    """The picture, white outside the clock."""
    image = from_png(png)
    image.paste(255, mask=Image.fromarray(outside_area(image)))
    return as_png(image)


def highlighted(png: bytes) -> bytes:
    """The picture as it would be sent, with the ink that masking would remove in red."""
    image = from_png(png)
    pixels = np.array(image.convert("RGB"))
    pixels[outside_area(image), 0] = 255
    return as_png(Image.fromarray(pixels))


def write_contact_sheets(found: Sequence[Drawing]) -> list[Path]:
    """Write the drawings, highlighted and named, in place of any earlier sheets. Only this user can open the folder."""
    delete_contact_sheets()
    paths: list[Path] = []
    for first in range(0, len(found), _ON_A_SHEET):
        items = found[first : first + _ON_A_SHEET]
        height = ceil(len(items) / _ACROSS) * (_CELL + _CAPTION)
        sheet = Image.new("RGB", (_ACROSS * _CELL, height), "gainsboro")
        for place, item in enumerate(items):
            left, top = place % _ACROSS * _CELL + 4, place // _ACROSS * (_CELL + _CAPTION) + 4
            ImageDraw.Draw(sheet).text((left, top), item.name[-50:], "black", font_size=16)
            picture = ImageOps.contain(from_png(highlighted(item.png)), (_CELL - 8, _CELL - 8))
            sheet.paste(picture, (left, top + _CAPTION))
        paths.append(_sheets_folder() / f"contact-sheet-{len(paths) + 1}.png")
        store_file(paths[-1], as_png(sheet))
    return paths


def delete_contact_sheets() -> None:
    """They may show patients' names, so they are kept only until the question is answered."""
    shutil.rmtree(_sheets_folder(), ignore_errors=True)


def _sheets_folder() -> Path:
    return home() / "outside-ink"
