"""Proposes what a table's columns mean. No other code reads meaning into a name."""
