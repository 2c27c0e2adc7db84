"""The score audit: does a rater avoid the ends of an ordinal scale?

    >>> from audit_core.scores import audit_arrays
    >>> audit = audit_arrays([0, 1, 2, 3, 4, 5] * 7, {"model": [1, 1, 2, 3, 4, 4] * 7}, scale="0-5")
    >>> audit.raters["model"].verdict
    'compressed'

For an overview, see docs/methods-scores.md and docs/panels.md.
"""

from audit_core.scores.audit import audit_arrays

__all__ = ["audit_arrays"]
