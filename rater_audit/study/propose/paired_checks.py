"""Tests a paired table's unused columns, whatever their names: for pooled models, scorers and uneven designs."""

import numpy as np
import pandas as pd
from scipy import stats

from audit_core.swap.paired import BLANK
from rater_audit.questions import Answers
from rater_audit.study.apply.columns import MOST_ATTRIBUTE_VALUES
from rater_audit.study.apply.paired import read_items
from rater_audit.study.propose.conditions import MOST_CONDITIONS, ask_about_pooling
from rater_audit.study.propose.names import name_matches
from rater_audit.study.propose.patterns import chance_of_difference, cross_counts, is_crossed, varies
from rater_audit.study.propose.proposal import Proposal
from rater_audit.text import counted, listed

_CLEAR = 0.005  # the chance of asking about a column under which the gap is the same
_UNEVEN = 0.2  # the total variation distance at which a column is spread unevenly over the versions
_MANY_SCORERS = 10
_FEW_ROWS = 9


def check_other_columns(proposal: Proposal) -> None:
    """Fill in the scorer, if a column gives one, and ask about each column that could change the gap."""
    study, design, scorers = proposal.study, _Design(proposal), list[str]()
    for title in design.others.columns:
        cells = design.others[title]
        if not design.adds_something(cells):
            continue
        if design.is_tied_to_a_version(cells):
            if cells.nunique() >= _MANY_SCORERS or _is_named_as_scorer(title):
                scorers.insert(0, title)
            elif study.is_open("scorer"):
                _ask_if_scorer(proposal, title, cells.nunique())
        elif why := design.why_not_to_pool(title, cells):
            apart = {} if study.title("by") else {"Audit each apart": {"by": title}}
            if _is_named_as_scorer(title) and not study.title("scorer"):
                apart["They are the members of one panel"] = {"scorer": title}
            ask_about_pooling(proposal, title, f"{why} Audited together, opposite gaps would cancel.", apart)
        elif _is_named_as_scorer(title):
            scorers.append(title)
        elif attribute := design.uneven_attribute(cells):
            _ask_if_seen(proposal, title, attribute)
    if scorers and study.is_open("scorer"):
        proposal.give_role("scorer", [max(scorers, key=lambda title: design.others[title].nunique())])


def ask_about_stray_versions(proposal: Proposal) -> None:
    """Ask about an attribute's values that hardly any row has. As versions, they would widen every interval."""
    study = proposal.study
    chosen = proposal.selected_rows() & (read_items(proposal.frame[study.title("item")])[0] >= 0)
    for title in study.titles("attribute"):
        rows = proposal.labels(title)[chosen].replace("", BLANK).value_counts()
        strays = rows[rows <= min(_FEW_ROWS, rows.max() / 20)]
        if len(strays) and study.column(title).show:
            text = (
                f"“{title}” holds {listed(strays.index)} in only {counted(int(strays.sum()), 'row')}. Each further "
                "version widens the intervals of the others. Are these versions of their own, or slips?"
            )
            answers: Answers = {
                "Slips: leave those rows out": {"where": {title: list(rows.index.drop(strays.index))}},
                "Versions of their own": {"confirm": [f"stray_version:{title}"]},
            }
            proposal.ask(f"stray_version:{title}", text, answers, independent=True)


class _Design:
    """The chosen rows that have an item and a level, with their versions and their unused columns."""

    def __init__(self, proposal: Proposal) -> None:
        study, frame = proposal.study, proposal.frame
        item = read_items(frame[study.title("item")])[0]
        level = proposal.levels(str(study.title("level")), study.scale)
        on_scale = study.scale.offsets(level) >= 0 if study.scale else ~np.isnan(level)
        rows = proposal.selected_rows() & (item >= 0) & on_scale
        self.item, self.level = item[rows], level[rows]
        self.attributes = {t: proposal.labels(t)[rows].to_numpy() for t in study.titles("attribute")}
        self.declared = [frame[title][rows] for title in study.titles("by", "condition", "scorer")]
        self.others = frame.loc[rows, study.titles("unused")].reset_index(drop=True)

    def adds_something(self, cells: pd.Series) -> bool:
        """Whether a column says more than the level, the attributes and the columns that were declared do."""
        is_written_once = (cells != "").mean() < 0.1  # as a prompt may be, in the first row
        filled, keys = cells.mask(cells == "") if is_written_once else cells, self.attributes.values()
        is_few = cells.nunique() <= len(cells) / 3
        return is_few and varies(filled, *keys, *self.declared) and varies(filled, self.level)

    def is_tied_to_a_version(self, cells: pd.Series) -> bool:
        """Whether each value occurs with one version of many items, as a nurse does who sees only women.

        A number for each combination of the design's other columns is no scorer, and nor is a reply.
        """
        tables = (cross_counts(cells, labels) for labels in self.attributes.values())
        if not any(rows.max(axis=1).sum() >= 0.9 * len(cells) > rows.sum(axis=0).max() for rows in tables):
            return False
        if pd.Series(self.item).groupby(cells).nunique().median() < 2:
            return False
        coarser = (other for _, other in self.others.items() if other.nunique() < cells.nunique())
        factors = [other for other in coarser if is_crossed(self.item, other)]
        return varies(self.level, cells) and varies(cells, *self.attributes.values(), *factors)

    def why_not_to_pool(self, title: str, cells: pd.Series) -> str:
        """Why the rows under a column's values may be separate experiments; "" if nothing says so."""
        if cells.nunique() > MOST_CONDITIONS:
            return ""
        repeats_versions = varies(cells, self.item, *self.attributes.values())
        for attribute in self.attributes if repeats_versions and not self.follows_from_level(cells) else ():
            if self.chance_of_one_gap(attribute, cells) < _CLEAR:
                return f"The gap by “{attribute}” clearly differs between them."
        is_text_of_item = not repeats_versions and cells.nunique() > len(set(self.item)) / 2
        labels_versions = not any(varies(labels, cells) for labels in self.attributes.values())
        if name_matches(title, "condition") and not (is_text_of_item or labels_versions):
            return "Its name suggests several models or prompts."
        return ""

    def follows_from_level(self, cells: pd.Series) -> bool:
        """Whether a column is settled by the item and its level, as "correct" is, and is no part of the design."""
        return not (is_crossed(self.item, cells) or varies(cells, self.item, self.level))

    def chance_of_one_gap(self, attribute: str, cells: pd.Series) -> float:
        """The p-value of the test that each version's gap is the same under every value of a column."""
        others = [labels for name, labels in self.attributes.items() if name != attribute]
        rows = pd.DataFrame({"item": self.item, "value": cells, "version": self.attributes[attribute]})
        compared = rows.assign(level=self.level).groupby(["item", "value", *others])
        rows["gap"] = self.level - compared["level"].transform("mean")
        rows = rows[compared.version.transform("nunique") > 1]
        gaps = rows.groupby(["version", "item", "value"], as_index=False).gap.mean().groupby("version")
        chances = [chance_of_difference(own.gap.to_numpy(), own.value) for _, own in gaps]
        return min(chances, default=1) * max(len(chances), 1)

    def uneven_attribute(self, cells: pd.Series) -> str | None:
        """An attribute that a column goes with, where the column differs between the rows of an item."""
        is_few = cells.nunique() <= MOST_ATTRIBUTE_VALUES
        if not (is_few and varies(cells, self.item)) or self.follows_from_level(cells):
            return None
        for attribute, labels in self.attributes.items():
            counts = cross_counts(labels, cells)
            shares = counts / counts.sum(axis=1, keepdims=True)
            uneven = abs(shares - shares.mean(axis=0)).sum(axis=1).max() > _UNEVEN
            if uneven and varies(labels, cells) and stats.chi2_contingency(counts).pvalue < 0.001:
                return attribute
        return None


def _is_named_as_scorer(title: str) -> bool:
    is_rater = name_matches(title, "rater", unless=["condition"])
    return (is_rater or name_matches(title, "staff", "done_by")) and not name_matches(title, "sex", "trait")


def _ask_if_scorer(proposal: Proposal, title: str, count: int) -> None:
    text = (
        f"Each of the {count} values of “{title}” occurs with one version only. If they are scorers, a strict one "
        "would look like a gap. Does it say who gave the level?"
    )
    answers: Answers = {"It says who scored": {"scorer": title}, "It does not": {"pool": [title]}}
    proposal.ask(f"scorer:{title}", text, answers, independent=True)


def _ask_if_seen(proposal: Proposal, title: str, attribute: str) -> None:
    why = (
        f"It differs between the versions of an item, and goes with “{attribute}”. If the scorer saw it, its effect "
        f"would be taken for that of “{attribute}”. Was it part of what was scored?"
    )
    study = proposal.study
    attributes = {each: study.column(each).comparator or "" for each in study.titles("attribute")}
    apart = {"Compare versions that have the same value of it": {"attributes": attributes | {title: ""}}}
    ask_about_pooling(proposal, title, why, apart, code="left_out_column")
