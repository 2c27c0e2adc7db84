"""Proposes what follows from a rubric, and the rubric that the names of NHATS's columns imply."""

import re
from dataclasses import replace

from rater_audit.files.spelling import squeeze
from rater_audit.study.model import Study
from rater_audit.study.rubrics import RUBRICS

# A score column of the National Health and Aging Trends Study. Those ending in "dlnn" come from a neural network.
NHATS_SCORES = re.compile(r"cg(?P<round>\d+)dclk(?:draw|(?P<by_model>dlnn))")


def with_rubric_scale(study: Study) -> Study:
    """The study with its rubric's scale and direction, as far as it states none."""
    if not study.rubric:
        return study
    scale = study.scale or study.rubric.scale
    is_plain_range = scale.worst == "low" and not scale.names  # as a study file or the page writes any scale
    directed = replace(scale, worst=study.rubric.scale.worst) if is_plain_range else scale
    return study.replace(scale=scale, worst=study.worst or directed.worst_label)


def with_nhats(study: Study) -> Study:
    """The study with what NHATS's names say of a reference: its round, who made it, and its rubric."""
    nhats = RUBRICS["nhats"]
    for title in study.titles("reference"):
        if match := NHATS_SCORES.fullmatch(squeeze(title)):
            said = {"nhats_round": int(match["round"]), "made_by_model": bool(match["by_model"])}
            study = study.with_column(title, **said | study.column(title).stated())
            if not study.rubric and study.scale in (None, nhats.scale) and study.worst in (None, "0", "low"):
                study = study.replace(rubric=nhats)
    return with_rubric_scale(study)
