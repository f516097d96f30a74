"""Where the drop of a dug block ends up."""

from __future__ import annotations

import functools
import math
from collections import deque
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from hodman.foresight.fluids import fluid_in, fluid_of
from hodman.world import BlockView
from hodman.world.views import has_trait
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face, Vec3
from hodman_protocol.registry import Registry, Trait

# A drop can be picked up after ten ticks. It is then about as high as it began, and up to 1.2 aside.
# A player's reach for it is 1.425 from their middle, of which the rest covers the width of a column.
_CATCH_REACH, _CATCH_HEIGHTS = 1.1, (-0.2, 2.0)
# How far it must have fallen to be so many columns aside.
_FALL_TO_DRIFT = (0, 0, 1)
# A drop drifts no further aside as it falls.
DRIFT = len(_FALL_TO_DRIFT) - 1
# How far it is looked for down a stream, and how far its own speed takes it across still water.
_FURTHEST_CARRIED, _FURTHEST_FLOATED = 5, 4
# Over ice a drop slides so many cells further.
_SLIPPERY, _FURTHEST_SLID = 0.9, 2
_NO_COLLISION, _MATTERS = Trait.NO_COLLISION.value, (Trait.NO_COLLISION | Trait.WATER).value


class Peril(Enum):
    LAVA = "lava"
    FIRE = "fire"
    CACTUS = "a cactus"
    HOPPER = "a hopper"
    STREAM = "a stream"
    # Water that takes it to one of the above.
    CHUTE = "a water chute"
    POWDER_SNOW = "powder snow"
    VOID = "the void"
    # Only a job knows of these, as it is the build that will leave no way out.
    HOLE = "a hole"


CARRY_OFF = (Peril.HOPPER, Peril.STREAM, Peril.CHUTE)
_BURNING = (Peril.LAVA, Peril.FIRE)
_PERILS = {
    "lava": Peril.LAVA,
    "lava_cauldron": Peril.LAVA,
    "fire": Peril.FIRE,
    "soul_fire": Peril.FIRE,
    "cactus": Peril.CACTUS,
    # One that is locked now will take what lies on it later.
    "hopper": Peril.HOPPER,
    # An item sinks to the bottom, and so would whoever went after it.
    "powder_snow": Peril.POWDER_SNOW,
}


class Loss(NamedTuple):
    peril: Peril
    at: BlockPos
    # How many columns it has to drift, along x and z, to get there.
    aside: tuple[int, int]

    def __str__(self) -> str:
        return f"lose its drop to {self.peril.value} at {self.at}"

    def is_at_once(self, cell: BlockPos) -> bool:
        """Whether it is so near that the drop would be gone before anybody could pick it up."""
        if self.peril is Peril.HOPPER:
            # It reaches a block up, and takes an item that no player may have yet.
            return cell.y - self.at.y in (1, 2) and max(map(abs, self.aside)) <= 1
        return self.at.y >= cell.y and self.peril in (Peril.LAVA, Peril.FIRE, Peril.CACTUS)

    def could_hop_in(self, cell: BlockPos) -> bool:
        """Over the rim of a hopper that is level with the block, which happens now and then."""
        return self.peril is Peril.HOPPER and cell.y == self.at.y and max(map(abs, self.aside)) <= 1


@functools.cache
def peril_of(registry: Registry, state_id: int) -> Peril | None:
    """What the block does to an item that lands in or on it."""
    if state_id >= registry.state_count:
        return None
    state, fluid = registry.state(state_id), fluid_of(registry, state_id)
    is_flowing = fluid is not None and not fluid.is_source
    return _PERILS.get(state.name, Peril.STREAM if is_flowing else None)


def _covers_a_hopper(registry: Registry, state_id: int) -> bool:
    """It reaches up through a carpet or a slab. With a container to pull from, it looks for no drops."""
    if state_id >= registry.state_count:
        return False
    name = registry.block_of(state_id).name
    is_pulled_from = (
        name.endswith(("chest", "hopper", "brewing_stand", "composter")) and name != "ender_chest"
    )
    return is_pulled_from or bool(registry.traits.item(state_id) & Trait.FULL_CUBE.value)


class Landings:
    """What has been worked out, for a caller that asks about many cells of one world."""

    def __init__(self) -> None:
        # By each cell that a drop has been followed through.
        self.ends: dict[tuple[int, int, int], BlockPos] = {}
        # By where it lands, and whether it is followed across still water.
        self.perils: dict[tuple[BlockPos, bool], tuple[Peril, BlockPos] | None] = {}
        # By where it lands.
        self.slides: dict[BlockPos, list[tuple[Peril, BlockPos]]] = {}


def losses_from(view: BlockView, cell: BlockPos, min_y: int, known: Landings) -> Iterator[Loss]:
    """For a drop that appears in a cell: straight down first, and then wherever it could drift."""
    reached, waiting = {(0, 0)}, deque([(0, 0, cell.y)])
    while waiting:
        dx, dz, top = waiting.popleft()
        start = BlockPos(cell.x + dx, top, cell.z + dz)
        end = _resting_place(view, start if dx or dz else start.step(Face.DOWN), min_y, known)
        # What has drifted aside in the air has spent its speed.
        if (landing := (end, not (dx or dz))) not in known.perils:
            known.perils[landing] = _peril_at(view, *landing, min_y)
        if found := known.perils[landing]:
            yield Loss(*found, aside=(dx, dz))
        elif _is_slippery(view, end):
            if end not in known.slides:
                known.slides[end] = list(_perils_of_a_slide(view, end, min_y, known))
            yield from (Loss(peril, at, (at.x - cell.x, at.z - cell.z)) for peril, at in known.slides[end])
        # It hops up as it appears.
        over = start.step(Face.UP)
        if top == cell.y and (peril := peril_of(view.registry, view.state_id(*over))) and peril in _BURNING:
            yield Loss(peril, over, aside=(dx, dz))
        for face in HORIZONTAL_FACES:
            x, z = dx + face.vector.x, dz + face.vector.z
            ring = max(abs(x), abs(z))
            if ring <= DRIFT and (x, z) not in reached:
                y = cell.y - _FALL_TO_DRIFT[ring]
                near = BlockPos(cell.x + x, y, cell.z + z)
                if end.y < y <= top and not _is_a_wall(view, near):
                    reached.add((x, z))
                    waiting.append((x, z, y))


def _is_slippery(view: BlockView, cell: BlockPos) -> bool:
    registry, state_id = view.registry, view.state_id(*cell)
    return state_id < registry.state_count and registry.block_of(state_id).friction > _SLIPPERY


def _perils_of_a_slide(
    view: BlockView, ice: BlockPos, min_y: int, known: Landings
) -> Iterator[tuple[Peril, BlockPos]]:
    for face in HORIZONTAL_FACES:
        for steps in range(1, _FURTHEST_SLID + 1):
            if _is_a_wall(view, over := ice.step(face, steps).step(Face.UP)):
                break
            end = _resting_place(view, over, min_y, known)
            if found := _peril_at(view, end, False, min_y):
                yield found
            if end.y != ice.y or not _is_slippery(view, end):
                break


def _is_a_wall(view: BlockView, cell: BlockPos) -> bool:
    """Nothing gets into a hopper from the side while a block lies on it."""
    is_a_hopper = peril_of(view.registry, view.state_id(*cell)) is Peril.HOPPER
    return has_trait(view, cell.step(Face.UP) if is_a_hopper else cell, Trait.FULL_CUBE)


def can_catch(feet: Vec3, cell: BlockPos, losses: Iterable[Loss] = ()) -> bool:
    """Whether a player there has the drop in reach in time, as it falls straight or on its way to these."""
    if not _CATCH_HEIGHTS[0] <= cell.y - feet.y <= _CATCH_HEIGHTS[1]:
        return False
    middle, losses = cell.centre, list(losses) or [Loss(Peril.HOLE, cell, (0, 0))]
    return all(
        not loss.is_at_once(cell)
        and abs(middle.x + max(-1, min(1, loss.aside[0])) - feet.x) <= _CATCH_REACH
        and abs(middle.z + max(-1, min(1, loss.aside[1])) - feet.z) <= _CATCH_REACH
        for loss in losses
    )


def _resting_place(view: BlockView, start: BlockPos, min_y: int, known: Landings) -> BlockPos:
    """The first block, fluid or fire from there down."""
    registry, (x, y, z) = view.registry, start
    while y >= min_y and (x, y, z) not in known.ends:
        state_id = view.state_id(x, y, z)
        if state_id and (
            state_id >= registry.state_count
            or peril_of(registry, state_id)
            or registry.traits.item(state_id) & _MATTERS != _NO_COLLISION
        ):
            break
        y -= 1
    end = known.ends.get((x, y, z)) or BlockPos(x, max(y, min_y - 1), z)
    known.ends.update(((x, passed, z), end) for passed in range(y + 1, start.y + 1))
    return end


def _peril_at(view: BlockView, end: BlockPos, floats_on: bool, min_y: int) -> tuple[Peril, BlockPos] | None:
    if end.y < min_y:
        return Peril.VOID, end
    peril = peril_of(view.registry, view.state_id(*end))
    if peril not in (None, Peril.STREAM):
        return peril, end
    if peril is None and _is_over_a_hopper(view, end):
        return Peril.HOPPER, end.step(Face.DOWN)
    peril = _downstream(view, end) if (peril or floats_on) and _floats_in(view, end) else None
    return (peril, end) if peril else None


def _is_over_a_hopper(view: BlockView, cell: BlockPos) -> bool:
    is_over_one = peril_of(view.registry, view.state_id(*cell.step(Face.DOWN))) is Peril.HOPPER
    return is_over_one and not _covers_a_hopper(view.registry, view.state_id(*cell))


def _floats_in(view: BlockView, cell: BlockPos) -> bool:
    return has_trait(view, cell, Trait.WATER) and has_trait(view, cell, Trait.NO_COLLISION)


def _is_a_drain(view: BlockView, cell: BlockPos) -> bool:
    """A sign or an open gate holds the water back there, and lets a drop fall through."""
    is_open = all(has_trait(view, each, Trait.NO_COLLISION) for each in (cell, cell.step(Face.DOWN)))
    return is_open and not has_trait(view, cell, Trait.AIR | Trait.WATER)


def _downstream(view: BlockView, start: BlockPos) -> Peril | None:
    """A chute if the water leads to another peril. A stream if to a drain, or too far for a search."""
    # With how many cells of still water the way there has. In those it lingers long enough to be fetched.
    seen, waiting = {start}, deque([(start, int(not peril_of(view.registry, view.state_id(*start))))])
    while waiting:
        here, still = waiting.pop()
        if (fluid := fluid_in(view, here)) is None:
            continue
        for face in HORIZONTAL_FACES if fluid.is_source else (Face.DOWN, *HORIZONTAL_FACES):
            if (near := here.step(face)) in seen:
                continue
            is_a_peril = peril_of(view.registry, view.state_id(*near)) not in (None, Peril.STREAM)
            if (is_a_peril and not fluid.is_source) or _is_over_a_hopper(view, near):
                return Peril.CHUTE
            if not (fluid.is_source or still) and face is not Face.DOWN and _is_a_drain(view, near):
                return Peril.STREAM
            if not _floats_in(view, near) or (other := fluid_in(view, near)) is None:
                continue
            if other.is_source and still <= _FURTHEST_FLOATED and (fluid.is_source or face is Face.DOWN):
                seen.add(near)
                waiting.appendleft((near, still + 1))
            elif not other.is_source and (face is Face.DOWN or other.amount < fluid.amount):
                if math.dist(near, start) <= _FURTHEST_CARRIED:
                    seen.add(near)
                    waiting.append((near, still))
                elif not still:
                    return Peril.STREAM
    return None
