"""Word lists, tokens and letter case, shared by the languages."""

import re
import tomllib
import unicodedata
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

FOLDER = Path(__file__).parent
_MARKS = re.compile("[\u0300-\u036f]")


class SplitText:
    """A text split at a pattern whose one group matches a token. Rules address a token by its position."""

    def __init__(self, text: str, token: re.Pattern[str]) -> None:
        self._parts = token.split(text)
        self._ends = list(accumulate(map(len, self._parts)))
        self.tokens: list[str] = self._parts[1::2]

    def span(self, first: int, last: int) -> tuple[int, int]:
        """The start and end of a run of tokens in the text."""
        return self._ends[2 * first], self._ends[2 * last + 1]

    def gap(self, at: int) -> str:
        """What stands between this token and the one before: spaces, hyphens, slashes, quotes."""
        return self._parts[2 * at] if 0 <= 2 * at < len(self._parts) else " "


def load_words(path: Path) -> dict[str, frozenset[str]]:
    """Read a TOML file in which each value is a string of whitespace-separated words."""
    lists = tomllib.loads(path.read_text(encoding="utf-8"))
    return {name: frozenset(words.split()) for name, words in lists.items()}


# Each language's code and its name, which is that of its folder.
LANGUAGES = {
    code: path.parent.name
    for path in sorted(FOLDER.glob("*/language.toml"))
    for code in load_words(path)["code"]
}


def load_word_lists(language: str, name: str) -> dict[str, frozenset[str]]:
    """Return the word lists in the language's file `name`.toml."""
    return load_words(FOLDER / LANGUAGES[language] / f"{name}.toml")


def unaccent(text: str) -> str:
    """Remove accents, which notes often lack."""
    return _MARKS.sub("", unicodedata.normalize("NFD", text))


@lru_cache(maxsize=1 << 12)
def match_case(model: str, word: str) -> str:
    """Put the lower-case `word` in the case of `model`. One capital alone counts as a capital initial."""
    if len(model) > 1 and model.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if model[:1].isupper() else word
