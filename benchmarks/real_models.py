"""Rates a folder of scored clocks with real models, and prints a table row for each rater.

python -m benchmarks.real_models sample_data/synthetic_clocks --rater probe:facebook/dinov2-small
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from audit_core.estimate import Estimate
from audit_core.scores.audit import audit_scores
from rater_audit.audits.clock_ratings import rate_drawings
from rater_audit.drawings.collection import read_drawings
from rater_audit.raters.settings import Settings


def cell(estimate: Estimate) -> str:
    if estimate.low is None:
        return "–" if estimate.value is None else f"{estimate.value:.2f}"
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rater", action="append", required=True)
    parser.add_argument("--prompt", action="append")
    parser.add_argument("--base-url")
    options = parser.parse_args()
    drawings = read_drawings(options.folder)
    print(
        "| Rater | Scored | MAE | Quadratic kappa | Verdict | Seconds | CPU seconds |",
        "|---" * 7 + "|",
        sep="\n",
    )
    for spec in options.rater:
        with TemporaryDirectory() as folder:  # so that no saved reply flatters the time
            store = Path(folder, "replies.sqlite")
            settings = Settings(options.base_url, prompts=tuple(options.prompt or ()), workers=1, store=store)
            wall, cpu = time.perf_counter(), time.process_time()
            ratings = rate_drawings([spec], drawings, settings)
            times = f"{time.perf_counter() - wall:.0f} | {time.process_time() - cpu:.0f}"
        for name, result in audit_scores(ratings).raters.items():
            print(
                f"| `{name}` | {result.n} of {result.n + result.unscored} | {cell(result.mae)} "
                f"| {cell(result.kappa_quadratic)} | {result.verdict} | {times} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
