"""The practice server in real time: alone, or for `demo --serve` with a bot that obeys whoever joins."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.error import CannotListenError

from hodman import BlockPos, Bot, PlayerJoined, Spawned
from hodman.client import Environment, run_reactor
from hodman.config import Settings
from hodman.feature import discover_features
from hodman.home import Home
from hodman.storage import Database
from hodman_features.builder import Site
from hodman_features.cli import logs
from hodman_features.cli.demo_chests import link_chests, stock_chests
from hodman_features.cli.demo_ground import beside_spawn, rules_round, start_of
from hodman_features.cli.page import open_page
from hodman_features.cli.request import Position
from hodman_features.cli.terminal import attach_terminal
from hodman_features.crew import Crew, offline_helpers
from hodman_features.practice import PracticeServer, Rules, Session
from hodman_features.saves import Save
from hodman_features.schematics import Schematic, adapt, cottage, game_folder, write_litematic
from hodman_features.supplies import Supplies
from hodman_protocol.errors import UsageError
from hodman_protocol.identity import Profile
from hodman_protocol.messages import Component, GameMode
from hodman_protocol.registry import registry_for
from hodman_protocol.transport import Address, Link
from hodman_protocol.versions import GameVersion

log = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_BOT_NAME = "Hodman"
# A game client does not aim as exactly as the bot is held to.
_WITH_PEOPLE = Rules(anti_cheat=False)


class _OpenServer(PracticeServer):
    def accept(self, link: Link) -> Session:
        log.info("%s joined.", link.profile.name)
        self.player(link.profile.name).op = True
        return super().accept(link)


def serve_alone(
    version: GameVersion,
    port: int,
    *,
    survival: bool,
    mobs: bool = False,
    save: Save | None = None,
    at: Position | None = None,
) -> None:
    logs.include_twisted()
    clock = Environment.real().clock
    mode = GameMode.SURVIVAL if survival else GameMode.CREATIVE
    site, rules = _place(cottage(), version, save, at, mobs=mobs)
    server = _OpenServer(version, clock, rules=replace(rules, game_mode=mode, hunger=survival))
    if survival:
        stock_chests(server, site)
    address = _listen(clock, server, port)
    server.start()
    log.info("Practising Minecraft Java %s on %s. Ctrl-C ends it, and nothing is kept.", version, address)
    log.info("In another terminal: hodman run %s --owner YourName", address)
    orders = ["chest add near 12"] * survival + ["load cottage", f"at {site.origin}", "build"]
    log.info("Then type there, one to a line: %s", ", ".join(orders))
    ended: Deferred[None] = Deferred()

    def end() -> None:
        if not ended.called:
            server.stop()
            ended.callback(None)

    async def stay() -> None:
        await ended

    run_reactor(clock, stay(), end)


def serve(
    schematic: Schematic,
    version: GameVersion,
    settings: Settings,
    port: int,
    *,
    survival: bool = False,
    mobs: bool = False,
    bots: int = 1,
    save: Save | None = None,
    at: Position | None = None,
    web: int | None = None,
) -> None:
    """Nothing of it is kept, but the user's own schematics and plugins are there to try."""
    helpers = offline_helpers(settings, bots)
    names = (_BOT_NAME, *(each.account.name for each in helpers))
    logs.include_twisted()
    environment, home = Environment.real(), Home.locate()
    site, rules = _place(schematic, version, save, at, mobs=mobs)
    server = PracticeServer(version, environment.clock, rules=replace(rules, ops=(_BOT_NAME,)))
    _keep_names(server, names)
    chests = _prepare_survival(server, site, names) if survival else []
    address = _listen(environment.clock, server, port)
    settings.schematics.folders = (
        str(home.schematics),
        *(settings.schematics.folders or [str(game_folder())]),
    )
    # Windows cannot delete a lock file that is still open.
    with tempfile.TemporaryDirectory(prefix="hodman-demo-", ignore_cleanup_errors=True) as folder:
        scratch = Home(Path(folder))
        scratch.schematics.mkdir()
        write_litematic(schematic, scratch.schematics / f"{Path(schematic.name).name}.litematic")
        bot = Bot(
            address,
            name=_BOT_NAME,
            features=discover_features(home.features, settings.features.disabled),
            settings=settings,
            home=scratch,
            database=Database(),
            environment=environment,
        )
        bot.on(PlayerJoined)(lambda player: _welcome(bot, server, player.name, schematic.name, names))
        if chests:
            bot.on(Spawned)(lambda _: _show_chests(bot, chests))
        attach_terminal(bot)
        server.start()
        log.info("Join %s with Minecraft Java %s. Ctrl-C ends it, and nothing is kept.", address, version)
        crew = Crew(bot, helpers) if helpers else None
        if web is not None:
            open_page(bot, web)
        if crew:
            crew.run(Bot.stopped)
        else:
            bot.run()


def _place(
    schematic: Schematic, version: GameVersion, save: Save | None, at: Position | None, *, mobs: bool
) -> tuple[Site, Rules]:
    """Where the build might go, so that players and chests start beside it."""
    registry = registry_for(version)
    corner = BlockPos(*at) if at else start_of(save, registry) if save else beside_spawn(schematic)
    site = Site(adapt(schematic, registry), corner)
    rules = _WITH_PEOPLE.at_nightfall() if mobs else _WITH_PEOPLE
    return site, rules_round(site.box, rules, save, registry, must_fit=False)


def _prepare_survival(server: PracticeServer, site: Site, names: Sequence[str]) -> list[BlockPos]:
    """Only the bot is in survival, so that its owner can fly round and refill the chests."""
    server.change_rules(hunger=True)
    for name in names:
        server.player(name).game_mode = GameMode.SURVIVAL
    return stock_chests(server, site, len(names))


async def _show_chests(bot: Bot, chests: list[BlockPos]) -> None:
    link_chests(bot, chests)
    await bot.spawned()
    if supplies := bot.feature(Supplies):
        await supplies.look_again()


def _keep_names(server: PracticeServer, names: Sequence[str]) -> None:
    """A second login under a name puts the first off a server, which here would end the demo."""
    options = server.factory.options

    def refusal(profile: Profile) -> Component | None:
        for name in names:
            if (
                name.lower() == profile.name.lower()
                and name in server.players
                and server.players[name].online
            ):
                return (
                    f"{name} is already playing here, as the demo's own bot. Give yours another --name, "
                    "or start an empty server with `hodman practice PORT`."
                )
        return options.admit(profile) if options.admit else None

    server.factory.options = replace(options, admit=refusal)


def _listen(reactor: Any, server: PracticeServer, port: int) -> Address:
    try:
        return Address(_LOOPBACK, reactor.listenTCP(port, server.factory, interface=_LOOPBACK).getHost().port)
    except CannotListenError as error:
        cause = getattr(error.socketError, "strerror", error.socketError)
        raise UsageError(f"Cannot listen on port {port}: {cause}. Choose another.") from None


def _welcome(bot: Bot, server: PracticeServer, name: str, schematic: str, crew: Sequence[str]) -> None:
    if name not in crew and name in server.players:
        bot.settings.chat.owners = tuple({*bot.settings.chat.owners, name})
        server.players[name].op = True
        bot.chat.whisper(name, f"Welcome. In chat, say: !load {schematic}, then !here, !show and !build")
