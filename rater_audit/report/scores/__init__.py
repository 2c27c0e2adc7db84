"""The score audit as sentences, charts and sections."""
