"""Audits of clinical raters."""
