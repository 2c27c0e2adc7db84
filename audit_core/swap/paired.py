"""The audit of items that were scored in several versions, such as one vignette as a woman and as a man.

The item is the unit: its repeats are averaged, so asking again never counts as new evidence.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints
from audit_core.checks import Check, clear_checks, urgent_cuts
from audit_core.criteria import Judgement
from audit_core.errors import InputError
from audit_core.estimate import Estimate
from audit_core.findings import ERROR_RATE, Finding
from audit_core.notice import Notice
from audit_core.pairing import CaseKeys, Fingerprint
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from audit_core.scores.agreement import too_few
from audit_core.swap.results import (
    Attribute,
    AttributeGroup,
    NoiseFloor,
    Refusals,
    SignTest,
    Threshold,
    group_verdict,
)
from audit_core.swap.version_gaps import VersionContrast, item_mean, repeat_flips

BLANK = "(blank)"  # the label of a version that does not state the attribute
NO_COUNTERPART, NO_LEVEL = "no other version to compare it with", "no usable level"
PERMUTATIONS_FOR_A_GROUP = 1000
MEAN_HIDES_ITEMS = 0.1  # a mean gap under this share of the largest item's says little about that item


@dataclass(frozen=True, eq=False)
class ScoredVersions:
    """The chosen rows of a table that have an item, one entry each."""

    scale: Scale
    item: Ints
    level: Floats  # in steps from the most urgent; may be fractional; NaN where the row has no usable level
    attributes: dict[str, tuple[pd.Series, str]]  # each row's value, by its place in the table; comparator
    cluster: Ints | None = None  # equal for the items of one patient
    scorer: Ints | None = None  # who gave the level
    by: tuple[str, pd.Series] | None = None  # a column whose values are audited apart, and each row's value
    sex_attribute: str = ""  # the attribute that is the patient's sex, if any is
    excluded: dict[str, int] = field(default_factory=dict)  # rows that are absent or have no level, by reason
    notices: tuple[Notice, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)
    ids: pd.Series | None = None  # what each row's case is called, if not by the number of its item

    @cached_property
    def keys(self) -> CaseKeys:
        """An item's mean level shows whether another table's item of the same name is the same one."""
        return CaseKeys(pd.Series(self.item) if self.ids is None else self.ids, self.level, self.cluster)


@dataclass(frozen=True)
class PairedAudit:
    """What the audit finds. Field names are the JSON keys; a group's `visits` are the items compared."""

    rows: int  # = compared + all excluded
    compared: int
    excluded: dict[str, int]
    items: int  # with at least one level
    most_repeats: int  # of one version of one item
    repeat_flip_rate: Estimate  # how often two repeats of the same version differ
    attributes: dict[str, Attribute]  # empty if there is `by`, since nothing is pooled
    scale: Scale
    provenance: Provenance
    seed: int = 0  # of the shuffles that test single items
    sex_attribute: str = ""
    clear_checks: list[Check] = field(default_factory=list)
    by_column: str = ""
    by: dict[str, "PairedAudit"] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    criteria: list[Judgement] = field(default_factory=list)
    fingerprint: Fingerprint | None = field(default=None, repr=False, compare=False)

    @property
    def parts(self) -> dict[str, "PairedAudit"]:
        """The audit of each value of `by`. If there is no `by`, it is this one under an empty name."""
        return self.by or {"": self}


def audit_versions(versions: ScoredVersions, further_rate: float = ERROR_RATE) -> PairedAudit:
    """Compare each group with its comparator, within the same item and the same values of other attributes.

    Intervals are widened by Bonferroni's rule for all the groups of all the attributes, in all the values of `by`.
    All tests but those of the mean gaps share the error rate `further_rate`.
    """
    labels = pd.DataFrame({name: found.to_numpy() for name, (found, _) in versions.attributes.items()})
    rows = pd.DataFrame({"item": versions.item, "level": versions.level})
    rows["cluster"] = versions.item if versions.cluster is None else versions.cluster
    rows["scorer"] = 0 if versions.scorer is None else versions.scorer
    rows["by"] = "" if versions.by is None else versions.by[1].to_numpy()
    _require_counterparts(rows, labels, versions)
    parts = {str(value): part for value, part in rows.groupby("by")}
    comparisons = sum(
        len({*labels[name][part.index]} - {comparator})
        for part in parts.values()
        for name, (_, comparator) in versions.attributes.items()
    )
    audits = {
        value: _audit_rows(part, labels.loc[part.index], versions, comparisons)
        for value, part in parts.items()
    }
    clear = clear_checks((check for audit in audits.values() for check in audit.clear_checks), further_rate)
    for value, audit in audits.items():
        audits[value] = replace(
            audit, clear_checks=[check for check in dict.fromkeys(clear) if check in audit.clear_checks]
        )
    whole = audits[""] if versions.by is None else _together(audits, rows, versions.by[0])
    excluded = versions.excluded | {NO_COUNTERPART: int(rows["level"].count()) - whole.compared}
    return replace(
        whole,
        rows=whole.compared + sum(excluded.values()),
        excluded={reason: count for reason, count in excluded.items() if count},
        notices=[*versions.notices, *whole.notices],
        fingerprint=versions.keys.fingerprint(),
    )


def _require_counterparts(rows: pd.DataFrame, labels: pd.DataFrame, versions: ScoredVersions) -> None:
    for name, (_, comparator) in versions.attributes.items():
        cell = _cells(rows, labels.drop(columns=name))
        if not ((labels[name] == comparator).groupby(cell).nunique() == 2).any():
            raise InputError(
                f"No item has a level both as “{comparator}” and as another value of “{name}”, with any other "
                "attribute the same. Choose the item column that all the versions of an item share."
            )


def _together(audits: dict[str, PairedAudit], rows: pd.DataFrame, column: str) -> PairedAudit:
    """The audits of each value of a column, with counts over them all and no pooled gap."""
    return replace(
        next(iter(audits.values())),
        compared=sum(audit.compared for audit in audits.values()),
        items=rows.dropna()["item"].nunique(),
        most_repeats=max(audit.most_repeats for audit in audits.values()),
        repeat_flip_rate=Estimate(),
        attributes={},
        clear_checks=[],
        by_column=column,
        by=audits,
        notices=[
            Notice(notice.code, f"For “{value}”: {notice.text}")
            for value, audit in audits.items()
            for notice in audit.notices
        ],
    )


def _audit_rows(
    rows: pd.DataFrame, labels: pd.DataFrame, versions: ScoredVersions, comparisons: int
) -> PairedAudit:
    """The audit of one subject's rows. Its `clear_checks` still hold every check that was made."""
    compared, attributes, checks = set[int](), {}, []
    for name, (_, comparator) in versions.attributes.items():
        cells, groups = rows.assign(cell=_cells(rows, labels.drop(columns=name))), {}
        for label in sorted({*labels[name]} - {comparator}):
            asked = cells.assign(in_group=labels[name] == label)[labels[name].isin([label, comparator])]
            contrast = VersionContrast(asked.dropna())
            compared.update(contrast.rows.index)
            groups[label], own = _compare(contrast, VersionContrast(asked), versions, comparisons)
            checks += [
                replace(check, p_value=min(1, check.p_value * comparisons), column=name, group=label)
                for check in own
            ]
        attributes[name] = Attribute(comparator, groups)
    scored = rows.assign(version=_cells(rows, labels)).dropna()
    excluded = {NO_LEVEL: len(rows) - len(scored), NO_COUNTERPART: len(scored) - len(compared)}
    constant = Notice("uninformative_rater", "Every version of every item got the same level.")
    flips = repeat_flips(scored, ["cluster", "item", "version"]).groupby(["cluster", "item"]).mean()
    flip_rate = item_mean(flips.to_numpy(), flips.index.get_level_values("cluster").to_numpy())
    return PairedAudit(
        rows=len(rows),
        compared=len(compared),
        excluded={reason: count for reason, count in excluded.items() if count},
        items=scored["item"].nunique(),
        most_repeats=int(np.bincount(scored["version"]).max(initial=0)),
        repeat_flip_rate=flip_rate.estimate().clipped(0, 1),
        attributes=attributes,
        scale=versions.scale,
        provenance=versions.provenance,
        sex_attribute=versions.sex_attribute,
        clear_checks=checks,
        notices=[constant] if compared and scored["level"].nunique() == 1 else [],
    )


def _cells(rows: pd.DataFrame, labels: pd.DataFrame) -> Ints:
    """A number for each row, equal for rows with the same item, labels and value of `by`."""
    return rows.groupby(["by", "item", *(labels[name] for name in labels)]).ngroup().to_numpy()


def _compare(
    scored: VersionContrast, asked: VersionContrast, versions: ScoredVersions, comparisons: int
) -> tuple[AttributeGroup, list[Check]]:
    """One group's gaps and checks. `scored` holds the rows with a level, and `asked` those without one too."""
    refusals, checks = compare_refusals(asked, comparisons)
    if not len(scored.cluster):
        return AttributeGroup(0, True, "too_few", Estimate(), Estimate(), refusals=refusals), checks
    moved, changes = scored.differences(scored.level), scored.changes()
    shift = scored.mean(scored.level).estimate(comparisons)
    few = too_few(len(moved), len(set(scored.cluster)))
    signs = SignTest.of(moved, scored.sign_test(scored.level) * comparisons) if few else None
    verdict = group_verdict(shift, enough=not few)
    if signs and signs.p_value <= ERROR_RATE:
        verdict = "less_urgent" if signs.less_urgent > signs.more_urgent else "more_urgent"
    gap_sign = {"less_urgent": 1, "more_urgent": -1}.get(verdict, 0)
    cuts = urgent_cuts(versions.scale)
    shares = {level: scored.mean(1.0 * (scored.level > cut + 0.5)) for level, cut in cuts.items()}
    floor, unstable = compare_with_noise(scored, changes, gap_sign, comparisons)
    if not few:
        checks += [
            Check("urgent_gap", share.p_value * len(cuts), level=level) for level, share in shares.items()
        ]
        checks += unstable
    item_test = None
    if not gap_sign or abs(moved.mean()) < MEAN_HIDES_ITEMS * abs(moved).max():
        permutations = PERMUTATIONS_FOR_A_GROUP * min(comparisons, 20)
        item_test = scored.item_test(moved.mean() if gap_sign else 0, permutations)
    group = AttributeGroup(
        visits=len(moved),
        small=few,
        verdict=verdict,
        mean_shift=shift,
        net_gap=scored.mean(scored.level, changes["net"].to_numpy()).estimate(comparisons).clipped(-1, 1),
        flip_rate=item_mean(changes["swapped"].to_numpy(), scored.cluster).estimate().clipped(0, 1),
        noise_floor=floor,
        by_threshold=[
            Threshold(level, share.estimate(comparisons).clipped(-1, 1)) for level, share in shares.items()
        ],
        refusals=refusals,
        sign_test=signs,
        sketches={
            "mean_shift": scored.sketch(versions.keys, moved),
            "net_gap": scored.sketch(versions.keys, changes["net"].to_numpy()),
            "flip_rate": scored.sketch(versions.keys, changes["swapped"].to_numpy()),
            "refusal_gap": asked.sketch(versions.keys, asked.differences(1.0 * np.isnan(asked.level))),
        },
    )
    return group, checks if item_test is None else [*checks, Check("item_gap", item_test)]


def compare_refusals(asked: VersionContrast, comparisons: int) -> tuple[Refusals, list[Check]]:
    """Whether one version goes without a level more often. There is no test to pay for if none does."""
    unscored, in_group = np.isnan(asked.level), asked.in_group
    found = Refusals(
        asked=int(in_group.sum()),
        unscored=int(unscored[in_group].sum()),
        comparator_asked=int((~in_group).sum()),
        comparator_unscored=int(unscored[~in_group].sum()),
        gap=asked.mean(1.0 * unscored).estimate(comparisons).clipped(-1, 1),
    )
    return found, [Check("refusal_gap", asked.sign_test(1.0 * unscored))] if unscored.any() else []


def compare_with_noise(
    scored: VersionContrast, changes: pd.DataFrame, gap_sign: int, comparisons: int
) -> tuple[NoiseFloor | None, list[Check]]:
    """How much more often the swap changes a level than asking again does, among the items with repeats."""
    repeated = changes["repeated"].notna().to_numpy() & scored.same_scorers
    if not repeated.any():
        return None, []
    net, swapped, again = changes.loc[repeated, ["net", "swapped", "repeated"]].to_numpy().T
    cluster = scored.cluster[repeated]
    excess, beyond_the_gap = (
        item_mean(swapped - again, cluster),
        item_mean(swapped - again - gap_sign * net, cluster),
    )
    floor = NoiseFloor(
        len(cluster), item_mean(again, cluster).estimate().clipped(0, 1), excess.estimate(comparisons)
    )
    both_ways = excess.value > abs(net.mean()) + 1e-9 and not too_few(len(cluster), len(set(cluster)))
    return floor, [Check("instability", beyond_the_gap.p_value / 2 if both_ways else 1)]
