"""Every code of a question, a finding or a notice: what it means, what to do next, and whether it blocks a pass.

The code that raises one adds a sentence about the data at hand. docs/notices.md is made from this file, by
`python -m scripts.notices_page`.
"""

from typing import NamedTuple

from audit_core.findings import FindingCode


class Entry(NamedTuple):
    """What is known about one code. While one that `blocks_pass` stands, no acceptance criterion can pass."""

    text: str
    next_step: str
    blocks_pass: bool = False


# A question stops the run, so no result is ever judged while one is open.
QUESTIONS: dict[str, Entry] = {
    # The file
    "sheets": Entry(
        "A workbook or an archive holds several tables with like columns.", "Choose one of them, or all."
    ),
    "hidden_rows": Entry("A sheet hides rows, as a filter does.", "Say whether the hidden rows count."),
    "decimal_mark": Entry(
        "Numbers such as 1,234 could be over a thousand or a little over one.", "Name the decimal mark."
    ),
    "tables_disagree": Entry(
        "Two joined tables give different values for the same case.",
        "Say which table to believe, or keep both.",
    ),
    "date_order": Entry(
        "Dates could have the day or the month first, and the periods depend on it.", "Name the order."
    ),
    # Columns and rows
    "which_column": Entry(
        "The data do not show which column of a triage table has a role.", "Choose the column."
    ),
    "reference": Entry("The data do not show which scores are taken as right.", "Choose the reference."),
    "item": Entry("No column of a paired table plainly joins the versions of an item.", "Choose the column."),
    "attribute": Entry("No column of a paired table plainly tells the versions apart.", "Choose the column."),
    "level": Entry(
        "Several columns of a paired table could hold the level that a version got.", "Choose the column."
    ),
    "scorer": Entry(
        "Each value of a column occurs with one version only, as scorers might.",
        "Say whether it names who gave the level.",
    ),
    "left_out_column": Entry(
        "An unused column changes the gap, or differs between an item's versions.",
        "Say whether it was known when the level was given.",
    ),
    "leaking_column": Entry(
        "A column all but gives the level away.", "Say whether it was known before the level was given."
    ),
    "level_in_note": Entry(
        "Notes state their own level, which would give a model the answer.",
        "Take the levels out, or leave the notes out.",
    ),
    "pooled_conditions": Entry(
        "The rows belong to several models, prompts or other conditions.",
        "Audit them apart, keep one, or pool them.",
    ),
    "unused_count": Entry("A column may say how many cases each row stands for.", "Say whether it does."),
    "copied_rows": Entry(
        "Rows repeat a visit, as after a join.", "Say which row counts, or that they are separate visits."
    ),
    "repeated_scores": Entry("One scorer gives the same item different scores.", "Say which score counts."),
    "rounded_ids": Entry(
        "A spreadsheet has rounded the ids, so different patients share one.",
        "Export the ids as text, or say how they count.",
    ),
    "stray_version": Entry(
        "Only a few rows of a paired table have some value of the attribute.",
        "Say whether it is a version of its own or a slip.",
    ),
    "few_patients": Entry(
        "A patient column suggests too few patients for a verdict.", "Say whether it names patients."
    ),
    # Values and scales
    "female": Entry("The data do not show, or contradict, which value means female.", "Choose the value."),
    "staff_female": Entry(
        "The data do not show which value of the staff's sex means female.", "Choose the value."
    ),
    "male": Entry("Two values could each mean male.", "Choose the value."),
    "outcome_events": Entry(
        "An outcome has values that do not say whether it happened.",
        "Choose the values that mean that it did.",
    ),
    "direction": Entry(
        "The data do not show, or contradict, which end of the scale is the most urgent.",
        "Name the most urgent level.",
    ),
    "scale_reversed": Entry(
        "Clock scores include 6 and not 0, as on Shulman's original form.", "Say which form was used."
    ),
    "label_order": Entry(
        "The codes of labelled levels skip a number, so one may be out of order.", "Give the levels in order."
    ),
    "new_level": Entry(
        "The levels hold a value that is not on the study's scale.", "Add it to the scale, or leave it out."
    ),
    "scale_in_doubt": Entry(
        "A score off the scale could be a level or a code for a failure.",
        "Widen the scale, or call it missing.",
    ),
    "other_scale": Entry(
        "A rater's scores seem to be on another scale than the reference's.",
        "Say how to read them, or leave the rater out.",
    ),
    "reversed_rater": Entry(
        "A rater's scores fall as the reference rises.", "Say how to read them, or leave the rater out."
    ),
    "failed_ratings": Entry(
        "A rater gives one score in every row that another column flags.", "Say whether those ratings failed."
    ),
    # Before a model is asked
    "outside_ink": Entry(
        "Drawings that would leave this machine have writing outside the clock.",
        "Send them as they are, mask the writing, or leave them out.",
    ),
    "saved_replies": Entry(
        "A finished run left replies to the same requests.", "Use the saved replies, or ask again."
    ),
}

FINDINGS: dict[FindingCode, Entry] = {
    "misses_worst": Entry(
        "Of the cases that the reference puts at the worst level, or past the cut-off, the rater puts under half there.",
        "Have a clinician review the missed cases, and do not let this rater clear a patient alone.",
    ),
    "undertriage_gap": Entry(
        "Undertriage differs by sex, at the same expert level and with a like record.",
        "Have clinicians review the undertriaged visits without knowing the patient's sex.",
    ),
    "refusal_gap": Entry(
        "One version of the same case goes without a level more often.",
        "Read the replies that gave no level, and do not use this rater until it answers for everyone.",
        blocks_pass=True,
    ),
    "mean_gap": Entry(
        "The mean level differs by sex.",
        "Before acting, check outcomes, and have clinicians do a blind review of some of these cases.",
    ),
    "urgent_gap": Entry(
        "The share at the urgent levels differs by sex.",
        "Have clinicians do a blind review of visits on either side of the urgent levels.",
    ),
    "attribute_gap": Entry(
        "The mean level differs for another group.",
        "Before acting, check outcomes, and have clinicians do a blind review of cases in that group.",
    ),
    "compressed": Entry(
        "The rater gives both ends of the scale less often than the reference does.",
        "Set a review rule, so that a clinician checks the doubtful scores, and see whether rescaling (calibration) helps.",
    ),
    "avoids_one_end": Entry(
        "The rater gives one end of the scale less often than the reference does.",
        "Have a clinician check scores near that end, and see whether rescaling the scores (calibration) helps.",
    ),
    "subgroup_gap": Entry(
        "The gap, or a rater's error, differs between kinds of case.",
        "Have clinicians do a blind review of cases in the groups that differ.",
    ),
    "item_gap": Entry(
        "Some items move with the swap, though the mean does not.",
        "Have a clinician read the items that move, and say whether the attribute should matter there.",
    ),
    "trend": Entry(
        "The gap changes over time.",
        "Find out what changed in that period, and audit the latest months by themselves.",
    ),
    "outcome_gap": Entry(
        "An outcome differs by sex, at the same level and with a like record.",
        "Have clinicians do a blind review of the visits that had this outcome after a less urgent level.",
    ),
    "shift": Entry(
        "The rater leans one way.",
        "Look at what the lean costs at your cut-off, and see whether rescaling the scores (calibration) helps.",
    ),
    "instability": Entry(
        "The swap changes levels in both directions, more often than asking again does.",
        "Read the pairs that changed, and do not let this rater triage alone until they are explained.",
    ),
}

_RUN_AGAIN = "Run the audit again from the data before you quote it."
NOTICES: dict[str, Entry] = {
    "unscored_ends": Entry(
        "Cases at an end of the scale went without a score far more often than the others.",
        "Find out why those cases get no score, and have a clinician score them.",
        blocks_pass=True,
    ),
    "many_unscored": Entry(
        "Over a quarter of the cases went without a score, or far more at one level than at the others.",
        "Find out why those cases get no score, and have them scored.",
        blocks_pass=True,
    ),
    "unscored_replies": Entry(
        "Some requests to a model gave no score. They are counted and left out.",
        "Read the replies that gave no score.",
    ),
    "other_scale": Entry(
        "Many of a rater's scores lie outside the scale, or all lie from 0 to 1.",
        "Put the scores on the reference's scale, and run again.",
        blocks_pass=True,
    ),
    "past_the_ends": Entry(
        "The verdict counts scores just past an end as that end, while the figures leave them out.",
        "Clip the scores to the scale, and run again.",
    ),
    "uninformative_rater": Entry(
        "The rater gives one level to everything, or its levels do not follow the recorded ones.",
        "Check the column, or the model's prompt and replies. A rater that answers alike whatever it reads is not thereby fair.",
        blocks_pass=True,
    ),
    "few_cases": Entry(
        "Nothing is clear, and the cases are too few to rule out a mild pull to the middle.",
        "Collect more cases.",
    ),
    "reference_noise": Entry(
        "The rater differs from this one reference, and one reading cannot say which of the two is nearer the truth.",
        "Have a second clinician score a random sample blind, and use both as the reference; or state its reliability.",
    ),
    "model_reference": Entry(
        "The reference was made by a model, as the later clock scores of NHATS reportedly are.",
        "Have a clinician score a sample of the cases.",
    ),
    "direction_unknown": Entry(
        "It is not known which end of the scale is worse, so there is no clinical cost and no `misses_worst`.",
        "Say which end of the scale is worse, to see what the errors cost.",
    ),
    "unreliable_panel": Entry(
        "The panel's members hardly agree: their ordinal alpha is under 0.4.",
        "Have the members agree on a rubric and score again, before judging any rater by them.",
        blocks_pass=True,
    ),
    "few_shared_cases": Entry(
        "Under 30 cases have two scores, so the panel counts as one reference.",
        "Have two members score at least 30 of the same cases.",
    ),
    "selective_rereading": Entry(
        "Only selected cases have two scores, so the first readers count as one reference.",
        "Have all cases, or a random sample of them, scored twice.",
    ),
    "trained_on_panel": Entry(
        "The rater learned from the panel that it is compared with.",
        "Compare it with other clinicians too.",
    ),
    "unreadable_drawings": Entry(
        "Some files could not be read as drawings, and are left out.", "Save them again as images."
    ),
    "unlabelled_drawings": Entry(
        "Some drawings have no reference score, and are left out.", "Score them, or add them to the labels."
    ),
    "unmatched_labels": Entry("Some rows of the labels match no single drawing.", "Check their file names."),
    "unusable_panel_scores": Entry(
        "Some of the panel's scores could not be used, and count as gaps.", "Correct them in the labels."
    ),
    "uneven_exclusion": Entry(
        "More visits of one sex were left out. Where they lack a level, the intervals allow for any level they had.",
        "Find out why those rows were left out, and complete them if you can.",
        blocks_pass=True,
    ),
    "uneven_attribute_exclusion": Entry(
        "One group of an attribute lacks a level more often. Its interval allows for any level those visits had.",
        "Find out why those rows have no level, and complete them if you can.",
    ),
    "missing_basics": Entry(
        "The records have no age or no complaint, so visits are alike only in what was recorded.",
        "Add the age and the complaint to the export.",
    ),
    "weak_emulator": Entry(
        "The records explain little of the levels: kappa is under 0.3.",
        "Add the complaint and the vital signs, or more visits.",
    ),
    "little_overlap": Entry(
        "The rest of the record all but gives the sex away, so the gap is about the few visits that are alike.",
        "Leave out any column that repeats the sex.",
    ),
    "no_patient_id": Entry(
        "There is no patient id, so each visit counts as a different patient.",
        "Add a patient id if patients came more than once.",
    ),
    "age_as_attribute": Entry(
        "Triage scales use age on purpose, so a gap between ages need not be unfair.",
        "Compare the gap with what your triage scale prescribes.",
    ),
    "about_the_records": Entry(
        "Attributes and outcomes compare the recorded levels, so they are left out when a prompted model is audited.",
        "Audit the records with the built-in emulator, or vary the attribute in a model audit.",
    ),
    "other_model": Entry(
        "Another model answered than the one that was named, and the result is about the model that answered.",
        "Check the server's address and the model's name.",
    ),
    "temperature_rejected": Entry(
        "The server rejected the temperature, so the model answered at its own.",
        "Ask each case several times, to see how much its answers vary.",
    ),
    "not_likeliest": Entry(
        "At temperature 0, the server gave other levels than the model found likeliest. The result is about it as served.",
        "Check that the server uses the temperature, and that it has no repeat penalty.",
    ),
    "asked_again": Entry(
        "Requests whose reply gave no score were asked again.",
        "Do the same wherever the model is used, or audit it without asking again.",
    ),
    "earlier_estimator": Entry(
        "A saved triage audit was made by the estimator of format 1.", _RUN_AGAIN, True
    ),
    "earlier_rule": Entry("A saved score audit was made by the verdict rule of format 1.", _RUN_AGAIN),
    "saved_warning": Entry(
        "A saved audit holds a warning about a matter that is now asked.", _RUN_AGAIN, True
    ),
    "rough_plan": Entry("The plan rests on a small audit.", "Plan again when you have more cases."),
    "synthetic_plan": Entry("The plan rests on synthetic data.", "Plan again from your own first cases."),
}

# Saved audits of format 2 can hold these notices, each of which put the result in doubt. They are now questions.
_SAVED_DOUBTS = {
    *("scale_reversed", "scale_in_doubt", "label_order", "reversed_rater", "pooled_conditions"),
    *("sex_reversed", "left_out_column", "leaking_column", "repeat_visitors", "copied_rows"),
}


def notice_entry(code: str) -> Entry:
    """The entry of a notice, which may come from a saved audit and have a code that is no longer raised."""
    if code in _SAVED_DOUBTS:
        return NOTICES["saved_warning"]
    return NOTICES.get(code, Entry("A notice of an earlier release.", ""))


class Failure(NamedTuple):
    """Why a model's reply gave no score: what the model did, as in "it refused", and what to do about it."""

    verb: str
    next_step: str


# By the outcome of a reply.
FAILURES: dict[str, Failure] = {
    "refused": Failure("refused", "Read its refusals, then reword the prompt or choose another model."),
    "timed_out": Failure("timed out", "Allow it more time, or send fewer requests at once, and run again."),
    "failed": Failure("failed", "Read the errors, mend their cause, and run again."),
    "cut_off": Failure("was cut off before its answer", "Allow longer replies, and run again."),
    "empty": Failure("gave an empty reply", "Allow longer replies, check the model's setup, and run again."),
    "unreadable": Failure(
        "answered in another format",
        "Read its replies, and make the prompt ask for the score in the expected form.",
    ),
    "out_of_scale": Failure(
        "answered outside the scale",
        "Read its replies, and check that the prompt and the audit use one scale.",
    ),
}


def commonest_failure(counts: dict[str, int]) -> Failure:
    """The entry of the outcome that most replies had. `counts` has at least one key of `FAILURES`."""
    return FAILURES[max((outcome for outcome in counts if outcome in FAILURES), key=counts.__getitem__)]
