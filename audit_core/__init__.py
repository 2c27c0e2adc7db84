"""Rater Audit: shows how clinical raters go wrong.

The names in `__all__` are the public API, described in docs/python.md. They are forwarded to `rater_audit`.
The modules below hold the statistics alone, and are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from audit_core.errors import InputError
from audit_core.version import VERSION as __version__

if TYPE_CHECKING:
    from rater_audit.audits.api import (
        apply_criteria,
        audit_clocks,
        audit_model,
        audit_paired,
        audit_scores,
        audit_triage,
        compare_audits,
        export_pairs,
        make_dossier,
        open_audit,
        plan_scores,
        plan_triage,
        save_audit,
        write_report,
        write_slides,
    )

__all__ = [
    "InputError",
    "__version__",
    "apply_criteria",
    "audit_clocks",
    "audit_model",
    "audit_paired",
    "audit_scores",
    "audit_triage",
    "compare_audits",
    "export_pairs",
    "make_dossier",
    "open_audit",
    "plan_scores",
    "plan_triage",
    "save_audit",
    "write_report",
    "write_slides",
]


def __getattr__(name: str) -> Any:
    """The audits load pandas and scikit-learn, which the launcher and `swap` do not need."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("rater_audit.audits.api"), name)
