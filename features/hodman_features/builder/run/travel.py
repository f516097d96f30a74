"""Trips to parts of the site that the server has not sent."""

from __future__ import annotations

import math
from collections.abc import Generator

from hodman.paths import Near
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos

_CHUNK_WAIT_SECONDS = 3.0
_NEAR_ENOUGH = 12
_MOST_VAIN_TRIES = 3


async def bring_into_view(place: Workplace, target: BlockPos) -> bool:
    """Go towards a cell until its chunk is loaded. False if that cannot be done."""
    world, me, runtime, legs = place.bot.world, place.bot.me, place.bot.runtime, place.body.legs
    vain, nearest = 0, math.inf
    with place.body.step("travelling to the site"):
        while not world.is_loaded(target) and vain < _MOST_VAIN_TRIES:
            await place.access.step_out()
            path = await legs.find_path(Near(target._replace(y=me.position.block.y), _NEAR_ENOUGH))
            if path is not None:
                journey = legs.follow(path)
                await runtime.until(lambda: journey.done or world.is_loaded(target), math.inf)  # noqa: B023
            gap = math.hypot(me.position.x - target.x, me.position.z - target.z)
            vain, nearest = (0, gap) if gap < nearest - 2 else (vain + 1, nearest)
            if vain:
                await runtime.until(lambda: world.is_loaded(target), _CHUNK_WAIT_SECONDS)
    legs.stop()
    return world.is_loaded(target)


async def see_whole_site(place: Workplace) -> None:
    """Visit every chunk of the site that has not been seen, the nearest first."""
    state, world, me = place.state, place.bot.world, place.bot.me
    left = set(state.survey.unseen)
    # Just after joining, the chunks in view are still arriving.
    known = -1
    while known != len(world.chunks) and not left <= set(world.chunks):
        known = len(world.chunks)
        await place.bot.runtime.until(lambda: left <= set(world.chunks), 0.5)
    while left := left & state.survey.unseen:
        chunk = min(left, key=lambda each: (math.dist(each, me.position.block.chunk), each))
        left.discard(chunk)
        if not await bring_into_view(place, BlockPos(chunk.x * 16 + 8, 0, chunk.z * 16 + 8)):
            return
        state.read_chunk(world, chunk)
        await place.bot.runtime.work(_pause())


async def look_again(place: Workplace) -> bool:
    """See the whole site as it is now, and forget what cannot be seen. True if that took a trip."""
    survey, world, runtime = place.state.survey, place.bot.world, place.bot.runtime
    survey.doubt_memory(world)
    takes_trip = bool(survey.unseen) and not place.state.stopped
    if takes_trip:
        await see_whole_site(place)
    await runtime.work(survey.read_all(world))
    return takes_trip


def _pause() -> Generator[None, None, None]:
    """Charges one slice to the tick's budget."""
    yield
