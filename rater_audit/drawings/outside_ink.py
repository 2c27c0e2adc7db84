"""Finds writing outside a clock, such as a name and a date of birth.

It cannot read: numerals outside the circle look like any other writing, and writing inside the clock is not found.
"""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull

from audit_core.arrays import Floats, Mask
from rater_audit.drawings.masks import NEIGHBOURS, bounding_boxes, dilate, opening, straight_lines, touching

_INK_BELOW = 225  # of 255: faint pencil is still legible
_WORKING_SIDE = 450  # pixels, for finding the outline
_ROUND = 0.88  # 4π area / perimeter²: a circle has 1, a lopsided dial about 0.95 and a square 0.79
_CANDIDATES = 6  # the largest strokes, among which the outline is sought
# These are shares of the clock's width.
_RIM = 0.03  # ink this close to the outline belongs to it
_WORD_GAP = 0.08  # marks this close together are one piece of writing
_LEAST_STROKE = 0.2  # the length of line in a piece of writing


class _Stroke(NamedTuple):
    corners: Floats  # of its convex hull, as (x, y)
    breadth: int  # the shorter side of its box, which is small for a line of writing however long
    is_dial: bool  # round, with other marks inside


def has_outside_writing(image: Image.Image) -> bool:
    """Whether ink outside the clock looks like a word: as much line as one, in several marks or in a flat shape."""
    ink = np.asarray(image) < _INK_BELOW
    outside, width = _outside(ink)
    outside &= ink & ~_ruled_lines(ink)
    pieces, _ = ndimage.label(dilate(outside, int(_WORD_GAP * width) | 1))
    edges = outside & dilate(~ink)  # a stroke has two, whatever the pen
    for number, box in enumerate(ndimage.find_objects(pieces * outside), 1):
        piece = outside[box] & (pieces[box] == number)
        is_wordlike = max(piece.shape) > 2 * min(piece.shape) or ndimage.label(piece, NEIGHBOURS)[1] > 2
        if is_wordlike and np.count_nonzero(piece & edges[box]) / 2 > _LEAST_STROKE * width:
            return True
    return False


def outside_area(image: Image.Image) -> Mask:
    """The pixels that masking turns white: everything outside the clock."""
    return _outside(np.asarray(image) < _INK_BELOW)[0]


def _outside(ink: Mask) -> tuple[Mask, float]:
    """The area outside the clock, and the clock's width in pixels. Only marks joined to the clock may use its rim."""
    marks, count = ndimage.label(ink, NEIGHBOURS)
    lengths = np.diff(bounding_boxes(marks).reshape(-1, 2, 2), axis=1).max(axis=(1, 2), initial=0)
    is_long = np.append(False, lengths > 0.3 * lengths.max(initial=0))  # a word may be, but no letter
    step = math.ceil(max(ink.shape) / _WORKING_SIDE)
    corners = _clock_corners(*(dilate(mask, step | 1)[::step, ::step] for mask in (ink, is_long[marks])))
    if corners is None:
        return np.zeros_like(ink), max(ink.shape)
    hull, face = ConvexHull(corners * step), Image.new("1", ink.shape[::-1])
    ImageDraw.Draw(face).polygon(hull.points[hull.vertices].ravel().tolist(), 1)
    inside, width = np.asarray(face), hull.area / np.pi
    belongs = np.append(False, touching(marks, count, inside))[marks]
    return ~(inside | (dilate(belongs) & dilate(inside, int(2 * _RIM * width) | 1))), width


def _clock_corners(ink: Mask, long_marks: Mask) -> Floats | None:
    """Points whose convex hull is the clock: its dial if it has one, else all its broad strokes. None without ink."""
    strokes, lines = _largest_strokes(dilate(long_marks), ink), _ruled_lines(ink)
    if lines.any() and not any(stroke.is_dial for stroke in strokes):  # lines may join it to everything else
        drawn = ink & ~lines
        strokes = _largest_strokes(dilate(drawn) | (dilate(drawn, 7) & lines), drawn)
    broadest = max((stroke.breadth for stroke in strokes), default=0)
    dials = [stroke for stroke in strokes if stroke.is_dial and stroke.breadth > broadest / 5]
    parts = dials[:1] or [stroke for stroke in strokes if stroke.breadth > 0.4 * broadest]
    return np.concatenate([part.corners for part in parts]) if parts else None


def _largest_strokes(joined: Mask, ink: Mask) -> list[_Stroke]:
    """The largest strokes, the largest first. The hull of a closed stroke leaves out whatever hangs on to it."""
    strokes, _ = ndimage.label(joined)
    boxes = bounding_boxes(strokes).astype(int)
    found = []
    for index in np.argsort(-np.prod(boxes[:, 2:] - boxes[:, :2], axis=1))[:_CANDIDATES]:
        left, top, right, bottom = boxes[index]
        stroke = np.pad(strokes[top:bottom, left:right] == index + 1, 1)
        around, _ = ndimage.label(~stroke)
        body = opening(around != around[0, 0], max(min(stroke.shape) // 6, 9) | 1)
        shape = body if body.sum() > 0.3 * stroke.size else stroke
        rows, columns = np.nonzero(dilate(shape) & ~shape)
        hull = ConvexHull(np.column_stack([columns + left - 1, rows + top - 1]))
        holds_marks = (np.pad(ink[top:bottom, left:right], 1) & body & ~stroke).any()
        is_round = 4 * np.pi * hull.volume / hull.area**2 > _ROUND  # in a plane: its area and its perimeter
        found.append(_Stroke(hull.points[hull.vertices], min(stroke.shape), is_round and holds_marks))
    return found


def _ruled_lines(ink: Mask) -> Mask:
    """Lines that cross most of the picture, straighter than any stroke."""
    return straight_lines(ink, 0.8, 3)
