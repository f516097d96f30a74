"""Animals and villagers that stand where a block is to go."""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping

from hodman import BlockPos, Entity, Vec3
from hodman.paths import AnyOf
from hodman.world import World, has_trait
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.overhangs import will_be_closed_in
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import HORIZONTAL_FACES
from hodman_protocol.registry import Trait
from hodman_protocol.wording import with_article

_FIXTURES = (
    "item",
    "frame",
    "painting",
    "_knot",
    "_stand",
    "minecart",
    "boat",
    "_raft",
    "_display",
    "shulker",
)
_PATIENCE_SECONDS, _NUDGE_SECONDS, _MOST_WAITS = 20.0, 2.5, 12
# There is no coming back to such a cell, and an animal takes its time to hop out of a hole.
_PATIENCE_IN_A_CORNER_SECONDS, _MOST_WAITS_IN_A_CORNER = 90.0, 3
_SEARCH_NODES = 5000


def blocked_cells(state: BuildState) -> list[BlockPos]:
    """By somebody who could walk off."""
    parked = state.order.parked.items()
    return [
        cell for cell, why in parked if why.reason is Reason.BLOCKED and not why.detail.endswith(_FIXTURES)
    ]


def loiterers(world: World, cells: Iterable[BlockPos]) -> dict[BlockPos, Entity]:
    """Who stands in each, or in the cell over it as for a door, and could walk off."""
    found = {}
    for cell in cells:
        for entity in world.entities.values():
            box, high = entity.box, cell.offset(1, 2, 1)
            is_there = all(box[axis] < high[axis] and cell[axis] < box[axis + 3] for axis in range(3))
            if is_there and not entity.kind.endswith(_FIXTURES):
                found[cell] = entity
    return found


class Loiterers:
    def __init__(self, place: Workplace) -> None:
        self._place, self._bot = place, place.bot
        self._waits = 0
        self._stood_in: set[BlockPos] = set()

    def has_one_left(self) -> bool:
        cells = blocked_cells(self._place.state)
        return len(loiterers(self._bot.world, cells)) < len(cells)

    async def wait_for_one_to_leave(self) -> bool:
        """True once a blocked cell is free. A mob is nudged meanwhile, and a player only waited for."""
        bot, cells = self._bot, blocked_cells(self._place.state)
        self._waits += 1
        if not cells or self._waits > _MOST_WAITS:
            return False
        if not (present := loiterers(bot.world, cells)):
            # Whatever blocked them has just gone.
            self._stood_in, is_news = set(cells), set(cells) != self._stood_in
            return is_news

        return await _wait_for_one(self._place, present, _PATIENCE_SECONDS)


class Cornered:
    """Whoever stands in a cell that the build will close in on all sides is let out before it goes on."""

    def __init__(self, place: Workplace, rest: Callable[[], Awaitable[None]]) -> None:
        self._place, self._rest = place, rest
        self._cells: set[BlockPos] = set()
        self._waits = Counter[BlockPos]()

    def note(self, cell: BlockPos, why: Why) -> None:
        is_blocked = why.reason is Reason.BLOCKED and self._waits[cell] < _MOST_WAITS_IN_A_CORNER
        if is_blocked and will_be_closed_in(self._place.state, self._place.bot.world, cell):
            self._cells.add(cell)

    async def let_out(self) -> bool:
        """False if there was nobody."""
        if not self._cells:
            return False
        await self._rest()
        place, world = self._place, self._place.bot.world
        cells, self._cells = self._cells, set()
        self._waits.update(cells)
        # Whoever leaves one cell may step into the next.
        deadline = place.bot.runtime.now + len(cells) * _PATIENCE_IN_A_CORNER_SECONDS
        while present := loiterers(world, cells):
            seconds = min(_PATIENCE_IN_A_CORNER_SECONDS, deadline - place.bot.runtime.now)
            if not await _wait_for_one(place, present, seconds):
                self._waits.update(dict.fromkeys(present, _MOST_WAITS_IN_A_CORNER))
                break
        for cell in cells - present.keys():
            place.state.order.wake(world, cell)
        return True


async def _wait_for_one(place: Workplace, present: Mapping[BlockPos, Entity], seconds: float) -> bool:
    bot = place.bot

    def has_one_left() -> bool:
        return len(loiterers(bot.world, present)) < len(present)

    cell, mob = min(present.items(), key=lambda pair: pair[0].centre.distance_to(bot.me.position))
    deadline = bot.runtime.now + seconds
    with place.body.step(f"waiting for {with_article(mob.kind)} to leave {cell}"):
        while bot.runtime.now < deadline and not await bot.runtime.until(has_one_left, _NUDGE_SECONDS):
            if mob.kind != "player" and not bot.me.flying:
                await _nudge(place, mob, cell)
        return has_one_left()


async def _nudge(place: Workplace, mob: Entity, cell: BlockPos) -> None:
    """It walks into the mob from a side that leaves it room to be pushed, and steps back."""
    bot, legs = place.bot, place.body.legs
    await place.access.step_out()
    feet = mob.position.offset(0, 0.1, 0).block
    open_sides = [
        side for side in HORIZONTAL_FACES if has_trait(bot.world, feet.step(side), Trait.NO_COLLISION)
    ]
    behind = [feet.step(side) for side in open_sides if side.opposite in open_sides]
    if behind and (path := await legs.find_path(AnyOf(behind), max_nodes=_SEARCH_NODES, reversible=True)):
        await legs.finish(legs.follow(path))
        back = bot.me.position
        x, _, z = mob.position
        legs.shuffle_to(Vec3(2 * x - back.x, back.y, 2 * z - back.z), sneak=True)
        await bot.runtime.until(lambda: not loiterers(bot.world, [cell]), _NUDGE_SECONDS)
        legs.shuffle_to(back, sneak=True)
        await bot.runtime.until(lambda: bot.me.position.distance_to(back) < 0.1, _NUDGE_SECONDS)
        legs.stop()
