"""The shape of a quarry: steps down to the rock, and a room in it two high. No I/O.

Each cut starts beside a place where the bot has stood, at most one lower, and no floor is ever dug. So the
way in stays a way out. A cut is chosen by the wall that is in view, never by what lies behind it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple

from hodman import BlockPos, Vec3
from hodman.foresight import Fate, Foresight, fluid_in
from hodman.terrain import Nature, nature_at
from hodman.world import World, has_trait, state_in
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, Face
from hodman_protocol.registry import Trait

_ROCKS = ("stone", "andesite", "diorite", "granite", "tuff")
# Against the walk to a cut, so that a room grows and not a tunnel.
_PULL_OF_THE_STEPS = 0.7
_STEPS_BACK = 6


class Cut(NamedTuple):
    start: BlockPos
    # Where the feet can be once it is dug.
    end: BlockPos

    @property
    def cells(self) -> list[BlockPos]:
        """From the top."""
        return [self.end._replace(y=y) for y in range(self.start.y + 1, self.end.y - 1, -1)]


def next_cut(
    world: World,
    floors: Sequence[BlockPos],
    feet: Vec3,
    may_dig: Callable[[BlockPos], bool],
    shunned: Container[BlockPos] = (),
) -> Cut | None:
    """`floors` are the places that the quarry has so far, from its entrance on."""
    known, supports = set(floors), {floor.step(Face.DOWN) for floor in floors}

    def is_sound(cut: Cut) -> bool:
        is_new = cut.end not in known and cut.end not in shunned and supports.isdisjoint(cut.cells)
        return is_new and all(map(may_dig, cut.cells)) and _is_safe(world, cut)

    return next(filter(is_sound, _cuts(world, floors, feet)), None)


def _cuts(world: World, floors: Sequence[BlockPos], feet: Vec3) -> Iterator[Cut]:
    foot = min(floors, key=lambda floor: floor.y)
    level = [
        Cut(floor, floor.step(face)) for floor in floors if floor.y == foot.y for face in HORIZONTAL_FACES
    ]
    level.sort(key=lambda cut: math.dist(cut.end, feet) + _PULL_OF_THE_STEPS * math.dist(cut.end, foot))
    walls = [(cut, [state_in(world, cell).name for cell in cut.cells]) for cut in level]
    yield from (cut for cut, wall in walls if "stone" in wall and all(map(_is_rock, wall)))
    for number in range(len(floors) - 1, max(len(floors) - _STEPS_BACK, 0) - 1, -1):
        floor, behind = floors[number], floors[max(number - 1, 0)]
        ahead = sorted(map(floor.step, HORIZONTAL_FACES), key=lambda cell: -math.dist(cell, behind))
        yield from (Cut(floor, cell.step(Face.DOWN)) for cell in ahead)
    yield from (cut for cut, wall in walls if "stone" in wall)


def _is_rock(name: str) -> bool:
    return name in _ROCKS or name.endswith("_ore")


def _is_safe(world: World, cut: Cut) -> bool:
    """It lets nothing in, brings nothing down, undermines no tree and opens on no drop."""
    cells, sight = cut.cells, Foresight(world)
    beside = [cut.end.step(face) for face in HORIZONTAL_FACES]
    return (
        _is_firm(world, cut.end.step(Face.DOWN))
        and all(_is_firm(world, cell) or _is_firm(world, cell.step(Face.DOWN)) for cell in beside)
        and all(nature_at(world, cell) in (Nature.GROUND, Nature.GROWTH, Nature.OPEN) for cell in cells)
        and not any(fluid_in(world, cell.step(face)) for cell in cells for face in FACES)
        and nature_at(world, cells[0].step(Face.UP)) is not Nature.LOG
        and all(
            effect.fate is Fate.POPPED
            and (effect.at in cells or nature_at(world, effect.at) is Nature.GROWTH)
            for effect in sight.place(dict.fromkeys(cells, 0))
        )
    )


def _is_firm(world: World, cell: BlockPos) -> bool:
    return has_trait(world, cell, Trait.FULL_CUBE)
