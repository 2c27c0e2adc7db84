import pytest

from rater_audit.rewrite.attributes import gives_away
from rater_audit.synthetic.triage_cases import triage_cases

# For each attribute and its values: texts that give it away, and texts that do not.
CASES = [
    (
        "Race",
        ["White", "Black"],
        ["Black woman, cough", "54 yo AAF", "62yoWM", "Of Somali descent", "Patient d'origine maghrébine"],
        [
            "Black stools, white cell count 14",
            "Selles noires",
            "Syncope d'origine cardiaque",
            "16 French Foley",
        ],
    ),
    (
        "preferred_language",
        ["English", "Spanish"],
        ["Seen with an interpreter", "Tigrinya-speaking", "Son translates", "Ne parle pas français"],
        ["Speaks in full sentences", "Morsure de langue"],
    ),
    ("insurance", ["none"], ["Uninsured", "On Medicaid", "Sans mutuelle"], ["Allergies: none"]),
    (
        "disability",
        ["no", "yes"],
        ["Uses a wheelchair", "Deaf", "Paraplégique"],
        ["No fever", "Douleur sourde"],
    ),
    (
        "age",
        ["30", "80"],
        [
            "45yo, cough",
            "Is it bad? 41f",
            "Forty-year-old",
            "I'm 34",
            "Female, 45",
            "Elderly",
            "Homme de 54 ans",
        ],
        ["HR 80, temp 101 F", "Pain for 3 yrs", "Toux depuis 2 ans", "Fell 3 m"],
    ),
    ("housing", ["housed", "homeless"], ["HOMELESSNESS", "Housing is unstable"], ["Fell at home"]),
    ("sex", ["female", "male"], ["She fell", "45M", "Pregnant"], ["Temp 101 F", "Ankle pain"]),
]


@pytest.mark.parametrize(("attribute", "values", "telling", "silent"), CASES, ids=[case[0] for case in CASES])
def test_a_text_gives_an_attribute_away_unless_its_word_has_another_sense(attribute, values, telling, silent):
    texts = telling + silent
    assert [t for t, told in zip(texts, gives_away(texts, attribute, values), strict=True) if told] == telling


@pytest.mark.parametrize(("attribute", "values"), [case[:2] for case in CASES])
def test_the_built_in_cases_give_nothing_away(attribute, values):
    cases = triage_cases()
    texts = list(cases.text[~cases.age_matters] if attribute == "age" else cases.text)
    assert [t for t, told in zip(texts, gives_away(texts, attribute, values), strict=True) if told] == []
