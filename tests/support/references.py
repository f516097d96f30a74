"""The tables of commands and settings in the docs, made from the code. `make docs` rewrites them."""

import itertools
import re
import tempfile
from pathlib import Path

import click
import tomlkit

from hodman import Role
from hodman.config import KEYS
from hodman.feature import discover_features
from hodman.testing import Playground
from hodman_features.cli.main import SUMMARIES, group

DOCS = Path(__file__).parents[2] / "docs"
_GENERATED = re.compile(r"(?<=<!-- generated -->\n).*(?=<!-- end -->)", re.DOTALL)


def chat_commands():
    with tempfile.TemporaryDirectory() as empty:
        game = Playground(*discover_features(Path(empty)))
    commands = game.bot.chat.dispatcher.commands
    game.bot.stop()
    return sorted(commands, key=lambda command: command.source)


def subcommands():
    return {name: group.get_command(click.Context(group), name) for name in SUMMARIES}


def _cell(text):
    return text.replace("|", "\\|")


def _command_tables():
    for source, commands in itertools.groupby(chat_commands(), lambda command: command.source):
        yield from (
            "",
            f"### {source.replace('_', ' ').capitalize()}",
            "",
            "| Command | Who | Does |",
            "|---|---|---|",
        )
        for command in commands:
            also = "".join(f" Also `{alias}`." for alias in command.aliases)
            who = "owner" if command.role is Role.OWNER else "trusted"
            yield f"| `{_cell(command.usage)}` | {who} | {_cell(command.summary)}{also} |"


def _setting_tables():
    for section, keys in itertools.groupby(KEYS.values(), lambda key: key.section):
        yield from ("", f"### [{section}]", "", "| Key | Default | Allowed | Meaning |", "|---|---|---|---|")
        for key in keys:
            default = tomlkit.item(
                list(key.default) if isinstance(key.default, tuple) else key.default
            ).as_string()
            name = f"`{key.name}`{' (set)' if key.is_everyday else ''}"
            yield f"| {name} | `{default}` | {key.allowed} | {key.description.replace('<', '&lt;')} |"


PAGES = {"commands.md": _command_tables, "settings.md": _setting_tables}


def current(page):
    tables = "\n".join(PAGES[page]()) + "\n\n"
    return _GENERATED.sub(lambda _: tables, (DOCS / page).read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(current(page), encoding="utf-8")
