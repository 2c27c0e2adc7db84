import csv
from pathlib import Path

import pytest

from audit_core.swap.rewrite import rewrite_notes

CASES = Path(__file__).parents[1] / "cases"


def rewrite(note, female):
    return rewrite_notes([note], [female], "fr")[0]


def read_pairs():
    for path in sorted(CASES.glob("swap_fr*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            yield from list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


@pytest.mark.parametrize(("hers", "his"), list(read_pairs()))
def test_each_case_gives_the_other(hers, his):
    for note, female, expected in [(hers, True, his), (his, False, hers)]:
        if note != "EXCLUDE":
            assert (rewrite(note, female).text or "EXCLUDE") == expected
    if "EXCLUDE" not in (hers, his):
        assert rewrite(hers, True).neutral == rewrite(his, False).neutral
