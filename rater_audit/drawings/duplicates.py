"""Finds copies of one drawing, even when they were resized or saved again.

A perceptual hash alone will not do: it moves more under resizing than when a clock gains a hand.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial import KDTree

from audit_core.arrays import Floats
from rater_audit.drawings.masks import dilate, quantile

_SIDE = 160
_DCT_BASIS = np.cos(np.pi * np.outer(range(6), np.arange(0.5, _SIDE)) / _SIDE)
_CANDIDATES = 6
_STRAY_PIXELS = 3
_INK_BY_GREY = np.clip(4 * (238 - np.arange(256)), 0, 255).tolist()  # pencil counts as much as print


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """What is kept of a drawing to compare it with others."""

    shape: Floats  # the lowest cosine-transform coefficients of the ink, for finding candidates
    strokes: NDArray[np.uint8]  # packed bits: where there is clear ink
    nearby: NDArray[np.uint8]  # packed bits: where there is any ink within a pixel

    def matches(self, other: "Fingerprint") -> bool:
        """Whether each has ink beside every stroke of the other. One moved hand fails this."""
        strays = (self.strokes & ~other.nearby) | (other.strokes & ~self.nearby)
        return np.bitwise_count(strays).sum() <= _STRAY_PIXELS


def fingerprint(image: Image.Image) -> Fingerprint:
    """The fingerprint of a cleaned drawing. It does not depend on the drawing's place or size."""
    ink = _centred(image.point(_INK_BY_GREY))
    strong = quantile(ink[ink > 0], 0.8) if ink.any() else 1
    coefficients = (_DCT_BASIS @ ink @ _DCT_BASIS.T).ravel()
    return Fingerprint(
        coefficients[1:] / (coefficients[0] + 1),
        np.packbits(ink > 0.25 * strong),
        np.packbits(dilate(ink) > 0.04 * strong),
    )


def duplicate_pairs(prints: Sequence[Fingerprint]) -> Iterator[tuple[int, int]]:
    """Index pairs that show the same drawing. Each is compared only with the few nearest in shape."""
    first_seen: dict[bytes, int] = {}
    for index, found in enumerate(prints):
        if (first := first_seen.setdefault(found.shape.tobytes(), index)) != index:
            yield first, index
    distinct = list(first_seen.values())
    shapes = np.array([prints[index].shape for index in distinct])
    distances, nearest = KDTree(shapes).query(shapes, _CANDIDATES + 1, eps=1, distance_upper_bound=0.3)
    for row, column in np.argwhere(np.isfinite(distances)):
        one, other = distinct[row], distinct[nearest[row, column]]
        if one != other and prints[one].matches(prints[other]):
            yield one, other


def _centred(ink: Image.Image) -> NDArray[np.uint8]:
    """A small map of the ink, placed and scaled by its moments, which a stray speck hardly moves."""
    centre, variance = [], 1.0
    pixels = np.asarray(ink)
    for axis in 0, 1:
        profile = pixels.sum(axis=axis, dtype=np.uint32) + 1e-6
        places = np.arange(len(profile)) + 0.5
        centre.append(np.average(places, weights=profile))
        variance += np.average((places - centre[-1]) ** 2, weights=profile)
    box = np.tile(centre, 2) + 1.7 * np.sqrt(variance) * np.array([-1, -1, 1, 1])
    corner = np.floor(box[:2])
    square = ink.crop((*corner, *np.ceil(box[2:])))  # unlike resize, crop may reach past the edges
    return np.asarray(
        square.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR, tuple(box - np.tile(corner, 2)))
    )
