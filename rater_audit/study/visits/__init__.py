"""A table of triage records, read into `Visits`."""
