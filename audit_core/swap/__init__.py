"""The sex-swap audit."""
