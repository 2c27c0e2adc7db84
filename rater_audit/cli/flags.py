"""Command-line flags: those made from an options class, and those that name files."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from rater_audit.audits.options import Flag, Options
from rater_audit.storage import check_output

Decorator = Callable[[Any], Any]
EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)
T = TypeVar("T", bound=Options)


def together(*decorators: Decorator) -> Decorator:
    """Several flags as one decorator, listed in this order."""

    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


one_or_two_tables = together(
    click.argument("table", type=EXISTING), click.argument("second", type=EXISTING, required=False)
)


def for_options(options: type[Options]) -> Decorator:
    """A flag for each field of an options class, the class's own fields first."""
    declared = dict.fromkeys(
        name for base in options.__mro__ for name in vars(base).get("__annotations__", ())
    )
    names = [name for name in declared if name in options.model_fields and not options.flag(name).hidden]
    return together(*(_option(name, options.model_fields[name], options.flag(name)) for name in names))


def parsed(options: type[T], given: dict[str, Any]) -> T:
    """The options among a command's keywords. A flag that was not given keeps its default."""
    return options.of(**{name: value for name, value in given.items() if name in options.model_fields})


def output_file(flag: str, suffix: str, help: str) -> Decorator:
    """A file to write. It is checked before the run, so that a long one is not lost to a name that cannot be used."""
    name = flag.removeprefix("--").replace("-", "_")
    kind = click.Path(dir_okay=False, writable=True, path_type=Path)

    def check_first(function: Any) -> Any:
        @wraps(function)
        def checked(*arguments: Any, **given: Any) -> Any:
            if given[name]:
                check_output(given[name], (value for other, value in given.items() if other != name))
            return function(*arguments, **given)

        return checked

    return together(click.option(flag, type=kind, metavar=f"FILE.{suffix}", help=help), check_first)


def _option(name: str, field: FieldInfo, flag: Flag) -> Decorator:
    """The click option for a field, by the field's type."""
    types = {get_origin(kind) or kind: kind for kind in (field.annotation, *get_args(field.annotation))}
    if Path in types and str not in types:  # an option that names an input also takes what it holds
        return output_file(flag.name, flag.metavar.removeprefix("FILE."), field.description or "")
    spelling, settings = flag.name, dict[str, Any](metavar=flag.metavar or None, help=field.description)
    if flag.from_file:
        settings |= {"type": EXISTING, "callback": _text_of_file}
    elif field.annotation is bool:
        settings |= {"is_flag": True, "default": field.default}
        if field.default:
            spelling += f"/--no-{flag.name[2:]}"
    elif tuple in types:
        settings |= {"multiple": True, "callback": lambda _, __, given: given or None}
        settings["help"] += " Repeatable."
    elif flag.metavar == "COL":
        settings |= {"multiple": True, "callback": _one_column}
    elif Literal in types and float in types:
        settings["type"] = str  # a number or a word, which the options class reads
    elif Literal in types:
        settings["type"] = click.Choice(get_args(types[Literal]), case_sensitive=False)
    elif int in types or float in types:
        settings |= {"type": float if float in types else int, "metavar": flag.metavar or "N"}
    return click.option(spelling, name, **settings)


def _one_column(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> str | None:
    """Left to itself, click would keep the last of several columns and drop the others in silence."""
    if len(set(given)) > 1:
        raise click.BadParameter(f"it takes one column, not {len(set(given))}.")
    return given[0] if given else None


def _text_of_file(_: click.Context, __: click.Parameter, path: Path | None) -> str | None:
    try:
        return path.read_text(encoding="utf-8-sig") if path else None
    except UnicodeDecodeError:
        raise click.BadParameter(f"{path} is not UTF-8 text.") from None
