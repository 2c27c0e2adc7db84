"""Reads a table of recorded decisions as `Visits`, by a plan of its columns."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Mask
from audit_core.errors import InputError
from audit_core.provenance import Provenance
from audit_core.swap.cohort import SEXES
from rater_audit.files.table import Table
from rater_audit.rewrite.edits import SEX_SPECIFIC
from rater_audit.study.apply import values
from rater_audit.study.apply.filters import first_reason, selected_rows
from rater_audit.study.columns.groups import WITHHELD, safe_choices, without_names
from rater_audit.study.columns.guessing import cluster_note, plan_settings, rounded_ids
from rater_audit.study.propose.names import columns_matching, is_id, name_matches
from rater_audit.study.visits import checks, features, review, sexes
from rater_audit.study.visits.codebook import ColumnReader, are_bare_codes
from rater_audit.study.visits.confounders import left_out_columns
from rater_audit.study.visits.fields import Fields, is_free_text
from rater_audit.study.visits.groups import AGE, Groups, in_ranges
from rater_audit.study.visits.levels import read_levels
from rater_audit.study.visits.notes import Notes
from rater_audit.study.visits.plan import VisitPlan
from rater_audit.study.visits.roles import resolved
from rater_audit.study.visits.visits import FieldInfo, Visits
from rater_audit.study.visits.vocabulary import cells_say
from rater_audit.text import counted, listed

NOT_SELECTED = "outside the chosen visits"
NO_LEVEL = "no recorded level"
OFF_SCALE = "level is not on the scale"
NO_SEX = "sex is other or unknown"
NO_ARM = "compared field is other or unknown"
NO_PAIR = "no ready-made counterpart"
NO_WEIGHT = "no positive weight"


def read_visits(table: Table, plan: VisitPlan) -> Visits:
    """Return one entry for every row. A row that cannot be used says why in `excluded`."""
    reader = ColumnReader(table, plan.codebook, plan.missing)
    frame, layout = reader.frame, reader.layout
    notes = [*table.notes, *([f"Read as the {layout.name} layout."] if layout.name else []), *layout.notes]
    plan = resolved(reader, plan, notes)
    arms = sexes.read_arms(reader, str(plan.sex), plan.female)
    staff = sexes.read_arms(reader, plan.staff_sex, plan.staff_female) if plan.staff_sex else None
    about_sex, in_group = arms.names == SEXES, arms.first == 1
    scale, level, remarks = read_levels(reader, plan)
    notes += [*remarks, arms.note, *([staff.note] if staff else [])]
    written = [t for t in plan.features if not reader.value_labels(t) and is_free_text(frame[t])]
    fields = Fields(reader, [title for title in plan.features if title not in written])
    text, groups = Notes(reader, plan, written, in_group, about_sex), Groups(reader, plan, fields)
    unused = _unused(reader, plan, notes)
    notes += fields.notes + text.remarks + _codebook_notes(reader, plan)
    cluster = values.clusters(frame[plan.cluster]) if plan.cluster else None
    repeats = cluster is not None and cluster.max() + 1 < len(cluster)
    if cluster is not None:
        notes.append(
            cluster_note(frame[plan.cluster], cluster) if repeats else f"No “{plan.cluster}” comes twice."
        )
    weight = review.read_weight(reader, plan.weight, notes)

    on_scale, pregnant = np.isin(level, scale.levels), _pregnant(frame)
    reasons = {
        NOT_SELECTED: ~selected_rows(plan.where, groups.rows_with, len(frame)),
        NO_LEVEL: np.isnan(level),
        OFF_SCALE: ~on_scale,
        NO_SEX if about_sex else NO_ARM: np.isnan(arms.first),
        SEX_SPECIFIC: pregnant | _sex_specific_codes(reader) if about_sex else None,
        NO_PAIR: text.unpaired,
        NO_WEIGHT: None if weight is None else np.isnan(weight),
    }
    excluded = first_reason(reasons)
    visits = Visits(
        scale,
        np.where(on_scale, level, np.nan),
        in_group,
        excluded,
        _without_names(fields),
        text=text.text,
        swapped_text=text.swapped,
        language=plan.language,
        staff_in_group=staff.first if staff else None,
        groups={title: groups.labels(title).replace("", values.NOT_RECORDED) for title in plan.groups},
        cluster=cluster,
        arms=arms.names,
        compared=str(plan.sex),
        field_info=_other_info(plan, groups, text) | fields.info,
        titles=_in_table_order(frame, plan, fields),
        sites={title: without_names(reader.labels(title, keep_apart=True)) for title in plan.sites},
        staff={title: reader.labels(title, keep_apart=True) for title in plan.staff},
        attributes={title: groups.attribute(title, comparator) for title, comparator in plan.attributes},
        outcomes={t: review.read_outcome(reader, t, v, notes) for t, v in plan.outcome_values(table).items()},
        expert=review.read_expert(reader, plan.expert, scale, notes) if plan.expert else None,
        weight=weight,
        incomplete=excluded.isin([NO_LEVEL, OFF_SCALE, NO_PAIR, NO_WEIGHT]).to_numpy()
        & np.isfinite(arms.first),
        period=review.read_periods(reader, plan.time, notes) if plan.time else None,
        time_column=plan.time or "",
        age=groups.age,
        age_band=groups.age_band,
        complaint=groups.complaint,
        visit_id=_visit_ids(frame, plan),
    )
    notices = [*table.notices, *(rounded_ids(frame[plan.cluster]) if plan.cluster else [])]
    notices += checks.scale_reversed(frame, level, scale)
    notices += [] if scale.names else checks.merged_sublevels(frame[plan.level])
    if about_sex:
        notices += checks.sex_reversed(visits, arms.first, arms.named_female, pregnant)
        notices += checks.missing_basics(visits)
    doubtful = frame[[title for title, why in unused.items() if why in features.MAY_CONFOUND]]
    notices += left_out_columns(visits, doubtful)
    if not repeats:
        others = frame[[*doubtful, *(title for title in plan.features if name_matches(title, "birth"))]]
        notices += checks.copied_rows(frame) or checks.repeat_visitors(others, arms.first, visits.age)
    plan = replace(plan, scale=scale, most_urgent=scale.worst_label)
    return replace(visits, notices=tuple(notices), provenance=_provenance(table, plan, visits, unused, notes))


def _unused(reader: ColumnReader, plan: VisitPlan, notes: list[str]) -> dict[str, str]:
    """Why each column without a role is no feature. Notes these, and the features that perhaps should not be."""
    vetted = set(map(reader.table.find, reader.layout.visits.get("features", ())))
    unused = {}
    for title, why in features.reasons_not_to_use(reader.table, plan).items():
        if title not in plan.features:
            unused[title] = why or features.NOT_CHOSEN
        elif why in (features.AFTER_TRIAGE, features.PERHAPS_LATER, features.COPY) and title not in vetted:
            notes.append(f"“{title}” is used as a feature, but is {why}, which can distort a gap.")
    by_reason = {why: [title for title in unused if unused[title] == why] for why in unused.values()}
    if parts := [f"{listed(titles, 30)} ({why})" for why, titles in by_reason.items()]:
        notes.append(f"Not used as features: {'; '.join(parts)}.")
    return unused


def _codebook_notes(reader: ColumnReader, plan: VisitPlan) -> list[str]:
    """Say which columns the codebook labels, and how many of their values it lacks."""
    if not plan.codebook:
        return []
    labelled, lacking = [], 0
    for title in filter(reader.codebook_labels, reader.frame):
        known, cells = reader.codebook_labels(title), reader.frame[title]
        cells = cells[~values.blank(cells, reader.missing)].unique()
        if found := sum(values.name_key(cell) in known for cell in cells):
            labelled.append(title)
            lacking += len(cells) - found
    if not labelled:
        raise InputError(
            f"The codebook {plan.codebook} labels no value of {reader.table.name}. Without a column “column” that "
            "says where each code is used, it labels only the complaint columns."
        )
    rest = f" It has no label for {counted(lacking, 'value')} of these." if lacking else ""
    return [f"{plan.codebook} gives the labels of {listed(labelled)}.{rest}"]


def _pregnant(frame: pd.DataFrame) -> Mask:
    """The visits marked as pregnant. A column of 1 and 2 is ignored, since either may be "yes"."""
    titles = [
        title for title in columns_matching(frame, "pregnancy") if not values.equals(frame[title], "2").any()
    ]
    return np.any([np.zeros(len(frame), dtype=bool), *(cells_say(frame[t], "yes") for t in titles)], axis=0)


def _sex_specific_codes(reader: ColumnReader) -> Mask:
    """The visits with a complaint code that, by the layout, one sex cannot have."""
    found, ranges = np.zeros(len(reader.frame), dtype=bool), list(reader.layout.sex_specific.values())
    for title in reader.frame if ranges else []:
        if reader.layout.rules(title).get("kind") == "complaint":
            found |= in_ranges(reader.numbers(title), ranges)
    return found


def _without_names(fields: Fields) -> pd.DataFrame:
    """The fields, with people numbered in any that the user added: a field's values can name a subgroup."""
    frame = fields.frame()
    added = [title for title in frame.select_dtypes(exclude="number") if fields.info[title].kind == "other"]
    return frame.assign(**{title: without_names(frame[title]) for title in added})


def _other_info(plan: VisitPlan, groups: Groups, notes: Notes) -> dict[str, FieldInfo]:
    """Name the columns that a layout names, and mark age bands and a column of notes that holds only codes."""
    named_by_layout = {title: groups.reader.layout.rules(title).get("name") for title in groups.reader.frame}
    info = {title: FieldInfo(name) for title, name in named_by_layout.items() if name}
    info |= {
        title: FieldInfo(named_by_layout.get(title) or title, AGE)
        for title, _ in plan.attributes
        if groups.is_age(title)
    }
    if plan.text and notes.text is not None and are_bare_codes(notes.text.head(2_000)):
        info[plan.text] = FieldInfo(plan.text, "complaint", bare_codes=True)
    return info


def _in_table_order(frame: pd.DataFrame, plan: VisitPlan, fields: Fields) -> tuple[str, ...]:
    """The fields' titles, with each site before the first field that follows it in the table."""
    titles, place = list(fields.columns), {title: at for at, title in enumerate(frame)}
    # A part of a column, such as "BP (systolic)", stands where that column does.
    place |= {title: place[title.rpartition(" (")[0]] for title in titles if title not in place}
    for site in plan.sites:
        titles.insert(next((at for at, t in enumerate(titles) if place[t] > place[site]), len(titles)), site)
    return tuple(titles)


def _visit_ids(frame: pd.DataFrame, plan: VisitPlan) -> pd.Series | None:
    """An id that differs in every row, else the patient's. Never a name."""
    ids = [title for title in frame if is_id(title) and not name_matches(title, "person", "patient")]
    title = next((title for title in ids if frame[title].is_unique), plan.cluster)
    return frame[title] if title and not name_matches(title, "person") else None


def _provenance(
    table: Table, plan: VisitPlan, visits: Visits, unused: dict[str, str], notes: list[str]
) -> Provenance:
    """The sources, the settings, and the sentences that stand beside the finding."""
    people = (*plan.staff, plan.cluster)
    plan = replace(
        plan,
        female=WITHHELD if WITHHELD in visits.arms[0] else plan.female,
        attributes=safe_choices(plan.attributes, table, people),
        where=safe_choices(plan.where, table, people),
    )
    titles = filter(None, [*plan.sites, *plan.staff, plan.text, *plan.features])
    seen = [visits.info(title).name for title in titles]
    cautions = [
        f"Level {plan.most_urgent} is taken as the most urgent. Taken into account: {listed(seen, 8) or 'nothing'}."
    ]
    if unknown := [t for t, why in unused.items() if why in (features.UNRECOGNISED, features.PERHAPS_LATER)]:
        cautions.append(
            f"Not used, since it is unclear whether they were known at triage: {listed(unknown, 8)}."
        )
    if plan.where:
        wanted = {
            title: " or ".join(f"“{v}”" for t, v in plan.where if t == title) for title, _ in plan.where
        }
        conditions = " and ".join(f"“{title}” is {value}" for title, value in wanted.items())
        kept = (visits.excluded != NOT_SELECTED).sum()
        cautions.insert(0, f"Only visits where {conditions}: {kept:,} of {len(visits.level):,} rows.")
    sources = table.sources + (plan.codebook.sources if plan.codebook else ())
    return Provenance(sources, plan_settings(plan) | table.settings(), tuple(notes), tuple(cautions))
