"""The sentences and sections of a model audit."""
