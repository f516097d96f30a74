"""What `check` and `verify` would find, from where the bot stands. A glance never takes the body."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from twisted.internet.defer import DeferredLock

from hodman import Bot, Box, CommandError
from hodman_features.builder import Build, Check, Problems
from hodman_features.jobs import Jobs, Selection, count_broken, describe_ground, sentences
from hodman_features.mapart import image_of, map_of
from hodman_features.schematics import render_in_place, surroundings_of
from hodman_features.web.files import png
from hodman_features.web.layers import Standing
from hodman_features.web.spare_time import SpareTime
from hodman_features.web.state import design_of
from hodman_protocol.wording import counted

_Result = TypeVar("_Result")

MOST_CELLS, MOST_COLUMNS = 2_000_000, 300_000
_MOST_MARKED = 20_000
_PICTURE_SIDE = 760
# So that going through the layers of a rising build does not survey it for each.
_GOOD_FOR_SECONDS = 2.0


class _Kept(NamedTuple):
    subject: object
    revision: int
    at: float
    value: Any


class Glances:
    """Each answer is kept for as long as nothing changes, so more pages cost no more work."""

    def __init__(self, bot: Bot, jobs: Jobs, in_the_tick: SpareTime, on_a_thread: SpareTime) -> None:
        self._bot, self._jobs = bot, jobs
        self._in_the_tick, self._on_a_thread = in_the_tick, on_a_thread
        self._kept: dict[str, _Kept] = {}
        self._turns = {name: DeferredLock() for name in ("plan", "check", "standing", "picture", "preview")}

    async def plan(self) -> bytes:
        """The loaded build from above, as a PNG."""
        selection, registry = self._jobs.selections.loaded(), self._bot.world.registry

        async def draw() -> bytes:
            schematic = (await self._jobs.selections.site(selection)).schematic
            return await self._on_a_thread.in_thread(
                lambda: png(image_of(map_of(schematic, registry, has_shading_row=False), registry))
            )

        return await self._once("plan", (design_of(selection), registry), draw, good_for=np.inf)

    async def check(self) -> Check:
        """Raises CommandError unless the whole site is in view."""
        selection, box = self._placed()
        if not self._bot.world.is_all_loaded(box):
            raise CommandError("Part of the site is out of my view. To have me go and look, say: check")

        async def look() -> Check:
            return await (await self._onlooker(selection)).check()

        return await self._once("check", self._subject(selection), look)

    async def outlook(self) -> dict[str, object]:
        found = await self.check()
        breaks = f"Clearing would break {counted(count_broken(found), 'block')}." if found.to_break else ""
        hanging = found.ground.hanging_at if found.ground else ()
        return {
            "summary": sentences(found.summary(), breaks, describe_ground(found)),
            "inTheWay": len(found.in_the_way),
            "blocked": _columns_of(found.in_the_way),
            "hanging": [(x, z) for x, _, z in hanging],
        }

    async def result(self, layer: int, earthwork: int = 0) -> dict[str, object]:
        """Of the earthwork with that number, or else of the loaded build."""
        selection = None if earthwork else self._placed()[0]
        subject = self._subject(selection) if selection else (earthwork, self._box_of(earthwork))

        async def look() -> Standing:
            revision = self._bot.world.revision
            if selection:
                build = await self._onlooker(selection)
                found = await build.verify()
            else:
                build, found = await self._jobs.verify_earthwork(earthwork, self._in_the_tick.run)
            return await self._on_a_thread.in_thread(partial(Standing, build.state.survey, found, revision))

        standing = await self._once("standing", subject, look, good_for=_GOOD_FOR_SECONDS)
        return await self._in_the_tick.call(partial(standing.layer, layer))

    async def picture(self, *, is_planned: bool, earthwork: int = 0) -> bytes:
        """The site in its surroundings: as it will be, or as it is."""
        selection, box = (None, self._box_of(earthwork)) if earthwork else self._placed()
        world = self._bot.world

        async def draw() -> bytes:
            planned = (
                (await self._jobs.selections.site(selection)).schematic if is_planned and selection else None
            )
            ids = await self._in_the_tick.call(partial(world.read, surroundings_of(box)))
            render = partial(render_in_place, ids, box, world.registry, planned=planned, transparent=True)
            return await self._on_a_thread.in_thread(lambda: png(render(size=_PICTURE_SIDE)))

        return await self._once("preview" if is_planned else "picture", selection or box, draw)

    def _placed(self) -> tuple[Selection, Box]:
        selection = self._jobs.selections.placed()
        return selection, _surveyable(selection.box)

    def _box_of(self, job: int) -> Box:
        return _surveyable(self._jobs.queue.record(job).site)

    def _subject(self, selection: Selection) -> object:
        return selection, self._jobs.options(selection), self._jobs.current_job, self._bot.me.is_creative

    async def _onlooker(self, selection: Selection) -> Build:
        jobs = self._jobs
        site = await jobs.selections.site(selection)
        build = await self._in_the_tick.call(
            lambda: jobs.make_build(site, jobs.options(selection), jobs.current_job)
        )
        build.stand_by(self._in_the_tick.run)
        return build

    async def _once(
        self, name: str, subject: object, find: Callable[[], Awaitable[_Result]], good_for: float = 0.0
    ) -> _Result:
        """`good_for` is how many seconds an answer outlasts a change to the world's blocks."""
        runtime, revision = self._bot.runtime, self._bot.world.revision
        await self._turns[name].acquire()
        try:
            kept = self._kept.get(name)
            is_recent = kept and (kept.revision >= revision or runtime.now - kept.at < good_for)
            if not (kept and is_recent and kept.subject == subject):
                revision = self._bot.world.revision
                self._kept[name] = kept = _Kept(subject, revision, value=await find(), at=runtime.now)
            value: _Result = kept.value
            return value
        finally:
            self._turns[name].release()


def _surveyable(box: Box | None) -> Box:
    if box is None:
        raise CommandError("That job has no site.")
    if box.volume > MOST_CELLS or box.size[0] * box.size[2] > MOST_COLUMNS:
        raise CommandError("This build is too large to survey for the page. Say check, or verify.")
    return box


def _columns_of(problems: Problems) -> list[list[int]]:
    columns: list[list[int]] = np.unique(problems.positions()[:_MOST_MARKED, ::2], axis=0).tolist()
    return columns
