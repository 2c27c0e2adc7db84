"""Decodes image and PDF bytes into upright greyscale pages, and turns pictures to and from PNG."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
import pillow_heif
import pypdfium2
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from audit_core.errors import InputError
from rater_audit.files import limits

Page = Callable[[], Image.Image]

# Naming the decoders keeps out those that run another program, such as PostScript's.
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF", "HEIF")
_RENDERED_SIDE = 2400  # pixels that keep a small clock on a whole page legible
_SMALLEST_SIDE = 16
_MOST_TIFF_PAGES = 5_000  # the time Pillow takes to count them grows with the square of their number
_PREVIEW_OR_MASK = 0b101  # bits of a TIFF frame's NewSubfileType
_PDFIUM_LOCK = threading.Lock()  # it must never run in two threads at once

pillow_heif.register_heif_opener()
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # our own limit is lower


def from_png(png: bytes) -> Image.Image:
    return Image.open(BytesIO(png))


def as_png(image: Image.Image, **options: Any) -> bytes:
    image.save(file := BytesIO(), "PNG", **options)
    return file.getvalue()


@contextmanager
def open_pages(data: bytes) -> Iterator[list[Page]]:
    """A function for each page that decodes it, so that one page at a time is held at full size.

    An InputError, from here or from a page, says why the file cannot be read; the caller adds its name.
    """
    if b"%PDF-" in data[:8]:
        with _PDFIUM_LOCK, _decoding_errors():
            document = pypdfium2.PdfDocument(data)
            count = len(document)
        try:
            yield [partial(_pdf_page, document, index) for index in range(count)]
        finally:
            with _PDFIUM_LOCK:
                document.close()
    else:
        with _decoding_errors():
            image = Image.open(BytesIO(data), formats=_FORMATS)
            # Further frames of other formats are previews, depth maps or animation.
            frames = _tiff_pages(image) if image.format == "TIFF" else [0]
        yield [partial(_image_page, image, index) for index in frames]


@contextmanager
def _decoding_errors() -> Iterator[None]:
    """Turn a decoder's exception into an InputError that names the cause."""
    try:
        yield
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_many_pixels() from error
    except UnidentifiedImageError as error:
        raise InputError("It is not a PNG, JPEG, TIFF, BMP, WebP, GIF, HEIC or PDF image.") from error
    except Exception as error:  # decoders raise all kinds on damaged bytes
        raise InputError("It is damaged, cut short or locked. Scan or save it again.") from error


def _too_many_pixels() -> InputError:
    return InputError(f"It has more than {limits.MAX_PIXELS:,} pixels, the limit. Save it smaller.")


def _check_pixels(width: int, height: int) -> None:
    if width * height > limits.MAX_PIXELS:
        raise _too_many_pixels()


def _tiff_pages(image: Image.Image) -> list[int]:
    """The frames that are pages. They are walked one by one: a seek past the end spoils Pillow's own count."""
    assert isinstance(image, TiffImageFile)
    pages = []
    for index, _ in enumerate(ImageSequence.Iterator(image)):
        if index == _MOST_TIFF_PAGES:
            raise InputError(f"It has more than {_MOST_TIFF_PAGES:,} pages, the limit for a TIFF. Split it.")
        if not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _PREVIEW_OR_MASK:
            pages.append(index)
    return pages or [0]


def _pdf_page(document: pypdfium2.PdfDocument, index: int) -> Image.Image:
    with _PDFIUM_LOCK, _decoding_errors():
        page = document[index]
        try:
            for picture in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
                _check_pixels(*picture.get_px_size())
            bitmap = page.render(scale=_RENDERED_SIDE / max(page.get_size()), grayscale=True)
            grey = bitmap.to_pil().convert("L")
            bitmap.close()
            return grey
        finally:
            page.close()


def _image_page(image: Image.Image, index: int) -> Image.Image:
    with _decoding_errors():
        if image.format == "TIFF":
            image.seek(index)
        _check_pixels(*image.size)
        if min(image.size) < _SMALLEST_SIDE:
            raise InputError(f"It is under {_SMALLEST_SIDE} pixels wide or high, too small for a drawing.")
        image.draft("L", (_RENDERED_SIDE // 2, _RENDERED_SIDE // 2))
        ImageOps.exif_transpose(image, in_place=True)
        grey = _to_grey(image)
        across, down = map(float, image.info.get("dpi", (1, 1)))
        if image.mode == "1" and 1.5 * down < across < 2.5 * down:  # a fax has tall pixels
            return grey.resize((round(grey.width * down / across), grey.height), Image.Resampling.BOX)
        return grey


def _to_grey(image: Image.Image) -> Image.Image:
    """Convert to 8-bit grey. Pillow's own conversion would turn 16-bit grey white and a transparent ground black."""
    if image.mode.startswith(("I", "F")):
        values = image.convert("F")
        white = max(np.nanmax(np.asarray(values)), 1e-6)
        return values.point(lambda value: value * float(255 / white)).convert("L")
    if image.mode == "LAB":
        return image.getchannel("L")
    if not image.has_transparency_data:
        return image.convert("L")
    layer = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
    alpha, page = layer.getchannel("A"), Image.new("L", image.size, 255)
    page.paste(layer.convert("L"), mask=alpha)
    white_ink = np.asarray(page).min() > 235 and np.asarray(alpha).mean() < 64
    return ImageOps.invert(alpha) if white_ink else page
