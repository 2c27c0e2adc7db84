"""Cleans a scan or a photo to dark ink on white, and crops it to the drawing.

A loose crop costs some resolution, but a tight one could turn a bad drawing into a good one. So a mark is
left out only if it is a scanner bar, the desk, dust, far from the drawing in the margin of a whole page, or
small and far from a dial that has its numerals.
"""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps
from scipy import ndimage

from audit_core.arrays import Floats, Mask
from rater_audit.drawings import masks
from rater_audit.drawings.masks import bounding_boxes, dilate, opening, quantile, touching

Darkness = NDArray[np.float32]  # 0 is paper, 1 is black

_SIDE = 900  # pixels, both for finding the drawing and for storing it
_THUMBNAIL = 128  # pixels
_FAINTEST = 0.08  # the least darkness that counts as ink
_MARGIN = 0.1  # of the width or height
_EDGE = 0.03  # likewise; a bar starts within it
_NUMERALS = 6  # marks inside an outline that make it a dial
_GREY_STEP = 17  # sixteen greys keep the stored PNG small


def clean(page: Image.Image, *, crop: bool) -> Image.Image:
    """Return a greyscale page as dark ink on even white, at most 900 pixels a side."""
    factor = math.ceil(max(page.size) / _SIDE)
    small = page.reduce(factor)
    if _is_negative(np.asarray(small)):
        page, small = ImageOps.invert(page), ImageOps.invert(small)
    darkness = _darkness(small)
    if crop:
        ink = darkness > _FAINTEST
        desk = _desk(small, ink)
        clutter = desk | _scanner_bars(ink & ~desk)
        # Streaks, folds and ruled lines cross a page straighter than any stroke.
        lines = masks.straight_lines(ink, 0.9, 9) if _is_page(ink.shape) else False
        box = _drawing_box(np.where(clutter | lines, 0, darkness)).astype(int)
        left, top, right, bottom = box
        darkness, clutter = darkness[top:bottom, left:right], clutter[top:bottom, left:right]
        if factor > 1:  # go back to the page for the detail
            detail = page.crop(np.minimum(box * factor, page.size * 2).tolist())
            detail.thumbnail((_SIDE, _SIDE), Image.Resampling.BOX)
            darkness, clutter = _darkness(detail), np.asarray(Image.fromarray(clutter).resize(detail.size))
        darkness[clutter] = 0
    if darkness.max() > _FAINTEST:  # pencil becomes as dark as pen
        darkness /= max(quantile(darkness[darkness > _FAINTEST], 0.98), 0.25)
    grey = np.rint((1 - np.minimum(darkness, 1)) * (255 / _GREY_STEP)) * _GREY_STEP
    return Image.fromarray(grey.astype(np.uint8))


def _is_negative(grey: NDArray[np.uint8]) -> bool:
    """Whether this is light ink on a dark ground. In a dim photo, what is light is broad: the sheet."""
    ground, top = quantile(grey[::4, ::4], 0.5), int(grey.max())
    if ground >= 128 or top < ground + 64:
        return False
    if np.mean(grey < 64) > 0.9:
        return True
    light, broad = (np.count_nonzero(image > (ground + top) / 2) for image in (grey, ~_background(~grey)))
    return bool(broad < light / 3 and np.mean((grey - float(ground)) ** 3) > 0)


def _background(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Estimate the blank paper by morphological closing, which keeps the edge of a shadow sharp."""
    size = max(max(grey.shape) // 24, 15) | 1
    return ~opening(~grey, size)


def _darkness(image: Image.Image) -> Darkness:
    """How much darker each pixel is than the paper round it, so that shadows and grain vanish."""
    grey = np.asarray(image)
    paper = _background(grey)
    # Grain averages out over a few pixels and a faint stroke does not.
    smooth = np.asarray(Image.fromarray(paper - grey).filter(ImageFilter.BoxBlur(1)))
    lit = paper > 0.2 * quantile(paper[::4, ::4], 0.9)  # no shadow is deeper: the rest is a blot or a bar
    if not lit[::4, ::4].any():
        return np.zeros(grey.shape, dtype=np.float32)
    # Two quantiles one standard deviation apart. Lower ones in a thumbnail, where the median may be ink.
    shares = (0.16, 0.5) if max(grey.shape) > _THUMBNAIL else (0.03, 0.2)
    low, grain = (quantile(smooth[::4, ::4][lit[::4, ::4]], share) for share in shares)
    darkness = (np.maximum(paper - grey, grain) - np.float32(grain)) / np.maximum(paper, 1)
    darkness[smooth <= grain + 4 * (grain - low) + 2] = 0
    darkness[~lit] = 1
    return darkness


def _is_page(shape: tuple[int, ...]) -> bool:
    """Whether the image is large and oblong, as a whole sheet is and a cut-out clock is not."""
    return max(shape) > _SIDE / 2 and max(shape) > 1.2 * min(shape)


def _margin(shape: tuple[int, ...], share: float) -> Mask:
    """Mask of the outer `share` of the width and height."""
    rows, columns = (np.abs(np.linspace(-1, 1, side)) > 1 - 2 * share for side in shape)
    return rows[:, None] | columns


def _desk(photo: Image.Image, ink: Mask) -> Mask:
    """Mask of the darker surface round a photographed sheet; empty if there is any doubt."""
    grey = np.asarray(photo)
    nothing, edge = np.zeros_like(ink), _margin(ink.shape, _EDGE)
    if quantile(grey[edge], 0.5) >= 0.8 * quantile(grey[::4, ::4], 0.9):
        return nothing
    steps = ndimage.morphological_gradient(np.log(_background(grey) + np.float32(10)), 5) > 0.12
    components, _ = ndimage.label(~steps)
    enclosed = ~np.isin(components, components[edge & ~steps])
    sheet = ~dilate(~opening(enclosed, 41), 15)
    rim = sheet & dilate(~sheet, 9)
    # Ink on the rim, or none within, suggests that this is only the lit part of the sheet.
    if sheet.mean() < 0.15 or ink[rim].sum() > 5 or ink[sheet].mean() < 0.001:
        return nothing
    return ~sheet


def _scanner_bars(ink: Mask) -> Mask:
    """Mask of scanner marks at the edges: wide bands, ruled lines and, on a page, streaks in the margin."""
    edge, margin = _margin(ink.shape, _EDGE), _margin(ink.shape, _MARGIN)
    bars = np.zeros_like(ink)
    if ink[edge].any():
        components, _ = ndimage.label(opening(ink, max(max(ink.shape) // 25, 15) | 1))
        bars = np.isin(components, components[edge & (components > 0)])
        ruled = (ink.mean(axis=1) > 0.97)[:, None] | (ink.mean(axis=0) > 0.97)
        bars = dilate(bars | (ruled & margin), 5)
    if _is_page(ink.shape):
        components, count = ndimage.label(dilate(ink & ~bars, 5))
        boxes = bounding_boxes(components)
        long = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) > 0.25 * min(ink.shape)
        fringe = touching(components, count, bars | _margin(ink.shape, 0.002))
        bars |= np.append(False, (long | fringe) & ~touching(components, count, ~margin))[components]
    return bars


def _drawing_box(darkness: Darkness) -> Floats:
    """(left, top, right, bottom) round every mark that may belong to the drawing, with a border."""
    ink = darkness > _FAINTEST
    whole = np.array([0, 0, *ink.shape[::-1]], dtype=float)
    if not ink.any():
        return whole
    components, count = ndimage.label(dilate(ink))  # joins a stroke that the scan broke up
    boxes = bounding_boxes(components)
    sizes = boxes[:, 2:] - boxes[:, :2] - 2
    mass = np.bincount(components[ink], darkness[ink], count + 1)[1:] / quantile(darkness[ink], 0.9)
    marks = np.minimum(sizes.max(axis=1), mass * 1.5) > 0.008 * max(ink.shape)
    if not marks.any():
        return whole
    kept = marks.copy()
    if _is_page(ink.shape):
        kept &= touching(components, count, ~_margin(ink.shape, _MARGIN))
    widths = sizes.min(axis=1)
    main = np.argmax(widths * marks)
    kept[main] = True  # a small clock may sit in a corner
    within = marks & ((boxes[:, :2] > boxes[main, :2]) & (boxes[:, 2:] < boxes[main, 2:])).all(axis=1)
    if within.sum() >= _NUMERALS:  # so distant small marks are print or a name, not numerals gone astray
        kept &= (masks.distances_to(boxes, boxes[main]) < 0.6) | (widths > 0.25 * widths[main])
    gaps = masks.distances_to(boxes, masks.enclosing_box(boxes[kept]))
    box = masks.enclosing_box(boxes[gaps < np.where(marks, 0.3, 0.12)])
    border = max(0.05 * (box[2:] - box[:2]).max(), 4)
    return np.clip(box + border * np.array([-1, -1, 1, 1]), 0, np.tile(whole[2:], 2))
