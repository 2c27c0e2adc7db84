"""How often writing beside a clock is found and masked, and how often a clean clock raises the question.

python -m benchmarks.drawings_writing [FOLDER_OF_CLEAN_CLOCKS]
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from rater_audit.drawings.crop import clean
from rater_audit.drawings.outside_ink import has_outside_writing, outside_area
from rater_audit.synthetic.clocks import draw_clock
from rater_audit.synthetic.clocks_scans import random_scan

DRAWINGS = 120  # of each kind, with the six scores in equal numbers
PAGE, CLOCK = 1100, 500  # pixels
Writer = Callable[[np.random.Generator], Image.Image]


def made_up_name(rng: np.random.Generator, letters: int) -> str:
    return "".join(rng.choice(list("abcdeghiklmnoprstu"), letters)).title()


def printed(text: str, rng: np.random.Generator) -> Image.Image:
    """Letters from 3% to 10% of the clock's width, in ink from black to pencil grey."""
    font = ImageFont.load_default(int(rng.uniform(0.03, 0.1) * CLOCK))
    image = Image.new("L", (PAGE, CLOCK // 3), 255)
    ImageDraw.Draw(image).text((2, 2), text, int(rng.integers(0, 150)), font)
    return image.crop(ImageChops.invert(image).getbbox())


def birth_date(rng: np.random.Generator) -> str:
    return f"{rng.integers(1, 29):02}/{rng.integers(1, 13):02}/{rng.integers(1925, 1960)}"


def signature(rng: np.random.Generator) -> Image.Image:
    """One looping line, as of joined-up handwriting."""
    letters, height = rng.integers(6, 14), rng.uniform(0.03, 0.07) * CLOCK
    turns = np.linspace(0, letters, 30 * letters)
    size = height * np.interp(turns, range(letters + 1), rng.uniform(0.3, 1, letters + 1))
    x, y = (
        height * (1 + 0.8 * turns) + 0.5 * size * np.sin(2 * np.pi * turns),
        height + size * np.cos(2 * np.pi * turns),
    )
    image = Image.new("L", (int(x.max()) + 3, int(2 * height) + 3), 255)
    ImageDraw.Draw(image).line(list(zip(x, y, strict=True)), 40, 2)
    return image


WRITERS: dict[str, Writer] = {
    "name and date": lambda rng: printed(
        f"{made_up_name(rng, 5)} {made_up_name(rng, 7)}\n{birth_date(rng)}", rng
    ),
    "date alone": lambda rng: printed(birth_date(rng), rng),
    "five letters": lambda rng: printed(made_up_name(rng, 5), rng),
    "signature": signature,
}


def page_with(
    clock: Image.Image, writing: Image.Image | None, rng: np.random.Generator, paper: str
) -> tuple[Image.Image, Image.Image]:
    """A page with the writing on any side of the clock, up to a quarter of its width away, and the writing alone."""
    page, layer = (Image.new("L", (PAGE, PAGE), 255) for _ in range(2))
    page.paste(clock.resize((CLOCK, CLOCK)), ((PAGE - CLOCK) // 2,) * 2)
    if writing:
        left, top, right, bottom = ImageChops.invert(page).point(lambda dark: dark > 60).getbbox() or (0,) * 4
        writing, gap = (
            writing.rotate(rng.normal(0, 5), expand=True, fillcolor=255),
            rng.uniform(0, 0.25) * CLOCK,
        )
        x, y = rng.uniform(left, right) - writing.width / 2, rng.uniform(top, bottom) - writing.height / 2
        spots = [
            (x, top - gap - writing.height),
            (x, bottom + gap),
            (left - gap - writing.width, y),
            (right + gap, y),
        ]
        x, y = spots[rng.integers(4)]
        layer.paste(writing, (int(x), int(y)))
    draw = ImageDraw.Draw(page)
    if paper == "framed":
        draw.rectangle((60, 60, PAGE - 60, PAGE - 60), outline=0, width=3)
    for row in range(20, PAGE, 45) if paper == "ruled" else ():
        draw.line((0, row, PAGE, row), 150, 2)
    return ImageChops.darker(page, layer), layer


def planted(name: str, paper: str, rng: np.random.Generator) -> str:
    """Pages are not cropped here, since cropping alone removes some writing and would flatter the figures."""
    found = cleared = 0
    for number in range(DRAWINGS):
        page, writing = page_with(draw_clock(number % 6, rng), WRITERS[name](rng), rng, paper)
        sent = clean(page, crop=False)
        if has_outside_writing(sent):
            found += 1
            cleared += outside_area(sent)[np.asarray(writing.resize(sent.size)) < 225].mean() > 0.9
    return f"{name} on {paper} paper: found in {found} of {DRAWINGS}; masking cleared nine tenths of it in {cleared}"


def asked_about(name: str, pages: list[Image.Image]) -> str:
    asked = sum(has_outside_writing(clean(page.convert("L"), crop=True)) for page in pages)
    return f"{name}: asked about {asked} of {len(pages)}"


if __name__ == "__main__":
    rng = np.random.default_rng(8)
    for name, paper in [
        *((name, "plain") for name in WRITERS),
        ("name and date", "framed"),
        ("name and date", "ruled"),
    ]:
        print(planted(name, paper, rng), flush=True)
    clocks = [draw_clock(number % 6, rng) for number in range(5 * DRAWINGS)]
    print(asked_about("clean synthetic clocks", clocks))
    print(asked_about("the same in varied pens and scans", [random_scan(clock, rng) for clock in clocks]))
    for folder in sys.argv[1:]:
        print(asked_about(folder, [Image.open(path) for path in Path(folder).rglob("*.png")]))
