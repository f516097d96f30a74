"""The options that several commands share. Importing this loads nothing heavy."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hodman.home import Home
from hodman_features.cli import logs
from hodman_protocol.errors import UsageError

if TYPE_CHECKING:
    from hodman import Bot, Feature
    from hodman.config import ConfigFile, Settings
    from hodman.storage import Database
    from hodman_features.crew import Crew

# Whoever opens it says why it cannot be read.
FILE = click.Path(path_type=Path, readable=False)

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object on standard output."
)
pace_option = click.option(
    "--pace",
    type=click.Choice(["careful", "normal", "max"], case_sensitive=False),
    help="Five blocks a second, one a tick (the default), or as fast as the server confirms.",
)
config_option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Settings to use in place of hodman.toml in the home folder.",
)
mobs_option = click.option("--mobs", is_flag=True, help="Begin at nightfall, with monsters and animals.")
world_option = click.option(
    "--world",
    type=FILE,
    metavar="SAVE",
    help="The folder of a Java Edition save, in place of flat grass. It is only read.",
)
crew_option = click.option(
    "--crew",
    type=click.IntRange(1),
    metavar="N",
    help="Build with N bots: Hodman, Hodman2 and so on, or one for each --account.",
)
_CONNECTING = (
    click.option("--name", metavar="NAME", help="Join offline under this name. The default is Hodman."),
    click.option(
        "--account",
        "accounts",
        multiple=True,
        metavar="NAME",
        help="Join with this account from `hodman login`.",
    ),
    click.option("--game-version", metavar="V", help="The game's version. By default the server is asked."),
    pace_option,
    config_option,
)


@dataclass(frozen=True)
class Flags:
    """What was given on the command line, which wins over the file."""

    name: str | None = None
    accounts: tuple[str, ...] = ()
    game_version: str | None = None
    pace: str | None = None
    config: Path | None = None

    @property
    def config_file(self) -> ConfigFile:
        from hodman.config import ConfigFile

        return ConfigFile(self.config or Home.locate().config_file)

    def settings(self) -> Settings:
        from hodman.config import KEYS

        if self.name and self.accounts:
            raise UsageError(
                "Give --name for an offline-mode server or --account for a signed-in one, not both."
            )
        settings = self.config_file.load()
        given = {
            "account.name": self.name,
            "account.login": "" if self.name else next(iter(self.accounts), None),
            "server.game_version": self.game_version,
            "build.pace": self.pace,
        }
        for key, value in given.items():
            if value is not None:
                KEYS[key].set(settings, value)
        return settings

    def bot(self, address: str, settings: Settings, features: Iterable[type[Feature]] = ()) -> Bot:
        """A bot on the real reactor, not yet started. `bot.run(main)` does the rest."""
        if len(self.accounts) > 1:
            raise UsageError("Give --account once. Only build and run take one for each bot of a crew.")
        return self._bot(address, settings, features, None)

    def crew(
        self, address: str, settings: Settings, features: Iterable[type[Feature]], size: int | None
    ) -> Crew | None:
        """As `bot`, for several. None if only one is asked for."""
        if max(size or 1, len(self.accounts)) == 1:
            return None
        from hodman.storage import Database
        from hodman_features.crew import Crew, settings_of_helpers

        helpers = settings_of_helpers(settings, size, self.accounts[1:])
        database = Database(Home.locate().database)
        click.get_current_context().call_on_close(database.close)
        return Crew(self._bot(address, settings, features, database), helpers)

    def _bot(
        self, address: str, settings: Settings, features: Iterable[type[Feature]], database: Database | None
    ) -> Bot:
        from hodman import Bot

        logs.include_twisted()
        bot = Bot(address, settings=settings, features=features, database=database)
        bot.config_file = self.config_file
        return bot


def connecting(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options of a command that joins a server, and passes them on as `flags`."""

    @wraps(function)
    def with_flags(**arguments: Any) -> Any:
        flags = Flags(**{field.name: arguments.pop(field.name) for field in fields(Flags)})
        return function(flags=flags, **arguments)

    for option in reversed(_CONNECTING):
        with_flags = option(with_flags)
    return with_flags
