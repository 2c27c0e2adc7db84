"""Choosing the rubric: one that ships, a file, or a form that downloads as such a file."""

import re
from functools import partial
from typing import Any

import streamlit as st

from audit_core.errors import InputError
from pages.widgets import controls, uploading
from pages.widgets.blocks import escape_markdown
from pages.widgets.downloads import download_button
from pages.widgets.draft import Draft, Step
from rater_audit.study.rubrics import RUBRICS, TOTAL, Rubric, from_table, read_rubric
from rater_audit.study.toml_file import write_rubric

_OWN = "Upload or write my own…"
_MOST_ITEMS = 30
_LEVEL = re.compile(r"\s*(-?\d{1,3})\s*[:=]\s*(\S.*)")


def rubric_input(draft: Draft) -> None:
    """The menu of rubrics, and the ways to one's own."""
    choices, chosen = draft.state.choices, draft.study.rubric
    offered: dict[str, Rubric | None] = {"The usual one": None} | {
        each.title: each for each in RUBRICS.values()
    }
    for own in (choices.get("own rubric"), chosen):
        if own and own not in offered.values():
            offered[f"{own.title} (yours)"] = own

    def changed(name: str) -> None:
        if name == _OWN:
            choices["writing a rubric"] = True
        else:
            _use(draft, offered[name])

    shown = (
        _OWN if choices.get("writing a rubric") else next(name for name in offered if offered[name] == chosen)
    )
    help = (
        "It gives the prompt, the scoring screen, the scale and the cut-off. The usual one is Shulman's, "
        "or that of NHATS for its own files."
    )
    binding = controls.showing(f"rubric {id(draft.state)}", shown, changed)
    if controls.menu("Rubric", [*offered, _OWN], binding, width=280, help=help) == _OWN:
        with st.container(border=True):
            uploading.file_button(
                draft.state,
                "Use a rubric file",
                "The file that “Download the rubric” gave you.",
                lambda file: _use(draft, read_rubric(file.data, file.name)),
            )
            _form(draft, chosen or RUBRICS["shulman"])


def _use(draft: Draft, rubric: Rubric | None) -> None:
    """Make this the rubric. It brings its own scale, and is for other scores than any that were in use."""
    choices = draft.state.choices
    choices |= {"rubric": rubric, "scored enough": False, "writing a rubric": False}
    if rubric and rubric not in RUBRICS.values():
        choices["own rubric"] = rubric
    draft.take(Step(lambda study: study.without_scale().replace(rubric=None)))


def _form(draft: Draft, start: Rubric) -> None:
    """A rubric's fields, filled in from `start`. What is typed outlives a visit to another page."""
    typed = draft.state.choices.setdefault("rubric form", {}).setdefault(write_rubric(start), {})
    kept = partial(controls.persisted_widget, typed)
    with controls.row():
        title = st.text_input("Title", **kept("title", start.title))
        drawing = st.text_input("What is drawn", **kept("drawing", start.drawing))
        help = "Their points add up to the score. With 0, each level of the score is described instead."
        count = st.number_input(
            "Items", 0, _MOST_ITEMS, help=help, width=150, **kept("items", len(start.items))
        )
    task = st.text_input("The patient was asked to…", **kept("task", start.task))
    known, parts = list(start.parts.items()) if bool(count) == bool(start.items) else [], []
    for place in range(max(count, 1)):
        name, levels = known[place] if place < len(known) else ("", {0: "", 1: ""})
        part = f"item {place + 1}" if count else TOTAL
        name = st.text_input(f"Name of {part}", **kept(part, name)) if count else TOTAL
        binding = kept(f"levels of {part}", "\n".join(f"{level}: {text}" for level, text in levels.items()))
        parts.append((name, st.text_area(f"What earns each level of {part}", height="content", **binding)))
    with controls.row():
        ends = {"low": "The lowest score is the worst", "high": "The highest score is the worst"}
        end = controls.pills("Direction", ends, kept("worst", start.scale.worst))
        cutoff = st.number_input(
            "Refer at this score or worse", step=1, width=220, **kept("cutoff", start.cutoff)
        )
    try:
        rubric = _rubric(
            {"title": title, "drawing": drawing, "task": task, "cutoff": cutoff}, parts, end, bool(count)
        )
    except InputError as error:
        st.warning(escape_markdown(str(error)))
        return
    with controls.row():
        st.button("Use this rubric", type="primary", on_click=_use, args=(draft, rubric))
        download_button("Download the rubric", lambda: write_rubric(rubric).encode(), "rubric.toml")


def _rubric(fields: dict[str, Any], parts: list[tuple[str, str]], worst_end: str, has_items: bool) -> Rubric:
    """The rubric that the form describes. `parts` has each part's name, and its levels as they were typed."""
    if not all(str(text).strip() for text in (*fields.values(), *(text for part in parts for text in part))):
        raise InputError("Fill in every field to use this rubric.")
    items: list[dict[str, Any]] = [{"name": name, "levels": _levels(text)} for name, text in parts]
    worst = sum((min if worst_end == "low" else max)(item["levels"]) for item in items)
    described = {"items": items} if has_items else {"levels": items[0]["levels"]}
    return from_table(fields | described | {"worst": worst}, "in this form")


def _levels(text: str) -> dict[int, str]:
    levels = {}
    for line in filter(str.strip, text.splitlines()):
        if not (match := _LEVEL.fullmatch(line)) or int(match[1]) in levels:
            raise InputError(
                f"Give each level one line, such as “0: no circle is drawn”. Mend “{line.strip()}”."
            )
        levels[int(match[1])] = match[2].strip()
    return dict(sorted(levels.items()))
