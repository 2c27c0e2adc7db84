"""The studies that ship for public data sets and for the samples, each recognised by its columns.

Each is a study file in this folder, with one more table, `[recognised]`, whose keys are the fields of `Shipped`.
"""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files

from rater_audit.files.spelling import squeeze
from rater_audit.files.table import Table
from rater_audit.study.fit import fit_study
from rater_audit.study.model import Column, Study
from rater_audit.study.roles import AuditName
from rater_audit.study.toml_file import from_toml


@dataclass(frozen=True, eq=False)
class Shipped:
    """A study, with what identifies its data set and the tables of codes that belong to it."""

    study: Study
    columns: list[str] = field(default_factory=list)  # these together identify the data set
    file_name: str = ""  # must be part of the file's name too, where the columns alone could be anyone's
    tables: list[str] = field(default_factory=list)  # files to join, when a zip holds the whole set
    other_columns: str = ""  # the set's own columns that are not used, with commas between; "#" is any number
    notes: list[str] = field(default_factory=list)  # sentences that every result carries
    sex_specific: dict[str, list[int]] = field(default_factory=dict)  # the first and last code of complaints
    # The ranges of complaint codes in each family. The first family that holds a code is its own.
    families: dict[str, list[list[int]]] = field(default_factory=dict)

    def serves(self, audit: AuditName) -> bool:
        """Whether it is for this audit. Visits whose triage can be audited can be put to a model too."""
        return audit == self.study.audit or (audit, self.study.audit) == ("model", "triage")

    def describes(self, titles: Iterable[str]) -> bool:
        """Whether a table with these columns is this data set."""
        return set(map(squeeze, titles)).issuperset(map(squeeze, self.columns))

    def leaves_out(self, title: str) -> bool:
        """Whether this is one of `other_columns`. A column that the user added is none."""
        is_listed = _pattern(title) in self._other_patterns
        return is_listed and squeeze(title) not in map(squeeze, self.study.columns)

    @cached_property
    def _other_patterns(self) -> set[str]:
        return {_pattern(title.replace("#", "0")) for title in self.other_columns.split(",")}


@cache
def shipped_studies() -> list[Shipped]:
    """Every study in this folder."""
    found = []
    for path in sorted(files(__package__).iterdir(), key=lambda path: path.name):
        if path.name.endswith(".toml"):
            content = tomllib.loads(path.read_text(encoding="utf-8"))
            recognised = content.pop("recognised")
            found.append(Shipped(from_toml(content, path.name), **recognised))
    return found


def layout_of(study: Study) -> Shipped:
    """The shipped study that this one started from, or an empty one."""
    same = (each for each in shipped_studies() if each.study.layout == study.layout)
    return next((each for each in same if each.serves(study.audit)), Shipped(Study(audit=study.audit)))


def shipped_study(table: Table, audit: AuditName) -> Study:
    """The study that ships for this table, fitted to it, or an empty one. It says nothing of columns that were added."""
    for shipped in shipped_studies():
        is_recognised = shipped.file_name in table.name.lower() and shipped.describes(table.frame)
        if is_recognised and shipped.serves(audit):
            study, _ = fit_study(shipped.study, table)
            unused = Column(role="unused", timing="later" if study.audit == "triage" else None)
            study = study if study.audit == audit else study.for_a_model()
            left_out = dict.fromkeys(filter(shipped.leaves_out, table.frame), unused)
            return study.replace(columns=study.columns | left_out)
    return Study(audit=audit)


def columns_to_read(titles: list[str], named: Iterable[str] = ()) -> list[str]:
    """The columns of a wide file, less those that its shipped study leaves out and that the user has not `named`."""
    wanted = set(map(squeeze, named))
    described = [shipped for shipped in shipped_studies() if shipped.describes(titles)]
    if not described:
        return titles
    return [t for t in titles if squeeze(t) in wanted or not all(each.leaves_out(t) for each in described)]


def _pattern(title: str) -> str:
    return re.sub(r"\d+", "#", squeeze(title.strip()))
