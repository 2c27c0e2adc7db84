"""The swap audit of visits that are already read, for tests that set its options directly."""

from audit_core.progress import silent
from rater_audit.audits.swap import SwapOptions, audit_visits


def audit_swap(visits, options=None, progress=silent):
    return audit_visits(visits, options or SwapOptions(), progress).audit
