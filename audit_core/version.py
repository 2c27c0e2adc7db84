"""The release, which results record."""

VERSION = "2.0.0"
