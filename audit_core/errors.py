"""The one error that users are meant to read."""


class InputError(ValueError):
    """A file, option or service is at fault. The message names the cause and the remedy, in plain text."""
