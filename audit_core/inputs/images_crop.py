"""From a scan or a photo to ink on white, cropped to the drawing.

A loose crop costs some resolution, but a tight one could turn a bad drawing into a good one. So a mark is
left out only if it is a scanner bar, the desk, dust, or far from the drawing in the margin of a whole page.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps
from scipy import ndimage

from audit_core.cases import Flags, Floats

Darkness = NDArray[np.float32]  # 0 is paper, 1 is black

_SIDE = 900  # pixels, both for finding the drawing and for storing it
_FAINTEST = 0.08
_MARGIN = 0.1  # of the width or height
_EDGE = 0.03  # likewise; a bar starts within it
_GREY_STEP = 17  # sixteen greys keep the stored PNG small


def clean(page: Image.Image, *, crop: bool) -> Image.Image:
    """A greyscale page as dark ink on even white, small enough to keep."""
    factor = -(-max(page.size) // _SIDE)
    small = page.reduce(factor)
    if np.mean(np.asarray(small) < 64) > 0.9 and np.max(small) > 128:  # light ink on a dark ground
        page, small = ImageOps.invert(page), ImageOps.invert(small)
    darkness = _darkness(small)
    if crop:
        ink = darkness > _FAINTEST
        desk = _desk(small, ink)
        foreign = desk | _bars(ink & ~desk)
        left, top, right, bottom = box = _drawing_box(darkness * ~foreign).astype(int)
        darkness, foreign = darkness[top:bottom, left:right], foreign[top:bottom, left:right]
        if factor > 1:  # go back to the page for the detail
            detail = page.crop(np.minimum(box * factor, page.size * 2).tolist())
            detail.thumbnail((_SIDE, _SIDE), Image.Resampling.BOX)
            darkness, foreign = _darkness(detail), np.asarray(Image.fromarray(foreign).resize(detail.size))
        darkness[foreign] = 0
    if darkness.max() > _FAINTEST:  # pencil becomes as dark as pen
        darkness /= max(np.percentile(darkness[darkness > _FAINTEST], 98), 0.25)
    grey = np.rint((1 - np.minimum(darkness, 1)) * (255 / _GREY_STEP)) * _GREY_STEP
    return Image.fromarray(grey.astype(np.uint8))


def _paper(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The image with its strokes filled in. Unlike a blur, this keeps the edge of a shadow sharp."""
    return ndimage.grey_closing(grey, max(max(grey.shape) // 24, 15) | 1)


def _darkness(image: Image.Image) -> Darkness:
    """How much darker each pixel is than the paper round it, so that shadows and grain vanish."""
    grey = np.asarray(image)
    paper = _paper(grey)
    # Grain averages out over a few pixels and a faint stroke does not.
    smooth = np.asarray(Image.fromarray(paper - grey).filter(ImageFilter.BoxBlur(1)))
    lit = paper > 0.2 * np.percentile(paper[::4, ::4], 90)  # no shadow is deeper: the rest is a blot or a bar
    if not lit[::4, ::4].any():
        return np.zeros(grey.shape, dtype=np.float32)
    low, grain = np.percentile(smooth[::4, ::4][lit[::4, ::4]], [16, 50]).astype(np.float32)
    darkness = np.maximum(paper - grey - grain, 0) / np.maximum(paper, 1)
    darkness[smooth <= grain + 4 * (grain - low) + 2] = 0
    darkness[~lit] = 1
    return darkness


def _is_page(shape: tuple[int, ...]) -> bool:
    return max(shape) > _SIDE / 2 and max(shape) > 1.2 * min(shape)


def _margin(shape: tuple[int, ...], share: float) -> Flags:
    rows, columns = (np.abs(np.linspace(-1, 1, side)) > 1 - 2 * share for side in shape)
    return rows[:, None] | columns


def _boxes(labels: NDArray[np.int32]) -> Floats:
    """(left, top, right, bottom) of each labelled mark."""
    slices = ndimage.find_objects(labels)
    return np.array([(x.start, y.start, x.stop, y.stop) for y, x in slices], dtype=float).reshape(-1, 4)


def _desk(photo: Image.Image, ink: Flags) -> Flags:
    """What surrounds a sheet that lies whole on something darker; nothing if there is any doubt."""
    grey = np.asarray(photo)
    nothing, edge = np.zeros_like(ink), _margin(ink.shape, _EDGE)
    if np.median(grey[edge]) >= 0.8 * np.percentile(grey[::4, ::4], 90):
        return nothing
    steps = ndimage.morphological_gradient(np.log(_paper(grey) + np.float32(10)), 5) > 0.12
    labels, _ = ndimage.label(~steps)
    enclosed = ~np.isin(labels, labels[edge & ~steps])
    sheet = ndimage.minimum_filter(ndimage.grey_opening(enclosed, 41), 15)
    rim = sheet & ~ndimage.minimum_filter(sheet, 9)
    # Ink on the rim, or none within, suggests that this is only the lit part of the sheet.
    if sheet.mean() < 0.15 or ink[rim].sum() > 5 or ink[sheet].mean() < 0.001:
        return nothing
    return ~sheet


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
