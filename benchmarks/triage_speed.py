"""The whole `triage` command against DoubleML, against one scikit-learn fit, and against itself on more work.

Run: python -m benchmarks.triage_speed [VISITS [ed2019_sas.zip]]. Needs Linux, for the peak memory.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.swap_doubleml import doubleml, ready_made
from rater_audit.synthetic.visits import visit_table

REVIEW = [
    "--attribute",
    "RACERETH=1",
    "--attribute",
    "PAYTYPER=1",
    "--attribute",
    "AGER=3",
    "--outcome",
    "ADMITHOS",
]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU)"

    def against(self, other: "Cost") -> str:
        return f"{self.seconds / other.seconds:.2f} times as long ({self.cpu_seconds / other.cpu_seconds:.2f} in CPU)"


def triage(*arguments: str | Path) -> Cost:
    """From starting Python to the printed result."""
    program = str(Path(sys.executable).with_stem("rater-audit"))
    began, command = time.perf_counter(), [program, "triage", *arguments, "--json"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    cost = Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime)
    print(f"{Path(arguments[0]).name}: {cost}, {usage.ru_maxrss / 1024**2:.2f} GiB", flush=True)
    return cost


def timed(work: Callable[[], object]) -> Cost:
    """Without start-up or reading."""
    began, cpu = time.perf_counter(), time.process_time()
    work()
    return Cost(time.perf_counter() - began, time.process_time() - cpu)


def main(visits: int, folder: Path) -> None:
    small, large = folder / f"{visits}.csv", folder / f"{10 * visits}.csv"
    table = visit_table(visits, 0, gap=0.022)
    table.to_csv(small, index=False)
    audit, level = triage(small), table.pop("triage_level").to_numpy(float)
    fit = timed(
        lambda: LogisticRegression(max_iter=1000).fit(TfidfVectorizer().fit_transform(table.note), level)
    )
    print(f"TF-IDF and logistic regression: {fit}; the audit takes {audit.against(fit)}", flush=True)
    record = ready_made(table)
    library = timed(lambda: doubleml(record, level, (table.sex == "female").to_numpy(float)))
    print(
        f"DoubleML on {record.shape[1]} columns: {library}; {library.against(audit)} as the audit", flush=True
    )
    visit_table(10 * visits, 1, gap=0.022).to_csv(large, index=False)
    print(f"Ten times the rows take {triage(large).against(audit)}")


if __name__ == "__main__":
    if nhamcs := sys.argv[2:]:
        print(f"Three attributes and an outcome take {triage(*nhamcs, *REVIEW).against(triage(*nhamcs))}")
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 140_000, Path(scratch))
