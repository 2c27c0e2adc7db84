"""The review rule's controls, and the worklist."""

import io

import pandas as pd

import audit_core
from tests.dashboard.page import Page
from tests.decisions.test_review import KNOWN
from tests.model.stand_ins import audited, right_level, vignettes


def test_the_page_makes_a_rule_and_applies_it(tmp_path, downloads):
    audit = audit_core.audit_scores(KNOWN, reference="truth", scale="1-5")
    audit_core.save_audit(audit, tmp_path / "a.json")
    page = Page("saved", tmp_path / "a.json").show("Decision", "review")
    assert "Set both targets" in page.set("True referrals that must be caught, %", 90.0).text()
    assert "choose the cut-off" in page.set("Healthy people who must be cleared, %", 90.0).text()
    page.set("A true referral has a reference of", 3)
    assert "(3 or below)" in page.show("Decision", "cost").text()
    assert "check scores from 3 to 4" in page.show("Decision", "review").text()
    (mapping := tmp_path / "m.json").write_bytes(downloads["Mapping with the rule for “judge”"]())
    (new := tmp_path / "new.csv").write_text("id,judge\na,1\nb,4\nc,5\n")
    Page("saved", mapping).upload(new, label="New scores")
    found = pd.read_csv(io.BytesIO(downloads["Download the worklist"]()))
    assert found["action"].tolist() == ["refer", "review", "clear"]


def test_a_models_rule_follows_the_targets(tmp_path):
    audit, _ = audited(right_level, vignettes(100), review_sensitivity=0.9, review_specificity=0.9)
    audit_core.save_audit(audit, tmp_path / "a.json")
    page = Page("saved", tmp_path / "a.json").show("Decision", "review")
    assert "No score needs a clinician's check" in page.text()
    assert "No score clears a case" in page.set("True referrals that must be caught, %", 99.0).text()
