"""What the readers of files may know about names: which are ids, and how the public sets are laid out."""

from collections.abc import Sequence

from rater_audit.files.hints import Hints
from rater_audit.study.propose.names import is_id, name_matches
from rater_audit.study.shipped import columns_to_read, shipped_studies


def file_hints(named: Sequence[str] = ()) -> Hints:
    """`named` are columns to read from a wide public file besides those that its shipped study uses."""
    return Hints(
        is_id=is_id,
        is_row_number=lambda title: name_matches(title, "row_number"),
        columns_to_read=lambda titles: columns_to_read(titles, named),
        joined_tables=[shipped.tables for shipped in shipped_studies() if shipped.tables],
    )
