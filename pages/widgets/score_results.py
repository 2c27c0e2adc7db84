"""The controls and single cases that the score audit adds to its result."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import streamlit as st

from audit_core.scores.calibrate import METHODS
from audit_core.scores.findings import at_fault
from audit_core.scores.review import known_cutoff, mapping_with_rule
from audit_core.scores.screening import chosen_cutoff, cutoffs, share_positive
from audit_core.scores.view import with_view, with_worst_end
from audit_core.scores.words import level_name, past_cutoff
from pages.widgets import controls, results, review_controls
from pages.widgets.blocks import clicked_cell, escape_markdown, show, write_text
from pages.widgets.controls import bound_widget, persisted_widget
from pages.widgets.downloads import download_button
from pages.widgets.page_state import PageState
from pages.widgets.second_reading import offer_second_reading
from rater_audit import saved
from rater_audit.audits.calibrated_scores import with_calibrated
from rater_audit.audits.score_analysis import ScoreRun, ViewOptions
from rater_audit.report.export import to_csv
from rater_audit.report.outline import present
from rater_audit.report.scores import calibration, details, single_cases
from rater_audit.report.scores.sections import chosen_raters

_ENDS = {"low": 0, "high": -1}  # their places on the scale
_WORST = -2  # in the list of cases, stands for "the worst misses"


class ScoreResults:
    """Draws a run's result. The user's choices go into the audit's `view`, so downloads match the screen."""

    def __init__(self, state: PageState, head: Any, run: ScoreRun) -> None:
        self.state, self.run, self.chosen = state, run, results.view_choices(state, run.audit)
        view = {name: self.chosen[name] for name in asdict(run.audit.view) if name in self.chosen}
        directed = with_worst_end(run.audit, self.chosen["worst"]) if self.chosen.get("worst") else run.audit
        self.audit = audit = with_view(directed, replace(directed.view, **view))
        self.shown = [rater.name for rater in chosen_raters(audit)]
        self.cases = single_cases.Cases(run.ratings, run.drawings) if run.ratings and audit.raters else None
        extras = results.Extras(
            under_headline=self._open_questions,
            above={
                "calibration": self._method_control,
                "findings": self._drawings,
                "cost": self._cost_controls,
                "review": self._review_controls,
                "comparison": self._yardstick_control,
            },
            below={
                "findings": self._view_controls,
                "calibration": self._calibration_downloads,
                "review": self._review_download,
                **dict.fromkeys(("raters", "measures", "subgroups"), self._rater_control),
            },
            offers=review_controls.offer(self.chosen, audit),
            tabs={"Cases": self._case_list} if self.cases else {},
            cases=partial(self.cases.for_report, self.shown) if self.cases else None,
            unscored=run.unscored_replies,
            clickable=bool(self.cases),
        )
        results.show_result(state, head, audit, extras)
        if self.cases and (cell := clicked_cell()) and cell[0] in audit.raters:
            st.dialog("In this cell", width="large")(self._paged)(self.cases.in_cell(*cell))

    def _open_questions(self) -> None:
        """Ways to settle what the result leaves open: the rater or the reference, and the scale's direction."""
        if self.run.drawings:
            offer_second_reading(self.state, self.audit, self.run.drawings)
        if self.audit.raters and not self.run.audit.direction_known:
            ends = {
                end: f"{level_name(self.audit.scale, place)} is the worst" for end, place in _ENDS.items()
            }
            binding = bound_widget(self.chosen, "worst", self.chosen.get("worst"), ["cutoff", "prevalence"])
            controls.pills("Which end of the scale is worse?", ends, binding, label_visibility="visible")

    def _reliability_control(self) -> None:
        """Offered while it would say, or does say, whether a narrow rater is at fault."""
        audit, name = self.audit, "reference_reliability"
        narrow = (
            r for r in audit.raters.values() if r.has_finding("compressed") or r.has_finding("avoids_one_end")
        )
        if self.chosen.setdefault(name, audit.view.reference_reliability) or not all(
            at_fault(audit, r) for r in narrow
        ):
            label = "The reference's reliability (ICC), if known"
            controls.option(self.chosen, ViewOptions, name, label, value=None, step=0.05, width=300)

    def _method_control(self) -> None:
        if tried := calibration.trials(self.audit, self.audit.raters[self.shown[0]]):
            binding = bound_widget(self.chosen, "method", tried[0].calibration.mapping.method)
            controls.pills("Method", {name: words.capitalize() for name, words in METHODS.items()}, binding)

    def _drawings(self) -> None:
        if self.cases and (section := self.cases.drawings_at_the_ends(self.shown)):
            show(section, "", tone="title")

    def _view_controls(self) -> None:
        with controls.row():
            self._rater_control()
            self._reliability_control()
            st.toggle(
                "Show shares of each row", **bound_widget(self.chosen, "shares", self.audit.view.shares)
            )
        if self.cases:
            write_text(f"Click a cell of a heatmap to see its {self.audit.provenance.noun}s.", "aside")

    def _rater_control(self) -> None:
        if len(self.audit.raters) > 1:
            binding = bound_widget(self.chosen, "raters", tuple(self.shown))
            controls.menu_of_several(
                "Raters shown in detail", list(self.audit.raters), binding, max_selections=8
            )

    def _cost_controls(self) -> None:
        audit = self.audit
        if not audit.direction_known:
            return
        left, right = st.columns(2, gap="medium")
        cutoff, options = chosen_cutoff(audit), list(cutoffs(audit.scale))
        if len(options) > 1:
            left.select_slider(
                "Cut-off",
                options,
                format_func=lambda level: escape_markdown(past_cutoff(audit, level)),
                **bound_widget(self.chosen, "cutoff", cutoff, ["prevalence"]),
            )
        observed = share_positive(audit, cutoff)
        share = observed if audit.view.prevalence is None else audit.view.prevalence
        help = f"The prevalence where the rater would be used. Among the cases here it is {observed:.1%}."
        binding = controls.in_percent(self.chosen, "prevalence", round(share, 3))
        right.slider(
            "People at the cut-off or beyond, %", 0.0, 100.0, None, 0.1, "%.1f", help=help, **binding
        )

    def _yardstick_control(self) -> None:
        help = "A second human is the fairest yardstick: no rater can be expected to beat one."
        binding = bound_widget(self.chosen, "yardstick", details.yardstick(self.audit))
        st.selectbox("Yardstick", self.audit.raters, help=help, width=420, **binding)

    def _review_controls(self) -> None:
        audit = self.audit
        review_controls.target_controls(self.chosen, audit)
        if audit.direction_known:
            offered = {level: past_cutoff(audit, level) for level in cutoffs(audit.scale)}
            binding = bound_widget(self.chosen, "cutoff", known_cutoff(audit), ["prevalence"])
            controls.menu("A true referral has a reference of", offered, binding, width=300)

    def _review_download(self) -> None:
        self._rater_control()
        review_controls.rule_download(self.audit, self.shown[0])

    def _calibration_downloads(self) -> None:
        self._rater_control()
        name, ratings = self.shown[0], self.run.ratings
        result = self.audit.raters[name]
        write_text(f"Files for “{name}”. Saved audits applies a mapping to new scores.", "aside")
        with controls.row():
            for trial in calibration.trials(self.audit, result)[:1]:
                mapping = mapping_with_rule(self.audit, name, trial.calibration.mapping.method)
                assert mapping
                file = f"{results.file_stem(self.audit, name, mapping.method)}.mapping.json"
                download_button(f"Mapping by {METHODS[mapping.method]}", partial(saved.dump, mapping), file)
            if ratings and result.calibrated:
                download_button(
                    "Corrected scores",
                    lambda: to_csv(with_calibrated(ratings, [name], self.audit.seed)),
                    f"{results.file_stem(self.audit, name)}.calibrated.csv",
                    help="Each score after the mapping, and beside it the held-out score that judged the mapping.",
                )

    def _case_list(self) -> None:
        cases, levels = self.cases, dict(enumerate(self.audit.scale.labels))
        kept = partial(persisted_widget, self.chosen)
        assert cases
        references = {place: f"reference {label}" for place, label in levels.items()}
        with controls.row():
            name = controls.menu("Rater", list(self.audit.raters), kept("rater", self.shown[0]), width=260)
            offered = {_WORST: "the worst misses at the ends"} | references
            if (reference := controls.menu("Show", offered, kept("reference", _WORST), width=260)) == _WORST:
                listed = cases.worst_misses(name)
            else:
                score = controls.menu(
                    "Scored as", levels | {-1: "no usable score"}, kept("score", 0), width=260
                )
                listed = cases.in_cell(name, reference, score)
            file = f"{results.file_stem(self.audit)}.cases.csv"
            download_button(
                "All scores and replies", lambda: to_csv(single_cases.case_table(cases.ratings)), file
            )
        self._paged(listed)

    def _paged(self, listed: single_cases.CaseList) -> None:
        assert self.cases
        write_text(listed.summary, "heading")
        page = controls.page_of(len(listed.rows), single_cases.ON_A_PAGE, listed.title)
        show(self.cases.section(listed, page), present(self.audit).stamp(), tone=None)
