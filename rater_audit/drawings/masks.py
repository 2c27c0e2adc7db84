"""Morphology and bounding boxes for images held as arrays. A box is (left, top, right, bottom)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from audit_core.arrays import Floats, Mask

NEIGHBOURS = np.ones((3, 3), dtype=bool)  # for labelling: pixels that touch at a corner are one mark


def dilate(values: NDArray[Any], width: int = 3, height: int | None = None) -> NDArray[Any]:
    """Maximum filter over a rectangle with odd sides: `ndimage.maximum_filter`, but several times as fast."""
    for size in (width, height or width):
        border = np.zeros((size // 2, len(values)), values.dtype)
        values = np.concatenate([border, np.ascontiguousarray(values.T), border])
        covered = 1
        while covered < size:
            step = min(covered, size - covered)
            values = np.maximum(values[:-step], values[step:])
            covered += step
    return values


def opening(values: NDArray[Any], width: int, height: int | None = None) -> NDArray[Any]:
    """Morphological opening: keep only the parts that a rectangle of this size fits into."""
    return dilate(~dilate(~values, width, height), width, height)


def straight_lines(ink: Mask, span: float, wobble: int) -> Mask:
    """Lines that run across or down this share of the picture, and stay within a band of `wobble` pixels."""
    down, across = (int(span * side) | 1 for side in ink.shape)
    return opening(dilate(ink, 1, wobble), across, 1) | opening(dilate(ink, wobble, 1), 1, down)


def quantile(values: NDArray[Any], share: float) -> Any:
    """`np.quantile` without interpolation, which on a small image costs more than the sorting."""
    return np.sort(values, axis=None)[int(share * (values.size - 1))].item()


def bounding_boxes(components: NDArray[np.int32]) -> Floats:
    """The box of each component that `ndimage.label` numbered."""
    slices = ndimage.find_objects(components)
    return np.array([(x.start, y.start, x.stop, y.stop) for y, x in slices], dtype=float).reshape(-1, 4)


def enclosing_box(boxes: Floats) -> Floats:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def distances_to(boxes: Floats, box: Floats) -> Floats:
    """How far each of `boxes` lies from `box`, as a share of its longer side."""
    return np.maximum(box[:2] - boxes[:, 2:], boxes[:, :2] - box[2:]).max(axis=1) / (box[2:] - box[:2]).max()


def touching(components: NDArray[np.int32], count: int, area: Mask) -> Mask:
    """Which of the `count` numbered components reach into the area."""
    return np.bincount(components[area & (components > 0)], minlength=count + 1)[1:] > 0
