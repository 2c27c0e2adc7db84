"""Writes docs/options.md from the commands themselves. Run: python -m scripts.options_page"""

from collections.abc import Iterator
from pathlib import Path

import click

from rater_audit.cli import main

PAGE = Path(__file__).parents[1] / "docs/options.md"
_OPENING = """# Options

Every option of the [command line](command-line.md), under the commands that take it. In [Python](python.md), `help()` gives each
function's keywords. This page is made from the code, by `python -m scripts.options_page`."""


def page() -> str:
    """The page's text. An option that means the same in several commands is listed once."""
    commands_of: dict[str, list[str]] = {}
    for name, command in _commands(main):
        for option in command.params:
            if isinstance(option, click.Option) and (
                record := option.get_help_record(click.Context(command))
            ):
                spelling, meaning = (part.replace("|", r"\|") for part in record)
                commands_of.setdefault(f"| `{spelling}` | {meaning} |", []).append(f"`{name}`")
    rows_under: dict[str, list[str]] = {}
    for row, names in sorted(commands_of.items(), key=lambda item: -len(item[1])):
        rows_under.setdefault(", ".join(names), []).append(row)
    sections = (
        "\n".join([f"## {names}\n", "| Option | Meaning |", "|---|---|", *rows])
        for names, rows in rows_under.items()
    )
    return "\n\n".join([_OPENING, *sections]) + "\n"


def _commands(group: click.Group, prefix: str = "") -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from _commands(command, f"{name} ")
        elif command:
            yield prefix + name, command


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
