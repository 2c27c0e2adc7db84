"""Raters of drawings that take no prompt: models trained on scores, and the user's own function."""
