"""The English rewriter."""

from string import ascii_lowercase

from audit_core.swap.rewrite.edits import SEX_SPECIFIC, Edit, NoCounterpart
from audit_core.swap.rewrite.english.lexicon import LETTERS, NOUNS, PEOPLE, PRONOUNS
from audit_core.swap.rewrite.english.marks import Marks
from audit_core.swap.rewrite.english.specific import is_sex_specific, may_be_specific
from audit_core.swap.rewrite.english.tokens import Tokens, fold

__all__ = ["find_edits", "is_counterpart"]

_ONLY_LETTERS = bytes(byte if chr(byte) in ascii_lowercase else 32 for byte in range(256))
# A sex may be glued to the unit of an age: "45yoF", "45y/oM".
_GLUED = {unit + sex for unit in ("y", "yo", "yr", "mo", "old") for sex in (*LETTERS, "female", "male")}
_SEXED = frozenset().union(PRONOUNS, NOUNS, _GLUED, ["y", "fianc"])


def find_edits(note: str, female: bool) -> list[Edit]:
    """The words that mark the patient's sex. Raises NoCounterpart if the note cannot be swapped."""
    folded = fold(note)
    # Most notes can be passed after a split that costs a fraction of the real one.
    rough = folded.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split()
    sexed, suspect = not _SEXED.isdisjoint(rough), any(map(may_be_specific, rough))
    sexed = sexed or "♀" in note or "♂" in note
    if not (sexed or suspect):
        return []
    tokens = Tokens(note, folded)
    if suspect and is_sex_specific(tokens):
        raise NoCounterpart(SEX_SPECIFIC)
    return Marks(tokens, female).find() if sexed else []


_PAIRS = {tuple(entry.split("/")[:2]) for entries in PEOPLE.values() for entry in entries if "/" in entry}


def is_counterpart(feminine: str, masculine: str) -> bool:
    """Whether two runs of lower-case words differ only as a woman's and a man's would."""
    hers, his = (Tokens(run, fold(run)).words for run in (feminine, masculine))
    return (
        len(hers) == len(his)
        and hers != his
        and all(a == b or (a, b) in _PAIRS for a, b in zip(hers, his, strict=True))
    )
