"""A screenshot of every page, and of every section of every example, with the words that are cut off or overlap.

Run: python -m benchmarks.screens FOLDER [PART OF A VIEW'S NAME …]. The exit status is 1 if any words are.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from tests.browser import Tab, chromium, dashboard

SIZES = ((1366, 768), (1024, 768), (390, 844))
THEMES: tuple[Literal["light", "dark"], ...] = ("light", "dark")
PAGES = ("", "clocks", "scores", "triage", "model", "plan", "learn", "saved")
EXAMPLES = (
    "Example: clock drawings",
    "Example: four raters",
    "Real data: GPT-4o",
    "Example: triage",
    "Example: triage in French",
    "Real data: US emergency visits",
    "Real data: fifteen LLMs",
    "paired example",
)


def sections(tab: Tab) -> Iterator[str]:
    """Opens each choice of the row of pills, or the one view there is."""
    pills = tab.page.get_by_test_id("stButtonGroup").first.locator("button[data-variant=pills]")
    titles = pills.all_inner_texts()
    yield titles[0] if titles else ""
    for place, title in enumerate(titles[1:], 1):
        pills.nth(place).click()
        tab.settle()
        yield title


def views(tab: Tab, name: str) -> Iterator[str]:
    """Opens each view of a page or an example in turn."""
    if name in PAGES:
        yield from sections(tab.open(name))
        return
    if name == "paired example":
        tab.open("model").tick("Already scored elsewhere").click("Try the synthetic example").click(
            "Run the audit"
        )
    else:
        tab.open().page.get_by_role("button", name=name, exact=True).click()
    tab.finding()
    for title in tab.page.get_by_role("tab").all_inner_texts():
        for section in sections(tab.click(title, "tab")):
            yield f"{title} {section}"
    if (panel := tab.page.get_by_text("Data and settings")).count():
        tab.page.get_by_role("tab").first.click()
        tab.settle()
        panel.click()
        tab.settle()
        yield "settings"


def photograph(tab: Tab, size: tuple[int, int], path: Path) -> None:
    """The page scrolls inside the window, so the window is made as tall as the page."""
    height = tab.page.get_by_test_id("stMainBlockContainer").evaluate("page => page.scrollHeight")
    tab.page.set_viewport_size({"width": size[0], "height": max(size[1], height)})
    tab.page.screenshot(path=path)
    tab.page.set_viewport_size({"width": size[0], "height": size[1]})


def main(folder: Path, only: list[str]) -> int:
    screens = faulty = 0
    with dashboard() as url, chromium() as browser:
        for name in (*PAGES, *EXAMPLES):
            for size in SIZES:
                for theme in THEMES:
                    run = f"{size[0]} {theme} {name or 'start'}"
                    if not all(re.search(part, run) for part in only):
                        continue
                    tab = Tab(browser, url, size)
                    tab.page.emulate_media(color_scheme=theme)
                    for number, view in enumerate(views(tab, name)):
                        faults = tab.unreadable()
                        file = re.sub(r"\W+", "-", f"{run} {number:02} {view}").strip("-")
                        photograph(tab, size, folder / f"{file}.png")
                        screens, faulty = screens + 1, faulty + bool(faults)
                        print(file, *faults, sep="\n    ", flush=True)
                    tab.page.close()
    print(f"{faulty} of {screens} screens have words that are cut off or overlap")
    return int(faulty > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
