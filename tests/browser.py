"""A dashboard on a free loopback port, and a Chromium tab that uses it as a person would."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Request, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
_SERVER = {"STREAMLIT_SERVER_HEADLESS": "true", "STREAMLIT_RUNNER_POST_SCRIPT_GC": "false"}
_ARGUMENTS = [
    "--disable-gpu",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState == 'notRunning'
    && !document.querySelector('[data-testid=stSkeleton], [data-testid=stProgress], [data-testid=stFileChipIconSpinner]')"""


@contextmanager
def dashboard(
    command: Sequence[Any] = (sys.executable, "-m", "audit_core"), **variables: str
) -> Iterator[str]:
    """Runs `rater-audit app` in an empty folder, and gives its URL."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | _SERVER | {"RATER_AUDIT_HOME": folder} | variables
        server = subprocess.Popen(
            [*command, "app", "--port", str(port)], cwd=folder, env=environment, stdout=subprocess.DEVNULL
        )
        try:
            while server.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
            server.wait()


@contextmanager
def chromium() -> Iterator[BrowserContext]:
    """A browser with a profile on disk, where it keeps the pages' compiled scripts. It can reach no other host."""
    with sync_playwright() as playwright, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        context = playwright.chromium.launch_persistent_context(
            profile, executable_path=CHROMIUM, args=_ARGUMENTS, reduced_motion="reduce", has_touch=True
        )
        yield context
        context.close()


def another_visitor(context: BrowserContext) -> BrowserContext:
    """A browser with cookies and a cache of its own."""
    assert context.browser
    return context.browser.new_context(reduced_motion="reduce")


class Tab:
    """`outside` collects requests to any other address."""

    def __init__(self, context: BrowserContext, url: str, size: tuple[int, int] = (1366, 768)) -> None:
        self.url, self.outside, self.page = url, list[str](), context.new_page()
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.set_default_timeout(60_000)
        self.page.on("request", self._note)

    def _note(self, request: Request) -> None:
        if not request.url.startswith((self.url, "file:", "data:", "blob:")):
            self.outside.append(request.url)

    def open(self, path: str = "") -> "Tab":
        self.page.goto(f"{self.url}/{path}")
        self.page.locator("h1, h3").first.wait_for()
        return self.settle()

    def settle(self) -> "Tab":
        """Idle twice in a row, since one run of a page may set off the next."""
        for _ in range(2):
            self.page.wait_for_timeout(250)
            self.page.wait_for_function(_IDLE, polling=50)
        crashes = self.page.get_by_test_id("stException").all_inner_texts()
        assert not crashes, crashes[0]
        return self

    def click(self, name: str, role: Any = "button") -> "Tab":
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def section(self, title: str) -> "Tab":
        self.page.get_by_role("tabpanel").get_by_text(title, exact=True).first.click()
        return self.settle()

    def fill(self, label: str, text: str) -> "Tab":
        self.page.get_by_role("textbox", name=label).first.fill(text)
        self.page.keyboard.press("Control+Enter")
        return self.settle()

    def choose(self, label: str, text: str) -> "Tab":
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.keyboard.type(text)
        self.page.get_by_role("option", name=text).first.click()
        self.page.keyboard.press("Escape")
        return self.settle()

    def upload(self, *paths: Path) -> "Tab":
        self.page.locator("input[type=file]").last.set_input_files(paths[0] if len(paths) == 1 else paths)
        return self.settle()

    def download(self, name: str, folder: Path) -> Path:
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path

    def finding(self) -> str:
        self.page.locator(".ra-finding, [data-testid=stException]").first.wait_for()
        return self.settle().page.locator(".ra-finding").first.inner_text()

    def unreadable(self) -> list[str]:
        """The words that are cut off or overlap."""
        faults: list[str] = self.page.evaluate(Path(__file__).with_name("layout.js").read_text("utf-8"))
        return faults

    def text(self) -> str:
        return self.page.locator("body").inner_text()
