"""Writing beside a clock leaves the machine only as the user says, and a drawing without a reference never does."""

import json
import re
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageOps

from audit_core import InputError, audit_clocks
from rater_audit.cli import main
from rater_audit.drawings.crop import clean
from rater_audit.drawings.outside_ink import has_outside_writing, outside_area
from rater_audit.raters.providers.service import Endpoint
from tests.dashboard.page import Page, as_read
from tests.read.drawings.mockups import KINDS, clock, stored, zipped

RATERS = "Raters"
NAME = "Ada Example\n03/08/1946"


def signed(image, text=NAME, place=(100, 370)):
    """The clock with a strip of paper below it, on which the text stands."""
    page = ImageOps.expand(image, (0, 0, 0, 70), 255)
    ImageDraw.Draw(page).text(place, text, 40, font_size=22)
    return page


def ink_below_clock(png):
    """How many dark pixels lie below the first white band under the middle of the picture."""
    rows = (np.asarray(Image.open(BytesIO(png))) < 200).sum(axis=1)
    below = rows[len(rows) // 2 :]
    return below[np.argmin(below) :].sum()


@pytest.fixture
def folder(tmp_path):
    """Six scored clocks. Those scored 4 and 5 are signed."""
    for level in range(6):
        (own := tmp_path / "clocks" / str(level)).mkdir(parents=True)
        (signed(clock(level)) if level > 3 else clock(level)).save(own / f"patient{level}.png")
    return tmp_path / "clocks"


def run(folder, server, *flags):
    arguments = ["clocks", str(folder), "--rater", "openai:m", "--base-url", server.url, "--json", *flags]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def names_sent(server):
    return sum(ink_below_clock(call.images[-1]) > 0 for call in server.calls)


def test_the_command_asks_and_writes_a_contact_sheet_before_anything_is_sent(folder, server, far_away):
    asked = run(folder, server, "--allow-remote")
    assert (asked.exit_code, server.calls) == (2, [])
    assert "on 2 drawings" in asked.stderr and "patient" not in asked.stderr
    assert re.findall(r"--outside-ink (\w+)", asked.stderr) == ["send", "mask", "skip"]
    sheet = Path(re.search(r"contact sheet (\S+)", asked.stderr)[1])
    red, green, _ = np.asarray(Image.open(sheet)).astype(int).T
    assert {column // 480 for column in np.nonzero(red - green > 100)[0]} == {0, 1}
    assert run(folder, server, "--allow-remote", "--outside-ink", "skip").exit_code == 0
    assert not sheet.exists()


@pytest.mark.parametrize(
    ("answer", "sent", "names", "left_out"),
    [("send", 6, 2, {}), ("mask", 6, 0, {}), ("skip", 4, 0, {"writing outside the clock": 2})],
)
def test_each_answer_decides_what_the_model_sees(folder, server, far_away, answer, sent, names, left_out):
    audit = json.loads(run(folder, server, "--allow-remote", "--outside-ink", answer).stdout)
    assert (len(server.calls), names_sent(server)) == (sent, names)
    assert (audit["rows"], audit["left_out"]) == (6, left_out)


def test_a_provider_beside_a_model_on_this_machine_raises_the_question(folder, server, provider, monkeypatch):
    """The typed address is the first model's alone. The provider's stand-in counts as another machine."""
    monkeypatch.setattr(Endpoint, "remote", property(lambda endpoint: endpoint.url == provider.url))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    asked = run(folder, server, "--rater", "anthropic:m", "--allow-remote")
    assert (asked.exit_code, server.calls, provider.calls) == (2, [], [])
    assert "writing outside the clock on 2 drawings" in asked.stderr


def test_python_asks_too(folder, server, far_away):
    with pytest.raises(InputError, match="writing outside the clock"):
        audit_clocks(folder, ["openai:m"], base_url=server.url, allow_remote=True)


def test_a_model_on_this_machine_sees_the_drawings_whole_and_nothing_is_asked(folder, server):
    assert (run(folder, server).exit_code, names_sent(server)) == (0, 2)


def test_the_page_shows_the_drawings_and_waits_for_an_answer(folder, server, far_away):
    archive = folder.with_suffix(".zip")
    archive.write_bytes(
        zipped((str(path.relative_to(folder)), path.read_bytes()) for path in folder.glob("*/*"))
    )
    page = Page("clocks", archive, owner=True).set(RATERS, ["openai:m"]).set("Server address", server.url)
    (question,) = (radio for radio in page.app.radio if "outside the clock" in radio.label)
    assert question.value is None and not any("Run" in button.label for button in page.app.button)
    page.set(as_read(question.label), "Mask everything outside the clock")
    (consent,) = (box for box in page.app.checkbox if "I may send" in box.label)
    assert page.set(as_read(consent.label), True).run().cases == 6
    assert (len(server.calls), names_sent(server)) == (6, 0)


def test_drawings_without_a_reference_are_counted_and_not_sent(folder, server, far_away):
    (labels := folder.with_name("labels.csv")).write_text("file,score\npatient0,0\npatient1,1\npatient3,3\n")
    audit = json.loads(run(folder, server, "--allow-remote", "--labels", str(labels)).stdout)
    assert (len(server.calls), audit["rows"], audit["left_out"]) == (3, 6, {"no reference score": 3})


@pytest.mark.parametrize(
    "kind", ["jpeg", "fax", "pencil", "white on black", "page scan", "photo with a shadow"]
)
def test_writing_is_found_however_the_page_was_captured(kind):
    square = (ImageOps.pad(page, (430, 430), color=255) for page in (signed(clock()), clock()))
    assert [has_outside_writing(stored(KINDS[kind](page))) for page in square] == [True, False]


@pytest.mark.parametrize("score", range(6))
def test_masking_clears_the_writing_and_keeps_the_clock(score):
    page = clean(signed(clock(0, score)), crop=False)
    ink, outside = np.asarray(page) < 225, outside_area(page)
    assert outside[365:].all() and outside[:360][ink[:360]].mean() < 0.05


def test_numerals_outside_the_circle_raise_the_question_and_a_blank_page_does_not():
    page = Image.new("L", (400, 400), 255)
    assert not has_outside_writing(page)
    ImageDraw.Draw(page).ellipse((80, 80, 320, 320), outline=0, width=3)
    ImageDraw.Draw(page).text((140, 40), "11  12  1", 0, font_size=30)
    assert has_outside_writing(page)


def test_no_real_clock_raises_the_question(data):
    pages = [Image.open(path).convert("L") for path in data.glob("clocks/drawings/*/*.png")]
    assert [has_outside_writing(clean(page, crop=True)) for page in pages] == [False] * 12
