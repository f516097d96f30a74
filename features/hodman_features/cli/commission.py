"""The one job of a `hodman build` command."""

from __future__ import annotations

import hashlib
import logging
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from hodman import Bot
from hodman.config import Settings
from hodman.storage import ProcessLock
from hodman.tasks.ledger import Ledger
from hodman_features.builder import Report
from hodman_features.builder.build import Build
from hodman_features.builder.options import BuildOptions, Obstacles, block_named
from hodman_features.builder.site import Part, Site
from hodman_features.cli.building import progress_display
from hodman_features.crew.crew import Crew
from hodman_features.crew.run import CrewRun
from hodman_features.schematics import Limits, adapt, read_schematic, transform
from hodman_features.supplies import Supplies
from hodman_protocol.blocks import short_name
from hodman_protocol.errors import JoinError, UsageError
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Registry, registry_for
from hodman_protocol.versions import NEWEST, version_named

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
    skip: tuple[str, ...] = ()
    replace: tuple[tuple[str, str], ...] = ()
    layers: tuple[int, int] | None = None
    part: str | None = None
    wait: float = 60.0
    override: bool = False


class Commission:
    def __init__(self, file: Path, request: Request, settings: Settings) -> None:
        """Whatever can be found wrong without the server is, before it is joined."""
        self.report: Report | None = None
        self._request, self._settings = request, settings
        self._schematic = read_schematic(file, limits=Limits.from_settings(settings.schematics))
        self._part = Part.parse(request.part) if request.part else None
        height = self._schematic.size[1]
        if request.layers and not 1 <= request.layers[0] <= min(request.layers[1], height):
            raise UsageError(f"--layers takes a first and a last layer, from 1 to {height}.")
        if math.isnan(request.wait):
            raise UsageError("--wait takes a number of seconds.")
        self._check_allowed()
        self._obstacles = _obstacle_mode(request, settings)
        chosen = settings.server.game_version
        registry = registry_for(version_named(chosen) if chosen else NEWEST)
        self._options(registry)
        for _, substitute in request.replace:
            block_named(substitute, registry)

    async def carry_out(self, bot: Bot, crew: Crew | None = None) -> None:
        site = await bot.runtime.in_thread(self._site, bot.world.registry)
        world, request = bot.world, self._request
        if site.box.low.y < world.min_y or site.box.high.y > world.max_y:
            raise UsageError(
                f"The build would reach from y={site.box.low.y} to {site.box.high.y}, "
                f"and this world from {world.min_y} to {world.max_y}. Change --at."
            )
        place = (bot.server_key, world.dimension.name, request.at, request.rotate, request.mirror, self._part)
        key = hashlib.sha256(f"{self._schematic.sha256} {place}".encode()).hexdigest()[:32]
        options, supply = self._options(world.registry), None
        if supplies := bot.feature(Supplies):
            if request.chests:
                supplies.use_only([BlockPos(*cell) for cell in request.chests])
            options, supply = replace(options, protected=supplies.linked_cells), supplies.supply()
        lock = ProcessLock(bot.home.job_files / f"{key}.lock")
        if not lock.acquire():
            raise UsageError("Another hodman is already building this here. Use --part to share a build.")
        try:
            build = Build(bot, site, options, Ledger(bot.database, key), supply=supply)
            await self._watch(crew.take_on(build) if crew else build, crew or bot)
        finally:
            lock.release()

    async def _watch(self, build: Build | CrewRun, host: Bot | Crew) -> None:
        runtime = host.runtime
        task = host.scope.spawn(
            build.override() if self._request.override else build.run(), on_error=lambda _: None
        )
        last_seen = runtime.now
        try:
            with progress_display(self._schematic.name) as show:
                while not await runtime.until(lambda: task.done, _SHOWN_EVERY_SECONDS):
                    show(build.progress)
                    last_seen = runtime.now if build.is_on_site else last_seen
                    if runtime.now - last_seen > LONGEST_ABSENCE_SECONDS:
                        raise JoinError(
                            "The bot has been away for ten minutes. Run the command again to carry on."
                        )
            self.report = task.result
        except BaseException:
            task.cancel()
            self.report = build.report()
            raise

    def _check_allowed(self) -> None:
        (width, height, length), request = self._schematic.size, self._request
        size = (length, height, width) if int(request.rotate) % 180 else (width, height, length)
        box = Box.sized(BlockPos(*request.at), size)
        for cell in (BlockPos(*each) for each in request.allow):
            if cell not in box:
                raise UsageError(f"--allow {cell} is outside the build. Name a cell in {box}.")

    def _site(self, registry: Registry) -> Site:
        request = self._request
        schematic = transform(
            adapt(self._schematic, registry), rotation=int(request.rotate), mirror=request.mirror
        )

        def name_of(text: str) -> str:
            name = short_name(text.strip().lower())
            is_known = name in registry.items or any(state.name == name for state in schematic.palette)
            return name if is_known else block_named(text, registry).name

        return Site(
            schematic,
            BlockPos(*request.at),
            skipped=frozenset(map(name_of, request.skip)),
            replaced={name_of(old): block_named(new, registry) for old, new in request.replace},
            layers=request.layers,
            part=self._part,
        )

    def _options(self, registry: Registry) -> BuildOptions:
        request = self._request
        options = BuildOptions.from_settings(
            self._settings.build,
            registry,
            wait=request.wait,
            scaffold=request.scaffold,
            support=request.support,
        )
        return replace(
            options,
            obstacles=self._obstacles,
            allowed=frozenset(BlockPos(*cell) for cell in request.allow),
        )


def _obstacle_mode(request: Request, settings: Settings) -> Obstacles:
    """Chat asks before it clears. Nobody is asked here, so only the option itself is consent."""
    mode = Obstacles(request.obstacles or settings.build.obstacles)
    if mode is Obstacles.CLEAR and request.obstacles is None:
        log.warning("Building around what is in the way. To dig it out, give --obstacles clear.")
        return Obstacles.AROUND
    return mode
