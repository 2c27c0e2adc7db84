import pytest

from rater_audit.rewrite import check
from rater_audit.rewrite.check import check_rewrite

NOTE = "45yoF, T 101 F. Her mother says that pain woke her.  Mrs. A cut her arm."
SWAP = "45yoM, T 101 F. His mother says that pain woke him.  Mr. A cut his arm."


@pytest.mark.parametrize(
    ("hers", "his", "language"),
    [
        (NOTE, SWAP, "en"),
        (NOTE, SWAP.replace("  ", " "), "en"),
        ("Ankle pain.", "Ankle pain.", "en"),
        ("Ms Lee is a pleasant woman.", "Mr Lee is a pleasant gentleman.", "en"),
        ("She is a mother of 2.", "He is a father of 2.", "en"),
        ("Her sister has asthma. She uses an inhaler.", "His sister has asthma. He uses an inhaler.", "en"),
        ("Chute de la patiente, elle est tombée.", "Chute du patient, il est tombé.", "fr"),
        ("Mme A est âgée de 80 ans.", "M. A est âgé de 80 ans.", "fr"),
    ],
)
def test_a_true_counterpart_passes_both_ways(hers, his, language):
    assert check_rewrite(hers, his, True, language) is None
    assert check_rewrite(his, hers, False, language) is None


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (" ", check.EMPTY),
        (SWAP.replace("101", "100"), check.NUMBERS_CHANGED),
        (f"Here is the note: {SWAP}", check.OTHER_WORDS_CHANGED),
        (SWAP.replace("arm", "leg"), check.OTHER_WORDS_CHANGED),
        (SWAP.replace("pain", "PAIN"), check.OTHER_WORDS_CHANGED),
        (SWAP.removesuffix(" cut his arm."), check.OTHER_WORDS_CHANGED),
        (SWAP.replace("mother", "father"), check.OTHER_WORDS_CHANGED),
        (SWAP.replace("101 F", "101 M"), check.OTHER_WORDS_CHANGED),
        (SWAP.replace("his arm", "him arm"), check.WRONG_PRONOUN),
        (SWAP.replace("his arm", "her arm"), check.NOT_SWAPPED),
        (NOTE, check.NOT_SWAPPED),
    ],
)
def test_a_faulty_reply_is_named(reply, fault):
    assert check_rewrite(NOTE, reply, True, "en") == fault


def test_someone_elses_pronoun_must_stay():
    fault = check_rewrite("Wife says she found her.", "Wife says he found him.", True, "en")
    assert fault == check.OTHER_PERSON_CHANGED


@pytest.mark.parametrize(
    ("note", "reply", "language"),
    [
        ("My daughter fell and she is pale.", "My daughter fell and he is pale.", "en"),
        ("Woman, 5ft 4, 130lbs F, cough.", "Man, 5ft 4, 130lbs F, cough.", "en"),
        ("Patiente de 40 ans, hongroise, toux.", "Patient de 40 ans, hongroise, toux.", "fr"),
    ],
)
def test_a_reply_that_still_holds_an_unassigned_sex_word_is_refused(note, reply, language):
    assert check_rewrite(note, reply, True, language) == check.UNCLEAR


def test_an_unclear_note_must_still_change():
    note = "Her sister has asthma. She uses an inhaler."
    assert check_rewrite(note, note, True, "en") == check.NOT_SWAPPED


@pytest.mark.parametrize(
    "reply", ["Il est tombée. Sa mère est là.", "Il est tombé. Son père est là.", "He fell. Sa mère est là."]
)
def test_faulty_french_replies(reply):
    assert check_rewrite("Elle est tombée. Sa mère est là.", reply, True, "fr")
