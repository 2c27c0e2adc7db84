"""Where every row went, the method and its limits, and what a repeat needs."""

import pandas as pd

from audit_core.cases import SEXES, Provenance
from audit_core.inputs.names import counted
from audit_core.ordinal.results import ScoreAudit
from audit_core.present.blocks import Column, Grid, Section, Text
from audit_core.present.swap_sentences import LIMIT
from audit_core.swap.results import SwapAudit

Audit = ScoreAudit | SwapAudit
SYNTHETIC = "Synthetic data: generated for demonstration, and no evidence about any real rater or patient."
PUBLISHED = {
    "ends": "Zhang et al. 2026 (arXiv:2605.16386) had models score clock drawings from 0 to 5. GPT-5 missed by 0.67 "
    "levels on average and was within one level 92% of the time; a fine-tuned ViT reached 0.52 and 91%. The totals "
    "look alike, but the language models pulled scores to the middle.",
    "sexes": "Guerra-Adames et al. 2026 (doi:10.1038/s41746-026-03090-7) found the female version more likely to get "
    "the less urgent score by 1.1% (95% CI 0.9 to 1.3) in over 140,000 French visits, and by 2.2% (1.7 to 2.7) in "
    "MIMIC-IV. They stress that this describes documentation, not bedside behaviour.",
}

_SCORES = {
    "Method": (
        "Each rater is compared with the reference. It avoids the ends if its scores spread clearly less than "
        "the reference's and it gives both ends too seldom. A slope below 1 is not enough, since noise alone "
        "causes one. Failing that, it is shifted if its mean error is clearly not zero. Intervals come from "
        "1,000 resamples of the cases, or of whole patients where they repeat; shares use Wilson's interval.",
        "A fractional score goes to the nearest level, and a half goes away from the middle. A missing, refused "
        "or out-of-scale score is counted as unscored and never filled in.",
    ),
    "Limits": (
        "The reference is taken as right, though it has errors of its own. The findings hold for cases like these, "
        "and for these prompts and model versions. No clear bias is not proof of none: see what the intervals allow.",
    ),
}
_SWAP = {
    "Method": (
        "Each visit gets a counterpart in which only the patient's sex, or the chosen field, is changed. Visits with "
        "no counterpart are left out and counted. Both versions are scored by the same rater. An emulator is a model "
        "trained to give the recorded levels, and scores only patients that it was not trained on. The verdict "
        "follows the 95% interval of the mean shift.",
    ),
    "Limits": (
        "The swap holds still only what was recorded. If something that justly affects the level goes with sex and "
        "is not in the record, it shows here as a gap; so does a symptom or measurement that truly means something "
        "different in women and men. A bias already written into the notes does not show. Only two sexes are compared.",
    ),
}


def title(audit: Audit) -> str:
    if isinstance(audit, ScoreAudit):
        return "Does the rater avoid the ends of the scale?"
    if audit.arms == SEXES:
        return "Is the same patient rated differently as a woman and as a man?"
    return f"Is the same case rated differently as “{audit.arms[0]}” and as “{audit.arms[1]}”?"


def standing_notes(audit: Audit) -> list[str]:
    """What must be seen wherever any part of the result is."""
    provenance = audit.provenance
    return [
        *[SYNTHETIC] * provenance.synthetic,
        *provenance.cautions,
        *[LIMIT] * isinstance(audit, SwapAudit),
    ]


def stamp(audit: Audit) -> str:
    """Closes the caption of a figure that leaves the page."""
    size = (
        counted(audit.cases, audit.provenance.noun)
        if isinstance(audit, ScoreAudit)
        else f"{counted(audit.pairs, 'pair')} scored by {audit.rater}"
    )
    marks = [note for note in standing_notes(audit) if note in (SYNTHETIC, LIMIT)]
    return " ".join([f"Data: {source_names(audit.provenance)}, {size}.", *marks])


def source_names(provenance: Provenance) -> str:
    return " + ".join(source.name for source in provenance.sources)


def rows(audit: Audit) -> Section:
    if isinstance(audit, ScoreAudit):
        noun, used, left_out = audit.provenance.noun, audit.cases, audit.left_out
        kept = "audited"
    else:
        noun, used, left_out, kept = "row", audit.pairs, audit.excluded, "scored as pairs"
    finding = f"Of {counted(audit.rows, noun)} read, {used:,} were {kept} and {audit.rows - used:,} left out."
    if reference := audit.provenance.settings.get("reference"):
        finding += f" The reference is “{reference}”."
    fates = {kept.capitalize(): used} | {f"Left out: {reason}": count for reason, count in left_out.items()}
    table = [[fate, f"{count:,}", f"{count / audit.rows:.1%}"] for fate, count in fates.items()]
    blocks: Column = [
        Grid("Where every row went", pd.DataFrame(table, columns=["Outcome", "Number", "Share"]))
    ]
    if isinstance(audit, ScoreAudit) and any(r.unscored or r.rounded for r in audit.raters.values()):
        table = [
            [name, *(f"{n:,}" for n in (r.n, r.rounded, r.unscored - r.out_of_scale, r.out_of_scale))]
            for name, r in audit.raters.items()
        ]
        columns = ["Rater", "Scored", "Of those, rounded", "No score", "Outside the scale"]
        blocks.append(Grid("What each rater gave", pd.DataFrame(table, columns=columns)))
    blocks += [Text(note) for note in audit.provenance.notes]
    return Section("Where every row went", finding, [[blocks]])


def method(audit: Audit) -> Section:
    provenance = audit.provenance
    blocks: Column = []
    for heading, paragraphs in (_SCORES if isinstance(audit, ScoreAudit) else _SWAP).items():
        blocks += [Text(heading, "heading"), *map(Text, paragraphs)]
    facts = [
        *((f"SHA-256 of {source.name}", source.sha256) for source in provenance.sources),
        *((name[:1].upper() + name[1:], value) for name, value in provenance.settings.items()),
        ("Seed", str(audit.seed)),
        ("Rater Audit version", provenance.version),
    ]
    blocks.append(Grid("To repeat this audit", pd.DataFrame(facts, columns=["Setting", "Value"])))
    return Section("Method and limits", "This is an audit tool, not a diagnostic device.", [[blocks]])
