"""Hosted language models: their wire formats, addresses, credentials and errors."""
