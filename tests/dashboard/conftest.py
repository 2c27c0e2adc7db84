import pytest
from streamlit.runtime.pages_manager import PagesManager

from tests import browser


@pytest.fixture(scope="session")
def chromium():
    if not browser.CHROMIUM:
        pytest.skip("No Chromium or Chrome on PATH")
    with browser.chromium() as running:
        yield running


@pytest.fixture(scope="session")
def url(chromium):
    with browser.dashboard() as address:
        yield address


@pytest.fixture
def new_tab(chromium, request):
    """A tab of the owner's, or of `another_visitor`. None may show an exception, or call outside the dashboard."""
    tabs = []

    def make(path="", at=None, another_visitor=False):
        context = browser.another_visitor(chromium) if another_visitor else chromium
        link = at or request.getfixturevalue("url")
        tabs.append(browser.Tab(context, browser.without_token(link) if another_visitor and not at else link))
        return tabs[-1].open(path)

    yield make
    seen = [(tab.outside, tab.page.get_by_test_id("stException").count()) for tab in tabs]
    for tab in tabs:
        (tab.page if tab.page.context is chromium else tab.page.context).close()
    assert seen == [([], 0)] * len(tabs)


@pytest.fixture(autouse=True)
def as_the_server_runs_pages(monkeypatch):
    """AppTest would skip app.py for every page in a folder called pages/. No example is audited in the background."""
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    monkeypatch.setattr("pages.widgets.examples.warm_up", lambda: None)


@pytest.fixture
def downloads(monkeypatch):
    """The files that a `Page` has offered, as functions that make them, by their buttons' labels."""
    files = {}
    monkeypatch.setattr(
        "pages.widgets.downloads._button", lambda label, content, *_: files.update({label: content})
    )
    return files
