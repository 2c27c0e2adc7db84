"""Changes the article and adjectives before the patient's noun, with their elisions and contractions."""

from rater_audit.rewrite.french.inflection import FEMININE
from rater_audit.rewrite.french.note import Note

_VOWELS = tuple("aeiouh")
_PRENOMINAL = frozenset(["prenominal", "epicene_prenominal"])
_CONTRACTED = {"du": "de", "au": "à"}


def noun_phrase_start(note: Note, at: int) -> int:
    """Where the adjectives before a noun begin."""
    first = at
    while first > at - 3 and not _PRENOMINAL.isdisjoint(note.words[first - 1].tags):
        if note.adverbial(first - 2):  # "de nouveau"
            break
        first -= 1
    return first


def agree_before(note: Note, at: int) -> None:
    """Change the article and the adjectives that stand before the patient's noun."""
    words, first = note.words, noun_phrase_start(note, at)
    noun = words[at]
    for place in range(first, at):
        if words[place].feminine == "vieille" and place == at - 1 and noun.lemma.startswith(_VOWELS):
            note.change(place, place, "vieil" if note.gender == FEMININE else "vieille", "vieux")
        else:
            note.agree(place)
    _agree_article(note, first)


def _agree_article(note: Note, first: int) -> None:
    article, before, head = note.words[first - 1], note.words[first - 2], note.words[first]
    if article.gender not in (0, note.gender):
        return
    female = note.gender == FEMININE
    follower = (head.masculine if female else head.feminine) or head.key
    elides = follower.startswith((*_VOWELS, "é", "â"))
    # "homme" and "femme" are "patient" in the neutral text, which does not elide.
    neutral_elides = head.lemma.startswith(_VOWELS) and not head.has("adult", "child")
    neutral_elides |= head.has("child")
    at = first - 1
    if article.key in ("un", "une"):
        note.choose(at, at, "un", "une")
    elif article.key in ("mon", "ma", "son", "sa") and not elides:
        note.choose(at, at, article.key[0] + "on", article.key[0] + "a")
    elif article.key in ("ce", "cet", "cette"):
        note.change(
            at, at, ("cet" if elides else "ce") if female else "cette", "cet" if neutral_elides else "ce"
        )
    elif article.key in ("le", "la", "l'", "du", "au"):
        preposition = _CONTRACTED.get(article.key, "")
        if not preposition and before.key in ("de", "à", "a") and not _follows_subject(note, at - 1):
            preposition = "de" if before.key == "de" else "à"
            at -= 1
        if article.key == "l'" and elides and neutral_elides:
            return
        swapped = _definite(preposition, not female, elides)
        note.change_article(at, first, swapped, _definite(preposition, False, neutral_elides))


def _follows_subject(note: Note, at: int) -> bool:
    return note.words[at].key == "a" and note.words[at - 1].key in ("on", "il", "elle", "y", "qui")


def _definite(preposition: str, feminine: bool, elides: bool) -> str:
    article = "l'" if elides else "la" if feminine else "le"
    if not preposition:
        return article
    return {"de": "du", "à": "au"}[preposition] if article == "le" else f"{preposition} {article}"
