"""Reads measurements that come in several forms: ages in months, pressures as 120/80, and mixed units."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from rater_audit.study.apply import values

PER_YEAR = {"months": 12, "weeks": 52.18, "days": 365.25}
_AGE_UNITS = {
    "months": "m|mo|mos|mths?|months?|mois",
    "weeks": r"w|wks?|weeks?|sem\w*",
    "days": "d|days?|j|jours?",
}
_PRESSURE = r"^(\d{1,3}(?:\.\d)?) ?/ ?(\d{1,3}(?:\.\d)?|[Pp]\w*)(?: ?[cm]m ?[Hh]g)?$"


@dataclass(frozen=True)
class TwoUnits:
    """A measurement's two units, each with its usual range. A value in the other unit is (value - zero) * times."""

    unit: str
    usual: tuple[float, float]
    other_unit: str
    other_usual: tuple[float, float]
    times: float
    zero: float = 0

    def to_convert(self, found: Floats) -> Mask:
        """The values in the other unit, if the column mixes the two. A few strays may be slips, and are left."""
        usual, other = ((found >= low) & (found <= high) for low, high in (self.usual, self.other_usual))
        return other & bool(usual.any() and (self.zero or other.sum() > usual.sum() / 50))


TWO_UNITS = {
    "temperature": TwoUnits("°C", (25, 46), "°F", (77, 115), times=0.5555556, zero=32),
    "systolic": TwoUnits("mmHg", (40, 300), "cmHg", (6, 26), times=10),
    "diastolic": TwoUnits("mmHg", (20, 200), "cmHg", (3, 15), times=10),
    "saturation": TwoUnits("%", (40, 100), "fractions", (0.4, 1), times=100),
    "height": TwoUnits("cm", (40, 230), "m", (0.4, 2.3), times=100),
}


def age_unit(text: str) -> str:
    """The key of `PER_YEAR` that the text ends in; "" for years, or for no unit."""
    units = (unit for unit, spellings in _AGE_UNITS.items() if re.search(rf"\b(?:{spellings})$", text))
    return next(units, "")


def ages(column: pd.Series, missing: tuple[str, ...]) -> Floats:
    """Ages as numbers, with "6 months" and "3 wk" in years."""

    def in_years(text: str) -> float:
        match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]+)\.?(?: old)?", text)
        unit = age_unit(match[2]) if match else ""
        return round(float(match[1]) / PER_YEAR[unit], 2) if match and unit else np.nan

    infants = values.by_value(column, in_years)
    return np.where(np.isnan(infants), values.numbers(column, missing), infants)


def holds_pressures(distinct: pd.Series) -> bool:
    """Whether most of these values read like 120/80. A pain of 7/10 has the same second number in every row."""
    matches = list(filter(None, map(re.compile(_PRESSURE).match, distinct.tolist())))
    return 2 * len(matches) > len(distinct) and len({match[2] for match in matches}) > 1


def pressures(column: pd.Series) -> dict[str, Floats]:
    """The systolic and the diastolic part of each value such as 120/80."""
    written = column.where(column.str.match(_PRESSURE), "")
    return {
        part: values.numbers(written.str.replace(_PRESSURE, rf"\{group}", regex=True))
        for group, part in enumerate(("systolic", "diastolic"), 1)
    }
