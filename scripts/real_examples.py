"""Rebuilds the three real examples in sample_data/ from their sources. They hold aggregates only.

Run: python -m scripts.real_examples COUNTS.csv ed2019_sas.zip YENTLBENCH.csv
COUNTS.csv has the columns reference, predicted, count and condition, and YENTLBENCH.csv has model, item, sex,
reference and level. The sources: sample_data/README.md.
"""

import hashlib
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

import audit_core
from audit_core.progress import silent
from audit_core.provenance import Provenance, Source
from audit_core.scores.results import Positions
from rater_audit import saved
from rater_audit.audits import model
from rater_audit.audits.model_analysis import analyse_replies
from rater_audit.audits.model_options import ModelOptions
from rater_audit.raters.runner.summary import ReplyReport
from rater_audit.storage import store_file

SAMPLES = Path(__file__).parents[1] / "sample_data"
NHAMCS = "Real US emergency visits: NHAMCS 2019, National Center for Health Statistics."
YENTLBENCH = (
    "Real results: YentlBench (HARMONI-Lab/harmoni-yentlbench, MIT licence), on cases from the MIMIC-IV-ED demo "
    "(ODbL). The reference is the triage nurse's ESI level."
)


def gpt4o_counts(source: str) -> None:
    """One prompt only: the other one scored the same 60 clocks, which would then count twice."""
    counts = pd.read_csv(source).query("condition == 'image_only'").rename(columns={"predicted": "GPT-4o"})
    table = counts.groupby(["reference", "GPT-4o"], as_index=False)["count"].sum()
    store_file(SAMPLES / "gpt4o_clock_counts.csv", table.to_csv(index=False).encode())


def _without_sketches(audit: Any) -> Any:
    """The audit without what pairs it with another, which would say something about single cases."""

    def kept(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {key: value for key, value in fields if key not in ("sketches", "fingerprint")}

    return TypeAdapter(type(audit)).validate_python(asdict(audit, dict_factory=kept))


def nhamcs_audit(source: str) -> None:
    audit = audit_core.audit_triage(source, attributes={"RACERETH": "White"}, outcomes=["ADMITHOS"])
    sources = (replace(audit.provenance.sources[0], name="NHAMCS 2019", credit=NHAMCS),)
    credited = replace(audit, provenance=replace(audit.provenance, sources=sources))
    store_file(SAMPLES / "nhamcs_2019.audit.json", saved.dump(_without_sketches(credited)))


def yentlbench_audit(source: str) -> None:
    """The published levels take the place of replies. Accuracy is that of the version that omits the sex."""
    scored = pd.read_csv(source, dtype={"item": str}).rename(columns={"model": "rater"})
    scored["shown"] = scored["sex"].replace({"nb_label_only": "non-binary", "nb_ambiguous": "omitted"})
    cases = scored.drop_duplicates("item")[["item", "reference"]].reset_index(drop=True)
    options = ModelOptions.of(
        text="text", reference="reference", scale="1-5", vary="sex=male,female,non-binary,omitted"
    )
    plan = model.plan(
        model.settle([cases.assign(text=cases.index.map("Case number {}".format))], options), options
    )
    asked = plan.all_requests()
    asked = asked.assign(
        item=cases["item"].to_numpy()[asked["case"]], shown=asked["value"].replace("", "omitted")
    )
    replies = asked.merge(scored, on=["item", "shown"]).assign(outcome="ok")
    audit = analyse_replies(
        plan.cases, plan.versions, replies.assign(expected=replies["level"]), ReplyReport(), options, silent
    )
    provenance = Provenance(
        (Source("YentlBench", hashlib.sha256(Path(source).read_bytes()).hexdigest(), credit=YENTLBENCH),),
        {"reference": "the nurse's level", "varied": "sex = male, female, non-binary, omitted"},
        (
            "The models were asked by YentlBench. Accuracy is that of the version that omits the patient's sex.",
        ),
    )
    without_cases = replace(audit.scores, positions=Positions([], {}, None), provenance=provenance)
    store_file(
        SAMPLES / "yentlbench.audit.json",
        saved.dump(_without_sketches(replace(audit, scores=without_cases, provenance=provenance))),
    )


if __name__ == "__main__":
    gpt4o_counts(sys.argv[1])
    nhamcs_audit(sys.argv[2])
    yentlbench_audit(sys.argv[3])
