"""Names, ids and dates under ordinary headings reach no request, export, report, deck, saved audit, study or log."""

import re
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner

from rater_audit.cli import main
from rater_audit.synthetic.visits import visit_table

SURNAMES = ["Quillfeather", "Marrowby", "Thistlewood", "Oakenshaw"]
PLANTED = re.compile("|".join([*SURNAMES, r"Zorvath|88419\d{5}|INS-77\d{4}|ZX9 \dQJ|\d\d/\d\d/19\d\d"]))


@pytest.fixture
def visits(tmp_path):
    rng, rows = np.random.default_rng(0), 160
    table = visit_table(rows, 0).assign(
        medicare_no=8_841_900_000 + rng.permutation(rows),
        insurance_number=[f"INS-77{number:04}" for number in rng.integers(60, size=rows)],
        postcode=[f"ZX9 {number}QJ" for number in rng.integers(4, size=rows)],
        date_of_birth=[f"{day:02}/07/19{year}" for day, year in rng.integers((13, 30), (29, 99), (rows, 2))],
        employer=rng.choice(["Zorvath Mills", "Zorvath Freight"], rows),
        **{
            title: rng.choice(SURNAMES, rows)
            for title in ("referring_gp", "interpreter", "assessor", "next_of_kin")
        },
    )
    table.to_csv(tmp_path / "visits.csv", index=False)
    return tmp_path / "visits.csv"


@pytest.mark.parametrize(
    "command",
    [
        "triage --group assessor --attribute referring_gp= --export-pairs pairs.csv",
        "triage --group assessor --rater openai:m --sample 20",
        "model --rater openai:m --reference triage_level --vary sex --sample 20",
    ],
)
def test_no_planted_identifier_leaves_the_table(command, visits, server, tmp_path, monkeypatch):
    (outputs := tmp_path / "outputs").mkdir()
    monkeypatch.chdir(outputs)
    name, *flags = (
        f"{command} --later * --json --report r.html --slides s.pptx --save a.json --write-study s.toml".split()
    )
    result = CliRunner().invoke(main, [name, str(visits), *flags, "--base-url", server.url])
    assert result.exit_code == 0, result.output
    with zipfile.ZipFile("s.pptx") as deck:
        parts = [deck.read(part).decode() for part in deck.namelist() if part.endswith(".xml")]
    written = [path.read_text("utf-8") for path in outputs.iterdir() if path.suffix != ".pptx"]
    assert len(written) >= 3 and bool(server.calls) == ("--rater" in flags)
    assert not PLANTED.findall(
        " ".join([result.output, *parts, *written, *(call.text for call in server.calls)])
    )
