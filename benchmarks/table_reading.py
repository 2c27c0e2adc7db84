"""CPU time and peak memory to turn the bytes of a CSV of synthetic visits into checked visits.

python -m benchmarks.table_reading
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from rater_audit.audits import triage
from rater_audit.files.table import read_table

SAMPLE = Path(__file__).parents[1] / "sample_data" / "synthetic_triage.csv"


def write(path: Path, rows: int) -> None:
    """Every note differs, and every patient comes twice."""
    visits = pd.read_csv(SAMPLE).sample(rows, replace=True, random_state=0, ignore_index=True)
    visits["patient_id"] = np.arange(rows) // 2
    visits["note"] += " Visit " + visits.index.astype(str)
    visits.to_csv(path, index=False)


def measure(path: Path) -> str:
    data, seconds = path.read_bytes(), []
    for _ in range(3):
        start = time.process_time()
        table = read_table(data, path.name)
        rows = len(triage.settle([table], triage.TriageOptions()).ready(triage.TriageOptions()).level)
        seconds.append(time.process_time() - start)
        del table
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024  # in MB, on Linux
    return (
        f"{rows:,} visits, {len(data) / 1024**2:.0f} MB: {min(seconds):.2f} s of CPU, {peak:,} MB at the peak"
    )


if __name__ == "__main__":
    # A process for each step, so that the peak is the reader's own.
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for size in (14_000, 140_000, 1_400_000):
            pool.submit(write, Path(folder, "visits.csv"), size).result()
            print(pool.submit(measure, Path(folder, "visits.csv")).result())
