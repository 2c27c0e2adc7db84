"""The central-tendency audit."""
