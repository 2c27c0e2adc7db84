"""From a scan or a photo to ink on white, cropped to the drawing.

A loose crop costs some resolution, but a tight one could turn a bad drawing into a good one. So a mark is
left out only if it is a scanner bar, dust, or far from the drawing in the margin of a whole page.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage

from audit_core.cases import Flags, Floats

Darkness = NDArray[np.float32]  # 0 is paper, 1 is black

STORED_SIDE = 800
_SEARCH_SIDE = 900
_FAINTEST = 0.08
_MARGIN = 0.1  # of a page's width or height
_EDGE = 0.03
_GREY_STEP = 17  # sixteen greys keep the stored PNG small


def clean(page: Image.Image, *, crop: bool) -> Image.Image:
    """A greyscale page as dark ink on even white, at most STORED_SIDE pixels a side."""
    small = page.reduce(-(-max(page.size) // _SEARCH_SIDE))
    if np.percentile(small, 90) < 64 and np.max(small) > 128:  # light ink on a dark ground
        page, small = ImageOps.invert(page), ImageOps.invert(small)
    box = np.array([0.0, 0.0, 1.0, 1.0])
    bars = np.zeros(small.size[::-1], dtype=bool)
    if crop:
        darkness = _darkness(small)
        bars = _bars(darkness > _FAINTEST)
        box = _drawing_box(darkness * ~bars) / (small.size * 2)
    extent = (box[2:] - box[:2]) * page.size
    size = tuple(max(round(side), 1) for side in extent * min(STORED_SIDE / extent.max(), 1))
    darkness = _darkness(page.resize(size, Image.Resampling.BOX, tuple(np.rint(box * (page.size * 2)))))
    darkness[np.asarray(Image.fromarray(bars).resize(size, box=tuple(box * (small.size * 2))))] = 0
    if darkness.max() > _FAINTEST:  # pencil becomes as dark as pen
        darkness /= np.percentile(darkness[darkness > _FAINTEST], 95)
    grey = np.rint((1 - np.minimum(darkness, 1)) * 255 / _GREY_STEP) * _GREY_STEP
    return Image.fromarray(grey.astype(np.uint8))


def _darkness(image: Image.Image) -> Darkness:
    """How much darker each pixel is than the paper round it, so that shadows and grain vanish."""
    grey = np.asarray(image)
    paper = ndimage.grey_closing(grey, max(max(grey.shape) // 24, 15) | 1).astype(np.float32)
    # No shadow is this deep: what is darker still is a blot or a bar.
    paper = np.maximum(paper, max(0.25 * float(paper.max()), 1))
    darkness = 1 - grey / paper
    # Grain and JPEG ripple are a number of greys, so they weigh more in a shadow.
    quartile, median = np.percentile((paper - grey)[::3, ::3], [25, 50])
    grain = (median + 6 * (median - quartile) + 8) / paper
    return np.where(darkness > grain, darkness - median / paper, 0).astype(np.float32)


def _is_page(shape: tuple[int, ...]) -> bool:
    return max(shape) > _SEARCH_SIDE / 2 and max(shape) > 1.2 * min(shape)


def _margin(shape: tuple[int, ...], share: float) -> Flags:
    rows, columns = (np.abs(np.linspace(-1, 1, side)) > 1 - 2 * share for side in shape)
    return rows[:, None] | columns


def _boxes(labels: NDArray[np.int32]) -> Floats:
    """(left, top, right, bottom) of each labelled mark."""
    slices = ndimage.find_objects(labels)
    return np.array([(x.start, y.start, x.stop, y.stop) for y, x in slices], dtype=float).reshape(-1, 4)


def _bars(ink: Flags) -> Flags:
    """What a scanner leaves at the edges: wide bands, ruled lines and, on a page, streaks in the margin."""
    edge, margin = _margin(ink.shape, _EDGE), _margin(ink.shape, _MARGIN)
    bars = np.zeros_like(ink)
    if ink[edge].any():
        labels, _ = ndimage.label(ndimage.grey_opening(ink, max(max(ink.shape) // 25, 15) | 1))
        bars = np.isin(labels, labels[edge & (labels > 0)])
        ruled = (ink.mean(axis=1) > 0.97)[:, None] | (ink.mean(axis=0) > 0.97)
        bars = ndimage.maximum_filter(bars | (ruled & margin), 5)
    if _is_page(ink.shape):
        labels, count = ndimage.label(ndimage.maximum_filter(ink & ~bars, 5))
        boxes = _boxes(labels)
        inside = np.bincount(labels[~margin], minlength=count + 1)[1:] > 0
        long = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) > 0.25 * min(ink.shape)
        bars |= np.isin(labels, np.flatnonzero(long & ~inside) + 1)
    return bars


def _drawing_box(darkness: Darkness) -> Floats:
    """(left, top, right, bottom) round every mark that may belong to the drawing, with a border."""
    ink = darkness > _FAINTEST
    whole = np.array([0, 0, *ink.shape[::-1]], dtype=float)
    if not ink.any():
        return whole
    labels, count = ndimage.label(ndimage.maximum_filter(ink, 3))  # joins a stroke that the scan broke up
    boxes = _boxes(labels)
    sizes = boxes[:, 2:] - boxes[:, :2] - 2
    mass = np.bincount(labels[ink], darkness[ink], count + 1)[1:] / np.percentile(darkness[ink], 90)
    marks = np.minimum(sizes.max(axis=1), mass * 1.5) > 0.008 * max(ink.shape)
    if not marks.any():
        return whole
    kept = marks.copy()
    if _is_page(ink.shape):
        kept &= np.bincount(labels[~_margin(ink.shape, _MARGIN)], minlength=count + 1)[1:] > 0
        kept[np.argmax(sizes.min(axis=1) * marks)] = True  # a small clock may sit in a corner
    gaps = _gaps(boxes, _around(boxes[kept]))
    box = _around(boxes[gaps < np.where(marks, 0.3, 0.12)])
    border = max(0.05 * (box[2:] - box[:2]).max(), 4)
    return np.clip(box + border * np.array([-1, -1, 1, 1]), 0, np.tile(whole[2:], 2))


def _around(boxes: Floats) -> Floats:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def _gaps(boxes: Floats, box: Floats) -> Floats:
    """How far each of `boxes` lies from `box`, as a share of its longer side."""
    return np.maximum(box[:2] - boxes[:, 2:], boxes[:, :2] - box[2:]).max(axis=1) / (box[2:] - box[:2]).max()
