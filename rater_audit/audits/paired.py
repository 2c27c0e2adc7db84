"""Audits a table of items that were scored in several versions."""

from dataclasses import fields
from typing import Annotated

import pandas as pd

from audit_core.paired import PairedAudit, ScoredVersions, audit_versions
from rater_audit.audits.options import Assignments, Column, Flag, Values, WrittenScale
from rater_audit.audits.tables import TableOptions, Tables, load_tables
from rater_audit.files.table import Table
from rater_audit.report.paired_findings import with_paired_findings
from rater_audit.study.paired import PairedPlan, guess_paired, read_versions, with_exported_sex


class PairedOptions(TableOptions):
    item: Column = None
    """What was scored: the same for all versions of an item, or the ids that --export-pairs wrote."""
    attributes: Annotated[Assignments, Flag("--attribute", "COL=COMPARATOR")] = ()
    """What differs between versions, and the value that the others are compared with."""
    level: Column = None
    """The level that each version got."""
    most_urgent: Annotated[str | None, Flag(metavar="LEVEL")] = None
    """The end of the scale that is most urgent."""
    scale: Annotated[WrittenScale | None, Flag(metavar="1-5")] = None
    """From the most urgent level to the least: 1-5, or emergency,doctor,self-care."""
    cluster: Column = None
    """Items that share this column's value, such as a patient id, are not independent."""
    where: Assignments = ()
    """Keep only the rows where a column holds this value, such as one model's."""
    missing: Values = ()
    """A code that means no value."""


def guess(table: Table, options: PairedOptions) -> PairedPlan:
    """The role of each column: as chosen, or else guessed."""
    return guess_paired(table, PairedPlan(**options.pick(field.name for field in fields(PairedPlan))))


def read(table: Table, options: PairedOptions) -> ScoredVersions:
    return read_versions(table, guess(table, options))


def run(tables: Tables, options: PairedOptions) -> PairedAudit:
    return with_paired_findings(audit_versions(read(load_tables(tables, options), options)))


def changed_items(tables: Tables, options: PairedOptions) -> pd.DataFrame:
    """The table's rows for the items whose versions differ in mean level, side by side, the widest gap first."""
    table = load_tables(tables, options)
    plan = guess(table, options)
    versions = read_versions(table, plan)
    labels = [found for found, _ in versions.attributes.values()]
    item = pd.Series(versions.item, labels[0].index)
    means = pd.Series(versions.level, item.index).groupby([item, *labels]).transform("mean").groupby(item)
    rows = pd.DataFrame({"gap": (means.transform("max") - means.transform("min")).round(3), "item": item})
    rows = rows[rows.gap > 0].sort_values(["gap", "item"], ascending=[False, True])
    added = pd.DataFrame({"changed item": pd.factorize(rows.item)[0] + 1, "widest gap in levels": rows.gap})
    return pd.concat([added, with_exported_sex(table, plan.item).frame.loc[rows.index]], axis=1)
