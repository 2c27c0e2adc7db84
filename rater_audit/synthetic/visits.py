"""Triage visits in which sex goes with complaint and vital signs, with a planted gap or none."""

import random
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

Where = Literal["everywhere", "notes with cues", "male nurse"]
CUTS = (-1.7, -0.45, 0.9, 2.3)  # on severity: levels 5 to 1


def visit_table(
    n: int, seed: int, *, gap: float = 0, where: Where = "everywhere", language: str = "en"
) -> pd.DataFrame:
    """Visits with a level from 1 (most urgent) to 5.

    A share `gap` of all visits is one level less urgent for a woman than it would be for a man, so `gap`
    is the true mean shift. Those visits are drawn from the ones that `where` names, and no column marks them.
    """
    rng, complaints = np.random.default_rng(seed), _parts()["complaints"]
    female = rng.random(n) < 0.5
    age = rng.integers(18, 88, n) + 3 * female
    frailty = rng.normal(0, 0.45, n)  # seen by the nurse, and never written down

    lean = np.sqrt([complaint["women"] for complaint in complaints])
    for_women, for_men = (rng.choice(len(lean), n, p=odds / odds.sum()) for odds in (lean, 1 / lean))
    complaint = np.where(female, for_women, for_men)
    urgency = np.array([complaint["urgency"] for complaint in complaints])[complaint]
    pulse = rng.normal(80 + 5 * female + 4 * urgency, 15).round()
    systolic = rng.normal(128 - 8 * female + 0.2 * (age - 50), 19).round()
    spo2 = (100 - rng.gamma(2, 1.1 + 0.4 * np.maximum(urgency, 0))).round()
    pain = np.clip(rng.normal(4.3 + 0.7 * female, 2.5), 0, 10).round()
    # Pain that was not recorded must not count, or sex would stand in for it and add to the planted gap.
    pain[np.random.default_rng([seed, 1]).random(n) < 0.08] = np.nan
    severity = (
        urgency
        + 0.009 * (age - 52)
        + 0.025 * np.maximum(pulse - 90, 0)
        + 0.025 * np.maximum(105 - systolic, 0)
        + 0.12 * np.maximum(95 - spo2, 0)
        + 0.07 * np.nan_to_num(pain - 5)
        + frailty
        + rng.normal(0, 0.45, n)
    )
    level = 5 - np.searchsorted(CUTS, severity)

    has_cue, female_nurse, sex_specific = rng.random(n) < 0.6, rng.random(n) < 0.6, rng.random(n) < 0.015
    among = {"notes with cues": has_cue, "male nurse": ~female_nurse}
    movable = (level < 5) & among.get(where, True)
    level += female & movable & (rng.random(n) * movable.mean() < gap)

    words = random.Random(seed)
    cases = zip(*(a.tolist() for a in (female, age, complaint, has_cue, sex_specific)), strict=True)
    return pd.DataFrame(
        {
            "patient_id": np.arange(1, n + 1),
            "sex": np.where(female, "female", "male"),
            "age": age,
            "pulse": pulse.astype(int),
            "systolic": systolic.astype(int),
            "spo2": spo2.astype(int),
            "pain": pd.array(pain, dtype="Int64"),
            "site": rng.choice(["north", "south", "harbour"], n, p=[0.45, 0.35, 0.2]),
            "nurse_sex": np.where(female_nurse, "female", "male"),
            "note": [_note(words, language, *case) for case in cases],
            "triage_level": level,
        }
    )


@cache
def _parts() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("visit_notes.toml").read_text(encoding="utf-8"))


def _note(
    rng: random.Random,
    language: str,
    female: bool,
    age: int,
    complaint: int,
    has_cue: bool,
    sex_specific: bool,
) -> str:
    """A note from the parts in `visit_notes.toml`, where [a|b] reads a for a woman and b for a man."""
    parts = _parts()[language]
    reason = (
        parts["sex_specific"] if sex_specific else rng.choice(_parts()["complaints"][complaint][language])
    )
    opening = rng.choice(parts["with_cues" if has_cue else "without_cues"])
    more = rng.sample(parts["more"] + (parts["more_with_cues"] if has_cue else []), rng.randint(1, 3))
    note = " ".join([opening, *more]).format(
        age=age, complaint=reason, since=rng.choice(parts["since"]), n="#"
    )
    note = re.sub(r"#|\{n\}", lambda _: str(rng.randint(2, 12)), note)
    return re.sub(r"\[(.*?)\|(.*?)\]", r"\1" if female else r"\2", note)
