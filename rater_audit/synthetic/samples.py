"""The files in sample_data/. Write them again with `python -m rater_audit.synthetic.samples sample_data`."""

import sys
from pathlib import Path

import pandas as pd

from rater_audit.synthetic.clocks import sample_clocks
from rater_audit.synthetic.clocks_raters import clock_score_table
from rater_audit.synthetic.scores import score_table
from rater_audit.synthetic.visits import visit_table

PLANTED_GAP = 0.12
VISITS = 3000
FRENCH_NAMES = {
    "patient_id": "id_patient",
    "sex": "sexe",
    "age": "âge",
    "pulse": "pouls",
    "systolic": "pas",
    "pain": "douleur",
    "nurse_sex": "sexe_infirmier",
    "note": "anamnèse",
    "triage_level": "niveau_tri",
}


def two_years() -> pd.DataFrame:
    """Dated visits, in which the planted gap falls by two thirds with the second year."""
    years = []
    for year, gap in (2023, 0.3), (2024, 0.1):
        days = pd.date_range(f"{year}-01-01", f"{year}-12-31", periods=VISITS // 2).date
        years.append(visit_table(VISITS // 2, year, gap=gap).assign(visit_date=days))
    return pd.concat(years).drop(columns=["patient_id", "nurse_sex"])


def sample_tables() -> dict[str, str]:
    """Each sample table's text, by file name."""
    english = visit_table(VISITS, 1, gap=PLANTED_GAP)
    french = visit_table(VISITS, 2, gap=PLANTED_GAP, language="fr")
    french = french.replace({"female": "F", "male": "H", "north": "nord", "south": "sud", "harbour": "port"})
    return {
        "synthetic_scores.csv": score_table().to_csv(index=False, lineterminator="\n"),
        "synthetic_clock_scores.csv": clock_score_table().to_csv(index=False, lineterminator="\n"),
        "synthetic_triage.csv": english.to_csv(index=False, lineterminator="\n"),
        "synthetic_triage_dated.csv": two_years().to_csv(index=False, lineterminator="\n"),
        "synthetic_triage_fr.csv": french.rename(columns=FRENCH_NAMES).to_csv(
            index=False, sep=";", lineterminator="\n"
        ),
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name, text in sample_tables().items():
        (folder / name).write_bytes(text.encode())
    for name, image in sample_clocks():
        path = folder / "synthetic_clocks" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        image.save(path, optimize=True)
