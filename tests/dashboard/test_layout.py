"""No word is cut off or lies under another. `python -m benchmarks.screens` looks at every view."""

import pytest

from tests import browser

PHONE = (390, 844)


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        (
            '<p style="width: 3em; overflow: hidden; white-space: nowrap">a long label</p>',
            "cut off: a long label",
        ),
        (
            '<p style="width: 3em; overflow: auto; white-space: nowrap">a wide table</p>',
            "cut off: a wide table",
        ),
        ('<p style="height: 1.2em; overflow: auto">row<br>last row</p>', "cut off: last row"),
        ('<input size="3" value="a long choice">', "cut off: a long choice"),
        ('<p style="margin-left: 370px">offscreen</p>', "cut off: offscreen"),
        ('<svg height="20"><text y="26">axis title</text></svg>', "cut off: axis title"),
        ('<svg><text y="20">one</text><text x="9" y="22">two</text></svg>', "overlap: one | two"),
        ("<p>one <b>two</b><br>three</p><details><summary>shut</summary>hidden</details>", None),
    ],
)
def test_the_check_finds_a_planted_fault(chromium, html, fault):
    tab = browser.Tab(chromium, "", PHONE)
    tab.page.set_content(html)
    found = tab.unreadable()
    tab.page.close()
    assert found == ([fault] if fault else [])


def test_the_finding_and_its_wide_tables_can_be_read_on_a_phone(new_tab):
    tab = new_tab()
    tab.page.set_viewport_size({"width": PHONE[0], "height": PHONE[1]})
    tab.click("Example: four raters").finding()
    assert tab.unreadable() == []
    assert tab.section("All raters").unreadable() == []
    assert tab.click("Decision", "tab").unreadable() == []
