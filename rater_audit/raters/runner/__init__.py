"""Sends the requests of a run to a language model, and saves the replies."""
