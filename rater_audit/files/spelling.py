"""Compares names and values whatever their case, accents and spacing, and knows the marks for an empty cell."""

import re
import unicodedata

LONGEST_VALUE = 200  # characters of a value that are parsed
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,3})?"
# A code with a label that says it is no value, such as "9 Unknown".
MISSING_LABEL = re.compile(
    r"-?\d+[ :=.(_–—-]+(?:unknown|missing|blank|refused|(?:don'?t|do not) know|inapplicable|n/?a"
    r"|not (?:done|recorded|assessed|applicable|available|triaged|scored|rated|known|stated)"
    r"|no (?:triage|answer)|inconnue?|manquante?|non (?:renseigne|fait|cote|evalue|applicable|trie)e?)\)?"
)
BLANK = re.compile(
    r"|[-–—.?*_/]+|#\S+[!?]|#?n/?a|n\.a\.?|nan|null|<na>|\\n|missing|manquant|n/?r|n/?d|"
    + MISSING_LABEL.pattern
)
IMAGE_SUFFIX = r"\.(?:png|jpe?g|jfif|tiff?|bmp|webp|gif|hei[cf]|pdf)"  # ends the name of a drawing's file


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
    return re.sub(r"^(-?\d+)\.0*$", r"\1", value) if "." in value else value


def find(name: str, offered: list[str]) -> str | None:
    """The one of `offered` that a user means by `name`, whatever its case and spacing."""
    for form in (str, normalise_text, lambda text: squeeze(without_point_zero(text))):
        wanted = form(name)
        matches = [title for title in offered if form(title) == wanted]
        if len(matches) == 1:
            return matches[0]
    return None


def name_key(name: str) -> str:
    """One form for `Non-urgent` and `non urgent`, or for `0.5` and `.50`. `B+` and `B-` stay apart."""
    name = normalise_text(name[:LONGEST_VALUE])
    if re.fullmatch(NUMBER, name):
        return repr(float(name))
    return squeeze(name) if re.fullmatch(r"[^\W\d][^\d+]*[\w.)]", name) else name


def is_blank(cell: str) -> bool:
    """Whether one cell is empty or holds a mark such as NA."""
    return bool(BLANK.fullmatch(normalise_text(cell)))
