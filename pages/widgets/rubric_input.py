"""Choosing the rubric: one that ships, a file, or a form that downloads as such a file."""

from typing import Any

import streamlit as st

from audit_core.errors import InputError
from pages.widgets import controls, uploading
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.downloads import download_button
from pages.widgets.draft import Draft, Step
from rater_audit.study.rubrics import RUBRICS, TOTAL, Rubric, from_table, read_rubric
from rater_audit.study.toml_file import write_rubric

_USUAL = "The usual one"
_MOST_ITEMS, _HIGHEST_LEVEL = 30, 100


def rubric_input(draft: Draft) -> None:
    """The menu of rubrics, and the ways to one's own."""
    choices, chosen = draft.state.choices, draft.study.rubric
    offered: dict[str, Rubric | None] = {_USUAL: None} | {each.title: each for each in RUBRICS.values()}
    for own in (choices.get("own rubric"), chosen):
        if own not in offered.values():
            offered[f"{own.title} (yours)"] = own  # type: ignore[union-attr]
    shown = next(name for name, rubric in offered.items() if rubric == chosen)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Rubric",
            offered,
            width=280,
            help="It gives the prompt, the scoring screen, the scale and the cut-off. The usual one is Shulman's, "
            "or that of NHATS for its own files.",
            **controls.showing(f"rubric {id(draft.state)}", shown, lambda name: _use(draft, offered[name])),
        )
        panel = st.popover("Use a rubric file", key="rubric file", on_change="rerun")
        if panel.open:
            with panel:
                uploading.read_file_once(
                    draft.state,
                    "A rubric (TOML)",
                    lambda file: _use(draft, read_rubric(file.data, file.name)),
                    fault="rubric fault",
                )
        is_writing = st.toggle(
            "Write my own", **controls.persisted_widget(choices, "writing a rubric", False)
        )
    if fault := choices.pop("rubric fault", ""):
        st.error(escape_markdown(fault))
    if is_writing:
        with st.container(border=True):
            _form(draft, chosen or RUBRICS["shulman"])


def _use(draft: Draft, rubric: Rubric | None) -> None:
    """Make this the rubric. It brings its own scale, and is for other scores than any that were in use."""
    choices = draft.state.choices
    choices |= {"rubric": rubric, "scored enough": False}
    if rubric and rubric not in RUBRICS.values():
        choices["own rubric"] = rubric
    draft.take(Step(lambda study: study.without_scale().replace(rubric=None)))


def _form(draft: Draft, start: Rubric) -> None:
    """A rubric's fields, filled in from `start`. What is typed outlives a visit to another page."""
    typed = draft.state.choices.setdefault("rubric form", {}).setdefault(write_rubric(start), {})

    def kept(name: str, default: Any) -> dict[str, Any]:
        return controls.persisted_widget(typed, name, default)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        content: dict[str, Any] = {
            "title": st.text_input("Title", **kept("title", start.title)),
            "drawing": st.text_input("What is drawn", **kept("drawing", start.drawing)),
        }
        help = "Their points add up to the score. With 0, each level of the score is described instead."
        count = st.number_input(
            "Items", 0, _MOST_ITEMS, help=help, width=150, **kept("items", len(start.items))
        )
    content["task"] = st.text_input("The patient was asked to…", **kept("task", start.task))
    known, parts = list(start.parts.items()) if bool(count) == bool(start.items) else [], []
    for place in range(max(count, 1)):
        name, levels = known[place] if place < len(known) else ("", {0: "", 1: ""})
        part = f"item {place + 1}" if count else TOTAL
        with st.container(horizontal=True, vertical_alignment="bottom", key=f"row-rubric-{place}"):
            name = st.text_input(f"Name of {part}", **kept(part, name)) if count else TOTAL
            low, high = (
                st.number_input(
                    f"{end} level of {part}",
                    -_HIGHEST_LEVEL,
                    _HIGHEST_LEVEL,
                    width=200,
                    **kept(f"{end} {part}", value),
                )
                for end, value in (("Lowest", min(levels)), ("Highest", max(levels)))
            )
        described = {
            level: st.text_input(
                f"{part.capitalize()}: what earns {level}", **kept(f"{part} {level}", levels.get(level, ""))
            )
            for level in range(low, high + 1)
        }
        parts.append({"name": name, "levels": described})
    content |= {"items": parts} if count else {"levels": parts[0]["levels"]}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ends = {"low": min, "high": max}
        worst = st.radio(
            "The worst score is the",
            ends,
            format_func="{}est".format,
            horizontal=True,
            **kept("worst", start.scale.worst),
        )
        content["worst"] = sum(ends[worst](part["levels"], default=0) for part in parts)
        content["cutoff"] = st.number_input(
            "Refer at this score or worse", step=1, width=220, **kept("cutoff", start.cutoff)
        )
    _finish(draft, content, parts)


def _finish(draft: Draft, content: dict[str, Any], parts: list[dict[str, Any]]) -> None:
    """The buttons of a complete form, or else what it lacks."""
    texts = [content[key] for key in ("title", "drawing", "task")]
    texts += [text for part in parts for text in (part["name"], *part["levels"].values())]
    if not all(text.strip() for text in texts):
        write_text("Fill in every field to use this rubric.", "aside")
        return
    try:
        rubric = from_table(content, "in this form")
    except InputError as error:
        st.warning(escape_markdown(str(error)))
        return

    def use() -> None:
        _use(draft, rubric)
        draft.state.choices["writing a rubric"] = False

    with st.container(horizontal=True):
        st.button("Use this rubric", type="primary", on_click=use)
        download_button("Download the rubric", lambda: write_rubric(rubric).encode(), "rubric.toml")
