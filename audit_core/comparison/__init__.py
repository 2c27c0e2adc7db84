"""Two audits of one kind, before and after. For an overview, see docs/comparing.md."""
