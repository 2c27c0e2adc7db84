"""Choosing raters, reaching their services, and consenting to what leaves the machine."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from audit_core.errors import InputError
from pages.widgets import controls, running, workspace
from pages.widgets.blocks import draw, escape_markdown, write_text
from pages.widgets.controls import persisted_widget
from pages.widgets.page_state import PageState
from rater_audit.audits.service import ServiceOptions
from rater_audit.raters.clocks.prompts import PROMPTS
from rater_audit.raters.registry import PROVIDERS, list_models, resolve
from rater_audit.raters.runner.batch import check_connection
from rater_audit.raters.runner.forecast import AGREEMENTS, Forecast
from rater_audit.raters.runner.store import clear_saved
from rater_audit.raters.settings import MAX_WORKERS, Settings
from rater_audit.report.blocks import Picture
from rater_audit.text import counted

S = TypeVar("S", bound=ServiceOptions)
_DEFAULT = ServiceOptions()
_ASK_AGAIN = {"unreadable": "Empty, cut off or unreadable", "unscored": "All without a score", "none": "None"}
OWN_SERVER = "server:"  # until its model is chosen, which makes it an openai: SPEC
TITLES = {"builtin": "Baseline model", OWN_SERVER: "My hospital's server"}


def suggestions(prompted_only: bool = False) -> list[str]:
    """A SPEC of each kind that this user may run. A hosted one, such as "openai:", has its model still to choose."""
    own = [OWN_SERVER] if prompted_only and workspace.is_owner() else []
    return own + [
        name if name == "builtin" else f"{name}:{kind.example}"
        for name, kind in PROVIDERS.items()
        if (kind.prompted or not prompted_only)
        and (workspace.is_owner() or not kind.on_server)
        and name != "python"
    ]


def clock_raters(state: PageState, are_clocks: bool) -> tuple[str, ...]:
    """The menu of raters for drawings. The baseline model knows only clocks."""
    offered, chosen = suggestions(), state.choices.setdefault("raters", ("builtin",))
    if not are_clocks:
        offered.remove("builtin")
        chosen = state.choices["raters"] = tuple(spec for spec in chosen if spec != "builtin")
    return rater_menu(state, "Raters: choose, or type a kind and any model's name", offered, chosen)


def rater_menu(state: PageState, label: str, offered: list[str], chosen: tuple[str, ...]) -> tuple[str, ...]:
    """A menu of one or more raters, which also takes a typed SPEC."""
    help = "\n\n".join(
        f"`{name}{'' if name == 'builtin' else ':MODEL'}` {kind.description}"
        for name, kind in PROVIDERS.items()
    )
    return tuple(
        st.multiselect(
            label,
            list(dict.fromkeys([*offered, *chosen])),
            format_func=lambda spec: TITLES.get(spec, spec),
            accept_new_options=True,
            select_all=False,
            help=help,
            wrap=True,
            **persisted_widget(state.choices, "raters", chosen),
        )
    )


def prompt_options(state: PageState, specs: Sequence[str]) -> None:
    if not prompted(specs):
        return
    left, right = st.columns([3, 1])
    with left:
        help = "Choose several to see whether the wording matters.\n\n" + "\n\n".join(
            f"`{k}` {v}" for k, v in PROMPTS.items()
        )
        prompts = controls.pick_several(
            "Prompts", list(PROMPTS), state.choices, "prompts", state.choices.get("prompts", ["rubric"]), help
        )
    with right:
        help = (
            "Ask several times. The first answer is audited; the mean, a finer score, serves for calibration."
        )
        st.number_input("Repeats", 1, 25, help=help, **persisted_widget(state.choices, "repeats", 1))
    if "custom" in prompts:
        st.text_area("Your own prompt", **persisted_widget(state.choices, "custom_prompt", ""))


def service_options(state: PageState, kind: type[S], specs: Sequence[str]) -> S:
    """Draws the controls that reach these raters, and returns all the page's options, with this user's access."""
    space, trusted = workspace.current(), workspace.is_owner()
    access: dict[str, Any] = {"use_environment": trusted, "store": space.store}
    unnamed = [spec for spec in specs if _lacks_model(spec)]
    raters = [resolve(spec) for spec in specs if spec not in unnamed]
    for rater in raters:
        rater.require_usable(Settings(**access))
    services = [rater.kind for rater in raters if rater.provider.service] + list(map(_kind_of, unnamed))
    if services:
        _access_controls(state, list(dict.fromkeys(services)))
        access["keys"] = dict(space.keys)
    if OWN_SERVER in unnamed and not state.choices.get("base_url"):
        write_text(
            "Give the server's address, and its models are listed. Ollama, vLLM and llama.cpp all work."
        )
        st.stop()
    for spec in dict.fromkeys(unnamed):
        _model_menu(state, spec, state.options(kind).replace(**access).settings().for_run(services))
    if unnamed:
        st.stop()
    if asked := prompted(specs):
        _request_controls(state, bool(services))
        _service_buttons(state, asked, state.options(kind).replace(**access).settings().for_run(services))
        # Runs on these files share their replies, so that a change to the analysis alone asks nothing.
        state.choices.setdefault("session", secrets.token_hex(8))
    return state.options(kind).replace(**access)


def _lacks_model(spec: str) -> bool:
    return spec in (OWN_SERVER, *(f"{name}:" for name, provider in PROVIDERS.items() if provider.service))


def _kind_of(unnamed: str) -> str:
    return "openai" if unnamed == OWN_SERVER else unnamed[:-1]


def _model_menu(state: PageState, unnamed: str, settings: Settings) -> None:
    """Offer the models that the server lists, or take a typed name, and complete the SPEC with it."""
    key = f"model for {unnamed} {id(state)}"

    def complete() -> None:
        named, choices = (st.session_state[key] or "").strip(), state.choices
        spec = f"{_kind_of(unnamed)}:{named}" if named else unnamed
        choices.update({name: spec for name in ("rater", "rewriter") if choices.get(name) == unnamed})
        if "raters" in choices:
            choices["raters"] = tuple(
                dict.fromkeys(spec if one == unnamed else one for one in choices["raters"])
            )

    listed = running.job_result(state, key, list_models, _kind_of(unnamed), settings)
    if unnamed == OWN_SERVER and not listed:
        st.warning(
            "No list of models came from that address. Check that the server is running, and whether it needs a key. "
            "For Ollama, vLLM or llama.cpp, the address ends in /v1."
        )
    st.selectbox(
        "Model on that server" if unnamed == OWN_SERVER else f"Model for {unnamed[:-1]}",
        listed,
        index=None,
        placeholder="Choose, or type a name" if listed else "Type its name",
        accept_new_options=True,
        help="The list is the server's own. If there is none, give the key or the address, or type the model's name.",
        key=key,
        on_change=complete,
    )


def _access_controls(state: PageState, names: list[str]) -> None:
    """Keys, and for a trusted user the server's address and the cloud account."""
    space, trusted = workspace.current(), workspace.is_owner()
    services = {name: service for name in names if (service := PROVIDERS[name].service)}
    clouds = [service.cloud for service in services.values() if service.cloud]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if trusted:
            address = state.choices.get("base_url") or ""
            st.text_input(
                "Server address",
                placeholder="https://…" if clouds else "http://localhost:11434/v1",
                help="For Ollama, vLLM, llama.cpp or your Azure resource. Leave it empty for the provider's own service.",
                **controls.bound_widget(state.choices, "base_url", address, parse=controls.blank_as_none),
            )
        for name, service in services.items():
            if service.key_variables:
                help = "Kept in memory for this tab only."
                if trusted:
                    help += f" Leave it empty to use {service.key_variables[0]}"
                    help += ", or your cloud sign-in." if service.cloud else "."
                binding = persisted_widget(space.keys, name, "")
                is_own_server = name == "openai" and state.choices.get("base_url")
                label = "API key, if that server needs one" if is_own_server else f"API key for {name}"
                st.text_input(label, type="password", autocomplete="off", help=help, **binding)
        for name in dict.fromkeys(name for cloud in clouds for name in cloud.asks_for):
            help = "Its id. Leave it empty to use the cloud's usual environment variable."
            st.text_input(f"Cloud {name}", help=help, **persisted_widget(state.choices, name, ""))


def _request_controls(state: PageState, over_http: bool) -> None:
    choices = state.choices
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if over_http:
            binding = persisted_widget(choices, "workers", _DEFAULT.workers)
            st.number_input("Requests at once", 1, MAX_WORKERS, width=150, **binding)
            help = "How long to wait for one reply. A slow server or a reasoning model may need more."
            binding = persisted_widget(choices, "timeout", round(_DEFAULT.timeout))
            st.number_input("Timeout (seconds)", 1, 3600, step=30, help=help, width=170, **binding)
        st.text_input(
            "Temperature",
            help="At 0 the model gives its likeliest reply. Type the value that it will have in use, "
            "or “none” to leave it to the server.",
            placeholder="0",
            width=120,
            **controls.bound_widget(
                choices, "temperature", choices.get("temperature") or "", parse=controls.blank_as_none
            ),
        )
        help = "For models on this computer or on your own server. Raise it if replies are cut off."
        binding = persisted_widget(choices, "max_tokens", None)
        st.number_input(
            "Longest reply (tokens)", 1, value=None, placeholder="usual", help=help, width=190, **binding
        )
        st.selectbox(
            "Saved replies to ask again",
            _ASK_AGAIN,
            format_func=_ASK_AGAIN.__getitem__,
            help="A reply with a score is never asked again. The result counts those that were.",
            width=270,
            **persisted_widget(choices, "ask_again", _DEFAULT.ask_again),
        )


def consent(
    state: PageState, forecaster: Callable[[Any, S], Forecast], cases: object, options: S, what: str
) -> tuple[S, bool, bool]:
    """Say what a run would ask. Ask whether to use a finished run's replies, and for consent where data would leave.

    Returns the options with the user's answers, whether a run may start, and whether any reply is still to get.
    """

    def forecast_for(slot: str) -> Forecast:
        inputs = cases, options, _store_state(state)
        forecast: Forecast = running.job_result(state, slot, lambda *given: forecaster(*given[:2]), *inputs)
        return forecast

    forecast = forecast_for("forecast")
    if question := forecast.question:
        answers = {answer.text: answer.options for answer in question.answers}
        # An answer holds for these replies alone.
        binding = persisted_widget(state.choices, f"replies {options.session} {hash(forecast.stale)}", None)
        if not (answer := st.radio(escape_markdown(question.text), answers, index=None, **binding)):
            return options, False, False
        options = options.replace(**answers[answer])
        forecast = forecast_for("forecast once answered")
    _show_forecast(forecast, options.settings())
    allowed = _consent_box(state, forecast, what)
    ready = allowed or not forecast.remote_hosts
    return options.replace(allow_remote=allowed), ready, forecast.saved < forecast.requests


def _show_forecast(forecast: Forecast, settings: Settings) -> None:
    """How much a run would ask, and each rater's first prompt exactly as it would be sent."""
    if not forecast.requests:
        return
    text = f"This run needs {counted(forecast.requests, 'request')}; {forecast.saved:,} already have a saved reply."
    write_text(
        f"{text} Another {forecast.again:,} gave no score and will be asked again."
        if forecast.again
        else text
    )
    for remark in forecast.remarks(settings):
        st.info(remark)
    for name, request in forecast.examples.items():
        with st.expander(
            escape_markdown(f"The first prompt for {name}"), expanded=len(forecast.examples) == 1
        ):
            for part in request.parts:
                if isinstance(part, str):
                    st.code(part, language=None, wrap_lines=True)
                else:
                    with st.container(width=120):
                        draw(Picture(part, ""), "", "")


def _consent_box(state: PageState, forecast: Forecast, what: str) -> bool:
    """Consent is for these hosts, these files and these fields alone."""
    if not forecast.remote_hosts:
        return False
    hosts = " and ".join(forecast.remote_hosts)
    st.warning(
        escape_markdown(
            " ".join([f"Your {what} would leave this machine, for {hosts}.", *forecast.sent, AGREEMENTS])
        )
    )
    name = f"consent {hash((hosts, forecast.sent, *state.files.values()))}"
    return st.checkbox(
        escape_markdown(f"I may send these {what} to {hosts}"), **persisted_widget(state.choices, name, False)
    )


def _store_state(state: PageState) -> object:
    """Changes whenever the saved replies may have, so that a forecast is made again."""
    finished = [job for slot in ("run", "trial") if (job := state.jobs.get(slot)) and job.finished()]
    return *finished, state.choices.get("cleared")


def prompted(specs: Sequence[str]) -> list[str]:
    return [spec for spec in specs if _lacks_model(spec) or resolve(spec).prompted]


def _service_buttons(state: PageState, specs: list[str], settings: Settings) -> None:
    with st.container(horizontal=True):
        test = st.button("Test connection", help="Sends a fixed greeting, and none of your data.")
        help = "Press it if the model behind this name has changed since your last run. No reply is deleted."
        if "run" in state.jobs and st.button("Ask the model afresh", help=help):
            state.choices.pop("session", None)
        with st.popover("Clear saved replies"):
            st.write("This deletes every saved reply of every model. Asking again may cost money.")
            if st.button("Delete them"):
                st.success(f"Saved replies deleted: {clear_saved(settings):,}")
                state.choices["cleared"] = object()
    brief = replace(settings, timeout=min(settings.timeout, 60))
    for spec in specs if test else []:
        try:
            with st.spinner(escape_markdown(f"Greeting {spec}")):
                st.success(escape_markdown(check_connection(resolve(spec).language_model(brief))))
        except InputError as error:
            st.error(escape_markdown(str(error)))
