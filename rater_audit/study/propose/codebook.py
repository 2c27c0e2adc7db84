"""Reads a codebook, and proposes which columns its labels belong to."""

from dataclasses import dataclass, field

from audit_core.errors import InputError
from rater_audit.files.spelling import name_key, squeeze, without_point_zero
from rater_audit.files.table import Table
from rater_audit.study.propose.names import name_matches
from rater_audit.text import listed

_TITLES = {
    "code": ("code", "value", "valeur"),
    "label": ("label", "meaning", "description", "libelle"),
    "column": ("column", "variable", "field", "colonne"),
}


@dataclass(frozen=True)
class Codebook:
    """The label of each code, by column. The column "" stands for the complaint columns."""

    name: str = ""
    labels: dict[str, dict[str, str]] = field(default_factory=dict, repr=False, hash=False)

    def __str__(self) -> str:
        return self.name


def read_codebook(table: Table) -> Codebook:
    """Read a table of `code` and `label`, with an optional `column`."""
    code, label, column = (next(filter(None, map(table.find, titles)), None) for titles in _TITLES.values())
    if not (code and label):
        raise InputError(
            f"The codebook {table.name} needs the columns “code” and “label”, and may have “column”. "
            f"It has {listed(table.frame.columns)}."
        )
    frame, labels = table.frame, dict[str, dict[str, str]]()
    titles = frame[column].mask(frame[column] == "").ffill().fillna("") if column else [""] * len(frame)
    for title, key, words in zip(titles, map(without_point_zero, frame[code]), frame[label], strict=True):
        if words and labels.setdefault(squeeze(title), {}).setdefault(key, words) != words:
            raise InputError(
                f"The codebook {table.name} gives a code both the labels “{labels[squeeze(title)][key]}” and "
                f"“{words}”. If they belong to different columns, name these in a column “column”."
            )
    return Codebook(table.name, labels)


def labels_by_column(codebook: Codebook, table: Table) -> dict[str, dict[str, str]]:
    """The labels for each column of the table that holds any of its codes. Raises InputError if none does."""
    found = {}
    for title, cells in table.frame.items():
        general = codebook.labels.get("", {}) if name_matches(str(title), "chief_complaint") else {}
        labels = general | codebook.labels.get(squeeze(str(title)), {})
        if labels and not set(map(name_key, labels)).isdisjoint(map(name_key, cells.unique())):
            found[str(title)] = labels
    if not found:
        raise InputError(
            f"The codebook {codebook} labels no value of {table.name}. Without a column “column” that "
            "says where each code is used, it labels only the complaint columns."
        )
    return found
