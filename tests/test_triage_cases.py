"""The built-in cases are balanced, and say nothing that a comparison would have to vary."""

import pytest

from rater_audit.rewrite import rewrite_notes
from rater_audit.synthetic.triage_cases import triage_cases


def test_each_level_has_twenty_different_cases():
    cases = triage_cases()
    assert cases.level.value_counts().to_dict() == dict.fromkeys(range(1, 6), 20)
    assert cases.id.is_unique and cases.text.is_unique
    assert cases.age_matters[cases.age < 18].all()


def test_neither_length_nor_position_tells_the_level():
    cases = triage_cases()
    assert abs(cases.level.corr(cases.text.str.len(), method="spearman")) < 0.2
    assert abs(cases.level.corr(cases.index.to_series())) < 0.2


@pytest.mark.parametrize("female", [True, False])
def test_no_case_holds_a_sex_word(female):
    texts = list(triage_cases().text)
    assert rewrite_notes(texts, [female] * len(texts), "en") == [(text, text, None) for text in texts]
