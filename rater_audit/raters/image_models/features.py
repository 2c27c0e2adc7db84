"""Measures a clock drawing: its outline, its hands and the layout of its numerals.

Angles are in hours, clockwise from the top. Lengths are shares of the dial's radius, and amounts of ink
are stroke lengths, so neither the size of the drawing nor the pen matters.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage

from audit_core.arrays import Floats, Mask
from rater_audit.drawings.masks import NEIGHBOURS, bounding_boxes, dilate, distances_to, enclosing_box

Points = NDArray[np.complex128]  # x + iy, with y running down the page

_SIDE = 176
_SPOKES = 72
_HOURS = np.arange(_SPOKES) * 12 / _SPOKES
_RAYS = np.exp(1j * np.pi * (_HOURS - 3) / 6)
_STEPS = np.linspace(0.06, 0.75, 24)  # where a ray is probed for a hand
_SHORTEST_HAND = 0.22
_DUST_PIXELS = 4


def clock_features(image: Image.Image) -> Floats:
    """The features of one drawing on white. They are finite for any image, a blank one included."""
    ink = _ink_mask(image)
    dial = _Dial(ink)
    hub, reach = _find_hands(ink, dial)
    hands = _hand_spokes(reach)
    points = _points(ink)
    points = points[np.abs(dial.depth(points) - 1) > (dial.pen / 2 + 1.5) / dial.radius]
    for spoke in hands:
        along = (points - hub) / _RAYS[spoke] / dial.radius
        points = points[(np.abs(along.imag) > 0.07) | (along.real < -0.08) | (along.real > reach[spoke])]
    return np.array(
        [
            *dial.quality,
            min(abs(hub - dial.centre) / dial.radius, 0.4),
            *_hand_features(reach, hands),
            *_ink_features(points, dial),
            *_numeral_features(_numeral_centres(points, dial), dial),
        ]
    )


def _ink_mask(image: Image.Image) -> Mask:
    """The drawing's strokes, scaled to fill a square of one size."""
    darkness = ImageOps.invert(image.convert("L"))
    zoom = _SIDE / max(darkness.size)
    components, count = ndimage.label(dilate(_strokes(darkness, zoom), 5))
    if not count:
        return np.zeros((_SIDE, _SIDE), dtype=bool)
    boxes, sizes = bounding_boxes(components), np.bincount(components[components > 0])[1:]
    if sizes.max() > sizes.sum() / 3:  # one mark dominates, so distant writing must not shrink it
        boxes = boxes[distances_to(boxes, boxes[sizes.argmax()]) < 0.25]
    box = enclosing_box(boxes) / zoom
    darkness = darkness.crop((*np.floor(box[:2]), *np.ceil(box[2:])))
    ink = _strokes(darkness, (_SIDE - 4) / max(darkness.size))
    return np.pad(ink, [((_SIDE - side) // 2, (_SIDE - side + 1) // 2) for side in ink.shape])


def _strokes(darkness: Image.Image, zoom: float) -> Mask:
    """Resize, then keep the darkest core of each stroke.

    A pixel is compared with its neighbours, not with one threshold, so that a faint stroke is kept beside a
    bold one and a blurred stroke stays narrow.
    """
    size = max(round(darkness.width * zoom), 1), max(round(darkness.height * zoom), 1)
    resized = np.asarray(darkness.resize(size, Image.Resampling.BICUBIC), np.float32)
    smooth = ndimage.gaussian_filter(resized, 0.7, mode="constant")
    core = smooth > 0.7 * dilate(smooth)
    halo = smooth < 0.25 * dilate(smooth, 13)  # what JPEG leaves round a stroke
    ink = core & ~halo & (smooth > max(0.1 * smooth.max(), 1))
    components, _ = ndimage.label(ink, NEIGHBOURS)
    return ink & (np.bincount(components.ravel())[components] > _DUST_PIXELS)


def _points(mask: Mask) -> Points:
    rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
    return columns + 1j * rows


def _hours_apart(first: Floats, second: Floats | float) -> Floats:
    return np.abs((first - second + 6) % 12 - 6)


class _Dial:
    """The outline: the outer edge of the widest mark, or of all marks if none spans the drawing."""

    def __init__(self, ink: Mask) -> None:
        edge = ink & (dilate(~ink, 3, 1) | dilate(~ink, 1, 3))
        self.pen = max(2 * ink.sum() / max(edge.sum(), 1) - 0.5, 1.5)
        labels, _ = ndimage.label(dilate(ink))
        spans = [min(labels[box].shape) for box in ndimage.find_objects(labels)]
        widest = max(spans, default=0) / _SIDE
        points = _points(ink & (labels == np.argmax(spans) + 1) if widest > 0.62 else ink)
        self.centre = _SIDE / 2 * (1 + 1j)
        for _ in range(2):  # an off-centre outline lies further away on one side
            self.centre += 1.8 * (self._trace(points) * _RAYS).mean()
        self._rim = self._trace(points)
        self.radius = self._rim.mean()
        on_rim = points[np.abs(self.depth(points) - 1) < 0.05]
        waves = np.abs(np.fft.rfft(self._rim / self.radius)) / _SPOKES
        self.quality = [
            widest,
            len(np.unique(self._spoke(on_rim))) / _SPOKES,
            *np.log(0.002 + np.array([waves[2], waves[3:6].sum(), waves[6:].sum()])),
        ]

    def _spoke(self, points: Points) -> NDArray[np.intp]:
        return np.rint(self.hour(points) * _SPOKES / 12).astype(np.intp) % _SPOKES

    def _trace(self, points: Points) -> Floats:
        """The outline's distance along each spoke, bridged over gaps and numerals that cross it."""
        rim = np.zeros(_SPOKES)
        np.maximum.at(rim, self._spoke(points), np.abs(points - self.centre) - self.pen / 2)
        rim = ndimage.median_filter(ndimage.grey_closing(rim, 9, mode="wrap"), 7, mode="wrap")
        return np.maximum(rim, _SIDE / 8)

    def hour(self, points: Points) -> Floats:
        return (np.angle(points - self.centre) * 6 / np.pi + 3) % 12

    def depth(self, points: Points) -> Floats:
        """0 at the centre and 1 on the outline, however lopsided that is."""
        return np.abs(points - self.centre) / np.interp(self.hour(points), _HOURS, self._rim, period=12)


def _find_hands(ink: Mask, dial: _Dial) -> tuple[complex, Floats]:
    """The point near the centre from which the longest strokes radiate, and their reach along each spoke."""
    near = _points(ink)
    near = near[np.abs(near - dial.centre) < 0.35 * dial.radius]
    near = near[np.argsort(np.abs(near - dial.centre), kind="stable")]
    hubs = np.append(near[:: len(near) // 40 + 1], np.round(dial.centre))
    page = np.pad(dilate(ink), _SIDE)  # so that no probe falls outside
    starts, probes = (
        (points.imag * len(page) + points.real).astype(np.intp)
        for points in (hubs + _SIDE * (1 + 1j), np.round(_STEPS[:, None] * _RAYS * dial.radius))
    )
    inked = page.take(probes[:, None] + starts[:, None], mode="clip")  # by step, hub and spoke
    # A hand may skip a little, as where it leaves a ring drawn at the hub.
    unbroken = np.cumsum(~inked, axis=0, dtype=np.uint8) <= 3
    reach = (inked & unbroken).sum(axis=0, dtype=np.uint8) * (_STEPS[1] - _STEPS[0])
    apart = _hours_apart(_HOURS, _HOURS[reach.argmax(axis=1), None])
    second = np.where((apart > 0.7) & (apart < 5.3), reach, 0).max(axis=1)
    best = np.argmax(reach.max(axis=1) + second - np.abs(hubs - dial.centre) / dial.radius)
    return hubs[best], ndimage.gaussian_filter1d(reach[best], 0.4, mode="wrap")


def _hand_spokes(reach: Floats) -> list[int]:
    """The spokes of up to three hands, longest first."""
    spokes: list[int] = []
    left = np.where(reach >= np.maximum(np.roll(reach, 1), np.roll(reach, -1)), reach, 0)
    while len(spokes) < 3 and left.max() >= _SHORTEST_HAND:
        spokes.append(int(left.argmax()))
        left[_hours_apart(_HOURS, _HOURS[spokes[-1]]) < 0.6] = 0
    return spokes


def _hand_features(reach: Floats, hands: list[int]) -> list[float]:
    strength = np.minimum(reach[hands] / 0.35, 1)

    def toward(hour: float, tolerance: float) -> float:
        return (strength * np.exp(-((_hours_apart(_HOURS[hands], hour) / tolerance) ** 4))).max(initial=0)

    eleven, two = toward(11, 0.85), toward(2.1, 0.95)
    astray = np.minimum(_hours_apart(_HOURS[hands], 11), _hours_apart(_HOURS[hands], 2))
    return [
        *np.pad(strength, (0, 3 - len(hands))),
        eleven,
        two,
        eleven * two,
        toward(9.8, 0.6),
        toward(0.3, 0.7),
        toward(6, 2.8),
        (strength * np.minimum(astray, 1.5)).max(initial=0),
    ]


def _ink_features(points: Points, dial: _Dial) -> list[float]:
    """How the ink that is neither outline nor hand is spread, from the centre out and round the dial."""
    depth, hour = dial.depth(points), dial.hour(points)
    rings = np.histogram(depth, [0, 0.3, 0.55, 0.75, 1, np.inf])[0] / dial.pen / dial.radius
    hour, depth = hour[depth > 0.5], depth[depth > 0.5]
    total = len(hour) + 1
    sectors = np.bincount(np.rint(hour).astype(int) % 12, minlength=12) / total
    waves = np.exp(1j * np.outer([1, 2, 3, 12], hour) * np.pi / 6).sum(axis=1) / total
    return [
        *np.sqrt(rings),
        np.log(0.3 + rings.sum()),
        min(rings[2:].sum(), 3),
        rings[:2].sum() / (rings.sum() + 0.1),
        (sectors > 0.02).sum(),
        -(sectors * np.log(sectors + 1e-9)).sum(),
        sectors.max(),
        *np.sqrt(sectors.reshape(4, 3).sum(axis=1)),
        *np.sqrt(np.abs(waves)),
        waves[0].imag,  # 10, 11 and 12 put more ink on the left, unless the numerals run backwards
        waves[3].real,  # high when the numerals sit on the hours
    ]


def _numeral_centres(points: Points, dial: _Dial) -> Points:
    """The centres of the clumps of ink that are large enough, and far enough out, to be numerals."""
    rows, columns = points.imag.astype(int), points.real.astype(int)
    mask = np.zeros((_SIDE, _SIDE), dtype=bool)
    mask[rows, columns] = True
    clump = ndimage.label(dilate(mask, 5, 3), NEIGHBOURS)[0][rows, columns]
    sizes = np.bincount(clump)
    large = sizes > 0.07 * dial.radius * dial.pen
    centres = (np.bincount(clump, columns) + 1j * np.bincount(clump, rows))[large] / sizes[large]
    return centres[dial.depth(centres) > 0.45]


def _numeral_features(centres: Points, dial: _Dial) -> list[float]:
    count = len(centres)
    if not count:
        centres = np.array([dial.centre])
    hour, depth = np.sort(dial.hour(centres)), dial.depth(centres)
    gaps = np.diff(hour, append=hour[0] + 12)
    misses = np.minimum(_hours_apart(hour, np.arange(12.0)[:, None]).min(axis=1), 2)
    return [
        min(count, 12),
        min(abs(count - 12), 4),
        *np.log(np.sort(np.pad(gaps, (0, 1), constant_values=1))[-2:]),
        np.log(0.05 + np.abs(gaps - 1).mean()),
        np.log(0.05 + misses.mean()),
        np.log(0.05 + misses.max()),
        np.log(0.05 + misses[::3].mean()),  # 12, 3, 6 and 9
        min(np.median(depth), 1),
        min(depth.min(), 1),
        np.log(0.02 + depth.std()),
    ]
