"""The baseline model on small, thin, thick and compressed versions of the same clocks.

python -m benchmarks.drawings_baseline [FOLDER]: FOLDER holds clocks in folders named after their scores.
Without it, 120 synthetic clocks are drawn that the model was not fitted on.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from audit_core.scale import Scale
from rater_audit.drawings.collection import read_drawings
from rater_audit.raters.image_models import baseline
from rater_audit.synthetic.clocks import draw_clock


def resized(image: Image.Image, side: int) -> Image.Image:
    return image.resize((side, round(side * image.height / image.width)), Image.Resampling.LANCZOS)


def thinned(image: Image.Image) -> Image.Image:
    """Only the ridge of each stroke, about two pixels wide in 720."""
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(np.asarray(resized(image, 720)) < 190), 1)
    ridge = (depth > 0.3) & (ndimage.laplace(depth) < -0.25)
    return Image.fromarray(~ridge).convert("L")


def thickened(image: Image.Image, share: float) -> Image.Image:
    """Strokes wider by this share of the picture's width."""
    return Image.fromarray(ndimage.minimum_filter(np.asarray(resized(image, 400)), round(400 * share) + 1))


def faint_inside(image: Image.Image) -> Image.Image:
    """As pencil in a printed circle: all but the outer edge of the drawing has 30% of its darkness."""
    ink = 255 - np.asarray(resized(image, 360))
    inside = ndimage.minimum_filter(ndimage.binary_fill_holes(ndimage.maximum_filter(ink > 30, 11)), 21)
    return Image.fromarray((255 - np.where(inside, 0.3 * ink, ink)).astype(np.uint8))


def fading(image: Image.Image) -> Image.Image:
    """Full darkness on the right, falling to 15% on the left."""
    ink = (255 - np.asarray(image)) * np.linspace(0.15, 1, image.width)
    return Image.fromarray((255 - ink).astype(np.uint8))


def jpeg(image: Image.Image, quality: int) -> Image.Image:
    image.save(file := BytesIO(), "JPEG", quality=quality)
    return Image.open(file)


VERSIONS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "as it is": lambda image: image,
    "96 px": lambda image: resized(image, 96),
    "64 px": lambda image: resized(image, 64),
    "48 px, no border": lambda image: resized(image.crop(image.point(lambda grey: grey < 200).getbbox()), 48),
    "96 px, enlarged to 600": lambda image: resized(resized(image, 96), 600),
    "128 px, black and white": lambda image: resized(image, 128).point(lambda grey: 255 * (grey > 190)),
    "blurred by 1%": lambda image: resized(image, 300).filter(ImageFilter.GaussianBlur(3)),
    "thinned": thinned,
    "thinned, 128 px": lambda image: resized(thinned(image), 128),
    "thickened by 1%": lambda image: thickened(image, 0.01),
    "thickened by 2%": lambda image: thickened(image, 0.02),
    "faint inside a bold outline": faint_inside,
    "faint on one side, 96 px": lambda image: resized(fading(image), 96),
    "JPEG quality 20": lambda image: jpeg(image, 20),
    "JPEG quality 50, 96 px": lambda image: jpeg(resized(image, 96), 50),
}


def scores(images: list[Image.Image]) -> np.ndarray:
    files = []
    for number, image in enumerate(images):
        image.save(file := BytesIO(), "BMP")
        files.append((f"{number:05}", file.getvalue()))
    unlabelled = [replace(item, reference=None) for item in read_drawings(files).items]
    return baseline.level_probabilities(unlabelled, Scale(0, 5))[0].argmax(axis=1)


def main(folder: str = "") -> None:
    if folder:
        paths = sorted(Path(folder).glob("*/*.png"))
        truth = np.array([int(path.parent.name[0]) for path in paths])
        images = [Image.open(path).convert("L") for path in paths]
    else:
        truth = np.arange(120) % 6
        images = [draw_clock(int(score), np.random.default_rng([7, n])) for n, score in enumerate(truth)]
    print(
        f"| Version | Exact, of {len(truth)} | Within one | MAE | Perfect clocks scored 3 or less, of {sum(truth == 5)} |"
    )
    for name, version in VERSIONS.items():
        given = scores([version(image) for image in images])
        error = np.abs(given - truth)
        cells = name, sum(error == 0), sum(error <= 1), f"{error.mean():.2f}", sum(given[truth == 5] <= 3)
        print("", *cells, "", sep=" | ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
