"""Reads a table of recorded triage decisions as `Visits`, by its study."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Mask
from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.swap.cohort import SEXES
from rater_audit.files.table import Table
from rater_audit.rewrite import LANGUAGES
from rater_audit.rewrite.edits import SEX_SPECIFIC
from rater_audit.study.apply import repeats, review, values
from rater_audit.study.apply.columns import ColumnReader, are_bare_codes, first_reason
from rater_audit.study.apply.complaints import sex_specific_codes
from rater_audit.study.apply.fields import field_info
from rater_audit.study.apply.levels import read_levels
from rater_audit.study.apply.notes import VisitNotes
from rater_audit.study.apply.provenance import provenance_of, public_study
from rater_audit.study.apply.sexes import Arms, read_arms
from rater_audit.study.apply.timeline import read_timeline, span_of
from rater_audit.study.apply.visit_groups import VisitReader
from rater_audit.study.apply.visits import FieldInfo, Visits
from rater_audit.study.model import Study
from rater_audit.study.roles import Role
from rater_audit.study.shipped import layout_of
from rater_audit.text import counted, listed

NOT_SELECTED = "outside the chosen visits"
REPEATED = "repeats a visit"
NO_LEVEL = "no recorded level"
OFF_SCALE = "level is not on the scale"
NO_SEX = "sex is other or unknown"
NO_ARM = "compared field is other or unknown"
NO_PAIR = "no ready-made counterpart"
NO_WEIGHT = "no positive weight"
_INCOMPLETE = (NO_LEVEL, OFF_SCALE, NO_PAIR, NO_WEIGHT)
_HELD_EQUAL: tuple[Role, ...] = ("site", "staff", "note", "feature")


def read_visits(table: Table, study: Study) -> Visits:
    """Return one entry for every row. A row that cannot be used says why in `excluded`."""
    reader, notes = VisitReader(table, study), list[str]()
    level_title, sex_title = _required(reader)
    scale, level = read_levels(reader, level_title, notes)
    unknown = Arms(np.full(len(level), np.nan), SEXES, "No column gives the patient's sex.")
    arms = read_arms(reader, sex_title) if sex_title else unknown
    staff = next((read_arms(reader, title) for title in study.titles("staff_sex")), None)
    about_sex, in_group = arms.names == SEXES, arms.first == 1
    notes += [arms.note, *([staff.note] if staff else []), *_unused_notes(reader)]

    fields, text = reader.fields, VisitNotes(reader, reader.free_text, in_group, about_sex)
    notes += fields.notes + text.remarks

    repeated = repeats.rows_repeating_a_visit(reader, arms.first)
    cluster = repeats.patients(reader, np.where(repeated, np.nan, arms.first), reader.age, notes)
    weight = next((review.read_weight(reader, title, notes) for title in study.titles("weight")), None)
    on_scale = np.isin(level, scale.levels)
    excluded = first_reason(
        {
            REPEATED: repeated,
            NOT_SELECTED: ~reader.selected_rows(),
            NO_LEVEL: np.isnan(level),
            OFF_SCALE: ~on_scale,
            NO_SEX if about_sex else NO_ARM: np.isnan(arms.first),
            SEX_SPECIFIC: pregnant(reader) | sex_specific_codes(reader) if about_sex else None,
            NO_PAIR: text.unpaired,
            NO_WEIGHT: None if weight is None else np.isnan(weight),
        }
    )
    sites, expert, survey_cluster = study.titles("site"), study.title("expert"), study.title("weight_cluster")
    origin = fields.origin | {title: title for title in sites}
    trend, usable = next(iter(study.titles_with("trend")), ""), (excluded == "").to_numpy()
    period, split = read_timeline(reader, trend, usable, notes) if trend else (None, None)
    visits = Visits(
        scale,
        np.where(on_scale, level, np.nan),
        in_group,
        excluded,
        fields.frame(),
        text=text.text,
        swapped_text=text.swapped,
        language=study.language or "en",
        staff_in_group=staff.first if staff else None,
        groups={
            title: reader.group_labels(title).replace("", values.NOT_RECORDED)
            for title in study.titles_with("group")
        },
        cluster=cluster,
        arms=arms.names,
        compared=sex_title,
        field_info=_other_info(study, text) | fields.info,
        titles=tuple(sorted(origin, key=lambda title: list(study.columns).index(origin[title]))),
        held_back=tuple(title for title in origin if not study.column(origin[title]).send),
        sites={title: reader.shown_labels(title, keep_apart=True) for title in sites},
        staff={title: reader.labels(title, keep_apart=True) for title in study.titles("staff")},
        attributes={title: reader.attribute(title) for title in study.titles_with("comparator")},
        outcomes={title: review.read_outcome(reader, title, notes) for title in study.titles("outcome")},
        expert=review.read_expert(reader, expert, scale, notes) if expert else None,
        weight=weight,
        weight_cluster=values.clusters(table.frame[survey_cluster]) if survey_cluster else None,
        incomplete=excluded.isin(_INCOMPLETE).to_numpy() & np.isfinite(arms.first),
        period=period,
        split=split,
        time_column=trend,
        age=reader.age,
        age_band=reader.age_band,
        complaint=reader.complaint,
        visit_id=next((table.frame[title] for title in study.titles("visit")), None),
    )
    provenance = provenance_of(reader, notes + _imputed_notes(reader, excluded), _cautions(reader, excluded))
    if dated := study.title("visit_time") or trend:
        chosen = (excluded != NOT_SELECTED).to_numpy()
        provenance = replace(provenance, data_span=span_of(reader, dated, chosen))
    return replace(visits, notices=_missing_basics(visits) if about_sex else (), provenance=provenance)


def pregnant(reader: ColumnReader) -> Mask:
    """The visits that a column marks as a pregnancy."""
    return reader.any_of(map(reader.events, reader.study.titles("pregnancy")))


def _required(reader: ColumnReader) -> tuple[str, str]:
    """The columns of the level and the sex, which a model's cases may lack. Raises InputError if one is needed."""
    table, study = reader.table, reader.study
    level, sex, tables = study.title("level"), study.title("sex"), layout_of(study).tables
    if not level or not (sex or study.audit == "model"):
        what = "the patient's sex" if level else "the triage level"
        partner = f". {study.layout} needs its tables {listed(tables)} together" if tables else ""
        raise reader.lacking(
            f"the column of {table.name} that holds {what}, or add the table that does{partner}"
        )
    if (study.language or "en") not in LANGUAGES:
        known = " or ".join(f"{name.title()} ({code})" for code, name in LANGUAGES.items())
        raise InputError(f"Notes can be in {known}, not “{study.language}”.")
    if (counterpart := study.title("swapped_note")) and not study.title("note"):
        raise InputError(f"Choose the column of notes that “{counterpart}” is the counterpart of.")
    for title in study.titles("site", "staff"):
        if table.frame[title].nunique() > max(20, len(table.frame) / 2):
            raise InputError(
                f"“{title}” differs in most rows, so it names no site or staff. Is it a patient id?"
            )
    return level, sex or ""


def _unused_notes(reader: ColumnReader) -> list[str]:
    """A sentence that lists the columns without a role, by the reason."""
    by_reason: dict[str, list[str]] = {}
    for title in reader.study.titles("unused"):
        by_reason.setdefault(reader.study.column(title).reason or "left out by the study", []).append(title)
    parts = [f"{listed(titles, 30)} ({reason})" for reason, titles in by_reason.items()]
    return [f"Not taken into account: {'; '.join(parts)}."] if parts else []


def _imputed_notes(reader: ColumnReader, excluded: pd.Series) -> list[str]:
    """A sentence for each column in use whose imputed values were left out."""
    columns = reader.study.columns.items()
    in_use = [title for title, c in columns if c.role != "unused" or c.group or c.comparator is not None]
    imputed = {t: reader.imputed(t)[excluded == ""] for t in in_use if reader.study.column(t).imputed_if}
    return [
        f"“{reader.study.display_name(title)}” was imputed, not recorded, in {counted(rows.sum(), 'visit')} "
        f"({rows.mean():.0%}). These belong to none of its groups."
        for title, rows in imputed.items()
        if rows.any()
    ]


def _other_info(study: Study, notes: VisitNotes) -> dict[str, FieldInfo]:
    """Every column's name and topic, with a mark on a column of notes that holds only codes."""
    info = {title: field_info(study, title) for title in study.columns}
    if (title := study.title("note")) and notes.text is not None and are_bare_codes(notes.text.head(2_000)):
        info[title] = FieldInfo(title, "complaint", bare_codes=True)
    return info


def _missing_basics(visits: Visits) -> tuple[Notice, ...]:
    """A notice if neither a field nor a note is known to give the age, or the complaint."""
    topics = [visits.info(str(title)).kind for title in visits.fields]
    topics += [] if visits.text is None else ["complaint"]
    if not (lacking := " or the ".join(topic for topic in ("age", "complaint") if topic not in topics)):
        return ()
    text = f"No column in use is marked as the {lacking}, so visits are alike only in what was taken into account."
    return (Notice("missing_basics", text),)


def _cautions(reader: ColumnReader, excluded: pd.Series) -> list[str]:
    """The sentences that stand beside the finding: which visits it is about, and what was held equal."""
    study = public_study(reader)
    titles = [title for role in _HELD_EQUAL for title in study.titles(role)]
    seen = listed(map(study.display_name, titles), 8) or "nothing"
    cautions = [f"Level {study.worst} is the most urgent. Taken into account: {seen}."]
    filters = {title: [f"“{value}”" for value in column.keep] for title, column in study.columns.items()}
    if conditions := " and ".join(f"“{t}” is {' or '.join(kept)}" for t, kept in filters.items() if kept):
        rows = (~excluded.isin([NOT_SELECTED, REPEATED])).sum()
        cautions.insert(0, f"Only visits where {conditions}: {rows:,} of {len(excluded):,} rows.")
    return cautions
