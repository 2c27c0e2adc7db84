"""Inputs whose values live in a page's state. A binding ties a widget to the place where its value is kept."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import NoneType
from typing import Any, TypeAlias, get_args

import streamlit as st

from pages.widgets.blocks import escape_markdown
from rater_audit.audits.options import Options

Binding: TypeAlias = dict[str, Any]  # keywords for a Streamlit widget
Offered: TypeAlias = Iterable[Any]  # the values to choose from, or a mapping from each to its words
# For each kind of bound on a field: the widget's keyword, and how far inside an open bound the widget stops.
_BOUNDS = {
    "ge": ("min_value", 0),
    "gt": ("min_value", 0.01),
    "le": ("max_value", 0),
    "lt": ("max_value", -0.01),
}


def showing(key: str, value: Any, changed: Callable[[Any], None]) -> Binding:
    """Make a widget show `value`, and call `changed` with whatever the user makes of it."""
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
) -> Binding:
    """Make a widget show `value`, and write the user's change to `store[name]`.

    `resets` are the choices that a change makes meaningless. `parse` turns the widget's value into the stored one.
    """

    def changed(chosen: Any) -> None:
        store[name] = parse(chosen)
        for other in resets:
            store.pop(other, None)

    return showing(f"{name} {id(store)}", value, changed)


def persisted_widget(store: dict[str, Any], name: str, default: Any, resets: Sequence[str] = ()) -> Binding:
    """Keep a widget's value in `store[name]`, where it outlives a page switch."""
    return bound_widget(store, name, store.get(name, default), resets)


def in_percent(store: dict[str, Any], name: str, share: float | None) -> Binding:
    """Make a widget show a share as a percentage, and write the user's change to `store[name]` as a share."""
    percent = share and round(100 * share, 6)
    return bound_widget(store, name, percent, parse=lambda shown: shown and round(shown / 100, 8))


def option(store: dict[str, Any], kind: type[Options], name: str, label: str, **look: Any) -> None:
    """The control for one of an audit's options. Its type, bounds, default and help come from the option's field."""
    field = kind.model_fields[name]
    types, look = set(get_args(field.annotation) or [field.annotation]), {"help": field.description} | look
    if words := look.pop("words", None):  # for each value of an option that has only a few
        menu(label, words, persisted_widget(store, name, field.default), **look)
    elif types == {bool}:
        st.checkbox(label, **look, **persisted_widget(store, name, field.default))
    elif types <= {int, float, NoneType}:
        number = float if float in types else int
        bounds = {
            end: number(getattr(rule, bound) + inset)
            for bound, (end, inset) in _BOUNDS.items()
            for rule in field.metadata
            if hasattr(rule, bound)
        }
        look = {"step": number(1), "format": "%g" if number is float else "%d"} | bounds | look
        st.number_input(label, **look, **persisted_widget(store, name, field.default))
    else:
        typed = bound_widget(store, name, store.get(name) or "", parse=lambda text: text.strip() or None)
        st.text_input(label, **look, **typed)


def menu(label: str, offered: Offered, binding: Binding, **look: Any) -> Any:
    """A menu of which one is chosen. `look` holds further keywords of the widget."""
    return st.selectbox(escape_markdown(label), offered, format_func=_words(offered), **look, **binding)


def menu_of_several(label: str, offered: Offered, binding: Binding, **look: Any) -> tuple[Any, ...]:
    """A menu of which any number are chosen. What is chosen already is always on offer."""
    values = dict.fromkeys([*offered, *st.session_state[binding["key"]]])
    look.setdefault("placeholder", "Type to add" if look.get("accept_new_options") else "(none)")
    label, words = escape_markdown(label), _words(offered)
    return tuple(st.multiselect(label, values, None, words, select_all=False, wrap=True, **look, **binding))


def pills(label: str, offered: Offered, binding: Binding, **look: Any) -> Any:
    """A row of buttons, of which one is chosen. By default only a screen reader gets the label."""
    look.setdefault("label_visibility", "collapsed")
    words = {value: escape_markdown(_words(offered)(value)) for value in offered}
    return st.pills(label, words, format_func=_words(words), required=True, wrap=True, **look, **binding)


def _words(offered: Offered) -> Callable[[Any], str]:
    return lambda value: str(offered.get(value, value) if isinstance(offered, Mapping) else value)


def row(align: Any = "bottom", **look: Any) -> Any:
    """A place for controls side by side, which wraps on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment=align, **look)


def page_of(total: int, size: int, name: str) -> slice:
    """A pager for a list of `total` items, where it needs one. Returns the items to show."""
    pages = -(-total // size)
    page = st.pagination(pages, key=f"page of {name} {total}") if pages > 1 else 1
    return slice((page - 1) * size, page * size)


def folded(store: dict[str, Any], label: str) -> Any:
    """An expander that stays open while a slow step takes the controls off the page."""
    return st.expander(label, **persisted_widget(store, f"open {label}", False))
