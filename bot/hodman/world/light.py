"""Light, worked out from the blocks. A server sends none of its changes near a player."""

from __future__ import annotations

import math
import re
from collections.abc import Generator, Iterator
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hodman.world.masks import cells_where
from hodman.world.optics import BRIGHTEST, WHOLE_FACE, Optics, optics_of
from hodman_protocol.geometry import FACES, BlockPos, Box, Face
from hodman_protocol.messages import Dimension
from hodman_protocol.registry import Registry, Trait

Levels = NDArray[np.int8]

# No light comes from further than this.
RANGE = BRIGHTEST - 1
_TILE = 32
_NO_SPAWNS_ON = re.compile(
    ".*glass|.*_leaves|.*ice|bedrock|barrier|magma_block|.*_trapdoor|.*_grate|scaffolding"
)
_NO_SPAWNS_IN = Trait.WATER | Trait.LAVA | Trait.SIGNAL_SOURCE


class Lit(Protocol):
    """What light needs of a world."""

    registry: Registry
    dimension: Dimension
    max_y: int

    def read(self, box: Box) -> NDArray[np.uint16]: ...


class Light(NamedTuple):
    """Each from 0 to 15. Sky light is as at noon: take `world.sky.darkening` from it."""

    sky: int
    block: int


def has_sky(dimension: Dimension) -> bool:
    return dimension.kind.startswith("overworld")


def safe_level(dimension: Dimension) -> int:
    """The least block light in which no monster spawns."""
    return 8 if dimension.kind == "the_nether" else 1


def block_light(world: Lit, box: Box) -> Levels:
    """As [y, z, x]."""
    around = box.grown(RANGE)
    optics = optics_of(world.registry, world.read(around))
    return spread(optics.emission, optics)[around.slices_of(box)]


def sky_light(world: Lit, box: Box) -> Levels:
    """As [y, z, x]."""
    around = box.grown(RANGE)
    top = max(world.max_y, around.high.y) + 1
    optics = optics_of(world.registry, world.read(Box(around.low, around.high._replace(y=top))))
    is_shut = optics.opacity > 0
    is_shut[:-1] |= optics.closed[Face.UP, :-1] | optics.closed[Face.DOWN, 1:] == WHOLE_FACE
    height = around.size[1]
    is_open = ~np.logical_or.accumulate(is_shut[::-1])[::-1][:height] & has_sky(world.dimension)
    near = Optics(optics.emission[:height], optics.opacity[:height], optics.closed[:, :height])
    return spread(is_open * np.int8(BRIGHTEST), near)[around.slices_of(box)]


def lit_from(world: Lit, cell: BlockPos, level: int) -> Levels:
    """What a lamp in that cell would give by itself, in the cube round it that it could reach."""
    optics = optics_of(world.registry, world.read(Box(cell, cell).grown(level - 1)))
    lamp = np.zeros_like(optics.emission)
    lamp[level - 1, level - 1, level - 1] = level
    return spread(lamp, optics)


def spread(sources: Levels, optics: Optics) -> Levels:
    light, loss = sources.copy(), np.maximum(optics.opacity, 1)
    if not light.any():
        return light
    ways = []
    for face in FACES:
        axis, step = "yzx".index(face.axis), sum(face.vector)
        before = (slice(None),) * axis
        leaving, entering = ((*before, part) for part in (slice(None, -1), slice(1, None))[::step])
        is_shut = optics.closed[face][leaving] | optics.closed[face.opposite][entering] == WHOLE_FACE
        ways.append((light[leaving], light[entering], np.where(is_shut, np.int8(BRIGHTEST), loss[entering])))
    for _ in range(RANGE):
        for origin, target, lost in ways:
            np.maximum(target, origin - lost, out=target)
    return light


def spawn_floors(world: Lit, box: Box) -> NDArray[np.bool_]:
    """The cells in which a monster could stand and spawn, were it dark enough."""
    ids = world.read(Box(box.low.offset(0, -1, 0), box.high.offset(0, 1, 0)))
    states = np.unique(ids)
    facts = np.array([_spawn_facts(world.registry, state_id) for state_id in states.tolist()], np.bool_)
    places = np.searchsorted(states, ids)
    bears, has_room = facts[:, 0].take(places), facts[:, 1].take(places)
    floors: NDArray[np.bool_] = bears[:-2] & has_room[1:-1] & has_room[2:]
    return floors


def dark_floors(
    world: Lit, box: Box, *, most_sky: int | None = None
) -> Generator[None, None, list[BlockPos]]:
    """Where in the box a monster can spawn, at night or in at most that sky light, as far as it is loaded."""
    found: list[BlockPos] = []
    for tile in _tiles(box):
        if (floors := spawn_floors(world, tile)).any():
            yield
            floors &= block_light(world, tile) < safe_level(world.dimension)
            if most_sky is not None:
                yield
                floors &= sky_light(world, tile) <= most_sky
            found += cells_where(floors, tile.low)
        yield
    return found


def _tiles(box: Box) -> Iterator[Box]:
    for x, y, z in np.ndindex(*(math.ceil(side / _TILE) for side in box.size)):
        tile = Box.sized(box.low.offset(x * _TILE, y * _TILE, z * _TILE), (_TILE, _TILE, _TILE))
        yield tile.overlap(box) or tile


@cache
def _spawn_facts(registry: Registry, state_id: int) -> tuple[bool, bool]:
    """Whether one spawns on it, and whether in it."""
    if state_id >= registry.state_count:
        return False, False
    name, traits = registry.state(state_id).name, registry.traits.item(state_id)
    bears = registry.is_sturdy(state_id, Face.UP) and not _NO_SPAWNS_ON.fullmatch(name)
    is_open = bool(traits & Trait.NO_COLLISION) and not traits & _NO_SPAWNS_IN
    return bears, is_open and not name.endswith(("rail", "powder_snow", "sweet_berry_bush", "wither_rose"))
