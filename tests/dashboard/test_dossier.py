"""The dossier and the criteria form on the Saved audits page, and the first page in a browser."""

from audit_core import make_dossier, save_audit
from audit_core.criteria import Criterion
from rater_audit.report.dossier.documents import dossier_report
from rater_audit.study.criteria import read_criteria
from tests.dashboard.page import ROOT, Page
from tests.dossier.audits import EARLIER, NARROW, scores


def test_a_criterion_typed_in_percent_joins_a_loaded_one_and_both_enter_the_dossier(downloads, tmp_path):
    loaded = Criterion("highest.reference_use", at_least=0.05)
    save_audit(scores({"a": NARROW}, criteria=[vars(loaded)]), file := tmp_path / "audit.json")
    page = Page("saved").upload(file).show("Decision", "criteria").set("Measure", "lowest.recall")
    page.control("At least (percent)").set_value(92.3)
    page.click("Add the criterion")
    assert read_criteria(downloads["Download the criteria"](), "c") == (
        loaded,
        Criterion("lowest.recall", 0.923),
    )

    page.upload(EARLIER[0]).set("Task", "Make a dossier").set("Owner", "<i>Quality lead</i>")
    assert "Lowest scores caught (level 0): at least 92.3%" in page.text()
    assert "Audit 2 had no criteria." in page.text() and "Owner <i>Quality lead</i>" in page.text()
    assert downloads["Download dossier"]().count(b"<article>") == 2


def test_the_first_page_fits_one_sheet_and_typed_text_stays_text(chromium):
    typed = "<b>Triage</b> {{7*7}} <img src=x>"
    audits = [EARLIER[3], ROOT / "sample_data/nhamcs_2019.audit.json", EARLIER[2]]
    html = dossier_report(make_dossier(audits, intended_use=typed, model=typed, actions=[typed] * 3))
    with chromium.new_page() as page:
        page.set_content(
            "".join(html.partition("<article>")[:2])
        )  # without the charts, which are slow to draw
        sheet = page.locator(".ra-first-page")
        assert sheet.inner_text().count(typed) == 6 and not sheet.locator("img").count()
        assert sheet.bounding_box()["height"] < (279.4 - 2 * 12) / 25.4 * 96  # Letter, less its margins
        assert page.locator("article").evaluate("each => getComputedStyle(each).breakBefore") == "page"
