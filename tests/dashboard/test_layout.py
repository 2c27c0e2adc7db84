"""No word is cut off or lies under another. `python -m benchmarks.screens` looks at every view."""

import pytest
from playwright.sync_api import expect

from tests import browser

PHONE, SMALL_PHONE = (390, 844), (360, 640)


@pytest.fixture(scope="module")
def blank_tab(chromium):
    tab = browser.Tab(chromium, "", PHONE)
    yield tab
    tab.page.close()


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
def test_the_check_finds_a_planted_fault(blank_tab, html, fault):
    blank_tab.page.set_content(html)
    assert blank_tab.unreadable() == ([fault] if fault else [])


def test_the_finding_and_its_wide_tables_can_be_read_on_a_phone(new_tab):
    tab = new_tab("scores", size=PHONE).click("Try the synthetic example")
    expect(tab.page.locator(".js-plotly-plot .point").first).to_be_attached()
    assert tab.unreadable() == []
    assert tab.section("All raters").unreadable() == []
    assert tab.click("Decision", "tab").unreadable() == []


def test_on_a_phone_the_picture_of_a_lesson_is_in_view_while_a_finger_moves_any_slider(new_tab):
    tab = new_tab("learn", another_visitor=True, size=SMALL_PHONE, is_mobile=True, has_touch=True)
    page, finger = tab.page, tab.page.context.new_cdp_session(tab.page)
    picture = page.locator(".st-key-lesson-picture .js-plotly-plot")

    def plotted():
        return picture.filter(has=page.locator(".point")).evaluate("plot => JSON.stringify(plot.data)")

    for lesson, count in (("Good totals", 4), ("A small gap", 2)):
        page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
        page.get_by_text(lesson).tap()
        expect(tab.settle().page.get_by_test_id("stSlider")).to_have_count(count)
        for slider in page.get_by_test_id("stSlider").all():
            slider.evaluate("slider => slider.scrollIntoView({block: 'end'})")
            knob = slider.get_by_test_id("stSliderThumbValue")
            value, drawn, box = knob.inner_text(), plotted(), knob.locator("..").bounding_box()
            x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
            with tab.rerun():
                for event, left in (("touchStart", 0), ("touchMove", 25), ("touchMove", 50)):
                    finger.send(
                        "Input.dispatchTouchEvent", {"type": event, "touchPoints": [{"x": x - left, "y": y}]}
                    )
                expect(knob).not_to_have_text(value)
                expect(picture).to_be_in_viewport(ratio=1)
                finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
            tab.until(lambda drawn=drawn: plotted() != drawn)
            assert picture.bounding_box()["y"] >= page.get_by_test_id("stHeader").bounding_box()["height"]
            expect(picture).to_be_in_viewport(ratio=1)
            expect(knob).to_be_in_viewport(ratio=1)
