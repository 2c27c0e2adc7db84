"""Inputs whose values live in a page's state."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from pages.widgets.page_state import PageState
from rater_audit.audits.score_analysis import AnalysisOptions

NONE = "(none)"


def showing(key: str, value: Any, changed: Callable[[Any], None]) -> dict[str, Any]:
    """Keywords that make a widget show `value`, and call `changed` with whatever the user makes of it."""
    st.session_state[key] = list(value) if isinstance(value, tuple) else value

    def on_change() -> None:
        chosen = st.session_state[key]
        changed(tuple(chosen) if isinstance(chosen, list) else chosen)

    return {"key": key, "on_change": on_change}


def bound_widget(
    store: dict[str, Any],
    name: str,
    value: Any,
    resets: Sequence[str] = (),
    parse: Callable[[Any], Any] = lambda chosen: chosen,
) -> dict[str, Any]:
    """Keywords that make a widget show `value`, and write the user's change to `store[name]`.

    `resets` are the choices that a change makes meaningless. `parse` turns the widget's value into the stored one.
    """

    def changed(chosen: Any) -> None:
        store[name] = parse(chosen)
        for other in resets:
            store.pop(other, None)

    return showing(f"{name} {id(store)}", value, changed)


def persisted_widget(
    store: dict[str, Any], name: str, default: Any, resets: Sequence[str] = ()
) -> dict[str, Any]:
    """Keywords that keep a widget's value in `store[name]`, where it outlives a page switch."""
    return bound_widget(store, name, store.get(name, default), resets)


def blank_as_none(text: str) -> str | None:
    return text.strip() or None


def pick(
    label: str,
    options: Sequence[str],
    store: dict[str, Any],
    name: str,
    value: str | None,
    resets: Sequence[str] = (),
    help: str | None = None,
    empty: str = NONE,
) -> str:
    """One of `options`, or "" for none."""
    return st.selectbox(
        label,
        ["", *options],
        format_func=lambda option: option or empty,
        help=help,
        **bound_widget(store, name, value if value in options else "", resets),
    )


def pick_several(
    label: str,
    options: Sequence[str],
    store: dict[str, Any],
    name: str,
    values: Sequence[str],
    help: str | None = None,
) -> tuple[str, ...]:
    valid = tuple(value for value in values if value in options)
    return tuple(
        st.multiselect(
            label, options, help=help, placeholder=NONE, wrap=True, **bound_widget(store, name, valid)
        )
    )


def seed(state: PageState) -> None:
    help = "Decides the resamples and folds. The same seed gives the same figures."
    st.number_input("Seed", 0, 2**32 - 1, help=help, width=180, **persisted_widget(state.choices, "seed", 0))


def analysis_options(state: PageState, with_panel: bool) -> None:
    """The choices that a score audit takes besides its study."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seed(state)
        if with_panel:
            about = AnalysisOptions.model_fields["margin"]
            binding = persisted_widget(state.choices, "margin", about.default)
            st.number_input(
                "Replacement margin", 0.0, 0.95, step=0.05, help=about.description, width=180, **binding
            )
        help = "Also audit the scores after calibration. It takes a little longer."
        chosen = state.choices.setdefault("calibrate", True)
        st.checkbox("Calibrate", help=help, **persisted_widget(state.choices, "calibrate", chosen))


def page_of(total: int, size: int, name: str) -> slice:
    """A pager for a list of `total` items, where it needs one. Returns the items to show."""
    pages = -(-total // size)
    page = st.pagination(pages, key=f"page of {name} {total}") if pages > 1 else 1
    return slice((page - 1) * size, page * size)


def folded(state: PageState, label: str) -> Any:
    """An expander that stays open while a slow step takes the controls off the page."""
    return st.expander(label, **persisted_widget(state.choices, f"open {label}", False))
