"""The release, which results record."""

VERSION = "1.0.0"
