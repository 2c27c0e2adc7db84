"""Inputs whose values live in a page's state, and the running of work with progress."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from audit_core.errors import InputError
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.page_state import Job, PageState, Upload
from rater_audit.audits.options import Options
from rater_audit.audits.score_analysis import AnalysisOptions
from rater_audit.questions import OpenQuestions
from rater_audit.text import counted

NONE = "(none)"
MOMENT = 0.7  # seconds for which the page waits for a job, before it shows progress instead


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


def files(
    state: PageState,
    slot: str,
    label: str,
    mode: Any = True,
    blind: bool = False,
    keep: Collection[str] = (),
    **options: Any,
) -> tuple[Upload, ...]:
    """An uploader that adds to the files held in `slot`, and a button that removes them all.

    `mode` is Streamlit's `accept_multiple_files`. With `blind`, no file's name is shown. `keep` is as in `hold`.
    """
    held, session = state.files.get(slot, ()), st.session_state
    key = f"{slot} {mode} {id(state)} {session.get('uploads', 0)} {len(held) if blind else ''}"
    if not session.get(key):
        session[f"{key} earlier"] = held if mode and not state.is_example else ()

    def uploaded() -> None:
        chosen = session[key] if mode else filter(None, [session[key]])
        added = (Upload(file.name, file.getvalue()) for file in chosen)
        state.hold(slot, tuple(dict.fromkeys([*session[f"{key} earlier"], *added])), keep)

    def remove() -> None:
        state.hold(slot, (), keep)
        empty_uploaders()

    st.file_uploader(label, accept_multiple_files=mode, key=key, on_change=uploaded, **options)
    if held:
        names = "" if blind else f": {held[0].name}{', …' if len(held) > 1 else ''}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(counted(len(held), "file") + names)
            st.button("Remove", key=f"remove {slot}", on_click=remove)
    return held


def read_file_once(
    state: PageState, label: str, read: Callable[[Upload], None], fault: str = "fault"
) -> None:
    """An uploader that hands its file to `read` and is then empty again. A refusal is left in the choice `fault`."""
    key = f"{label} {st.session_state.get('uploads', 0)}"

    def uploaded() -> None:
        file = st.session_state[key]
        empty_uploaders()
        try:
            read(Upload(file.name, file.getvalue()))
        except InputError as error:
            state.choices[fault] = str(error)

    st.file_uploader(label, key=key, on_change=uploaded, max_upload_size=20)


def empty_uploaders() -> None:
    """Give every uploader a new key, which is the one way to empty it."""
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1


def job_result(state: PageState, slot: str, work: Callable[..., Any], *inputs: Any) -> Any:
    """The result of `work`, made once for these inputs. Until there is one, the page ends here."""
    job = state.job(slot, work, *inputs)
    return result_of(job, job.finished(wait=MOMENT))


def result_of(job: Job, finished: bool) -> Any:
    """The job's result, if it had `finished` when the page last looked. Otherwise its progress ends the page."""
    if not finished:
        _progress(job, stoppable=False)
        st.stop()
    if job.error:
        raise OpenQuestions(job.questions) if job.questions else InputError(job.error)
    return job.result


def folded(state: PageState, label: str) -> Any:
    """An expander that stays open while a slow step takes the controls off the page."""
    return st.expander(label, **persisted_widget(state.choices, f"open {label}", False))


@contextmanager
def data_panel(state: PageState) -> Iterator[None]:
    """Holds a page's inputs, and folds away once for each run that gives a result.

    An error or a question inside it ends the page with a message below it, where no folding can hide that.
    """
    run, key = state.jobs.get("run"), f"panel {id(state)}"
    done = run if run and run.finished(wait=MOMENT) and not run.error else None
    if key not in st.session_state or (done and st.session_state.get(f"{key} folded for") != done.began):
        st.session_state[key], st.session_state[f"{key} folded for"] = not done, done and done.began
    try:
        with st.expander("Data and settings", key=key, on_change="rerun"):
            yield
    except OpenQuestions as asked:
        waiting = counted(len(asked.questions), "question")
        st.warning(f"The audit waits for your answer to {waiting}, at the top of “Data and settings”.")
        st.stop()
    except InputError as error:
        st.container(key="next-step").error(escape_markdown(str(error)))
        st.stop()


def run_button(
    state: PageState,
    run: Callable[..., Any],
    sources: Sequence[Any],
    options: Options,
    ready: bool = True,
    again: bool = False,
) -> Any:
    """The result of `run(*sources, options)`. Until there is one, a button or the progress ends the page.

    `again` offers a new run beside a result, as when some of its requests failed.
    """

    def start() -> None:
        state.start_run(run, sources, options)

    if state.choices.pop("run at once", False) and ready:
        start()
    job, key = state.jobs.get("run"), (*sources, options.result_key())
    if job and not job.finished():
        _progress(job, stoppable=True)
        st.stop()
    if job and job.key == key and not job.error:
        if st.session_state[f"panel {id(state)} folded for"] != job.began:
            st.rerun()  # it finished after the panel was drawn
        if again:
            st.button(
                "Run again",
                on_click=start,
                disabled=not ready,
                help="Asks only for replies that are missing or gave no score.",
            )
        return job.result
    with st.container(key="next-step", horizontal=True, vertical_alignment="center"):
        st.button("Run the audit", type="primary", on_click=start, disabled=not ready)
        if job and job.key == key:
            (st.info if job.stopping else st.error)(escape_markdown(job.error))
        elif not ready:
            write_text("First answer what is asked at the end of “Data and settings”.")
        elif job and not job.error:
            write_text("The input has changed since the last run, so its result is not shown.")
    st.stop()


@st.fragment(run_every=0.5)
def _progress(job: Job, stoppable: bool) -> None:
    if job.finished():
        st.rerun()
    text, left = (
        f"{job.stage}: {job.done:,} of {job.total:,}" if job.total > 3 else job.stage,
        job.seconds_left,
    )
    if left is not None:
        text += f", about {f'{left / 60:.0f} minutes' if left > 100 else f'{left:.0f} seconds'} left"
    st.progress(
        min(job.done / max(job.total, 1), 1.0), "Stopping…" if job.stopping else escape_markdown(text)
    )
    if stoppable:
        st.button("Stop", on_click=setattr, args=(job, "stopping", True), disabled=job.stopping)
