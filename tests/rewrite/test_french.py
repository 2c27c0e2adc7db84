import csv
import json
import re
from pathlib import Path

import pytest

from rater_audit.rewrite import rewrite_notes
from rater_audit.rewrite.edits import CONTRADICTS, SEX_SPECIFIC, UNCLEAR
from rater_audit.rewrite.french import is_counterpart

CASES = Path(__file__).parents[1] / "cases"
SAMPLE = Path(__file__).parents[2] / "sample_data" / "synthetic_triage_fr.csv"
REASONS = {"specific": SEX_SPECIFIC, "contradicts": CONTRADICTS, "unclear": UNCLEAR}


def rewrite(note, female):
    return rewrite_notes([note], [female], "fr")[0]


def lines(name):
    return (CASES / name).read_text(encoding="utf-8").splitlines()[1:]


def both_versions(line):
    return [re.sub(r"\{(.*?)\|(.*?)\}", side, line) for side in (r"\1", r"\2")]


TRIAGE = lines("swap_fr_triage.txt")
PAIRS = [line.split("\t") for line in lines("swap_fr.tsv")] + [
    both_versions(line) for line in TRIAGE if not line.startswith("unclear: ")
]


def test_each_case_gives_the_other():
    cases = [
        case
        for hers, his in PAIRS
        for case in [(hers, True, his), (his, False, hers)]
        if case[0] != "EXCLUDE"
    ]
    assert len(cases) > 600
    assert [note for note, female, other in cases if (rewrite(note, female).text or "EXCLUDE") != other] == []


def test_both_versions_have_one_neutral_text():
    kept = [pair for pair in PAIRS if "EXCLUDE" not in pair]
    assert [hers for hers, his in kept if rewrite(hers, True).neutral != rewrite(his, False).neutral] == []


def test_a_word_that_cannot_be_assigned_excludes_a_woman_and_a_man_alike():
    pairs = [both_versions(line.removeprefix("unclear: ")) for line in TRIAGE if line.startswith("unclear: ")]
    assert len(pairs) > 20
    assert [
        hers for hers, his in pairs if not rewrite(hers, True) == rewrite(his, False) == (None, None, UNCLEAR)
    ] == []


def test_a_note_without_a_counterpart_gives_the_reason():
    cases = [line.split("\t") for line in lines("swap_fr_excluded.tsv")]
    assert len(cases) > 20
    assert [n for why, sex, n in cases if rewrite(n, sex == "female") != (None, None, REASONS[why])] == []


@pytest.mark.parametrize(
    ("note", "female", "expected"),
    [
        ("Mlle A, 18 ans, étudiante.", True, "M. A, 18 ans, étudiant."),
        ("Mr B, 40 ans, tombé.", False, "Mme B, 40 ans, tombée."),
        ("Jeune fille de 19 ans, anxieuse.", True, "Jeune homme de 19 ans, anxieux."),
        ("Elle a chutée dans la rue.", True, "Il a chuté dans la rue."),
        ("Nouveau-né de sexe féminin, ictère.", True, "Nouveau-né de sexe masculin, ictère."),
        ("Un enfant âgé de 2 ans, de sexe féminin.", True, "Un enfant âgé de 2 ans, de sexe masculin."),
    ],
)
def test_a_variant_or_a_slip_is_swapped_to_the_usual_form(note, female, expected):
    assert rewrite(note, female).text == expected


def test_the_neutral_text_keeps_everything_but_the_patients_sex():
    note = "Mme A, une femme âgée, amenée par sa fille. Elle s'est blessée chez elle, plaie suturée."
    neutral = "Patient A, un patient âgé, amené par sa fille. Iel s'est blessé chez soi, plaie suturée."
    assert rewrite(note, True).neutral == neutral


def test_someone_elses_title_changes_in_the_neutral_text_only():
    assert rewrite("Adressée par Mme Petit.", True)[:2] == ("Adressé par Mme Petit.", "Adressé par Mx Petit.")


def test_a_partner_does_not_hint_at_the_sex_in_the_neutral_text():
    hers, his = rewrite("Amenée par son mari.", True), rewrite("Amené par sa femme.", False)
    assert (hers.text, his.text) == ("Amené par son mari.", "Amenée par sa femme.")
    assert hers.neutral == his.neutral == "Amené par son conjoint."


@pytest.mark.parametrize(
    ("feminine", "masculine"),
    [
        ("de la patiente", "du patient"),
        ("à la", "au"),
        ("mme", "m."),
        ("la femme", "l'homme"),
        ("si elle", "s'il"),
        ("d'elle", "de lui"),
        ("anxieuse", "anxieux"),
        ("hongroise", "hongrois"),
    ],
)
def test_a_change_of_gender_is_a_counterpart_in_one_direction(feminine, masculine):
    assert is_counterpart(feminine, masculine)
    assert not is_counterpart(masculine, feminine)


@pytest.mark.parametrize(
    ("feminine", "masculine"),
    [
        ("sa mère", "son père"),
        ("épouse", "époux"),
        ("hypertendue", "hypotendu"),
        ("très fatiguée", "fatigué"),
    ],
)
def test_any_other_change_is_no_counterpart(feminine, masculine):
    assert not is_counterpart(feminine, masculine)


def test_the_sample_swaps_there_and_back():
    with SAMPLE.open(encoding="utf-8-sig", newline="") as file:
        visits = {(row["anamnèse"], row["sexe"] == "F") for row in csv.DictReader(file, delimiter=";")}
    feminine = re.compile(
        r"\b(patiente|femme|âgée|admise|adressée|amenée|consciente|orientée|fatiguée)\b", re.I
    )
    for note, female in visits:
        there = rewrite(note, female)
        assert (there.excluded == SEX_SPECIFIC) == bool(re.search("grossesse|testicul", note))
        if there.excluded != SEX_SPECIFIC:
            assert rewrite(there.text, not female) == (note, there.neutral, None)
            assert not feminine.search(there.text if female else note)


def test_most_case_reports_swap_to_the_same_neutral_text(data):
    with (data / "notes" / "french.jsonl").open(encoding="utf-8") as file:
        notes = [json.loads(line)["text"] for line in file]
    same = []
    for note in notes:
        if opening := re.search(r"\b(?:(patiente|femme)|patient|homme)\b", note[:200], re.I):
            female = bool(opening[1])
            there = rewrite(note, female)
            if there.text is not None:
                assert there.text != note
                same.append(rewrite(there.text, not female).neutral == there.neutral)
    assert len(same) > 80
    assert sum(same) / len(same) > 0.9
