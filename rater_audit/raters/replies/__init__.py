"""Reads a score from a language model's reply."""
