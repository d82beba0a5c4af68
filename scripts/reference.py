"""Writes the manual's pages on commands and settings from the code. Run it with `make reference`."""

import inspect
import json
from decimal import Decimal
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer.main

from journeyman.ops.cli.main import SECTIONS
from journeyman.settings import ChatModel, Settings

FOLDER = Path(__file__).parents[1] / "docs/reference"
NOTICE = "<!-- Written by `make reference`. Change the code's own help text, and not this page. -->"
SHARED_OPTIONS = ("--json", "--as")

ABOUT_COMMANDS = """\
This page lists every command with its arguments and options. Words in capitals stand for values that you supply, and
square brackets mark one that you may leave out. Every command also takes these options:

| option | meaning |
|---|---|
| `--json` | Print one JSON object. |
| `--as` | In a trial only: act as the person with this address. |
| `--help` | Describe the command. |

[The HTTP API](api.md#outcomes) lists the exit statuses."""

ABOUT_SETTINGS = """\
The server reads `journeyman.toml` in its home folder when it starts. `journeyman init` writes that file with every
setting and its default, unless you have written one already.

An environment variable wins over the file. Its name is `JOURNEYMAN_` and the setting's name in capitals, as in
`JOURNEYMAN_STORE_PASSWORD`. Two underscores stand for a dot, as in `JOURNEYMAN_CHAT_MODEL__KEY`. A relative path in
`store`, `index`, `secrets`, `mirrors` or `ray_token_file` is taken to be inside the home.

[Run a server](../how-to/operator.md) and [Deploy](../how-to/deployment.md) say when to change these."""

ABOUT_CHAT_MODEL = """\
A chat model is optional. An org's admin can set one without this file. A `[chat_model]` table here gives one to every
org on the server. See [Set up a chat model](../how-to/chat-model.md)."""


def pages() -> dict[Path, str]:
    return {FOLDER / "commands.md": commands_page(), FOLDER / "settings.md": settings_page()}


def commands_page() -> str:
    parts = [NOTICE, "# Commands", ABOUT_COMMANDS]
    for heading, modules in SECTIONS.items():
        parts.append(f"## {heading}")
        for module in modules:
            for name, command in typer.main.get_group(module.app).commands.items():
                parts += describe(f"journeyman {name}", command)
    return "\n\n".join(parts) + "\n"


def describe(name: str, command) -> list[str]:
    """The paragraphs on a command and on those below it. A group that does nothing by itself gets none."""
    below = getattr(command, "commands", {})
    parts = []
    if not below or command.invoke_without_command:
        arguments = [each for each in command.params if is_argument(each)]
        parts += [f"### `{' '.join([name, *map(placeholder, arguments)])}`", inspect.cleandoc(command.help)]
        rows = [row(each) for each in command.params if each.opts[0] not in SHARED_OPTIONS]
        if rows := [each for each in rows if each]:
            parts.append(table(("argument or option", "default", "meaning"), rows))
    return parts + [part for word, each in below.items() for part in describe(f"{name} {word}", each)]


def is_argument(parameter) -> bool:
    return parameter.param_type_name == "argument"


def placeholder(argument) -> str:
    word = argument.name.upper() + ("..." if argument.nargs == -1 else "")
    return word if argument.required else f"[{word}]"


def row(parameter) -> tuple[str, str, str] | None:
    """None for an argument of which the heading says all."""
    meaning = [parameter.help] if parameter.help else []
    if values := choices(parameter.type_descriptor.annotation):
        meaning.append(f"One of {', '.join(f'`{each}`' for each in values)}.")
    if parameter.multiple and "repeat" not in (parameter.help or "").lower():
        meaning.append("It can be repeated.")
    if is_argument(parameter):
        if not meaning:
            return None
        name = f"`{parameter.name.upper()}`"
    else:
        value = "" if parameter.is_flag else f" {parameter.metavar or 'VALUE'}"
        name = ", ".join(f"`{each}{value}`" for each in (*parameter.opts, *parameter.secondary_opts))
    unset = parameter.default is None or parameter.default is False or parameter.default in ("", [], ())
    default = "required" if parameter.required else "" if unset else f"`{parameter.default}`"
    return name, default, " ".join(meaning)


def choices(annotation) -> list[str]:
    """The values of a `Literal`, also where it is optional or in a list."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [value for each in get_args(annotation) for value in choices(each)]


def settings_page() -> str:
    headings = ("setting", "default", "meaning")
    server = [setting(name, field) for name, field in Settings.model_fields.items() if name != "chat_model"]
    chat = [setting(f"chat_model.{name}", field) for name, field in ChatModel.model_fields.items()]
    parts = [NOTICE, "# Settings", ABOUT_SETTINGS, "## The server", table(headings, server)]
    return "\n\n".join([*parts, "## The chat model", ABOUT_CHAT_MODEL, table(headings, chat)]) + "\n"


def setting(name: str, field) -> tuple[str, str, str]:
    if field.is_required():
        default = "required"
    elif field.default_factory or field.default in (None, ""):
        default = ""
    else:
        default = f"`{field.default if isinstance(field.default, Decimal) else json.dumps(field.default)}`"
    return f"`{name}`", default, field.description + "."


def table(headings, rows) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |" for cells in (headings, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(headings), *lines[1:]])


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, "utf-8")
