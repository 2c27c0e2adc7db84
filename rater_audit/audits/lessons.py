"""Audits of simulated data with a planted fault, for the Learn page."""

import numpy as np
import pandas as pd

from audit_core.progress import Progress
from audit_core.scores.results import ScoreAudit
from audit_core.swap.results import SwapAudit
from rater_audit.audits import scores, triage
from rater_audit.files.table import from_frame
from rater_audit.synthetic.scores import simulate_rater, true_levels
from rater_audit.synthetic.visits import visit_table


def audit_simulated_rater(cases: int, pull: float, noise: float, shift: float, seed: int) -> ScoreAudit:
    """`pull` is the share of its distance from the middle that each score keeps."""
    rng = np.random.default_rng(seed)
    truth = true_levels(cases, rng)
    rater = simulate_rater(truth, rng, pull=pull, noise=noise, shift=shift)
    name = f"a simulation with a pull of {1 - pull:.0%}, noise {noise:g} and shift {shift:g}"
    table = from_frame(pd.DataFrame({"reference": truth, "simulated rater": rater}), name, synthetic=True)
    options = scores.ScoreOptions.of(raters="simulated rater", scale="0-5", reference_reliability=1)
    return scores.run(scores.settle([table], options), options).audit


def audit_simulated_visits(visits: int, gap: float, seed: int, progress: Progress) -> SwapAudit:
    """`gap` is the share of visits that are one level less urgent for a woman."""
    progress(0, 1, "Simulating visits")
    name = f"synthetic visits with a planted gap of {gap:.1%}"
    table = from_frame(visit_table(visits, seed, gap=gap), name, synthetic=True)
    options = triage.TriageOptions()
    return triage.run(triage.settle([table], options), options, progress).audit
