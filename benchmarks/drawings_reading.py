"""Speed and memory of reading drawings, and which copies are found: python -m benchmarks.drawings_reading"""

import resource
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from audit_core.scale import Scale
from rater_audit.drawings.collection import read_drawings
from rater_audit.raters.image_models import baseline
from tests.read.drawings.mockups import clock, photo, saved, tiff_scan, zipped

SAMPLES = Path(__file__).parents[1] / "sample_data" / "synthetic_clocks"
SHULMAN = Scale(0, 5)
CLOCKS = 60
COPIES = {
    "JPEG at quality 50": lambda image: saved(image, "JPEG", quality=50),
    "half the size": lambda image: saved(image.reduce(2)),
    "1-bit page scan": tiff_scan,
    "photo with a shadow": lambda image: saved(photo(image), "JPEG"),
    "turned by 2°": lambda image: saved(image.rotate(2, Image.Resampling.BILINEAR, fillcolor=255)),
}


def timed(what: str, work: Callable[..., Any], *arguments: object) -> Any:
    start = time.process_time()
    result = work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{what}: {time.process_time() - start:.2f} s of CPU, peak {peak} MB", flush=True)
    return result


def speed() -> None:
    for _ in range(3):
        items = timed("read the samples", read_drawings, SAMPLES).items
        timed("rate them", baseline.level_probabilities, items, SHULMAN)
    timed("fit on generated clocks and rate 12", baseline.level_probabilities, items[::10], SHULMAN)
    pages = [tiff_scan(clock(seed), seed) for seed in range(20)]
    for count in 50, 200:
        upload = zipped((f"{number}.tif", pages[number % 20]) for number in range(count))
        timed(f"read {count} page scans", read_drawings, [("scans.zip", upload)])


def copies() -> None:
    images = [clock(seed, seed % 6) for seed in range(CLOCKS)]
    for way, copy in COPIES.items():
        files = [
            (f"{n}-{kind}", f(image))
            for n, image in enumerate(images)
            for kind, f in enumerate((saved, copy))
        ]
        items = read_drawings(files).items
        clusters = np.reshape([item.cluster for item in items], (-1, 2))
        scores = baseline.level_probabilities(items, SHULMAN)[0].argmax(axis=1).reshape(-1, 2)
        print(
            f"{way}: {np.equal(*clusters.T).sum()} of {CLOCKS} flagged, "
            f"{CLOCKS - len(set(clusters[:, 0]))} wrongly; "
            f"same score for {np.equal(*scores.T).sum()}, at most {np.ptp(scores, axis=1).max()} apart"
        )


if __name__ == "__main__":
    speed()
    copies()
