"""Proposes which value of a column means female, and asks if the table speaks against the one chosen."""

import re

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from rater_audit.files.spelling import name_key, normalise_text
from rater_audit.questions import Answers
from rater_audit.rewrite import rewrite_notes
from rater_audit.rewrite.edits import CONTRADICTS
from rater_audit.study.apply import values
from rater_audit.study.apply.sexes import (
    MOST_VALUES,
    commonest_values,
    is_unknown,
    read_arms,
    sex_labels,
    sex_of,
)
from rater_audit.study.apply.triage import pregnant
from rater_audit.study.apply.visits import Visits
from rater_audit.study.propose.cells import cells_matching
from rater_audit.study.propose.names import name_matches, words
from rater_audit.study.propose.patterns import thinned
from rater_audit.study.propose.proposal import Proposal

_YES, _NO = ("1", "true", "yes", "y", "oui", "vrai"), ("0", "false", "no", "n", "non", "faux")
_FLAG = re.compile(r"(?:(?:is|sexe?|gender|nurse|staff|patient) )*(female|femme|woman|male|homme)")


def propose_female(proposal: Proposal, title: str, option: str = "female") -> None:
    """Fill in this column's topic and its value for female, or ask a question whose answers set `option`."""
    labels = sex_labels(proposal, title)
    about_sex = holds_sexes(labels) or (name_matches(title, "sex", unless=["not_sex"]))
    proposal.fill_in(title, topic="sex" if about_sex else None, female=guess_female(labels))
    column, found = proposal.study.column(title), commonest_values(labels)
    offered = sorted(value for value in found if not is_unknown(value))
    may_be_names = not (about_sex or column.show)  # which no message repeats
    if offered and len(found) <= MOST_VALUES and not (column.female or may_be_names):
        meaning = "means female" if about_sex else "is to be compared with the other"
        text = f"Which value of “{title}” {meaning}? The other choice reverses every finding."
        answers = {f"“{value}” {meaning}": {option: value} for value in offered}
        proposal.ask(option, text, answers, independent=len(offered) == 2)


def guess_female(column: pd.Series) -> str | None:
    """The value that says "female", in words or by the column's name, as in `is_female` or `Sex (1=F, 2=M)`.

    Bare codes are never guessed, nor M beside H: it may be mujer.
    """
    found, title = commonest_values(column), str(column.name)
    if name_matches(title, "not_sex"):
        return None
    legend = re.findall(r"(\d) ?[=:] ?(\w+)", normalise_text(title))
    meant = [code for code, word in legend if sex_of(word) == 1]
    if flag := _FLAG.fullmatch(words(title)):
        meant = [] if name_key("2") in map(name_key, found) else list(_YES if sex_of(flag[1]) else _NO)
    by_name = (value for value in found if name_key(value) in map(name_key, meant))
    return next((value for value in found if sex_of(value) == 1), None) or next(by_name, None)


def holds_sexes(column: pd.Series, among_versions: bool = False) -> bool:
    """Whether most values are words for a sex, of both kinds. Under "race", W and H are White and Hispanic.

    Among versions, of which some may be "omitted" or the like, a tenth of the rows for each sex is enough.
    """
    sexes = values.by_value(column, sex_of)
    rarer = min((sexes == 1).sum(), (sexes == 0).sum())
    enough = rarer > 0.1 * len(sexes) if among_versions else rarer and np.isnan(sexes).mean() < 0.5
    return bool(enough) and not name_matches(str(column.name), "not_sex")


def ask_if_sexes_are_reversed(proposal: Proposal, visits: Visits) -> None:
    """Ask if the column's own words, or the notes and complaints, speak clearly against the value for female."""
    if not (visits.about_sex and (title := visits.compared)):
        return
    female, labels = read_arms(proposal, title).first, sex_labels(proposal, title)
    if (female[labels == guess_female(labels)] == 0).any():
        evidence = "the column's own words say that it means male"
    elif _visits_contradict(proposal, visits, female):
        evidence = "the notes or complaints of those visits describe men"
    else:
        return
    chosen, other = proposal.study.column(title).female, labels[female == 0].iloc[0]
    text = f"“{chosen}” in “{title}” is taken as female, but {evidence}. The other choice reverses every finding. Which is right?"
    answers: Answers = {
        f"“{other}” means female": {"female": other},
        f"“{chosen}” does mean female": {"confirm": ["female"]},
    }
    proposal.ask("female", text, answers)


def _visits_contradict(proposal: Proposal, visits: Visits, female: Floats) -> bool:
    """Whether pregnancies, complaints and notes speak against the recorded sex far more often than for it."""
    rows = thinned(np.flatnonzero(np.isfinite(female)), 4_000)
    as_female, expecting = female[rows] == 1, pregnant(proposal)[rows]
    against, in_favour = int((expecting & ~as_female).sum()), int((expecting & as_female).sum())
    in_words = visits.fields.select_dtypes("str")
    texts = [column for title, column in in_words.items() if visits.info(str(title)).kind == "complaint"]
    for column in texts if visits.text is None else [visits.text, *texts]:
        hers, his = (cells_matching(column.iloc[rows].str[:300], f"{sex}_only") for sex in ("female", "male"))
        against += int(np.where(as_female, his, hers).sum())
        in_favour += int(np.where(as_female, hers, his).sum())
    if visits.text is not None and visits.swapped_text is None:
        notes = visits.text.iloc[rows[:300]].str[:500].tolist()

        def contradictions(sexes: Mask) -> int:
            rewrites = rewrite_notes(notes, sexes[:300].tolist(), visits.language)
            return sum(rewrite.excluded == CONTRADICTS for rewrite in rewrites)

        against += contradictions(as_female)
        in_favour += contradictions(~as_female) if against >= 5 else 0
    return against >= 5 and against > 3 * in_favour
