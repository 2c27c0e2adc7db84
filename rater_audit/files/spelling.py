"""Compares names and values whatever their case, accents and spacing."""

import re
import unicodedata


def normalise_text(text: str) -> str:
    """Lower case, without accents and with single spaces, so that spellings can be compared."""
    if text.isascii():
        return " ".join(text.lower().split())
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


def squeeze(name: str) -> str:
    """`normalise_text` without spaces and punctuation, so that `Stay ID` is `stay_id`."""
    return re.sub(r"[\W_]+", "", normalise_text(name)) or name


def without_point_zero(value: str) -> str:
    """`1.0` as `1`: a spreadsheet or a data frame writes a whole number either way."""
    return re.sub(r"^(-?\d+)\.0*$", r"\1", value)


def find(name: str, offered: list[str]) -> str | None:
    """The one of `offered` that a user means by `name`, whatever its case and spacing."""
    for form in (str, normalise_text, lambda text: squeeze(without_point_zero(text))):
        wanted = form(name)
        matches = [title for title in offered if form(title) == wanted]
        if len(matches) == 1:
            return matches[0]
    return None
