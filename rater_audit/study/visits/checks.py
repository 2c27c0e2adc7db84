"""Warns of what in a triage table could fake a gap, reverse it or make its interval too narrow."""

import numpy as np
import pandas as pd
from scipy import stats

from audit_core.arrays import Floats, Mask
from audit_core.notice import Notice
from audit_core.scale import Scale
from rater_audit.rewrite import rewrite_notes
from rater_audit.rewrite.edits import CONTRADICTS
from rater_audit.study.apply import values
from rater_audit.study.propose.names import columns_matching
from rater_audit.study.propose.sampling import correlation
from rater_audit.study.visits.visits import Visits
from rater_audit.study.visits.vocabulary import cells_say

_TOO_NARROW = "That makes every interval too narrow, so a gap can look clear by chance."


def missing_basics(visits: Visits) -> list[Notice]:
    """Warn if age or complaint is missing: both confound sex and level."""
    kinds = {visits.info(str(title)).kind for title in visits.fields}
    if visits.text is not None:
        kinds.add("complaint")
    lacking = " or the ".join(kind for kind in ("age", "complaint") if kind not in kinds)
    if not lacking:
        return []
    text = (
        f"No column in use looks like the {lacking}. Women and men differ there, and a difference that is not "
        "taken into account shows as a gap. If the table has it, add it to what was known at triage."
    )
    return [Notice("missing_basics", text)]


def scale_reversed(frame: pd.DataFrame, level: Floats, scale: Scale) -> list[Notice]:
    """Warn if admission or death is clearly commoner at the levels taken as less urgent."""
    milder = level if scale.worst == "low" else -level
    clear = max(0.1, 3 / np.sqrt(max(len(level), 1)))
    for title in columns_matching(frame, "bad_outcome"):
        column = frame[title]
        if column.nunique() > 3 or values.equals(column, "2").any():  # among 1 and 2, either may be "yes"
            continue
        if correlation(milder, cells_say(column, "yes").astype(float)) > clear:
            text = (
                f"“{title}” is commoner at the levels taken as less urgent. Check which end of the scale is the "
                "most urgent: the other one reverses the finding."
            )
            return [Notice("scale_reversed", text)]
    return []


def merged_sublevels(column: pd.Series) -> list[Notice]:
    """Warn if levels such as 3A and 3B are read as one."""
    written = pd.Series(sorted(values.choices(column)), dtype="str")
    parts = written[written.str.fullmatch(r"\D{0,12}\d ?[A-Ca-c]")]
    if len(parts) < 2:
        return []
    text = (
        f"{' and '.join(parts[:2])} count as whole levels, so a gap between sublevels does not show. To keep them "
        "apart, list the scale, as in 1,2,3A,3B,4,5."
    )
    return [Notice("merged_sublevels", text)]


def sex_reversed(visits: Visits, female: Floats, named_female: Mask, pregnant: Mask) -> list[Notice]:
    """Warn if the rows taken as female are men's, by the column's own words, the notes or the complaints.

    `female` is 1, 0 or NaN as chosen; `named_female` marks the rows whose value says female in words.
    """
    rows = np.flatnonzero(np.isfinite(female))
    rows = rows[:: max(1, len(rows) // 2_000)]
    as_female = female[rows] == 1
    against, in_favour = int((pregnant[rows] & ~as_female).sum()), int((pregnant[rows] & as_female).sum())
    in_words = visits.fields.select_dtypes("str")
    texts = [column for title, column in in_words.items() if visits.info(str(title)).kind == "complaint"]
    for column in texts if visits.text is None else [visits.text, *texts]:
        hers, his = (cells_say(column.iloc[rows].str[:300], f"{sex}_only") for sex in ("female", "male"))
        against += int(np.where(as_female, his, hers).sum())
        in_favour += int(np.where(as_female, hers, his).sum())
    if visits.text is not None and visits.swapped_text is None:
        notes, chosen = visits.text.iloc[rows[:300]].str[:500].tolist(), as_female[:300]
        as_chosen, reversed_ = (
            rewrite_notes(notes, sexes.tolist(), visits.language) for sexes in (chosen, ~chosen)
        )
        against += sum(rewrite.excluded == CONTRADICTS for rewrite in as_chosen)
        in_favour += sum(rewrite.excluded == CONTRADICTS for rewrite in reversed_)
    if (female[named_female] == 0).any():
        evidence = "The column's own words say that it means male"
    elif against >= 5 and against > 3 * in_favour:
        evidence = "The notes or complaints of those visits describe men"
    else:
        return []
    text = (
        f"The value of “{visits.compared}” taken as female looks wrong. {evidence}, so the finding would be "
        "reversed. Choose the other value and run the audit again."
    )
    return [Notice("sex_reversed", text)]


def copied_rows(frame: pd.DataFrame) -> list[Notice]:
    """Warn if rows repeat far more often than they do once each column is shuffled."""
    codes = frame.apply(lambda column: pd.factorize(column)[0]).to_numpy()
    copies = pd.DataFrame(codes).duplicated().mean()
    if copies < 0.05:
        return []
    if pd.DataFrame(np.random.default_rng(0).permuted(codes, axis=0)).duplicated().mean() > copies / 5:
        return []
    text = (
        f"{copies:.0%} of the rows repeat another exactly. {_TOO_NARROW} Remove them, or choose a patient id."
    )
    return [Notice("copied_rows", text)]


def repeat_visitors(others: pd.DataFrame, female: Floats, age: Floats | None) -> list[Notice]:
    """Warn if the same patients seem to come back: by a column among `others`, or by how sex varies with age."""
    known = np.isfinite(female)
    if title := next((t for t in others if _repeats_share_sex(others[t][known], female[known])), None):
        sign = f"rows with the same “{title}” have the same sex"
        remedy = f"Choose “{title}” as the patient id if it is one."
    elif age is not None and _sex_is_lumpy_by_age(age[known], female[known]):
        sign = "visits of one age share their sex more than chance allows"
        remedy = "Add a patient id to the table."
    else:
        return []
    text = f"The same patients seem to come back ({sign}), but no patient id links their visits. {_TOO_NARROW} {remedy}"
    return [Notice("repeat_visitors", text)]


def _repeats_share_sex(column: pd.Series, female: Floats) -> bool:
    """Whether a column has many values, and rows that repeat one nearly always repeat the sex too."""
    codes, distinct = pd.factorize(column.where(column != ""))
    if len(distinct) < max(20, len(column) / 50) or column.head(200).str.len().median() > 40:
        return False
    earlier = pd.Series(female).groupby(np.where(codes < 0, np.nan, codes)).shift().to_numpy()
    same = (earlier == female)[np.isfinite(earlier)]
    chance = female.mean() ** 2 + (1 - female.mean()) ** 2
    return bool(len(same) >= max(30, len(column) / 50) and 1 - same.mean() < 0.2 * (1 - chance))


def _sex_is_lumpy_by_age(age: Floats, female: Floats) -> bool:
    """Whether the share of women jumps from one year of age to the next, as it does when patients repeat.

    For disjoint runs of three ages, the second difference of the shares over its binomial standard error is
    standard normal if visits are independent and the true share is smooth. The squares are summed as chi-squared,
    each capped so that one odd age, such as a top code, cannot raise the warning alone.
    """
    by_age = pd.Series(female).groupby(np.floor(age)).agg(["mean", "size"]).query("size >= 5").to_numpy()
    share, size = by_age[: len(by_age) // 3 * 3].T.reshape(2, -1, 3)
    pooled, contrast = (share * size).sum(axis=1) / size.sum(axis=1), np.array([1, -2, 1])
    variance = pooled * (1 - pooled) * (contrast**2 / size).sum(axis=1)
    squares = np.minimum((share @ contrast)[variance > 0] ** 2 / variance[variance > 0], 9)
    return len(squares) >= 4 and bool(
        squares.mean() > 1.5 and stats.chi2.sf(squares.sum(), len(squares)) < 0.001
    )
