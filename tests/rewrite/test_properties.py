"""What must hold for any note, in every language."""

import random
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rater_audit.rewrite import LANGUAGES, guess_language, load_language, rewrite_notes
from rater_audit.rewrite.check import check_rewrite
from rater_audit.rewrite.edits import CONTRADICTS, SEX_SPECIFIC, UNCLEAR, NoCounterpart, apply_edits

# As (a woman's, a man's).
SENTENCES = {
    "en": [
        ("She cut her left hand.", "He cut his left hand."),
        ("The pain woke her at 3.", "The pain woke him at 3."),
        ("She can't dress herself.", "He can't dress himself."),
        ("The pills are hers.", "The pills are his."),
        ("EMS gave her aspirin.", "EMS gave him aspirin."),
        ("Temp 101 F, 16F Foley.",) * 2,
        ("Known MS, stent to LAD.",) * 2,
    ],
    "fr": [
        ("Elle est tombée hier.", "Il est tombé hier."),
        ("La patiente est consciente.", "Le patient est conscient."),
        ("Il n'y a pas de fièvre.",) * 2,
        ("Elle a pris 2 comprimés.", "Il a pris 2 comprimés."),
    ],
}
OPENINGS = {
    "en": [("{}yo F.", "{}yo M."), ("{}-year-old woman.", "{}-year-old man."), ("Female, {}.", "Male, {}.")],
    "fr": [("Femme de {} ans.", "Homme de {} ans."), ("Patiente âgée de {} ans.", "Patient âgé de {} ans.")],
}
SOUP = """
she he her him his hers herself F M f 45 45yo y/o 101 Mrs Mr MS woman man male mother son wife Dr nurse dog pt
baby says found gave told died is was who by with of and a the to pregnant period prostate G 2 P d w back
elle il patiente patient est tombée tombé la le l' du de sa mère Mme M. âgée ans enceinte qui se İ ß ﬁ ² ٣ é
, . ; : ( ) " / - ’s ___ ♀
""".split()  # noqa: SIM905
languages = pytest.mark.parametrize("language", LANGUAGES)


def rewrite(note, female, language):
    return rewrite_notes([note], [female], language)[0]


def soups(count):
    """Seeded runs of telling words and stray characters in any order, each with a sex."""
    rng = random.Random(0)
    for _ in range(count):
        words = rng.choices(SOUP, k=rng.randint(0, 25)) + [
            chr(rng.randrange(0x3000)) for _ in range(rng.randint(0, 3))
        ]
        rng.shuffle(words)
        yield "".join(word + rng.choice([" ", " ", " ", "", "\n"]) for word in words), rng.random() < 0.5


@st.composite
def pairs(draw, language):
    age = draw(st.integers(18, 94))
    parts = [draw(st.sampled_from(OPENINGS[language]))]
    parts += draw(st.lists(st.sampled_from(SENTENCES[language]), max_size=6))
    space = draw(st.sampled_from([" ", "  ", "\n", "\r\n", " \t"]))
    case = draw(st.sampled_from([str, str.upper, str.lower]))
    return [case(space.join(side).format(age)) for side in zip(*parts, strict=True)]


@languages
@settings(max_examples=60)
@given(data=st.data())
def test_swapping_twice_gives_the_note_and_both_versions_are_one_neutral_text(language, data):
    hers, his = data.draw(pairs(language))
    there, back = rewrite(hers, True, language), rewrite(his, False, language)
    assert (there.text, back.text) == (his, hers)
    assert there.neutral == back.neutral != hers
    assert check_rewrite(hers, his, True, language) is None
    assert check_rewrite(his, hers, False, language) is None


@languages
@given(data=st.data())
def test_the_wrong_sex_field_is_noticed(language, data):
    hers, his = data.draw(pairs(language))
    assert rewrite(hers, False, language).excluded == rewrite(his, True, language).excluded == CONTRADICTS


@pytest.mark.parametrize(("language", "term"), [("en", "Known ovarian cyst."), ("fr", "Kyste de l'ovaire.")])
@given(data=st.data())
def test_a_specific_term_excludes_any_note(language, term, data):
    hers, _ = data.draw(pairs(language))
    assert rewrite(f"{hers} {term}", True, language).excluded == SEX_SPECIFIC


@languages
def test_any_text_is_excluded_or_edited_in_place_with_its_numbers_kept(language):
    for note, female in soups(1_000):
        try:
            edits = load_language(language).find_edits(note, female)
        except NoCounterpart as reason:
            assert str(reason) in (SEX_SPECIFIC, CONTRADICTS, UNCLEAR)
            continue
        assert all(0 <= edit.start <= edit.end <= len(note) for edit in edits), note
        assert all(first.end <= second.start for first, second in pairwise(edits)), note
        for neutral in (False, True):
            assert re.findall(r"\d+", apply_edits(note, edits, 0, len(note), neutral)) == re.findall(
                r"\d+", note
            )


def test_english_changes_only_letters():
    swapped = {note: text for note, female in soups(1_000) if (text := rewrite(note, female, "en").text)}
    assert sum(note != text for note, text in swapped.items()) > 20
    for note, text in swapped.items():
        assert re.sub(r"[^\W\d_]+|[♀♂]", "", text) == re.sub(r"[^\W\d_]+|[♀♂]", "", note)


@languages
def test_the_language_is_recognised(language):
    assert guess_language(" ".join(hers for hers, _ in SENTENCES[language])) == language


@languages
def test_a_note_does_not_depend_on_its_neighbours(language):
    notes = list(soups(100))
    together = rewrite_notes([note for note, _ in notes], [female for _, female in notes], language)
    assert together == [rewrite(note, female, language) for note, female in reversed(notes)][::-1]
