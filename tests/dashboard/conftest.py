from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.pages_manager import PagesManager

from tests import browser
from tests.mock_llm import MockLLM

expect.set_options(timeout=1000 * browser.PATIENCE)


@pytest.fixture(scope="session")
def chromium():
    if not browser.CHROMIUM:
        pytest.skip("No Chromium or Chrome on PATH")
    with browser.chromium() as running:
        yield running


@pytest.fixture(scope="session")
def served(chromium, tmp_path_factory):
    """The one dashboard that the browser tests share: its `link`, its `home`, and the `provider` that its key is for."""
    home = tmp_path_factory.mktemp("served")
    with MockLLM() as provider:
        variables = {"OPENAI_API_KEY": "sk-server", "OPENAI_BASE_URL": provider.url}
        with browser.dashboard(RATER_AUDIT_HOME=str(home), **variables) as link:
            yield SimpleNamespace(link=link, home=home, provider=provider)


@pytest.fixture
def new_tab(chromium, served):
    """A tab of the owner's, or of `another_visitor`. None may show an exception, or call outside the dashboard."""
    tabs = []

    def make(path, at=None, another_visitor=False, size=(1366, 768), **device):
        context = browser.another_visitor(chromium, **device) if another_visitor else chromium
        link = at or (browser.without_token(served.link) if another_visitor else served.link)
        tabs.append(browser.Tab(context, link, size))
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
    # AppTest would search every installed package for components, for each new page.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)


@pytest.fixture
def downloads(monkeypatch):
    """The files that a `Page` has offered, as functions that make them, by their buttons' labels."""
    files = {}
    monkeypatch.setattr(
        "pages.widgets.downloads._button", lambda label, content, *_: files.update({label: content})
    )
    return files
