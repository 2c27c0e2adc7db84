"""Facts about an audit that the methods paragraph, the dossier, the slides and the presenters all give."""

from typing import NamedTuple

from audit_core.comparison.figures import AnyAudit
from audit_core.scale import Scale
from audit_core.scores.results import RaterResult, ScoreAudit
from audit_core.scores.screening import cut_at
from audit_core.scores.words import level_span
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import AttributeGroup, SwapAudit
from rater_audit.text import counted

MODEL_LABELLED = "The reference levels are model-labelled, and no clinician has reviewed them."
MODEL_LIMIT = (
    "This describes how the model answered for these cases. It does not show that it is safe to use."
)
INVENTED_CASE = "built-in, invented case"


class Misses(NamedTuple):
    """Of the cases that the reference puts at a cut-off or past it, how many a rater missed."""

    missed: int
    scored: int
    unscored: int


def misses_of(result: RaterResult, scale: Scale, cutoff: int) -> Misses:
    """A case is missed if the rater's score lies on the milder side of the cut-off."""
    scored, sensitivity, _ = cut_at(result, scale, cutoff)
    place = cutoff - scale.low
    past_it = result.by_level[: place + 1] if scale.worst == "low" else result.by_level[place:]
    return Misses(
        scored - round((sensitivity.value or 0) * scored), scored, sum(each.unscored for each in past_it)
    )


def size_of(audit: AnyAudit) -> str:
    """How much was audited, such as `600 drawings`."""
    if isinstance(audit, SwapAudit):
        return counted(audit.pairs, "visit")
    if isinstance(audit, PairedAudit):
        return counted(audit.items, "item")
    return counted(audit.cases, audit.provenance.noun if isinstance(audit, ScoreAudit) else "case")


def reference_of(audit: ScoreAudit | ModelAudit | SwapAudit) -> str:
    """What a rater's accuracy is measured against, such as `the scores in “expert”`."""
    if isinstance(audit, ModelAudit) and audit.model_labelled:
        return "model-labelled levels that no clinician has reviewed"
    if isinstance(audit, ScoreAudit) and audit.panel:
        return f"the median of a panel of {len(audit.panel.members)}"
    setting = audit.provenance.setting
    if column := setting("reference") or setting("expert") or setting("level"):
        said = f"the {'scores' if isinstance(audit, ScoreAudit) else 'levels'} in “{column}”"
        by_a_model = any(notice.code == "model_reference" for notice in audit.notices)
        return f"{said}, which are reported to be made by a model" if by_a_model else said
    return "the scores in the folders' names" if setting("scores") else "a set of given scores"


def reference_caution(audit: ModelAudit) -> str:
    """The sentence that goes with any figure on accuracy against model-labelled levels; "" for other levels."""
    return MODEL_LABELLED if audit.model_labelled else ""


def scale_of(audit: AnyAudit) -> str:
    """The levels, and the worse end if that is known: `1–5, where 1 is the most urgent`."""
    scale = audit.scale
    if isinstance(audit, ScoreAudit) and not audit.direction_known:
        return str(scale)
    worst = "worst" if isinstance(audit, ScoreAudit) and not audit.triage else "most urgent"
    return f"{scale}, where {scale.worst_label} is the {worst}"


def most_urgent_note(audit: ModelAudit | PairedAudit) -> str:
    """Which way the scale is taken to run, as a sentence."""
    return f"Level “{audit.scale.worst_label}” is taken as the most urgent."


def period_of(audit: AnyAudit) -> str:
    """When the data are from, such as `2025-01 to 2025-08`; "" if that was not recorded."""
    return " to ".join(dict.fromkeys(audit.provenance.data_span))


def levels_down_to(scale: Scale, level: int) -> str:
    """The levels from the worst one to this one: `level 1`, `levels 1–2`."""
    first, last = sorted((level - scale.low, 0 if scale.worst == "low" else scale.size - 1))
    return f"{'level' if first == last else 'levels'} {level_span(scale, first, last)}"


def groups_of(audit: PairedAudit) -> dict[tuple[str, str], AttributeGroup]:
    """Every group, by its attribute and its label. An audit with `by` has them in its parts."""
    return {
        (name, label): group
        for name, found in audit.attributes.items()
        for label, group in found.groups.items()
    }


def unscored_and_asked(audit: PairedAudit) -> tuple[int, int]:
    """Over all comparisons, how many versions have no level, and how many there are."""
    counts = [
        each.refusals for part in audit.parts.values() for each in groups_of(part).values() if each.refusals
    ]
    unscored = sum(each.unscored + each.comparator_unscored for each in counts)
    return unscored, sum(each.asked + each.comparator_asked for each in counts)
