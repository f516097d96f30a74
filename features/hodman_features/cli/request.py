"""What `hodman build` is asked for, and its run.

It stays out of the stored queue: several of these may share a database with each other and with `hodman run`,
which must never take their work up, and a crew has to outlast the leader that a queue would belong to.
"""

from __future__ import annotations

import hashlib
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from hodman import Bot, Ledger
from hodman.config import Settings
from hodman.storage import ProcessLock
from hodman_features.builder import (
    Build,
    BuildOptions,
    Obstacles,
    Part,
    Report,
    Site,
    remaining_bill,
    supply_for,
)
from hodman_features.cli.building import progress_display
from hodman_features.crew import Crew
from hodman_features.schematics import Filling, Schematic, adapt, transform
from hodman_features.supplies import Storeroom, Stores, Supplies
from hodman_protocol.blocks import short_name
from hodman_protocol.errors import JoinError, UsageError
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.messages import Dimension
from hodman_protocol.registry import Registry, registry_for
from hodman_protocol.versions import NEWEST, version_named
from hodman_protocol.wording import list_items

log = logging.getLogger(__name__)

# A restart is waited out, but a command run by a scheduler has to end.
LONGEST_ABSENCE_SECONDS = 600.0
_SHOWN_EVERY_SECONDS = 0.25

Position = tuple[int, int, int]


@dataclass(frozen=True, kw_only=True)
class Request:
    """The command's own options, as they were typed."""

    at: Position
    rotate: str = "0"
    mirror: Literal["x", "z"] | None = None
    obstacles: str | None = None
    allow: tuple[Position, ...] = ()
    chests: tuple[Position, ...] = ()
    scaffold: str | None = None
    support: str | None = None
    foundation: str | None = None
    contents: str | None = None
    skip: tuple[str, ...] = ()
    replace: tuple[tuple[str, str], ...] = ()
    layers: tuple[int, int] | None = None
    part: str | None = None
    wait: float = 60.0
    override: bool = False

    def check(self, schematic: Schematic, settings: Settings) -> None:
        """Whatever can be found wrong without the server is, before it is joined."""
        height = schematic.size[1]
        if self.part:
            Part.parse(self.part)
        if self.layers and not 1 <= self.layers[0] <= min(self.layers[1], height):
            raise UsageError(f"--layers takes a first and a last layer, from 1 to {height}.")
        if math.isnan(self.wait):
            raise UsageError("--wait takes a number of seconds.")
        box = Box.sized(
            BlockPos(*self.at), schematic.size[::-1] if int(self.rotate) % 180 else schematic.size
        )
        for cell in (BlockPos(*each) for each in self.allow):
            if cell not in box:
                raise UsageError(f"--allow {cell} is outside the build. Name a cell in {box}.")
        if self.obstacles is None and Obstacles(mode := settings.build.obstacles).clears:
            log.warning("Building around what is in the way. To dig it out, give --obstacles %s.", mode)
        chosen = settings.server.game_version
        registry = registry_for(version_named(chosen) if chosen else NEWEST)
        self.options(settings, registry)
        for _, substitute in self.replace:
            registry.block_named(substitute)

    def site(self, schematic: Schematic, registry: Registry) -> Site:
        schematic = transform(adapt(schematic, registry), rotation=int(self.rotate), mirror=self.mirror)

        def name_of(text: str) -> str:
            name = short_name(text.strip().lower())
            is_known = name in registry.items or any(state.name == name for state in schematic.palette)
            return name if is_known else registry.block_named(text).name

        return Site(
            schematic,
            BlockPos(*self.at),
            skipped=frozenset(map(name_of, self.skip)),
            replaced={name_of(old): registry.block_named(new) for old, new in self.replace},
            layers=self.layers,
            part=Part.parse(self.part) if self.part else None,
        )

    def options(self, settings: Settings, registry: Registry) -> BuildOptions:
        options = BuildOptions.from_settings(
            settings.build,
            registry,
            wait=self.wait,
            scaffold=self.scaffold,
            support=self.support,
            foundation=self.foundation,
        )
        # Chat asks before it clears. Nobody is asked here, so only the option itself is consent.
        unasked = Obstacles.AROUND if options.obstacles.clears else options.obstacles
        allowed = frozenset(BlockPos(*cell) for cell in self.allow)
        obstacles, contents = Obstacles(self.obstacles or unasked), Filling(self.contents or options.contents)
        return replace(options, obstacles=obstacles, contents=contents, allowed=allowed)


def require_height(box: Box, dimension: Dimension) -> None:
    low, high = dimension.min_y, dimension.min_y + dimension.height - 1
    if box.low.y < low or box.high.y > high:
        raise UsageError(
            f"The build would reach from y={box.low.y} to {box.high.y}, "
            f"and this world from {low} to {high}. Change --at."
        )


async def prepare(build: Build) -> None:
    """Nobody is asked here, so what the question would have said is told before the first click."""
    ground = await build.prepare()
    if beyond := ground.describe_beyond():
        log.warning("Clearing includes %s.", beyond)
    if warnings := ground.warnings(remedy="give --foundation BLOCK"):
        log.warning("%s", warnings)
    if (
        (supplies := build.bot.feature(Supplies))
        and supplies.stores.land.plots
        and not build.bot.me.is_creative
    ):
        await _tell_of_gathering(build, supplies.stores)


async def _tell_of_gathering(build: Build, stores: Stores) -> None:
    bot = build.bot
    await bot.perform(lambda body: Storeroom(bot, body, stores.stock).look_again(math.inf))
    bill = remaining_bill(build.state)
    if gathered := stores.prospect(stores.availability(bill)).gathered:
        log.warning("I will gather up to %s.", list_items(gathered))
    if lacking := stores.to_bring(bill):
        log.warning(
            "The land does not give it all. In raw materials, bring %s.", list_items(lacking, len(lacking))
        )


async def carry_out(
    request: Request,
    schematic: Schematic,
    on_report: Callable[[Report], object],
    bot: Bot,
    crew: Crew | None = None,
) -> None:
    """`on_report` is called however it ends, once it has begun."""
    world = bot.world
    site = await bot.runtime.in_thread(request.site, schematic, world.registry)
    require_height(site.box, world.dimension)
    place = (bot.server_key, world.dimension.name, request.at, request.rotate, request.mirror, site.part)
    key = hashlib.sha256(f"{schematic.sha256} {place}".encode()).hexdigest()[:32]
    options = request.options(bot.settings, world.registry)
    if supplies := bot.feature(Supplies):
        if request.chests:
            supplies.use_only([BlockPos(*cell) for cell in request.chests])
        options = replace(options, protected=supplies.linked_cells)
    build = Build(bot, site, options, Ledger(bot.database, key), supply=supply_for(bot))
    lock = ProcessLock(bot.home.job_files / f"{key}.lock")
    if not lock.acquire():
        raise UsageError("Another hodman is already building this here. Use --part to share a build.")

    async def work() -> Report:
        nonlocal build
        await prepare(build)
        build = crew.take_on(build) if crew else build
        return await (build.override() if request.override else build.run())

    host = crew or bot
    fiber = host.scope.spawn(work(), on_error=lambda _: None)
    try:
        last_seen = host.runtime.now
        with progress_display(schematic.name) as show:
            while not await host.runtime.until(lambda: fiber.done, _SHOWN_EVERY_SECONDS):
                show(build.progress)
                last_seen = host.runtime.now if build.is_on_site else last_seen
                if host.runtime.now - last_seen > LONGEST_ABSENCE_SECONDS:
                    raise JoinError(
                        "The bot has been away for ten minutes. Run the command again to carry on."
                    )
        on_report(fiber.result)
    except BaseException:
        fiber.cancel()
        on_report(build.report())
        raise
    finally:
        lock.release()
