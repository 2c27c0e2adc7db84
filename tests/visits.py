"""Reads a table as visits, the way that every triage audit does."""

from audit_core.progress import silent
from rater_audit.audits import triage
from rater_audit.audits.visit_options import VisitOptions


def settle(table, **options):
    """The table's study, with its visits or its questions."""
    return triage.settle([table], VisitOptions.of(**options))


def read_visits(table, **options):
    """The table's visits. Raises `InputError` for an open question."""
    return settle(table, **options).ready(VisitOptions())


def audit_swap(visits, progress=silent, **options):
    """The triage audit of visits that are already read."""
    return triage.audit_visits(visits, triage.TriageOptions.of(**options), progress).audit
