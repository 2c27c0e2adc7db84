"""What an audit keeps of its study. It is saved and printed, so values that may not be shown are withheld."""

from collections.abc import Iterable, Sequence
from datetime import date

from audit_core.provenance import Provenance
from rater_audit.study.apply.bands import WITHHELD
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.model import Study
from rater_audit.study.roles import Role
from rater_audit.study.shipped import layout_of
from rater_audit.study.toml_file import write_study

# What a report calls each role, where that is not the role's own name. These are keys of the JSON output.
_SETTING_NAMES: dict[Role, str] = {
    "attribute": "",  # given with its comparator instead
    "condition": "pooled",
    "feature": "features",
    "file": "file column",
    "note": "text",
    "outcome": "outcomes",
    "patient": "cluster",
    "probability": "probabilities",
    "rater": "raters",
    "rater_name": "rater column",
    "score": "score column",
    "site": "sites",
    "swapped_note": "swapped text",
    "unused": "",
}


def provenance_of(
    reader: ColumnReader, notes: Sequence[str], cautions: Sequence[str] = (), noun: str = "case"
) -> Provenance:
    """The table's sources and study, with its own notes and these."""
    table, study = reader.table, public_study(reader)
    of_layout = [f"Read as the {study.layout} layout.", *layout_of(study).notes] if study.layout else []
    return Provenance(
        table.sources,
        _settings(study) | table.settings(),
        (*table.notes, *of_layout, *notes),
        tuple(cautions),
        noun,
        study=write_study(study.replace(criteria=())),  # the audit keeps its criteria, which may yet change
        audited_on=date.today().isoformat(),
    )


def public_study(reader: ColumnReader) -> Study:
    """The study without the values of columns that may not be shown. The name of a band stays."""
    study = reader.study

    def safe(title: str, value: str | None) -> str | None:
        return WITHHELD if value and reader.matches(title, value).any() else value

    for title, column in study.columns.items():
        if title in reader.frame and not column.show:
            single = {name: safe(title, getattr(column, name)) for name in ("female", "comparator")}
            several = {
                name: tuple(safe(title, value) for value in getattr(column, name))
                for name in ("keep", "events", "non_events", "missing")
            }
            study = study.with_column(title, labels={}, **single, **several)
    return study


def _settings(study: Study) -> dict[str, str]:
    """The study in short, as a report lists it."""
    columns = study.columns.items()
    chosen: dict[str, Iterable[str | None]] = {}
    for role in dict.fromkeys(column.role for _, column in columns if column.role):
        chosen[_SETTING_NAMES.get(role, role.replace("_", " "))] = study.titles(role)
    for _, column in columns:
        for name, named in ("reference", column.references), ("raters", column.raters):
            chosen[name] = [*chosen.get(name, ()), *(named or ())]
    chosen |= {
        "female": [study.column(title).female for title in study.titles("sex")],
        "staff female": [study.column(title).female for title in study.titles("staff_sex")],
        "scale": [directed_scale(study).written] if study.scale else [],
        "most urgent": [study.worst] if study.title("level") else [],
        "language": [study.language],
        "missing": study.missing,
        "groups": study.titles_with("group"),
        "time": study.titles_with("trend"),
        "period": [study.period],
        "change at": [study.change_at],
        "attributes": [f"{t} = {study.column(t).comparator}" for t in study.titles_with("comparator")],
        "where": [f"{title} = {value}" for title, column in columns for value in column.keep],
    }
    written = {name: ", ".join(filter(None, parts)) for name, parts in chosen.items() if name}
    absent = ["text", "cluster"] if study.audit == "triage" else ["cluster"]
    return dict.fromkeys(absent, "(none)") | {name: text for name, text in written.items() if text}
