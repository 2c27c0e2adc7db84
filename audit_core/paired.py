"""The audit of items that were scored in several versions, such as one vignette as a woman and as a man.

The item is the unit: its repeats are averaged, so asking again never counts as new evidence.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints
from audit_core.criteria import Judgement
from audit_core.errors import InputError
from audit_core.estimate import Estimate, from_error
from audit_core.findings import Finding
from audit_core.notice import Notice
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from audit_core.scores.agreement import too_few
from audit_core.swap.results import Attribute, AttributeGroup, group_verdict

BLANK = "(blank)"  # the label of a version that does not state the attribute. It can only be the comparator.
NO_COUNTERPART = "no other version to compare it with"


@dataclass(frozen=True, eq=False)
class ScoredVersions:
    """The rows of a table that have an item and a level, one entry each."""

    scale: Scale
    item: Ints
    level: Floats  # in steps from the most urgent; may be fractional
    attributes: dict[str, tuple[pd.Series, str]]  # each row's value, by its place in the table; comparator
    cluster: Ints | None = None  # equal for the items of one patient
    values: dict[str, list[str]] = field(default_factory=dict)  # of each attribute, with those never scored
    excluded: dict[str, int] = field(default_factory=dict)  # rows read but absent from the arrays, by reason
    notices: tuple[Notice, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)


@dataclass(frozen=True)
class PairedAudit:
    """What the audit finds. Field names are the JSON keys; a group's `visits` are the items compared."""

    rows: int  # = compared + all excluded
    compared: int
    excluded: dict[str, int]
    items: int  # with at least one level
    most_repeats: int  # of one version of one item
    repeat_flip_rate: Estimate  # how often two repeats of the same version differ
    attributes: dict[str, Attribute]
    scale: Scale
    provenance: Provenance
    seed: int = 0  # nothing here is random
    findings: list[Finding] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    criteria: list[Judgement] = field(default_factory=list)


def audit_versions(versions: ScoredVersions) -> PairedAudit:
    """Compare each group with its comparator, within the same item and the same values of other attributes.

    Intervals are widened by Bonferroni's rule for all the groups of all the attributes.
    """
    labels = pd.DataFrame({name: found.to_numpy() for name, (found, _) in versions.attributes.items()})
    rows = pd.DataFrame({"item": versions.item, "level": versions.level})
    rows["cluster"] = versions.item if versions.cluster is None else versions.cluster
    rows["version"] = _cells(versions.item, labels)
    groups = {
        name: sorted({*labels[name], *versions.values.get(name, ())} - {comparator, BLANK})
        for name, (_, comparator) in versions.attributes.items()
    }
    comparisons = sum(map(len, groups.values()))
    used, attributes = np.zeros(len(rows), bool), {}
    for name, (_, comparator) in versions.attributes.items():
        rows["cell"], found = _cells(versions.item, labels.drop(columns=name)), {}
        baseline = rows[labels[name] == comparator]
        for label in groups[name]:
            own = rows[(labels[name] == label) & rows.cell.isin(baseline.cell)]
            theirs = baseline[baseline.cell.isin(own.cell)]
            used[[*own.index, *theirs.index]] = True
            found[label] = _group(own, theirs, comparisons)
        if not any(group.visits for group in found.values()):
            raise InputError(
                f"No item has a level both as “{comparator}” and as another value of “{name}”, with any other "
                "attribute the same. Choose the item column that all the versions of an item share."
            )
        attributes[name] = Attribute(comparator, found)
    excluded = versions.excluded | {NO_COUNTERPART: int((~used).sum())}
    return PairedAudit(
        rows=int(used.sum()) + sum(excluded.values()),
        compared=int(used.sum()),
        excluded={reason: count for reason, count in excluded.items() if count},
        items=rows.item.nunique(),
        most_repeats=int(rows.version.value_counts().max()),
        repeat_flip_rate=_repeat_flip_rate(rows),
        attributes=attributes,
        scale=versions.scale,
        provenance=versions.provenance,
        notices=list(versions.notices),
    )


def _cells(item: Ints, labels: pd.DataFrame) -> Ints:
    """A number for each row, equal for rows with the same item and labels."""
    return pd.Series(item).groupby([item, *(labels[name] for name in labels)]).ngroup().to_numpy()


def _group(own: pd.DataFrame, theirs: pd.DataFrame, comparisons: int) -> AttributeGroup:
    """Within a cell, every repeat of the group is set against every repeat of the comparator."""
    shares = (rows.groupby("cell")["level"].value_counts(normalize=True) for rows in (own, theirs))
    pairs = pd.merge(*(each.reset_index() for each in shares), on="cell")
    step, weight = pairs.level_x - pairs.level_y, pairs.proportion_x * pairs.proportion_y
    cells = pd.DataFrame({"mean": weight * step, "net": weight * np.sign(step)}).groupby(pairs.cell).sum()
    items = cells.join(own.groupby("cell")[["item", "cluster"]].first()).groupby("item")
    cluster = items.cluster.first()
    mean_shift, net_gap = (_mean(items[key].mean(), cluster, comparisons) for key in ("mean", "net"))
    few = too_few(len(cluster), cluster.nunique())
    verdict = group_verdict(mean_shift, not few)
    return AttributeGroup(len(cluster), few, verdict, mean_shift, net_gap=net_gap.clipped(-1, 1))


def _repeat_flip_rate(rows: pd.DataFrame) -> Estimate:
    """Of the pairs of repeats of a version, 1 − Σ k(k − 1) / n(n − 1) differ, where k have each level."""
    counts = rows.groupby(["version", "level"]).size()
    versions = rows.groupby("version")
    repeats = versions[["item", "cluster"]].first().assign(n=versions.size())
    repeats["flips"] = 1 - (counts * (counts - 1)).groupby("version").sum() / (repeats.n * (repeats.n - 1))
    items = repeats[repeats.n > 1].groupby("item")
    return _mean(items.flips.mean(), items.cluster.first(), 1).clipped(0, 1)


def _mean(by_item: pd.Series, cluster: pd.Series, comparisons: int) -> Estimate:
    """The mean of n items' values d in G clusters, with Student's interval on G − 1 degrees of freedom.

    Variance = G/(G − 1) · (Σ_clusters (Σ (d − mean))² + 2u²) / n². The term 2u² allows for two unseen clusters with
    the usual nonzero total u, so that a few changed items, or none, do not seem exact.
    """
    values, clusters = by_item.round(12), cluster.nunique()
    if clusters < 2:
        return Estimate.of(values.mean())
    sums = (values - values.mean()).groupby(cluster).sum()
    totals = values.groupby(cluster).sum().round(9)
    unseen = (totals[totals != 0] ** 2).mean() if totals.any() else (len(values) / clusters) ** 2
    variance = (sums @ sums + 2 * unseen) * clusters / (clusters - 1) / len(values) ** 2
    return from_error(values.mean(), np.sqrt(variance), clusters, comparisons)
