"""Reads a table as its study says. Nothing here looks at a column's name."""
