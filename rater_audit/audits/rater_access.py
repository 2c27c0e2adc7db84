"""What can be asked about raters before a run: which a user may choose, what each needs, and whether it answers."""

from collections.abc import Sequence
from dataclasses import replace

from rater_audit.audits.service import ServiceOptions
from rater_audit.raters.providers.service import Service
from rater_audit.raters.registry import PROVIDERS, list_models, resolve
from rater_audit.raters.runner.batch import check_connection
from rater_audit.raters.runner.store import clear_saved

LONGEST_GREETING = 60  # seconds
KINDS = {name if name == "builtin" else f"{name}:MODEL": kind.description for name, kind in PROVIDERS.items()}


def offered(to_owner: bool, prompted_only: bool) -> list[str]:
    """A SPEC of each kind that this user may run. A hosted one, such as "openai:", has its model still to choose."""
    return [
        name if name == "builtin" else f"{name}:{kind.example}"
        for name, kind in PROVIDERS.items()
        if (kind.prompted or not prompted_only) and (to_owner or not kind.on_server) and name != "python"
    ]


def lacks_model(spec: str) -> bool:
    return spec in (f"{name}:" for name, kind in PROVIDERS.items() if kind.service)


def prompted(specs: Sequence[str]) -> list[str]:
    """Those of the SPECs that are language models."""
    return [spec for spec in specs if lacks_model(spec) or resolve(spec).prompted]


def services(specs: Sequence[str], access: ServiceOptions) -> dict[str, Service]:
    """The hosted services behind these SPECs, by kind. Raises InputError for a rater that this user cannot run."""
    for spec in specs:
        if not lacks_model(spec):
            resolve(spec).require_usable(access.settings())
    kinds = (spec.partition(":")[0].strip() for spec in specs)
    return {kind: service for kind in kinds if (service := PROVIDERS[kind].service)}


def models_on_server(kind: str, specs: Sequence[str], options: ServiceOptions) -> list[str]:
    """The models that a service lists, in a run of these SPECs. No data are sent."""
    return list_models(kind, options.settings().for_run(specs))


def greet(spec: str, specs: Sequence[str], options: ServiceOptions) -> str:
    """Send a fixed greeting to one model in a run of these SPECs, and say what came back."""
    settings = replace(options.settings().for_run(specs), timeout=min(options.timeout, LONGEST_GREETING))
    return check_connection(resolve(spec).language_model(settings))


def clear_replies(options: ServiceOptions) -> int:
    """Delete every saved reply, and count them."""
    return clear_saved(options.settings())
