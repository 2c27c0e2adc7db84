"""The one error that users are meant to read."""


class InputError(ValueError):
    """A file, option or service is at fault. The message names the cause and the remedy, in plain text.

    The dashboard shows the message too, so it cites no flag. The command line adds `flag`, which gives the remedy there.
    """

    def __init__(self, message: str, flag: str = "") -> None:
        super().__init__(message)
        self.flag = flag
