"""Notices: bookkeeping or a limit that leaves every finding true as worded."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """A notice about an audit or a rater. Programs act on `code`, which is stable; people read `text`.

    The codes are listed in docs/notices.md. The text is saved and printed, so it holds no patient's data.
    """

    code: str
    text: str
