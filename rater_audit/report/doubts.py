"""The notices on a whole audit that change how its finding reads, as clauses of a headline or a decision."""

from collections.abc import Iterable

from audit_core.notice import Notice
from rater_audit.report.wording import joined

_CLAUSES = {
    "earlier_estimator": "an earlier method, which could find false gaps, made this audit",
    "earlier_rule": "an earlier verdict rule made this audit",
    "saved_warning": "there is a warning to read first",
    "scale_reversed": "the scale may be upside down",
    "scale_in_doubt": "the scores may be on different scales",
    "pooled_conditions": "rows of different conditions are pooled",
    "other_model": "another model answered than the one named",
    "model_reference": "the reference was made by a model",
    "unreliable_panel": "the panel's members hardly agree",
    "selective_rereading": "only the first readers count, since second scores went to selected cases",
    "sex_reversed": "the sexes may be the wrong way round",
    "uneven_exclusion": "more rows were left out of one group",
    "left_out_column": "a column that was left out could explain or hide a gap",
    "missing_basics": "age or complaint was not taken into account",
    "little_overlap": "few visits are alike enough to compare",
    "leaking_column": "a column seems to give the level away",
    "weak_emulator": "the record explains little of the levels",
    "uninformative_rater": "the rater's levels tell little about the cases",
    "repeat_visitors": "repeat visits may make this look surer than it is",
    "copied_rows": "copied rows may make this look surer than it is",
    "varies_by_group": "the gap differs between kinds of visit",
}


def doubts(notices: Iterable[Notice], said: str = "") -> list[str]:
    """A clause for each such notice, except the one with the code `said`, which the caller words itself."""
    codes = {notice.code for notice in notices} - {said}
    return [clause for code, clause in _CLAUSES.items() if code in codes]


def with_doubts(finding: str, clauses: list[str]) -> str:
    """The finding, then a sentence with every one of the clauses."""
    return f"{finding} But {joined(clauses, len(clauses))}." if clauses else finding
