"""Parsing a column's values, and guessing its role from its name."""
