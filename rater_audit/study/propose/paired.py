"""Proposes the study of a paired table: its item, the attribute that its versions differ in, and its level."""

from contextlib import suppress

import numpy as np
import pandas as pd

from audit_core.arrays import Ints
from audit_core.errors import InputError
from audit_core.scale import MAX_LEVELS, Scale
from audit_core.swap.paired import BLANK
from audit_core.swap.repeats import constancy
from rater_audit.files.table import Table
from rater_audit.questions import Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import MOST_ATTRIBUTE_VALUES
from rater_audit.study.apply.paired import are_exported_ids, read_items
from rater_audit.study.apply.sexes import sex_of
from rater_audit.study.model import Study
from rater_audit.study.propose import ids, paired_checks
from rater_audit.study.propose.cells import marks_yes
from rater_audit.study.propose.columns import describe_conditions
from rater_audit.study.propose.levels import level_scale, propose_levels
from rater_audit.study.propose.names import is_id, is_named_otherwise, name_matches, words
from rater_audit.study.propose.patterns import (
    chance_of_difference,
    correlation,
    is_crossed,
    share_varying,
    thinned,
    varies,
)
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.scales import word_scale
from rater_audit.study.propose.scorers import holds_scores
from rater_audit.study.propose.sexes import guess_female, holds_sexes
from rater_audit.text import listed

_ITEM_WORDS = {"item", "vignette", "case", "scenario", "pair"}
_WIDEST_SCALE = 10  # of a column that is not named as the level


def propose_paired(table: Table, study: Study) -> tuple[Study, list[Question]]:
    """The study with everything that it left open, and the questions on what the data do not settle."""
    proposal = Proposal(table, study)
    with suppress(InputError):  # which reading the table by this study raises again
        for step in (_propose_sex, _propose_item, _propose_attributes, _propose_level, _complete):
            if not proposal.questions:
                step(proposal)
    describe_conditions(proposal)
    return proposal.study, proposal.questions


def _propose_sex(proposal: Proposal) -> None:
    """Without another attribute, the patient's sex is compared: of several such columns, the one not about staff."""
    if proposal.study.titles("attribute") or not proposal.study.is_open("attribute"):
        return
    of_sexes = [t for t in proposal.without_role if holds_sexes(proposal.sample[t], among_versions=True)]
    of_sexes = [title for title in of_sexes if _differs_within_items(proposal, title)]
    of_patients = [title for title in of_sexes if not name_matches(title, "staff", "rater")] or of_sexes
    if len({pd.factorize(proposal.sample[title])[0].tobytes() for title in of_patients}) > 1:
        return _ask_for_the_attribute(proposal, of_patients)
    proposal.give_role("attribute", of_patients[:1])


def _propose_item(proposal: Proposal) -> None:
    """The item is the finest id that the versions share, and a coarser id that holds whole items is the patient."""
    study, frame, free = proposal.study, proposal.frame, proposal.free
    item = study.title("item") or next((title for title in free if are_exported_ids(frame[title])), None)
    count = {t: frame[t].nunique() for t in free if _could_be_an_id(frame, t, study.titles("attribute"))}
    by_count = sorted(count, key=lambda t: (-count[t], name_matches(t, "patient"), not _is_named_as_id(t)))
    if not item and by_count and study.is_open("item"):
        finest, *others = by_count
        rivals = [t for t in others if count[t] >= ids.MANY_CASES and not _nests(frame, finest, t)]
        named = [title for title in (finest, *rivals) if _is_named_as_id(title)]
        if rivals and len(named) != 1:
            text = f"Which column of {proposal.table.name} is the same for all versions of one item?"
            return proposal.ask("item", text, {f"“{title}”": {"item": title} for title in (finest, *rivals)})
        item = named[0] if rivals else finest
    proposal.give_role("item", [item])
    if item and study.is_open("patient") and not are_exported_ids(frame[item]):
        coarser = [t for t in by_count if count[t] < frame[item].nunique() and _nests(frame, item, t)]
        of_cases = [title for title in coarser if set(words(title).split()) <= {*_ITEM_WORDS, "id"}]
        named = [title for title in coarser if title in of_cases or name_matches(title, "patient")]
        many = [t for t in coarser if count[t] >= ids.MANY_CASES and not name_matches(t, "trait")]
        if named or many:
            ids.take_as_patient(proposal, frame[min(named or many, key=count.__getitem__)])


def _propose_attributes(proposal: Proposal) -> None:
    """Fill in each attribute's comparator, or ask which of the columns that could be an attribute is one."""
    frame, item, attributes = proposal.frame, proposal.study.title("item"), proposal.study.titles("attribute")
    items = read_items(frame[item])[0] if item else None
    if items is not None and not attributes:
        few = [title for title in proposal.free if frame[title].nunique() <= MOST_ATTRIBUTE_VALUES]
        crossed = [title for title in few if is_crossed(items, proposal.labels(title))]
        if offered := [title for title in crossed if not name_matches(title, "run")]:
            _ask_for_the_attribute(proposal, offered)
    for title in attributes:
        column = proposal.study.column(title)
        if items is not None:
            spellings = _usual_spellings(proposal.labels(title), items)
            proposal.change_column(title, labels=column.labels | spellings)
        labels = proposal.labels(title).replace("", BLANK)
        found, female = labels.value_counts().index, guess_female(labels)
        is_named_sex = name_matches(title, "sex", unless=["staff"])
        is_sex = is_named_sex or holds_sexes(labels, among_versions=True)
        men = [value for value in found if is_sex and sex_of(value) == 0]
        usual = next((value for value in (*men, *found) if value not in (female, BLANK)), found[0])
        proposal.change_column(title, comparator=column.comparator or usual)
        # The versions of an item are made up, so their values are nobody's, unless they name who scored them.
        shown = None if name_matches(title, "staff", "agent", "patient", "contact", "done_by") else True
        proposal.fill_in(title, kind="category", topic="sex" if is_sex else None, show=shown)


def _propose_level(proposal: Proposal) -> None:
    """The level is what the scorer gave each version, so it varies within items. A case's own level does not."""
    study, frame = proposal.study, proposal.frame
    if not (study.is_open("level") and (item := study.title("item")) and study.titles("attribute")):
        return
    items = read_items(frame[item])[0]
    offered = [title for title in proposal.free if _could_be_levels(frame[title], items, study.scale)]
    if len(chosen := _likeliest_levels(frame[offered], items, study.scale)) == 1:
        proposal.give_role("level", chosen)
    elif offered:
        text = (
            f"Which column of {proposal.table.name} holds the level that each version got? It could be "
            f"{listed(offered)}. A column that gives the case's own level, whatever its version, would show no gap."
        )
        proposal.ask("level", text, {f"“{title}”": {"level": title} for title in offered})


def _complete(proposal: Proposal) -> None:
    """Once the item, the attribute and the level are known, fill in the scale and test the other columns.

    A scorer may never give the most urgent level, so a proposed scale is stretched to reach the one named.
    """
    study, title = proposal.study, proposal.study.title("level")
    if not (title and study.title("item") and study.title("attribute")):
        return
    if not study.scale and np.isfinite(named := values.level_of(study.worst or "")):
        scale, given = level_scale(proposal, title), proposal.levels(title)
        ends = [named, scale.low, scale.high] if scale else [named, *given[~np.isnan(given)][:1]]
        if not (scale and scale.names) and 1 <= np.ptp(ends) < MAX_LEVELS:
            proposal.change(scale=Scale(int(min(ends)), int(max(ends))))
    propose_levels(proposal, title)
    proposal.give_role("unused", proposal.without_role)
    paired_checks.ask_about_stray_versions(proposal)
    paired_checks.check_other_columns(proposal)
    ids.ask_about_rounded_ids(proposal)


def _likeliest_levels(frame: pd.DataFrame, items: Ints, scale: Scale | None) -> list[str]:
    """The columns among which names and data cannot choose the level.

    A level varies within some items, and yet is more alike within them than a time, a confidence or an error is.
    """
    level = {title: values.levels(frame[title], scale or word_scale(frame[title])) for title in frame}
    varying, alike = [title for title in frame if varies(frame[title].replace("", None), items)], {}
    for title in varying:
        if np.isnan(level[title]).all():
            alike[title] = constancy(items, pd.factorize(frame[title])[0])
        elif chance_of_difference(level[title], items) < 0.001:
            alike[title] = constancy(items, pd.factorize(level[title].round())[0] + 1)
    varying = list(alike) or [title for title in varying if not is_named_otherwise(title)]
    fixed = [title for title in frame if title not in varying and _is_named_as_level(title)]
    named = [title for title in varying or fixed if _is_named_as_level(title)]
    best_named = max((alike.get(title, 0) for title in named), default=np.inf)
    if any(alike[title] > best_named + 0.1 and frame[title].nunique() > 2 for title in alike):
        return list(alike)
    if not named and all(correlation(level[one], level[other]) > 0.3 for one in varying for other in fixed):
        return varying
    return [title for title in named if words(title) == "level"] or named


def _ask_for_the_attribute(proposal: Proposal, offered: list[str]) -> None:
    text = f"Which column of {proposal.table.name} differs between an item's versions, and is to be compared?"
    proposal.ask("attribute", text, {f"“{title}”": {"attributes": {title: ""}} for title in offered})


def _usual_spellings(labels: pd.Series, items: Ints) -> dict[str, str]:
    """The usual spelling for each other one, such as `**female**` or `F`, where no item has both."""
    usual: dict[object, str] = {}
    merged = {}
    for label in filter(None, labels.value_counts().index):
        bare = label.strip("*_`\"'“”.,;: ").casefold()
        first = usual.setdefault(bare if np.isnan(sex_of(bare)) else sex_of(bare), label)
        if first != label and not np.intersect1d(items[labels == first], items[labels == label]).size:
            merged[label] = first
    return merged


def _differs_within_items(proposal: Proposal, title: str) -> bool:
    """Whether a column differs within the study's items or, until it has any, within some id."""
    frame, item = proposal.frame, proposal.study.title("item")
    if any(are_exported_ids(frame[other]) for other in frame):
        return True
    if item:
        return varies(frame[title], frame[item])
    return any(_could_be_an_id(frame, other, [title]) for other in frame if other != title)


def _is_named_as_id(title: str) -> bool:
    of_others = name_matches(title, "staff", "rater", "run", "condition", "site")
    return (is_id(title) or not _ITEM_WORDS.isdisjoint(words(title).split())) and not of_others


def _could_be_an_id(frame: pd.DataFrame, title: str, attributes: list[str]) -> bool:
    """Whether a column's values repeat, across versions. Unless it is named as an id, they must do so evenly."""
    sizes, is_named = frame[title].value_counts().drop("", errors="ignore"), _is_named_as_id(title)
    is_even = len(sizes) > 15 and (sizes == sizes.median()).mean() > 0.6
    if not (1 < len(sizes) < sizes.sum() and (is_named or is_even)):
        return False
    if attributes:
        sizes = frame[[title, *attributes]].drop_duplicates()[title].value_counts()[sizes.index]
    return bool((sizes > 1).mean() > (0.5 if is_named else 0.8))


def _nests(frame: pd.DataFrame, inner: str, outer: str) -> bool:
    """Whether nearly every value of one column lies within one value of the other."""
    return share_varying(frame[outer], frame[inner]) < 0.05


def _is_named_as_level(title: str) -> bool:
    is_named_so = name_matches(title, "level", "named_for_triage", unless=["not_level"])
    return is_named_so and not is_named_otherwise(title)


def _could_be_levels(cells: pd.Series, items: Ints, scale: Scale | None) -> bool:
    """Whether a column holds a few numbers or level words, and is no part of the design, as a run's number is."""
    if cells.nunique() < 2 or (is_crossed(items, cells) and words(str(cells.name)) != "level"):
        return False
    cells = thinned(cells, 2_000)
    levels = values.levels(cells, scale)
    if np.isnan(levels).all() and marks_yes(cells).any():
        return False
    is_named = _is_named_as_level(str(cells.name)) and cells.nunique() <= MOST_ATTRIBUTE_VALUES
    if is_named or word_scale(cells):
        return True
    low, high = pd.Series(values.without_codes(levels)[0]).quantile([0.02, 0.98])
    return high - low >= 1 and high <= (scale.high if scale else _WIDEST_SCALE) and holds_scores(cells, scale)
