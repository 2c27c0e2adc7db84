"""Reference scores by hand: a scorer's way in, and the lead's view of progress, agreement and disagreements."""

import streamlit as st

from pages.widgets import controls, running, uploading, workspace
from pages.widgets.blocks import draw, show, write_text
from pages.widgets.downloads import download_button
from pages.widgets.draft import Draft
from pages.widgets.page_state import PageState
from pages.widgets.scoring_screen import open_screen, say_where_scores_are_kept
from pages.widgets.study_editor import scale_sentence
from rater_audit.audits import hand_scoring
from rater_audit.audits.sittings import Drawings, Panel, Scorers
from rater_audit.audits.tables import TableFile
from rater_audit.report.blocks import Grid
from rater_audit.report.export import to_csv
from rater_audit.report.scores.panel import agreement
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.propose.labels import propose_clock_scale


def labelling(draft: Draft, drawings: Drawings) -> bytes:
    """Everyone's scores, as CSV. Until the lead goes on with them, the page ends here, so that no result shows."""
    state, (study, _) = draft.state, propose_clock_scale(draft.study, (), "")
    is_done = state.choices.get("scored enough")
    if not is_done:
        scale_sentence(draft, study)
    scorers = Scorers(workspace.current().folder, drawings, directed_scale(study), study.rubric)
    if not (is_done and scorers.members):
        _way_in(scorers)
        _progress(state, scorers)
    members = _chosen_members(state, scorers.members)
    if len(members) > 1 and not is_done:
        _comparison(state, scorers, members)
    table, binding = scorers.table(members), controls.persisted_widget(state.choices, "scored enough", False)
    if not st.toggle("Use these and go on", disabled=table.empty, **binding) or table.empty:
        st.stop()
    return table.to_csv(index=False).encode()


def _way_in(scorers: Scorers) -> None:
    with st.form("scorer", border=False), controls.row():
        help = "You see only the scores given under this name. Give it again to go on where you stopped."
        typed = st.text_input("Your name", max_chars=60, width=280, help=help, autocomplete="off")
        starts = st.form_submit_button("Start scoring", type="primary")
    if starts:
        open_screen(scorers.sitting_for(typed))
        st.rerun()
    say_where_scores_are_kept(scorers.store.path)


def _progress(state: PageState, scorers: Scorers) -> None:
    """How far each scorer has come, and a way to add those from elsewhere."""
    if scorers.members:
        draw(Grid("Progress", scorers.progress().astype("str")), "", "progress")
    with controls.row():
        st.button("Refresh", help="Shows what has been scored in other tabs since.")
        uploading.file_button(
            state,
            "Add a scorer's file",
            "A scorer on another computer downloads their scores and sends you the file.",
            lambda file: hand_scoring.add_scorers_file(
                scorers.store, scorers.drawings, TableFile(file.name, file.data)
            ),
        )


def _chosen_members(state: PageState, members: Panel) -> Panel:
    """The members that count. A new one does, until the lead leaves them out."""
    chosen = tuple(name for name in members if name not in state.choices.get("scorers left out", ()))
    if len(members) > 1 or len(chosen) < len(members):
        binding = controls.bound_widget(
            state.choices, "scorers left out", chosen, parse=lambda kept: members.keys() - kept
        )
        controls.menu_of_several("Whose scores count", list(members), binding)
    return {name: members[name] for name in chosen}


def _comparison(state: PageState, scorers: Scorers, members: Panel) -> None:
    """Agreement, and then the disagreements. Both stay hidden while anyone is still scoring, unless the lead asks."""
    if any(len(scores) < len(scorers.digests) for scores in members.values()):
        label = "Compare the scorers now. Whoever has drawings left to score must not look."
        if not st.checkbox(label, key=f"compare {id(state)}"):
            return
    scored = [digest for scores in members.values() for digest, marks in scores.items() if marks]
    if len(scored) == len(set(scored)):
        write_text("No drawing has been scored by two people yet.")
        return
    if found := running.job_result(state, "agreement", hand_scoring.agreement, members, scorers.store.scale):
        section = agreement(found)
        write_text(section.summary, "heading")
        with controls.folded(state.choices, "Agreement in detail"):
            show(section, "", tone=None)
    disputed = scorers.sitting_to_settle(members)
    settled = sum(map(bool, disputed.given().values()))
    write_text(
        f"The scorers differ on {len(disputed.digests):,} of {len(scorers.digests):,} drawings, and {settled:,} are "
        "settled. Where none is settled, the reference is their median."
        if disputed.digests
        else "Nothing is left to settle."
    )
    with controls.row():
        st.button(
            "Settle the disagreements", disabled=not disputed.digests, on_click=open_screen, args=(disputed,)
        )
        file = f"{'synthetic_' * scorers.drawings.reading.synthetic}panel_scores.csv"
        download_button("Download the panel's scores", lambda: to_csv(scorers.table(members)), file)
