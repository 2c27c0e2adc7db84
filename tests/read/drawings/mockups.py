"""Synthetic clocks as people's files hold them: re-saved, photographed, scanned and zipped."""

import zipfile
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy import ndimage

from rater_audit.audits import clocks
from rater_audit.audits.tables import TableFile
from rater_audit.drawings.collection import read_drawings
from rater_audit.synthetic.clocks import draw_clock

PAGE = (2560, 3312)  # an NHATS scan


@cache
def clock(seed=0, score=5):
    return draw_clock(score, np.random.default_rng([99, seed]))


@cache
def sample_drawings():
    """The 120 clocks that ship, read once for all tests."""
    return read_drawings(Path(__file__).parents[3] / "sample_data" / "synthetic_clocks")


def saved(image, kind="PNG", **options):
    if kind == "PNG":
        options["compress_level"] = 1
    file = BytesIO()
    image.copy().save(file, kind, **options)  # saving a GIF changes the image, and clocks are shared
    return file.getvalue()


@cache
def png(seed=0):
    """A small drawing that differs from that of any other seed."""
    return saved(clock(seed).reduce(3))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = BytesIO()
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, data in files:
            archive.writestr(name, data)
    return file.getvalue()


def stored(data, **options):
    """What raters are shown of one file."""
    (item,) = read_drawings([("drawing", data)], **options).items
    return Image.open(BytesIO(item.png))


def exif_turned(image, orientation, kind):
    """Stored on its side or mirrored, with the tag that sets it upright."""
    undo = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}[orientation]
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(image.transpose(Image.Transpose(undo)), kind, exif=exif.tobytes())


def transparent(image, ink=0):
    """As a tablet saves it: one colour everywhere, and the strokes in the alpha channel."""
    layer = Image.new("RGB", image.size, (ink, ink, ink))
    layer.putalpha(ImageOps.invert(image))
    return layer


def deep(image, white=65535):
    return Image.fromarray((np.asarray(image) * (white / 255)).astype(np.uint16))


def one_bit(image):
    return image.convert("1", dither=Image.Dither.NONE)


def on_page(image, size=PAGE, side=800, centre=(0.5, 0.4)):
    page = Image.new("L", size, 255)
    corner = [round(length * share - side / 2) for length, share in zip(size, centre, strict=True)]
    page.paste(image.resize((side, side), Image.Resampling.BILINEAR), corner)
    return page


def page_scan(image, seed=0, **placing):
    """A 1-bit page with ragged, skewed bars at its edges, a streak and dust."""
    rng = np.random.default_rng(seed)
    page = on_page(image, **placing).point(lambda grey: 255 * (grey > 170))
    width, height = page.size
    draw = ImageDraw.Draw(page)
    left, bottom = rng.uniform(0.002, 0.05, (2, 2))
    rows, columns = np.linspace(0, height, 200), np.linspace(0, width, 200)
    ragged = rng.normal(0, 0.001, 200)
    draw.polygon(
        [(0, 0), *zip((np.linspace(*left, 200) + ragged) * width, rows, strict=True), (0, height)], 0
    )
    lower = (1 - np.linspace(*bottom, 200) - ragged) * height
    draw.polygon([(0, height), *zip(columns, lower, strict=True), (width, height)], 0)
    draw.rectangle((0.2 * width, 0.01 * height, rng.uniform(0.5, 1) * width, 0.02 * height), 0)
    draw.line((0.97 * width, 0, 0.975 * width, rng.uniform(0.4, 1) * height), 0, 4)
    for x, y in rng.random((60, 2)) * page.size:
        draw.ellipse((x, y, x + rng.integers(1, 6), y + rng.integers(1, 6)), 0)
    return one_bit(page)


def tiff_scan(image, seed=0, **placing):
    return saved(page_scan(image, seed, **placing), "TIFF", compression="group4", dpi=(300, 300))


def photo(image, seed=0, size=(750, 1000), shadow=0.5, desk=None, ink=1.0):
    """Warm paper under uneven light, with a hand's shadow across the clock, and sensor noise."""
    rng = np.random.default_rng(seed)
    width, height = size
    sheet = on_page(image, size, round(min(size) * 0.55), (0.5, 0.48)).point(lambda g: 255 - ink * (255 - g))
    if desk is not None:
        outline = Image.new("L", size, 0)
        corners = np.array([(0.1, 0.08), (0.92, 0.1), (0.94, 0.92), (0.06, 0.9)]) * size
        ImageDraw.Draw(outline).polygon(corners.ravel().tolist(), 255)
        wood = desk + 12 * np.sin(np.arange(width) / 5) + rng.normal(0, 4, (height, width))
        sheet = Image.composite(sheet, Image.fromarray(wood.clip(0, 255).astype(np.uint8)), outline)
    shade = Image.new("L", size, 255)
    hand = [
        (width, height),
        (0.2 * width, height),
        (rng.uniform(0.4, 0.6) * width, 0.45 * height),
        (width, 0),
    ]
    ImageDraw.Draw(shade).polygon(hand, round(255 * shadow))
    light = np.asarray(shade.filter(ImageFilter.BoxBlur(width / 150))) / 255 * np.linspace(0.9, 0.7, width)
    grey = np.asarray(sheet) * light + rng.normal(0, 3, (height, width))
    return Image.fromarray((grey[..., None] * (1, 0.95, 0.85)).clip(0, 255).astype(np.uint8))


KINDS = {
    "png": saved,
    "colour png": lambda image: saved(ImageOps.colorize(image, "navy", "ivory")),
    "palette png": lambda image: saved(image.convert("RGB").quantize(16)),
    "transparent png": lambda image: saved(transparent(image)),
    "transparent grey png": lambda image: saved(transparent(image).convert("LA")),
    "transparent palette png": lambda image: saved(transparent(image).quantize(16)),
    "transparent png, white ink": lambda image: saved(transparent(image, 255)),
    "transparent webp": lambda image: saved(transparent(image), "WEBP"),
    "16-bit png": lambda image: saved(deep(image)),
    "16-bit tiff": lambda image: saved(deep(image), "TIFF"),
    "big-endian tiff": lambda image: saved(Image.fromarray(np.asarray(deep(image)).astype(">u2")), "TIFF"),
    "12 bits in 16": lambda image: saved(deep(image, 4095), "TIFF"),
    "float tiff": lambda image: saved(Image.fromarray(np.asarray(image) / np.float32(255)), "TIFF"),
    "1-bit png": lambda image: saved(one_bit(image)),
    "1-bit tiff": lambda image: saved(one_bit(image), "TIFF", compression="group4"),
    "1-bit bmp": lambda image: saved(one_bit(image), "BMP"),
    "fax": lambda image: saved(one_bit(image.resize((1440, 720))), "TIFF", dpi=(204, 102)),
    "jpeg": lambda image: saved(image.convert("RGB"), "JPEG", quality=60),
    "cmyk jpeg": lambda image: saved(image.convert("CMYK"), "JPEG"),
    "cmyk tiff": lambda image: saved(image.convert("CMYK"), "TIFF"),
    "bmp": lambda image: saved(image.convert("RGB"), "BMP"),
    "gif": lambda image: saved(image, "GIF"),
    "webp": lambda image: saved(image, "WEBP"),
    "heic": lambda image: saved(image.convert("RGB"), "HEIF", enc_params={"preset": "ultrafast"}),
    "turned jpeg": lambda image: exif_turned(image, 6, "JPEG"),
    "mirrored jpeg": lambda image: exif_turned(image, 7, "JPEG"),
    "turned png": lambda image: exif_turned(image, 8, "PNG"),
    "turned tiff": lambda image: exif_turned(image, 6, "TIFF"),
    "turned webp": lambda image: exif_turned(image, 3, "WEBP"),
    "turned heic": lambda image: exif_turned(image, 6, "HEIF"),
    "white on black": lambda image: saved(ImageOps.invert(image)),
    "white on grey": lambda image: saved(ImageOps.colorize(image, "white", "dimgrey")),
    "pencil": lambda image: saved(image.point(lambda grey: 190 + grey // 4)),
    "scanned pdf": lambda image: saved(on_page(image, (1240, 1754), 600), "PDF", resolution=150),
    "1-bit pdf": lambda image: saved(page_scan(image), "PDF", resolution=300),
    "page scan": tiff_scan,
    "photo with a shadow": lambda image: saved(photo(image), "JPEG"),
    "photo on a desk": lambda image: saved(photo(image, desk=90), "JPEG"),
}


def labelled(drawings, table=None, **options):
    """The drawings with their scores, from CSV text or a named file if there is one. A question raises `InputError`."""
    file = TableFile("labels.csv", table.encode()) if isinstance(table, str) else table and TableFile(*table)
    chosen = clocks.ClockOptions.of(**options)
    return clocks.settle(drawings, file, chosen).ready(chosen)


def read(*names, table=None, **options):
    """A different drawing under each name, scored from the CSV text if there is one."""
    return labelled(read_drawings([(name, png(seed)) for seed, name in enumerate(names)], **options), table)


def references(drawings):
    return {item.name: item.reference for item in drawings.items}


def notes(drawings):
    return " ".join(drawings.provenance.notes)


def notices(drawings):
    return {notice.code: notice.text for notice in drawings.notices}


def likeness(one, other):
    """The correlation of two pictures of ink, each cropped to its strokes and seen coarsely."""

    def coarse(image):
        ink = image.point(lambda grey: 255 * (grey < 200))
        box = ink.resize((200, 200), Image.Resampling.BOX).point(lambda grey: 255 * (grey > 20))
        labels, _ = ndimage.label(ndimage.maximum_filter(np.asarray(box), 5))
        rows, columns = ndimage.find_objects(labels)[np.bincount(labels.ravel())[1:].argmax()]
        outline = box.crop((columns.start, rows.start, columns.stop, rows.stop))
        return np.asarray(outline.resize((20, 20), Image.Resampling.BILINEAR))[3:-3, 3:-3].ravel()

    return np.corrcoef(coarse(one), coarse(other))[0, 1]
