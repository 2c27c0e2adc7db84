"""The manual's examples run, what it quotes is current, and its links and options exist."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from rater_audit.catalogue import FINDINGS, NOTICES, QUESTIONS
from rater_audit.cli import main
from scripts import notices_page, options_page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(example.replace('"sample_data', f'"{ROOT.as_posix()}/sample_data'), {"__name__": "example"})
    assert "by_ink" in capsys.readouterr().out
    assert "Women were triaged less urgently" in Path("triage.html").read_text("utf-8")


def test_the_result_that_is_read_line_by_line_is_what_the_commands_print(monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = (ROOT / "docs/reading-a-result.md").read_text("utf-8").split("```sh\nrater-audit ")[1:]
    assert len(examples) == 2
    for example in examples:
        printed = " ".join(CliRunner().invoke(main, shlex.split(example.splitlines()[0])).stdout.split())
        quotes = re.findall(r"^> (.*)", example, re.MULTILINE)
        assert quotes
        assert [quote for quote in quotes if quote not in printed] == []


def test_every_option_in_the_manual_exists():
    options = set(re.findall(r"--[a-z-]+", options_page.page())) | {"--help"}
    for page in PAGES:
        if page.name != "validation.md":  # its options are the benchmarks'
            assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", page.read_text("utf-8"))) <= options, page.name


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_page_of_options_is_made_from_the_commands():
    assert options_page.PAGE.read_text("utf-8") == options_page.page(), "run python -m scripts.options_page"


def test_the_page_of_codes_is_made_from_the_catalogue():
    assert notices_page.PAGE.read_text("utf-8") == notices_page.page(), "run python -m scripts.notices_page"


@pytest.mark.parametrize(
    ("kind", "entries"), [("Question", QUESTIONS), ("Finding", FINDINGS), ("Notice", NOTICES)]
)
def test_the_catalogue_holds_the_codes_that_are_raised_and_no_other(kind, entries):
    listings = (ROOT / "rater_audit/catalogue.py", ROOT / "audit_core/findings.py")
    files = (path for path in ROOT.glob("*audit*/**/*.py") if path not in listings)
    sources = "".join(path.read_text("utf-8") for path in files)
    assert set(re.findall(rf'\b{kind}\(\s*f?"(\w+)', sources)) <= entries.keys()
    assert [code for code in entries if not re.search(f'"{code}[":]', sources)] == []
