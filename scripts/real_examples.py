"""Rebuilds the two real examples in sample_data/ from their sources. Both hold aggregates only.

Run: python -m scripts.real_examples COUNTS.csv ed2019_sas.zip
COUNTS.csv has the columns reference, predicted, count and condition. The sources: sample_data/README.md.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

import audit_core
from rater_audit import saved
from rater_audit.storage import store_file

SAMPLES = Path(__file__).parents[1] / "sample_data"
NHAMCS = "Real US emergency visits: NHAMCS 2019, National Center for Health Statistics."


def gpt4o_counts(source: str) -> None:
    """One prompt only: the other one scored the same 60 clocks, which would then count twice."""
    counts = pd.read_csv(source).query("condition == 'image_only'").rename(columns={"predicted": "GPT-4o"})
    table = counts.groupby(["reference", "GPT-4o"], as_index=False)["count"].sum()
    store_file(SAMPLES / "gpt4o_clock_counts.csv", table.to_csv(index=False).encode())


def nhamcs_audit(source: str) -> None:
    audit = audit_core.audit_triage(source, attributes={"RACERETH": "White"}, outcomes=["ADMITHOS"])
    sources = (replace(audit.provenance.sources[0], name="NHAMCS 2019", credit=NHAMCS),)
    credited = replace(audit, provenance=replace(audit.provenance, sources=sources))
    store_file(SAMPLES / "nhamcs_2019.audit.json", saved.dump(credited))


if __name__ == "__main__":
    gpt4o_counts(sys.argv[1])
    nhamcs_audit(sys.argv[2])
