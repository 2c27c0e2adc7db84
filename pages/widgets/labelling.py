"""Reference scores by hand: a scorer's way in, and the lead's view of progress, agreement and disagreements."""

import pandas as pd
import streamlit as st

from pages.widgets import running, uploading
from pages.widgets.blocks import draw, escape_markdown, show, write_text
from pages.widgets.controls import bound_widget, folded, persisted_widget
from pages.widgets.downloads import download_button
from pages.widgets.draft import Draft
from pages.widgets.page_state import PageState, Upload
from pages.widgets.scoring_screen import (
    Sitting,
    hand_scores,
    in_words,
    open_screen,
    say_where_scores_are_kept,
)
from pages.widgets.study_editor import scale_sentence
from rater_audit.audits import hand_scoring
from rater_audit.audits.tables import TableFile
from rater_audit.drawings.drawing import Drawings
from rater_audit.drawings.hand_scores import (
    SECOND_READING,
    HandScores,
    Panel,
    disagreements,
    in_own_order,
    labels_table,
)
from rater_audit.report.blocks import Grid
from rater_audit.report.export import to_csv
from rater_audit.report.scores.panel import agreement
from rater_audit.study.apply.scorers import SETTLED
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.propose.labels import propose_clock_scale


def labelling(draft: Draft, drawings: Drawings) -> bytes:
    """Everyone's scores, as CSV. Until the lead goes on with them, the page ends here, so that no result shows."""
    state, (study, _) = draft.state, propose_clock_scale(draft.study, (), "")
    if not state.choices.get("scored enough"):
        scale_sentence(draft, study)
    store = hand_scores(directed_scale(study), study.rubric)
    kept = store.of(drawings)
    members = {name: kept[name] for name in sorted(kept) if name not in (SETTLED, SECOND_READING)}
    if not (state.choices.get("scored enough") and members):
        _way_in(store, drawings)
        say_where_scores_are_kept(store.path)
        _progress(state, store, drawings, members)
    panel = _chosen_members(state, members)
    disputed = disagreements(panel)
    panel[SETTLED] = {digest: marks for digest in disputed if (marks := kept.get(SETTLED, {}).get(digest))}
    if len(panel) > 2 and not state.choices.get("scored enough"):
        _comparison(state, store, drawings, panel, disputed)
    table = labels_table(drawings, panel)
    enough = persisted_widget(state.choices, "scored enough", False)
    if not st.toggle("Use these and go on", disabled=table.empty, **enough) or table.empty:
        st.stop()
    return table.to_csv(index=False).encode()


def _way_in(store: HandScores, drawings: Drawings) -> None:
    with st.form("scorer", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        help = "You see only the scores given under this name. Give it again to go on where you stopped."
        typed = st.text_input("Your name", max_chars=60, width=280, help=help, autocomplete="off")
        starts = st.form_submit_button("Start scoring", type="primary")
    if starts:
        scorer = store.scorer_called(typed)
        digests = in_own_order((item.digest for item in drawings.items), scorer)
        open_screen(Sitting(store, scorer, drawings, digests, "Click a level, or type it."))
        st.rerun()


def _progress(state: PageState, store: HandScores, drawings: Drawings, members: Panel) -> None:
    """How far each scorer has come, which says nothing of their scores, and a way to add those from elsewhere."""

    def add(upload: Upload) -> None:
        file = TableFile(upload.name, upload.data)
        state.choices["added"] = hand_scoring.add_scorers_file(store, drawings, file)

    total = len({item.digest for item in drawings.items})
    rows = [
        (
            name,
            sum(map(bool, scores.values())),
            sum(not marks for marks in scores.values()),
            total - len(scores),
        )
        for name, scores in members.items()
    ]
    if rows:
        table = pd.DataFrame(rows, columns=["Scorer", "Scored", "Skipped", "To do"])
        draw(Grid("Progress", table.astype("str")), "", "progress")
    with st.container(horizontal=True):
        st.button("Refresh", help="Shows what has been scored in other tabs since.")
        with st.popover("Add a scorer's file"):
            write_text("A scorer on another computer downloads their scores and sends you the file.")
            uploading.read_file_once(state, "A scorer's scores", add, fault="not added")
    for name, say in (("added", st.success), ("not added", st.error)):
        if message := state.choices.pop(name, ""):
            say(escape_markdown(message))


def _chosen_members(state: PageState, members: Panel) -> Panel:
    """The members that count. A new one does, until the lead leaves them out."""
    left_out = state.choices.get("scorers left out", ())
    chosen = tuple(name for name in members if name not in left_out)
    if len(members) > 1 or len(chosen) < len(members):
        binding = bound_widget(
            state.choices, "scorers left out", chosen, parse=lambda kept: tuple(members.keys() - set(kept))
        )
        st.multiselect("Whose scores count", members, wrap=True, **binding)
    return {name: members[name] for name in chosen}


def _comparison(
    state: PageState, store: HandScores, drawings: Drawings, panel: Panel, disputed: list[str]
) -> None:
    """Agreement, and then the disagreements. Both stay hidden while anyone is still scoring, unless the lead asks."""
    members = {name: scores for name, scores in panel.items() if name != SETTLED}
    total = len({item.digest for item in drawings.items})
    if any(len(scores) < total for scores in members.values()):
        label = "Compare the scorers now. Whoever has drawings left to score must not look."
        if not st.checkbox(label, key=f"compare {id(state)}"):
            return
    scored = [digest for scores in members.values() for digest, marks in scores.items() if marks]
    if len(scored) == len(set(scored)):
        write_text("No drawing has been scored by two people yet.")
        return
    if found := running.job_result(state, "agreement", hand_scoring.agreement, members, store.scale):
        section = agreement(found)
        write_text(section.summary, "heading")
        with folded(state, "Agreement in detail"):
            show(section, "", tone=None)
    captions = {
        digest: " · ".join(
            f"{name}: {in_words(own[digest])}" for name, own in members.items() if digest in own
        )
        for digest in disputed
    }
    differ = f"The scorers differ on {len(disputed):,} of {total:,} drawings, and {len(panel[SETTLED]):,} are settled."
    write_text(
        f"{differ} Where none is settled, the reference is their median."
        if disputed
        else "Nothing is left to settle."
    )
    with st.container(horizontal=True):
        sitting = Sitting(store, SETTLED, drawings, disputed, captions=captions)
        st.button("Settle the disagreements", disabled=not disputed, on_click=open_screen, args=(sitting,))
        file = f"{'synthetic_' * drawings.reading.synthetic}panel_scores.csv"
        download_button("Download the panel's scores", lambda: to_csv(labels_table(drawings, panel)), file)
