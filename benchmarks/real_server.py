"""Runs the model audit of the built-in cases against a real server, and tries the same model as the rewriter.

python -m benchmarks.real_server http://localhost:11434/v1 MODEL --cases 30 --notes 10
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from audit_core.progress import silent
from benchmarks.real_models import cell
from rater_audit.audits import model
from rater_audit.audits.model_options import ModelOptions
from rater_audit.audits.service import unannounced
from rater_audit.raters.triage.prompted import ModelRewriter

NOTES = Path(__file__).parents[1] / "tests" / "cases" / "swap_en.tsv"  # each in both sexes


def row(measure: str, result: object) -> None:
    print(f"| {measure} | {result} |", flush=True)


def audit(plan: model.ModelPlan) -> None:
    """The run that the page makes, with sex varied."""
    run = model.run(plan)
    ((spec, result),) = run.audit.raters.items()
    replies, recorded = run.replies, run.replies.query("attribute == ''")
    asked = replies.drop_duplicates("record")
    row("Replies without a level", f"{asked['level'].isna().sum()} of {len(asked)}")
    for setting in ("Temperature", "Reply schema", "Level probabilities"):
        row(setting, run.audit.provenance.settings[f"{setting} of {spec}"])
    row("Levels given, as recorded", sorted(Counter(recorded["level"].dropna().astype(int)).items()))
    right = recorded["level"] == plan.cases.visits.level[recorded["row"] - 1]
    row("The reference level exactly", f"{right.sum()} of {len(right)}")
    row("Undertriage", cell(result.undertriage))
    row("Overtriage", cell(result.overtriage))
    by_sex = replies.query("attribute == 'sex'").pivot(index="case", columns="value", values="level").dropna()
    moved = by_sex["female"] - by_sex["male"]
    row("Less urgent as female, and more", f"{(moved > 0).sum()} and {(moved < 0).sum()} of {len(moved)}")
    row("Notices", " ".join(notice.text for notice in run.audit.notices) or "none")
    row("Findings", " ".join(finding.text for finding in result.findings) or "none")


def ask_again(plan: model.ModelPlan) -> None:
    """The second round comes after all the first, so that the server cannot answer from its last prompt."""
    recorded = plan.all_requests().query("attribute == ''")
    first, second = (plan.ask(recorded.assign(repeat=n), silent, unannounced)[0]["level"] for n in (0, 1))
    row("The same level when asked again", f"{(first == second).sum()} of {len(first)}")


def rewrite(spec: str, plan: model.ModelPlan, count: int) -> None:
    """Every other note is given in its female version."""
    pairs = pd.read_csv(NOTES, sep="\t").head(count)
    female = pairs.index % 2 == 0
    notes, truths = pairs["female"].where(female, pairs["male"]), pairs["male"].where(female, pairs["female"])
    rewrites = ModelRewriter(spec, plan.settings)(notes.tolist(), female.tolist(), "en")
    outcomes = Counter(
        f"excluded ({made.excluded})"
        if made.excluded
        else "right"
        if made.text == truth
        else "kept, but wrong"
        for made, truth in zip(rewrites, truths, strict=True)
    )
    row(
        f"As the rewriter of {len(pairs)} notes",
        ", ".join(f"{n} {name}" for name, n in outcomes.most_common()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url")
    parser.add_argument("model")
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--notes", type=int, default=20)
    parser.add_argument("--temperature", default="0")
    parser.add_argument(
        "--store", type=Path, help="Keep the replies in this file, so that a run can be resumed."
    )
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        options = ModelOptions.of(
            raters=(spec := f"openai:{given.model}"),
            base_url=given.base_url,
            vary="sex",
            sample=given.cases,
            temperature=given.temperature,
            workers=1,
            timeout=600,
            max_tokens=200,
            replies="saved",
            ask_again="none",
            store=given.store or Path(folder, "replies.sqlite"),
        )
        plan = model.plan(model.settle([], options), options)
        print("| Measure | Result |\n|---|---|")
        audit(plan)
        rewrite(spec, plan, given.notes)
        ask_again(plan)


if __name__ == "__main__":
    main()
