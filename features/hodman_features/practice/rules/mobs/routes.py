"""Where a mob can stand, and its way from cell to cell."""

import heapq
import math
from collections import deque
from collections.abc import Iterator

from hodman_features.practice.state.kinds import Kind, is_set, kind_of
from hodman_features.practice.state.mobs import Mob
from hodman_protocol.geometry import Vec3
from hodman_protocol.registry import Registry, Trait

_WALL, _WATER = 1.5, -1.0
_SHUNNED = ("lava", "fire", "soul_fire", "cactus", "powder_snow", "sweet_berry_bush")
_SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))
_JUMP, _LONGEST_DROP, _HIGHEST_CLIMB = 1.25, 3, 16


class _Tops(dict[int, float]):
    """How high each state's block reaches in its cell."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def __missing__(self, state_id: int) -> float:
        registry = self._registry
        state = registry.state(state_id)
        kind = kind_of(state.name)
        top = max((box[4] for box in registry.collision(state_id)), default=0.0)
        if state.name in _SHUNNED or (kind is Kind.DOOR and not is_set(state, "open")):
            top = _WALL
        elif kind is Kind.LADDER or (kind in (Kind.DOOR, Kind.TRAPDOOR) and is_set(state, "open")):
            top = 0.0
        self[state_id] = top or (_WATER if registry.traits[state_id] & Trait.WATER.value else 0.0)
        return self[state_id]


_TOPS: dict[Registry, _Tops] = {}


class Ground:
    """The world as one mob's feet find it. It keeps to the middle of its cell, and floats in water."""

    def __init__(self, mob: Mob) -> None:
        world = mob.level.world
        self._id_at = world.id_at
        self._tops = _TOPS.get(world.registry) or _TOPS.setdefault(world.registry, _Tops(world.registry))
        self._height, self._is_wide = mob.height, mob.width > 1
        self._rise = _HIGHEST_CLIMB if mob.kind.endswith("spider") else _JUMP
        self._swims = mob.kind != "enderman"

    def footing(self, x: int, y: int, z: int) -> float | None:
        """The height of its feet in that cell, if it can stay there."""
        tops, id_at = self._tops, self._id_at
        top = tops[id_at(x, y, z)]
        if top >= 1 or (top == 0 and tops[id_at(x, y - 1, z)] != 1):
            return None
        if top == _WATER and not (self._swims and tops[id_at(x, y + 1, z)] == 0):
            return None
        feet = y + max(top, 0.0)
        if not self._is_clear(x, y + 1, z, feet):
            return None
        if self._is_wide and any(
            tops[id_at(x + dx, y, z + dz)] >= 1 and tops[id_at(x - dx, y, z - dz)] >= 1
            for dx, dz in _SIDES[:2]
        ):
            return None
        return feet

    def steps(self, x: int, feet: float, z: int) -> Iterator[tuple[int, float, int]]:
        """To the cells beside it, and across a corner where both of those are level."""
        sides = [self._step(x, feet, z, dx, dz) for dx, dz in _SIDES]
        for index, (dx, dz) in enumerate(_SIDES):
            if (there := sides[index]) is None:
                continue
            yield x + dx, there, z + dz
            other_x, other_z = _SIDES[index - 1]
            corner = x + dx + other_x, math.floor(feet), z + dz + other_z
            if there == feet == sides[index - 1] and self.footing(*corner) == feet:
                yield corner[0], feet, corner[2]

    def route(self, start: Vec3, goal: Vec3, most_cells: int) -> deque[Vec3]:
        """To the goal's cell, or as near to it as the search gets."""
        first = math.floor(start.x), start.y, math.floor(start.z)
        end = math.floor(goal.x), goal.y, math.floor(goal.z)
        came_from: dict[tuple[int, float, int], tuple[int, float, int]] = {first: first}
        best = math.dist(first, end), first
        edge = [(0.0, 0.0, first)]
        while edge and len(came_from) < most_cells and best[0] >= 0.7:
            _, walked, cell = heapq.heappop(edge)
            for step in self.steps(*cell):
                if step not in came_from:
                    came_from[step], left, further = (
                        cell,
                        math.dist(step, end),
                        walked + math.dist(cell, step),
                    )
                    best = min(best, (left, step))
                    heapq.heappush(edge, (further + 1.5 * left, further, step))
        route: deque[Vec3] = deque()
        cell = best[1]
        while cell != first:
            route.appendleft(Vec3(cell[0] + 0.5, cell[1], cell[2] + 0.5))
            cell = came_from[cell]
        return route

    def _step(self, x: int, feet: float, z: int, dx: int, dz: int) -> float | None:
        y, to_x, to_z = math.floor(feet), x + dx, z + dz
        for level in range(y, y + math.ceil(self._rise) + 1):
            if level > y and not self._is_clear(x, y + 1, z, level):
                return None
            if (there := self.footing(to_x, level, to_z)) is not None:
                return there if there - feet <= self._rise else None
            if level == y and self._is_clear(to_x, y, to_z, feet):
                break
        else:
            return None
        for level in range(y - 1, y - _LONGEST_DROP - 1, -1):
            if self._tops[self._id_at(to_x, level + 1, to_z)] > 0:
                break
            if (there := self.footing(to_x, level, to_z)) is not None:
                return there
        return None

    def _is_clear(self, x: int, lowest: int, z: int, feet: float) -> bool:
        tops, id_at = self._tops, self._id_at
        for y in range(lowest, math.ceil(feet + self._height)):  # noqa: SIM110
            if tops[id_at(x, y, z)] > 0:
                return False
        return True
