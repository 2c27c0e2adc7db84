"""Checks for the optional packages that some raters need."""

import sys
from collections.abc import Iterable
from importlib.util import find_spec

from audit_core.errors import InputError


def require_extra(extra: str, modules: Iterable[str], opening: str) -> None:
    """Raise InputError with the install command if a module is missing. `opening` says who "needs" it."""
    try:
        installed = all(map(find_spec, modules))
    except ModuleNotFoundError:  # the parent of a dotted name
        installed = False
    if not installed:
        command = f'"{sys.executable}" -m pip install ".[{extra}]"'  # start.py's environment is not on PATH
        raise InputError(f"{opening} the {extra} extra. In your clone of Rater Audit, run: {command}")


def require_models(kind: str) -> None:
    """Raise InputError unless the packages are installed with which a rater of this kind runs a model."""
    require_extra("models", ("torch", "transformers", "peft"), f"{kind}: raters need")
