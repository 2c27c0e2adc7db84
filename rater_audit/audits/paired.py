"""Audits a table of items that were scored in several versions."""

from typing import Annotated

import pandas as pd

from audit_core.progress import Progress, silent
from audit_core.swap.paired import PairedAudit, ScoredVersions, audit_versions
from rater_audit.audits.options import Assignments, Column, Columns, Flag, Values, WrittenScale
from rater_audit.audits.service import Announce, unannounced
from rater_audit.audits.settle import (
    Settled,
    StudyOptions,
    settle_study,
    with_filters,
    with_missing,
    with_roles,
    with_scale,
)
from rater_audit.audits.tables import Tables
from rater_audit.files.table import Table
from rater_audit.report.paired_findings import with_paired_findings
from rater_audit.study.apply.paired import read_versions, with_exported_sex
from rater_audit.study.model import Study
from rater_audit.study.propose.paired import propose_paired


class PairedOptions(StudyOptions):
    AUDIT = "paired"

    item: Column = None
    """What was scored: the same for all versions of an item, or the ids that an export of pairs wrote."""
    attributes: Annotated[Assignments, Flag("--attribute", "COL=COMPARATOR")] = ()
    """What differs between versions, and the value that the others are compared with."""
    level: Column = None
    """The level that each version got."""
    most_urgent: Annotated[str | None, Flag(metavar="LEVEL")] = None
    """The end of the scale that is most urgent."""
    scale: Annotated[WrittenScale | None, Flag(metavar="1-5")] = None
    """From the most urgent level to the least: 1-5, or emergency,doctor,self-care."""
    by: Column = None
    """Audit each value of this column, such as each model, apart."""
    pool: Columns = None
    """Audit the rows with different values of this column, such as several prompts, together."""
    scorer: Column = None
    """Who gave each level. A scorer who saw only one version counts as one piece of evidence."""
    cluster: Column = None
    """Items that share this column's value, such as a patient id, are not independent."""
    where: Assignments = ()
    """Keep only the rows where a column holds this value, such as one model's."""
    missing: Values = None
    """A code that means no value. COL=VALUE holds for one column."""

    def as_study(self, table: Table) -> Study:
        study = with_filters(with_missing(super().as_study(table), table, self.missing), table, self.where)
        study = with_roles(
            study,
            table,
            item=self.item,
            attribute=[name for name, _ in self.attributes] or None,
            level=self.level,
            by=self.by,
            scorer=self.scorer,
            patient=None if self.item and self.cluster == self.item else self.cluster,
        )
        for name, comparator in self.attributes:
            study = study.with_column(table.column(name), comparator=comparator.strip())
        study = study.with_role("condition", map(table.column, filter(None, self.pool or ())))
        return with_scale(study, self.scale, self.most_urgent)


def settle(tables: Tables, options: PairedOptions) -> Settled[ScoredVersions]:
    """The table with its study, and its scored versions unless a question is open."""
    return settle_study(tables, options, propose_paired, read_versions, prepare=with_exported_sex)


def run(
    settled: Settled[ScoredVersions],
    options: PairedOptions,
    progress: Progress = silent,
    announce: Announce = unannounced,
) -> PairedAudit:
    """Compare the versions of a settled table. Raises its open questions, if it has any."""
    versions = settled.ready(options, announce)
    progress(0, 1, "Comparing the versions")
    return with_paired_findings(audit_versions(versions))


def changed_items(settled: Settled[ScoredVersions]) -> pd.DataFrame:
    """The table's rows for the items whose versions differ in mean level, side by side, the widest gap first."""
    versions = settled.cases
    assert versions
    labels = [found for found, _ in versions.attributes.values()]
    item = pd.Series(versions.item, labels[0].index)
    if versions.by:
        item = item.groupby([versions.by[1], item]).ngroup()
    means = pd.Series(versions.level, item.index).groupby([item, *labels]).transform("mean").groupby(item)
    rows = pd.DataFrame({"gap": (means.transform("max") - means.transform("min")).round(3), "item": item})
    rows = rows[rows.gap > 0].sort_values(["gap", "item"], ascending=[False, True])
    added = pd.DataFrame({"changed item": pd.factorize(rows.item)[0] + 1, "widest gap in levels": rows.gap})
    return pd.concat([added, settled.table.frame.loc[rows.index]], axis=1)
