"""The dashboard: a script a page."""
