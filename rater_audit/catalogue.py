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


# A question stops the run, so each of them blocks a pass.
QUESTIONS: dict[str, Entry] = {}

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
        "Have a clinician check scores near the ends, and see whether rescaling the scores (calibration) helps.",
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
        "Have a second clinician score these cases and use both as the reference, or state the reference's reliability.",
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
    "other_model": Entry(
        "Another model answered than the one that was named, and the result is about the model that answered.",
        "Check the server's address and the model's name.",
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
