"""Writes docs/options.md from the commands themselves. Run: python -m scripts.options_page"""

from collections.abc import Iterator
from pathlib import Path

import click

from rater_audit.cli import main

PAGE = Path(__file__).parents[1] / "docs/options.md"
_SHARED_BY = 5  # an option that means the same in this many commands is listed once, at the end
_OPENING = """# Options

Every option of the [command line](command-line.md), under its command. In [Python](python.md), `help()` gives each function's
keywords. This page is made from the code, by `python -m scripts.options_page`."""


def page() -> str:
    """The page's text: a section for each command, and one for the options that most commands share."""
    commands = dict(_commands(main))
    rows_of = {name: list(_option_rows(command)) for name, command in commands.items()}
    taken_by = {
        row: [f"`{name}`" for name in commands if row in rows_of[name]]
        for rows in rows_of.values()
        for row in rows
    }
    shared = {row: names for row, names in taken_by.items() if len(names) >= _SHARED_BY}
    parts = [_OPENING]
    for name, command in commands.items():
        arguments = command.collect_usage_pieces(click.Context(command))[1:]
        parts += [f"## `{' '.join([name, *arguments])}`", " ".join((command.help or "").split())]
        if own := [row for row in rows_of[name] if row not in shared]:
            parts.append("\n".join(["| Option | Meaning |", "|---|---|", *own]))
        if len(own) < len(rows_of[name]):
            parts.append("It also takes some of the [shared options](#shared-options).")
    shared_rows = [f"{row} {', '.join(names)} |" for row, names in shared.items()]
    parts += [
        "## Shared options",
        "\n".join(["| Option | Meaning | Commands |", "|---|---|---|", *shared_rows]),
    ]
    return "\n\n".join(parts) + "\n"


def _commands(group: click.Group, prefix: str = "") -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from _commands(command, f"{name} ")
        elif command:
            yield prefix + name, command


def _option_rows(command: click.Command) -> Iterator[str]:
    for option in command.params:
        if isinstance(option, click.Option) and (record := option.get_help_record(click.Context(command))):
            spelling, meaning = (part.replace("|", r"\|") for part in record)
            yield f"| `{spelling}` | {meaning} |"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
