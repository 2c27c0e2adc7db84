"""Choosing raters, and reaching their services."""

import secrets
from collections.abc import Sequence
from typing import Any, TypeVar

import streamlit as st

from audit_core.errors import InputError
from pages.widgets import controls, panel, running, workspace
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.controls import persisted_widget
from pages.widgets.page_state import PageState
from rater_audit.audits import rater_access
from rater_audit.audits.clocks import PROMPTS, ClockOptions
from rater_audit.audits.service import ServiceOptions

S = TypeVar("S", bound=ServiceOptions)
OWN_SERVER = "server:"  # until its model is chosen, which makes it an openai: SPEC
_TITLES = {"builtin": "Baseline model", OWN_SERVER: "My hospital's server"}
_ASK_AGAIN = {"unreadable": "Empty or unreadable", "unscored": "All without a score", "none": "None"}


def suggestions(prompted_only: bool = False) -> dict[str, str]:
    """The SPECs that this user is offered, with their words."""
    own = [OWN_SERVER] if prompted_only and workspace.is_owner() else []
    return {
        spec: _TITLES.get(spec, spec)
        for spec in own + rater_access.offered(workspace.is_owner(), prompted_only)
    }


def prompted(specs: Sequence[str]) -> list[str]:
    """Those of the SPECs that are language models."""
    return rater_access.prompted([_as_spec(spec) for spec in specs])


def rater_menu(state: PageState, label: str, offered: dict[str, str]) -> tuple[str, ...]:
    """A menu of one or more raters, which also takes a typed SPEC."""
    kinds = (f"`{spec}` {description}" for spec, description in rater_access.KINDS.items())
    help = "\n\n".join(["Choose, or type a kind and any model's name.", *kinds])
    binding = persisted_widget(state.choices, "raters", ())
    return controls.menu_of_several(label, offered, binding, accept_new_options=True, help=help)


def clock_raters(state: PageState, are_clocks: bool) -> tuple[str, ...]:
    """The menu of raters for drawings, and their prompts. The baseline model knows only clocks."""
    choices, offered = state.choices, suggestions()
    choices.setdefault("raters", ("builtin",))
    if not are_clocks:
        del offered["builtin"]
        choices["raters"] = tuple(spec for spec in choices["raters"] if spec != "builtin")
    specs = rater_menu(state, "Raters", offered)
    if "builtin" in specs:
        write_text(
            "The baseline model is a simple yardstick for other raters, not a screening test.", "aside"
        )
    if prompted(specs):
        wordings = (f"`{name}` {text}" for name, text in PROMPTS.items())
        help = "\n\n".join(["Choose several to see whether the wording matters.", *wordings])
        binding = persisted_widget(choices, "prompts", ("rubric",))
        if "custom" in controls.menu_of_several("Prompts", list(PROMPTS), binding, help=help):
            st.text_area("Your own prompt", **persisted_widget(choices, "custom_prompt", ""))
        panel.advanced_option(ClockOptions, "repeats", "Repeats", max_value=25)
    return specs


def service_options(state: PageState, kind: type[S], chosen: Sequence[str]) -> S:
    """Draws the controls that reach these raters, and returns all the page's options, with this user's access."""
    space, specs = workspace.current(), [_as_spec(spec) for spec in chosen]
    access: dict[str, Any] = {"use_environment": workspace.is_owner(), "store": space.store}
    services = rater_access.services(specs, ServiceOptions.of(**access))
    if asked := prompted(specs):
        _access_controls(state, services)
        _request_settings(state, over_http=bool(services))
        # Runs on these files share their replies, so that a change to the analysis alone asks nothing.
        state.choices.setdefault("session", secrets.token_hex(8))
        access["keys"] = dict(space.keys)
    options = state.options(kind).replace(**access)
    if OWN_SERVER in chosen and not options.base_url:
        write_text(
            "Give the server's address, and its models are listed. Ollama, vLLM and llama.cpp all work."
        )
        st.stop()
    if unnamed := [spec for spec in dict.fromkeys(chosen) if rater_access.lacks_model(_as_spec(spec))]:
        for spec in unnamed:
            _model_menu(state, spec, specs, options)
        st.stop()
    if asked:
        _service_buttons(state, asked, options)
    return options


def _as_spec(chosen: str) -> str:
    return "openai:" if chosen == OWN_SERVER else chosen


def _model_menu(state: PageState, unnamed: str, specs: list[str], options: ServiceOptions) -> None:
    """Offer the models that the server lists, or take a typed name, and complete the SPEC with it."""
    choices, kind = state.choices, _as_spec(unnamed).removesuffix(":")

    def complete(model: str | None) -> None:
        spec = f"{kind}:{model.strip()}" if model else unnamed
        choices.update({name: spec for name in ("rater", "rewriter") if choices.get(name) == unnamed})
        if "raters" in choices:
            choices["raters"] = tuple(
                dict.fromkeys(spec if one == unnamed else one for one in choices["raters"])
            )

    listed = running.job_result(
        state, f"models of {unnamed}", rater_access.models_on_server, kind, specs, options
    )
    if unnamed == OWN_SERVER and not listed:
        st.warning(
            "No list of models came from that address. Check that the server is running, and whether it needs a key. "
            "For Ollama, vLLM or llama.cpp, the address ends in /v1."
        )
    controls.menu(
        "Model on that server" if unnamed == OWN_SERVER else f"Model for {kind}",
        listed,
        controls.showing(f"model for {unnamed} {id(state)}", None, complete),
        placeholder="Choose, or type a name" if listed else "Type its name",
        accept_new_options=True,
        help="The list is the server's own. If there is none, give the key or the address, or type the model's name.",
    )


def _access_controls(state: PageState, services: dict[str, Any]) -> None:
    """Keys, and for the owner the server's address and the cloud account."""
    choices, is_owner = state.choices, workspace.is_owner()
    clouds = [service.cloud for service in services.values() if service.cloud]
    is_own_server = choices.get("base_url") or OWN_SERVER in choices.get("raters", ())
    with controls.row():
        if services and is_owner:
            example = "https://…" if clouds else "http://localhost:11434/v1"
            controls.option(
                choices, ServiceOptions, "base_url", "Server address", placeholder=example, width=340
            )
        for name, service in services.items():
            if service.key_variables:
                help = "Kept in memory for this tab only."
                if is_owner:
                    help += f" Leave it empty to use {service.key_variables[0]}"
                    help += ", or your cloud sign-in." if service.cloud else "."
                label = (
                    "API key, if it needs one"
                    if name == "openai" and is_own_server
                    else f"API key for {name}"
                )
                binding = persisted_widget(workspace.current().keys, name, "")
                st.text_input(label, type="password", autocomplete="off", help=help, width=260, **binding)
        for name in dict.fromkeys(name for cloud in clouds for name in cloud.asks_for):
            controls.option(choices, ServiceOptions, name, f"Cloud {name}", width=200)


def _request_settings(state: PageState, over_http: bool) -> None:
    panel.advanced_option(ServiceOptions, "temperature", "Temperature", placeholder="0")
    if over_http:
        panel.advanced_option(ServiceOptions, "workers", "Requests at once")
        panel.advanced_option(ServiceOptions, "timeout", "Timeout (seconds)", step=30.0, max_value=3600.0)
    panel.advanced_option(ServiceOptions, "max_tokens", "Longest reply (tokens)", placeholder="usual")
    panel.advanced_option(ServiceOptions, "ask_again", "Saved replies to ask again", words=_ASK_AGAIN)


def _service_buttons(state: PageState, specs: list[str], options: ServiceOptions) -> None:
    with controls.row():
        test = st.button("Test connection", help="Sends a fixed greeting, and none of your data.")
        if "run" in state.jobs:
            help = (
                "Press it if the model behind this name has changed since your last run. No reply is deleted."
            )
            st.button("Ask the model afresh", help=help, on_click=state.choices.pop, args=("session",))
    with panel.advanced(), st.popover("Clear saved replies"):
        st.write("This deletes every saved reply of every model. Asking again may cost money.")
        if st.button("Delete them"):
            st.success(f"Saved replies deleted: {rater_access.clear_replies(options):,}")
            state.choices["cleared"] = object()
    for spec in specs if test else []:
        try:
            with st.spinner(escape_markdown(f"Greeting {spec}")):
                st.success(escape_markdown(rater_access.greet(spec, specs, options)))
        except InputError as error:
            st.error(escape_markdown(str(error)))
