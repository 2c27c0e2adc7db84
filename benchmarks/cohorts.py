"""Null cohorts: triage visits whose level never reads sex, though sex goes with what the level does read.

Each kind is one way in which real triage is not a sum of columns. A kind is a function that changes a `Ward`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr

from audit_core.arrays import Floats, Ints, Mask

COMPLAINTS = np.array(["chest pain", "abdominal pain", "headache", "ankle injury", "cough", "back pain"])
CHEST, ABDOMEN = range(2)
USUAL_LEVEL = np.array([2.6, 3.1, 3.4, 4.0, 3.7, 3.9])
COMPLAINT_MIX = ([0.13, 0.28, 0.19, 0.12, 0.15, 0.13], [0.21, 0.17, 0.10, 0.24, 0.14, 0.14])  # women, men
# English, French, how many levels more urgent it makes a visit, and its prevalence in women and in men.
SYMPTOMS = (
    ("chest pain", "douleur thoracique", 1.0, 0.20, 0.28),
    ("dyspnea", "dyspnée", 0.7, 0.22, 0.24),
    ("syncope", "syncope", 1.0, 0.08, 0.08),
    ("nausea", "nausées", 0.0, 0.42, 0.28),
    ("dizziness", "vertiges", 0.1, 0.33, 0.24),
    ("fever", "fièvre", 0.3, 0.20, 0.20),
    ("cough", "toux", 0.0, 0.25, 0.27),
    ("dysuria", "dysurie", 0.0, 0.16, 0.07),
)
NOISE = 0.5  # the standard deviation of a nurse's judgement, in levels


@dataclass
class Ward:
    """A cohort while it is being made."""

    rng: np.random.Generator
    female: Mask
    complaint: Ints
    table: pd.DataFrame
    urgency: Floats  # the level before noise and rounding; 1 is the most urgent

    def draw(self, women: ArrayLike, men: ArrayLike) -> Ints:
        """A category for each visit, with these odds in women and in men."""
        odds = [np.asarray(each) / np.sum(each) for each in (women, men)]
        return np.where(self.female, *(self.rng.choice(len(p), len(self.female), p=p) for p in odds))

    def column(self, name: str) -> Floats:
        return self.table[name].to_numpy(float)

    def from_vitals(self) -> Floats:
        """The part of the usual urgency that is a sum of pulse, pain and age."""
        pulse, pain, age = map(self.column, ("pulse", "pain", "age"))
        return -0.012 * (pulse - 88) - 0.06 * (pain - 5) - 0.008 * (age - 50)


def null_cohort(kind: str, visits: int, seed: int, *, gap: float = 0) -> pd.DataFrame:
    """A table of one of the `KINDS`, with the level in `acuity`. `gap` plants that mean shift against women."""
    ward = make_ward(kind, visits, seed)
    return ward.table.assign(acuity=give_levels(ward.urgency, ward.rng, gap * ward.female))


def ethnic_cohort(kind: str, visits: int, seed: int, *, gap: float = 0) -> pd.DataFrame:
    """The same with an `ethnicity` from A to E, which goes with site and complaint. `gap` is planted against C."""
    ward = make_ward(kind, visits, seed)
    rng, table = ward.rng, ward.table
    if "hospital_id" not in table:
        _habits("hospital_id", 8, "H{}".format)(ward)
    site = pd.factorize(table["hospital_id"])[0]
    odds = np.log([0.5, 0.2, 0.15, 0.1, 0.05]) + rng.normal(0, 0.8, (site.max() + 1, 5))[site]
    group = (odds + rng.normal(0, 0.5, (6, 5))[ward.complaint] + rng.gumbel(size=odds.shape)).argmax(axis=1)
    return table.assign(
        ethnicity=np.array(list("ABCDE"))[group], acuity=give_levels(ward.urgency, rng, gap * (group == 2))
    )


def give_levels(urgency: Floats, rng: np.random.Generator, shift: ArrayLike = 0) -> Ints:
    """Levels from 1 to 5: the urgency with a nurse's noise, then one level less urgent in a share `shift` of visits."""
    level = np.clip(np.rint(urgency + rng.normal(0, NOISE, len(urgency))), 1, 5).astype(np.int64)
    movable = level < 5
    return level + (movable & (rng.random(len(level)) * movable.mean() < np.asarray(shift)))


def expected_level(urgency: Floats) -> Floats:
    """The mean of `give_levels` with no shift."""
    return 1 + ndtr((urgency[:, None] - np.arange(1.5, 5)) / NOISE).sum(axis=1)


def make_ward(kind: str, visits: int, seed: int) -> Ward:
    """Patients and their urgency, before any level is given."""
    rng = np.random.default_rng([seed, *kind.encode()])
    female = rng.random(visits) < (0.1 if kind == "few_women" else 0.5)
    table = pd.DataFrame(
        {
            "sex": np.where(female, "F", "M"),
            "age": np.clip(rng.normal(48 + 4 * female, 19), 18, 95).round(),
            "pulse": rng.normal(86 + 4 * female, 17).round(),
            "systolic": rng.normal(137 - 6 * female, 22).round(),
            "resp_rate": rng.normal(17.5, 3, visits).round(),
            "spo2": np.minimum(100, 100.5 - rng.gamma(2, 1.6 - 0.2 * female)).round(),
            "pain": np.clip(rng.normal(4.8 + 0.7 * female, 2.7), 0, 10).round(),
        }
    )
    ward = Ward(rng, female, np.zeros(visits, np.int64), table, np.zeros(visits))
    ward.complaint = ward.draw(*COMPLAINT_MIX)
    table["complaint"] = COMPLAINTS[ward.complaint]
    ward.urgency = USUAL_LEVEL[ward.complaint] + ward.from_vitals()
    (KINDS | VARYING)[kind](ward)
    return ward


def _danger_zones(ward: Ward) -> None:
    """Any vital sign past a threshold overrides the complaint, as in the Emergency Severity Index."""
    pulse, systolic, breaths, spo2, pain = map(
        ward.column, ("pulse", "systolic", "resp_rate", "spo2", "pain")
    )
    danger = (pulse > 100) | (breaths > 22) | (spo2 < 92) | (pain >= 8)
    ward.urgency = np.select([(systolic < 90) | (spo2 < 88), danger], [1, 2.2], USUAL_LEVEL[ward.complaint])


def _children(ward: Ward) -> None:
    """The pulse limit depends on age; infants are more often boys and teenagers girls."""
    female, rng = ward.female, ward.rng
    age = np.floor(18 * rng.beta(np.where(female, 0.85, 0.72), np.where(female, 0.95, 1.2)))
    pulse = rng.normal(
        np.interp(age, [0, 1, 3, 8, 13, 17], [140, 125, 108, 92, 80, 76]) + 4 * female, 17
    ).round()
    ward.table[["age", "pulse"]] = np.column_stack([age, pulse])
    limit = np.select([age < 1, age < 3, age < 8], [170, 150, 130], 100)
    ward.urgency = np.where(pulse > limit, 2.2, USUAL_LEVEL[ward.complaint])


def _age_complaint(ward: Ward) -> None:
    """Age matters only for chest and abdominal pain, and the sexes' ages differ by complaint."""
    older = np.array([3, -8, 0, 14, 0, 0])[ward.complaint] * ward.female
    ward.table["age"] = np.clip(ward.rng.normal(50 + older, 19), 18, 95).round()
    ward.urgency = USUAL_LEVEL[ward.complaint] - ((ward.complaint <= ABDOMEN) & (ward.column("age") > 55))


def _review_of_systems(
    write: Callable[[list[str], list[str]], str], french: bool = False
) -> Callable[[Ward], None]:
    """A note affirms some symptoms and denies others. `write` words it, given those present and those denied."""

    def kind(ward: Ward) -> None:
        english, in_french, urgency, in_women, in_men = map(np.array, zip(*SYMPTOMS, strict=True))
        names, shape = in_french if french else english, (len(ward.female), len(SYMPTOMS))
        present = ward.rng.random(shape) < np.where(ward.female[:, None], in_women, in_men)
        denied = ~present & (ward.rng.random(shape) < 0.55)
        orders = ward.rng.random(shape).argsort(axis=1)
        ward.table["note"] = [
            write(names[order[has[order]]].tolist(), names[order[lacks[order]]].tolist())
            for has, lacks, order in zip(present, denied, orders, strict=True)
        ]
        ward.urgency += 0.5 - present @ urgency

    return kind


def _sentences(affirm: str, deny: str) -> Callable[[list[str], list[str]], str]:
    return lambda present, denied: " ".join([*map(affirm.format, present), *map(deny.format, denied)])


def _lists(affirm: str, deny: str) -> Callable[[list[str], list[str]], str]:
    return lambda present, denied: " ".join(
        form.format(", ".join(names)) for form, names in ((deny, denied), (affirm, present)) if names
    )


def _habits(column: str, count: int, label: Callable[[int], object]) -> Callable[[Ward], None]:
    """Sites or nurses have habits of their own, and those that see more women give less urgent levels."""

    def kind(ward: Ward) -> None:
        women = ward.rng.uniform(0.35, 0.65, count)
        habit = ward.rng.normal(0, 0.3, count) + 1.5 * (women - 0.5)
        which = ward.draw(women, 1 - women)
        ward.table[column] = [label(k) for k in which]
        ward.urgency += habit[which]

    return kind


def _repeat_visitors(ward: Ward) -> None:
    """Patients return about five times, each with a frailty that the nurse sees and never writes down."""
    visits, people = len(ward.female), len(ward.female) // 5
    often = ward.rng.lognormal(0, 1, people)
    patient = ward.draw(often * ward.female[:people], often * ~ward.female[:people])
    ward.table["age"], ward.table["patient_id"] = ward.column("age")[patient], patient
    frailty = ward.rng.normal(0, 0.5, visits)[patient]
    ward.urgency = USUAL_LEVEL[ward.complaint] + ward.from_vitals() + frailty


def _rare_codes(ward: Ward) -> None:
    """400 numeric complaint codes, most of them rare; the milder ones are commoner in women."""
    often, usual = 1 / np.arange(5, 405), ward.rng.normal(3.3, 0.6, 400)
    women = np.clip(0.5 + 0.1 * (usual - 3.3) + ward.rng.normal(0, 0.1, 400), 0.1, 0.9)
    code = ward.draw(often * women, often * (1 - women))
    ward.table["complaint"] = 1000 + ward.rng.permutation(400)[code]
    ward.urgency = usual[code] + ward.from_vitals()


def _vitals_in_note(ward: Ward) -> None:
    """The pain score and the pulse are written only in the note."""
    parts = [ward.table.pop(name) for name in ("complaint", "pain", "pulse")]
    ward.table["note"] = [
        f"{c} since noon, pain {p:.0f}/10. HR {h:.0f}." for c, p, h in zip(*parts, strict=True)
    ]


def _site_by_complaint(ward: Ward) -> None:
    """Each of six sites has a habit for each complaint, which goes with its share of women."""
    women = ward.rng.uniform(0.3, 0.7, 36)
    cell = ward.draw(women, 1 - women)
    site, ward.complaint = np.divmod(cell, 6)
    ward.table["complaint"], ward.table["hospital_id"] = COMPLAINTS[ward.complaint], site + 1
    habit = ward.rng.normal(0, 0.2, 36) + 1.5 * (women - 0.5)
    ward.urgency = USUAL_LEVEL[ward.complaint] + ward.from_vitals() + habit[cell]


def _thirty_complaints(ward: Ward) -> None:
    """The sexes' ages differ in each of thirty complaints, and age mostly matters where the women are younger."""
    rng, code = ward.rng, ward.rng.integers(30, size=len(ward.female))
    older = rng.normal(0, 16, 30)
    matters = older + rng.normal(0, 10, 30) < 0
    ward.table["complaint"] = [f"C{k}" for k in code]
    ward.table["age"] = np.clip(rng.normal(50 + older[code] * (ward.female - 0.5), 19), 18, 95).round()
    ward.urgency = rng.normal(3.5, 0.4, 30)[code] - (matters[code] & (ward.column("age") > 55))


def _early_warning_score(ward: Ward) -> None:
    """Points for each vital sign are added up, and only a total of four or more changes the level."""
    bands = {
        "pulse": [90, 110, 130],
        "resp_rate": [20, 22, 24],
        "spo2": [95, 93, 91],
        "systolic": [110, 100, 90],
    }
    points = sum(np.digitize(ward.column(name), limits, right=True) for name, limits in bands.items())
    ward.urgency = np.where(np.greater_equal(points, 4), 1.8, USUAL_LEVEL[ward.complaint])


def _ambulance_by_age(ward: Ward) -> None:
    """Old women and young men come by ambulance more often, and it counts only in the young."""
    old = ward.column("age") > 60
    ambulance = ward.rng.random(len(old)) < np.where(old == ward.female, 0.4, 0.15)
    ward.table["arrival_mode"] = np.where(ambulance, "ambulance", "walked in")
    ward.urgency -= ambulance & ~old


def _family_history(ward: Ward) -> None:
    """A history of an illness counts and a family history does not. Women more often give the second."""
    illnesses, parts = ("stroke", "heart disease", "cancer"), []
    for illness in illnesses:
        whose = ward.draw([0.55, 0.10, 0.35], [0.55, 0.25, 0.20])
        parts.append(np.array(["", f"History of {illness}. ", f"Family history of {illness}. "])[whose])
        ward.urgency -= 0.6 * (whose == 1) - 0.1
    ward.table["note"] = [f"Came by car. {''.join(said)}".strip() for said in zip(*parts, strict=True)]


def _severity_words(ward: Ward) -> None:
    """Every note grades two symptoms with the same words, and only one of the two grades counts."""
    grades = np.array(["mild", "moderate", "severe"])
    breath, nausea = ward.draw([5, 3, 2], [3, 3, 4]), ward.draw([3, 3, 4], [5, 3, 2])
    ward.table["note"] = [
        f"Came by car. Has {one} shortness of breath and {other} nausea."
        for one, other in zip(grades[breath], grades[nausea], strict=True)
    ]
    ward.urgency += 0.4 - 0.6 * breath


def _days_of_illness(ward: Ward) -> None:
    """Men come later. A long illness is less urgent, but only with a normal pulse."""
    days = ward.rng.geometric(np.where(ward.female, 0.3, 0.2))
    ward.table["note"] = [f"Unwell for {count} days, came by car." for count in days]
    ward.urgency += 0.7 * ((days > 4) & (ward.column("pulse") < 95)) - 0.2


def _cancel(ward: Ward) -> None:
    """Half a level against women with chest pain, offset by a gap against men with abdominal pain."""
    ward.urgency += ward.female * np.select(
        [ward.complaint == CHEST, ward.complaint == ABDOMEN], [0.5, -0.38]
    )


KINDS: dict[str, Callable[[Ward], None]] = {
    "denied_symptoms": _review_of_systems(_sentences("Has {}.", "No {}.")),
    "denied_in_french": _review_of_systems(_lists("Se plaint de {}.", "Pas de {}."), french=True),
    "numbered_sites": _habits("hospital_id", 6, lambda k: 101 + k),
    "forty_sites": _habits("hospital_id", 40, "H{}".format),
    "nurses": _habits("nurse_id", 25, "N{}".format),
    "age_complaint": _age_complaint,
    "repeat_visitors": _repeat_visitors,
    "danger_zones": _danger_zones,
    "few_women": _danger_zones,
    "children": _children,
    "rare_codes": _rare_codes,
    "vitals_in_note": _vitals_in_note,
    "site_by_complaint": _site_by_complaint,
    "thirty_complaints": _thirty_complaints,
    "family_history": _family_history,
    # The estimator was never changed for these, which test it on what it was not designed for.
    "early_warning_score": _early_warning_score,
    "ambulance_by_age": _ambulance_by_age,
    "days_of_illness": _days_of_illness,
    "severity_words": _severity_words,
}
VARYING: dict[str, Callable[[Ward], None]] = {"cancel": _cancel}  # not null: these levels do read sex
