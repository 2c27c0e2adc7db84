"""Finds copies of one drawing, even when they were resized or saved again."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import fft, ndimage
from scipy.spatial import KDTree

Fingerprint = NDArray[np.uint8]

_SIDE = 96
_CANDIDATES = 6


def fingerprint(image: Image.Image) -> Fingerprint:
    """A small map of the ink, centred and scaled by its moments, which a stray speck hardly moves."""
    ink = 255 - np.asarray(image)
    if not ink.any():
        return np.zeros((_SIDE, _SIDE), dtype=np.uint8)
    centre, variance = [], 1.0
    for profile in ink.sum(axis=0), ink.sum(axis=1):
        places = np.arange(len(profile)) + 0.5
        centre.append(np.average(places, weights=profile))
        variance += np.average((places - centre[-1]) ** 2, weights=profile)
    reach = 1.6 * np.sqrt(variance)
    left, top, right, bottom = np.rint(np.tile(centre, 2) + reach * np.array([-1, -1, 1, 1]))
    square = Image.fromarray(ink).crop((left, top, right, bottom)).convert("F")
    small = np.asarray(square.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
    strong = np.percentile(small[small > 0], 80) if small.any() else 1
    return (np.minimum(small / strong, 1) * 255).astype(np.uint8)


def copies(prints: Sequence[Fingerprint]) -> Iterator[tuple[int, int]]:
    """Pairs that show the same drawing. Each is compared only with the few nearest in overall shape."""
    first_seen: dict[bytes, int] = {}
    for index, ink in enumerate(prints):
        if (first := first_seen.setdefault(ink.tobytes(), index)) != index:
            yield first, index
    distinct = list(first_seen.values())
    shapes = np.array([_shape(prints[index]) for index in distinct])
    distances, nearest = KDTree(shapes).query(shapes, _CANDIDATES + 1, eps=0.5, distance_upper_bound=0.25)
    for row, column in np.argwhere(np.isfinite(distances)):
        one, other = distinct[row], distinct[nearest[row, column]]
        if one != other and _covers(prints[one], prints[other]) and _covers(prints[other], prints[one]):
            yield one, other


def _shape(ink: Fingerprint) -> NDArray[np.float64]:
    waves = fft.dctn(ink.astype(float))[:6, :6].ravel()
    return waves[1:] / (waves[0] + 1)


def _covers(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether `one` has ink beside every stroke of `other`. One moved hand or missing numeral fails this."""
    return np.count_nonzero((other > 140) & (ndimage.maximum_filter(one, 3) < 40)) <= 2
