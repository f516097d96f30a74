"""Digs the bot free of its own work, or of what it has sunk into or what has fallen on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from hodman.foresight import Fate
from hodman.paths import body_cells, entries
from hodman_features.builder.plan.borrowing import goes_back, may_come_out
from hodman_features.builder.run.supply import can_afford_redo
from hodman_features.builder.run.walk.follower import RouteFollower
from hodman_features.builder.run.walk.route import Move, Route, Step
from hodman_features.builder.run.walk.search import AS_IT_STANDS, NODES_A_SLICE, Estimate, ScaffoldSearch
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_features.builder.run.walk.terrain import Situation
from hodman_features.builder.run.walk.tunnels import Stretch, Tunnel, tunnels
from hodman_features.builder.run.walk.way_out import WayOutFinder
from hodman_protocol.geometry import BlockPos, Box, Face, Vec3
from hodman_protocol.wording import list_items

_MOST_ESCAPES, _MOST_TUNNELS, _WITHIN = 32, 120, 12
# What a dig costs, in ticks. The job's own blocks are mended by its next pass.
_SCAFFOLD, _OWN, _LOOSE, _AWKWARD = 20.0, 200.0, 300.0, 700.0
_SNARES = ("powder_snow", "cobweb", "sweet_berry_bush")
_FALLEN = ("gravel", "sand", "red_sand")
_FALLING_TICKS = 14
_LASTING = (Fate.FLOODED, Fate.EXPLODED, Fate.KNOCKED_DOWN)
_MENDABLE, _QUIET = frozenset(Fate).difference(_LASTING), (Fate.FALLEN, Fate.BURIED)


class Walks(NamedTuple):
    # By where they end, in ticks.
    costs: dict[Vec3, float]
    route: Callable[[Vec3], Route]


def walks_from(surroundings: Surroundings, feet: Vec3, situation: Situation) -> Generator[None, None, Walks]:
    """To all the places near that take no digging or building."""
    box = Box(feet.block, feet.block).grown(_WITHIN)
    terrain = yield from surroundings.terrain(box, situation)
    prices, blind = AS_IT_STANDS._replace(dig_down=None), Estimate.towards(box, box)
    search = ScaffoldSearch(terrain, entries(terrain, feet), prices, blind, terrain.tolls)
    for count, _ in enumerate(search.visit(), 1):
        if not count % NODES_A_SLICE:
            yield
    costs = {terrain.point(index): search.costs[index] for index in search.done}
    return Walks(costs, lambda end: search.route(terrain.index(end.block)))


class Escape:
    def __init__(self, surroundings: Surroundings, follower: RouteFollower, finder: WayOutFinder) -> None:
        self._surroundings, self._follower, self._finder = surroundings, follower, finder
        self._world, self._me, self._runtime = (
            surroundings.world,
            surroundings.me,
            surroundings.place.bot.runtime,
        )
        self._attempts: set[tuple[BlockPos, bool]] = set()
        # What lay in the cells that are not the job's, before they were dug.
        self._disturbed: dict[BlockPos, int] = {}

    async def dig_out(self) -> bool:
        """False if nothing that it may dig would help."""
        # The builder's props may not be dug, so it is worth another look once they are given up.
        attempt = self._me.position.block, bool(self._surroundings.state.props)
        if attempt in self._attempts or len(self._attempts) >= _MOST_ESCAPES:
            return False
        self._attempts.add(attempt)
        for cell in sorted(body_cells(self._me.position), key=lambda cell: -cell.y):
            if self._is_loose(cell) and cell.y >= self._me.position.y - 0.99 and self._price(cell):
                await self._clear(cell)
        await self._surroundings.place.body.legs.land()
        if found := await self._runtime.work(self._find_tunnel()):
            await self._go_through(*found)
        is_changed = bool(found or self._disturbed)
        await self._mend()
        self._finder.hollows.forget()
        return is_changed

    def _find_tunnel(self) -> Generator[None, None, tuple[Route, Tunnel] | None]:
        """With the walk to where it starts."""
        surroundings, feet = self._surroundings, self._me.position
        walks = yield from walks_from(surroundings, feet, surroundings.situation())
        starts = {feet: 0.0} | walks.costs
        self._finder.hollows.cells.update(self._disturbed)
        price, with_a_bridge = cache(self._price), None
        for may_build in (False, True):
            for tunnel in islice(tunnels(self._world, starts, price), _MOST_TUNNELS):
                self._finder.hollows.cells.update(tunnel.digs)
                situation = surroundings.situation(changes=dict.fromkeys(tunnel.digs, 0))
                route = yield from self._finder.find(tunnel.end, situation, None, may_build=may_build)
                if route and not route.has(Move.LIFT):
                    walk = walks.route(tunnel.start) if tunnel.start in walks.costs else Route(())
                    found = walk, self._one_step_on(tunnel, route)
                    # A bridge over snow or cobwebs would drop its blocks into them.
                    if not route.has(Move.BRIDGE):
                        return found
                    with_a_bridge = with_a_bridge or found
        return with_a_bridge

    def _one_step_on(self, tunnel: Tunnel, way_out: Route) -> Tunnel:
        """Clear of the last cells, so that they can be mended."""
        onwards = [Stretch((), step.point) for step in way_out.steps[1:2] if step.move is Move.WALK]
        return tunnel._replace(stretches=(*tunnel.stretches, *onwards))

    async def _go_through(self, walk: Route, tunnel: Tunnel) -> None:
        if walk.steps and not await self._follower.walk(walk.steps):
            return
        for digs, point in tunnel.stretches:
            for cell in digs:
                if not await self._clear(cell):
                    return
            if not await self._step_to(point):
                return

    async def _step_to(self, point: Vec3) -> bool:
        return await self._follower.walk([Step(Move.WALK, self._me.position), Step(Move.WALK, point)])

    async def _clear(self, cell: BlockPos) -> bool:
        """Dig until nothing more falls into the cell."""
        world, guard = self._world, self._surroundings.state.guard
        if guard.is_scaffold(world, cell):
            return await self._follower.dig(cell)
        heap = self._heap(cell)
        for each in heap:
            if self._is_loose(each) and not guard.is_own(world, each):
                self._disturbed.setdefault(each, world.state_id(*each))
        for _ in heap:
            if world.state_id(*cell):
                await self._follower.put(cell, None)
                await self._runtime.ticks(_FALLING_TICKS if len(heap) > 1 else 1)
        return not world.state_id(*cell)

    async def _mend(self) -> None:
        """Put back what it has got back, and own up to the rest."""
        world, feet, lost = self._world, self._me.position, dict[BlockPos, str]()
        for cell in sorted(self._disturbed, key=lambda cell: (cell.y, -feet.distance_to(cell.centre))):
            before = self._disturbed.pop(cell)
            name = world.registry.block_of(before).name
            is_borne = world.state_id(*cell.step(Face.DOWN))
            if not world.state_id(*cell) and is_borne and self._surroundings.place.bot.inventory.count(name):
                await self._follower.put(cell, before)
            if world.state_id(*cell) != before:
                lost[cell] = name
        if lost:
            dug = list_items(Counter(lost.values()))
            self._surroundings.state.remarks.add(f"To get free I dug {dug} at {min(lost)}.")

    def _price(self, cell: BlockPos) -> float | None:
        surroundings, guard, world = self._surroundings, self._surroundings.state.guard, self._world
        heap = self._heap(cell)
        effects = (
            surroundings.perils.sight.dig(cell) if self._is_loose(cell) or guard.is_own(world, cell) else ()
        )
        if any(
            each.fate in _LASTING or (each.at not in heap and each.at not in surroundings.site)
            for each in effects
        ):
            return None
        if cell in surroundings.scaffold:
            return _SCAFFOLD
        if guard.is_own(world, cell):
            return self._price_of_own(cell)
        return _LOOSE * len(heap) if self._is_loose(cell) else None

    def _price_of_own(self, cell: BlockPos) -> float | None:
        place, world = self._surroundings.place, self._world
        may_go = partial(may_come_out, place.state, world, self._surroundings.perils.sight, cell)
        if not (may_go(_MENDABLE) and can_afford_redo(place, cell) and self._follower.keeps_drop(cell)):
            return None
        is_soon_mended = may_go(_QUIET) and goes_back(place.state, cell, world.state_id(*cell))
        return _OWN if is_soon_mended else _AWKWARD

    def _heap(self, cell: BlockPos) -> list[BlockPos]:
        """The cell, and all that would fall into it."""
        heap = [cell]
        while self._has_fallen(above := heap[-1].step(Face.UP)):
            heap.append(above)
        return heap

    def _is_loose(self, cell: BlockPos) -> bool:
        block = self._world.block_at(cell)
        return block is not None and (block.name in _SNARES or self._has_fallen(cell))

    def _has_fallen(self, cell: BlockPos) -> bool:
        block = self._world.block_at(cell)
        return block is not None and (block.name in _FALLEN or block.name.endswith("_concrete_powder"))
