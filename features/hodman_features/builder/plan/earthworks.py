"""Sites that are made from a box and what stands in it, in place of a schematic."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from hodman.foresight import fluid_of, is_ice
from hodman.placement import rulebook_for
from hodman_features.builder.model.sifting import Mask, StateTest
from hodman_features.builder.model.site import Site
from hodman_features.schematics import OUTSIDE, Grid, Schematic
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, Box, Face
from hodman_protocol.registry import Registry, Trait

_AIR, _BLOCK, _DAM = 0, 1, 2
_INNER = np.s_[1:-1, 1:-1, 1:-1]


class Verb(StrEnum):
    DIG = "dig"
    FILL = "fill"
    REPLACE = "replace"
    WALLS = "walls"
    LEVEL = "level"
    DRAIN = "drain"


class Earthwork(NamedTuple):
    """`block` is what goes in, `old` what `replace` takes out, and `dam` what holds a fluid back."""

    verb: Verb
    box: Box
    block: BlockState
    old: BlockState | None
    dam: BlockState

    @property
    def surroundings(self) -> Box:
        """The box grown by one, and the layer that this rests on."""
        grown = self.box.grown(1)
        return Box(grown.low.offset(0, -1, 0), grown.high)


class Layout(NamedTuple):
    site: Site
    # Cells that are not emptied, as they hold something back: with the ground that is there, or a new block.
    banks: int
    dams: int


def lay_out(work: Earthwork, registry: Registry, deeper: Grid) -> Layout:
    """`deeper` has the state ids of `work.surroundings`, as they were before the job began."""
    found, ground = deeper[1:][_INNER], _Ground(registry)
    palette, put = [AIR, work.block, work.dam], _AIR if work.block.is_air else _BLOCK
    grid = np.full(found.shape, OUTSIDE, np.uint16)
    match work.verb:
        case Verb.DIG:
            grid[:] = _AIR
        case Verb.FILL:
            grid[:] = put
        case Verb.WALLS:
            grid[:, (0, -1), :] = grid[:, :, (0, -1)] = put
        case Verb.LEVEL:
            grid[1:] = _AIR
            grid[0][~ground.is_floor(found[0])] = put
        case Verb.REPLACE:
            for state_id in np.unique(found[found < registry.state_count]).tolist():
                if _is_like(state := registry.state(state_id), work.old or AIR):
                    grid[found == state_id] = len(palette) if put else _AIR
                    palette.append(_in_place_of(state, work.block, registry))
        case Verb.DRAIN:
            for state_id in np.unique(found[ground.is_wet(found) | ground.is_ice(found)]).tolist():
                dry = registry.state(state_id).get("waterlogged") and rulebook_for(registry).dry(state_id)
                grid[found == state_id] = len(palette) if dry else _AIR
                palette.append(registry.state(dry or 0))
    holding = _holding_back(grid, deeper, ground)
    is_bank = holding & ground.is_bank(found)
    grid[is_bank], grid[holding & ~is_bank] = OUTSIDE, _DAM
    schematic = Schematic.from_grid(palette, grid, name=f"area {work.verb}")
    return Layout(Site(schematic, work.box.low), int(is_bank.sum()), int((holding & ~is_bank).sum()))


class _Ground:
    def __init__(self, registry: Registry) -> None:
        def has(state_id: int, trait: Trait) -> bool:
            return state_id < registry.state_count and bool(registry.traits.item(state_id) & trait)

        def is_cube(state_id: int, *but_tags: str) -> bool:
            return has(state_id, Trait.FULL_CUBE) and not any(
                registry.block_of(state_id).name in registry.block_tag(tag) for tag in but_tags
            )

        self.is_wet = StateTest(lambda state_id: fluid_of(registry, state_id))
        self.is_source = StateTest(
            lambda state_id: (fluid := fluid_of(registry, state_id)) and fluid.is_source
        )
        self.is_ice = StateTest(
            lambda state_id: state_id < registry.state_count and is_ice(registry, state_id)
        )
        self.is_lava = StateTest(lambda state_id: has(state_id, Trait.LAVA))
        self.falls = StateTest(lambda state_id: has(state_id, Trait.GRAVITY))
        self.is_free = StateTest(lambda state_id: has(state_id, Trait.AIR | Trait.REPLACEABLE))
        self.is_bank = StateTest(lambda state_id: is_cube(state_id, "leaves"))
        self.is_floor = StateTest(lambda state_id: is_cube(state_id, "leaves", "overworld_natural_logs"))


def _holding_back(grid: Grid, deeper: Grid, ground: _Ground) -> Mask:
    """The cells to be emptied that touch a fluid or loose gravel beyond the job, or bear sand that does."""
    around = deeper[1:]
    found, is_beyond = around[_INNER], np.pad(grid == OUTSIDE, 1, constant_values=True)
    wet, sources = ground.is_wet(around) & is_beyond, ground.is_source(around) & is_beyond
    # Water does not rise, but no floor is taken off lava, and a drained box gets one.
    holding = _towards(ground.is_lava(around) & is_beyond, Face.DOWN).copy()
    holding |= _towards(sources, Face.DOWN) & ground.is_source(found)
    for face in FACES[1:]:
        # What runs away from a source in the box dries up with it.
        is_outflow = ground.is_source(found) & (face is not Face.UP)
        holding |= _towards(sources, face) | (_towards(wet, face) & ~is_outflow)
    # The game leaves gravel hanging in a cave's roof until a block beside it changes.
    hanging = ground.falls(around) & ground.is_free(deeper[:-1]) & is_beyond
    for face in FACES:
        holding |= _towards(hanging, face)
    emptied, falls = grid == _AIR, ground.falls(found)
    holding &= emptied
    for y in range(len(grid) - 1, 0, -1):
        holding[y - 1] |= holding[y] & falls[y] & emptied[y - 1]
    return holding


def _towards(mask: Mask, face: Face) -> Mask:
    """For each inner cell, its neighbour on that side."""
    x, y, z = face.vector
    height, length, width = mask.shape
    return mask[1 + y : height - 1 + y, 1 + z : length - 1 + z, 1 + x : width - 1 + x]


def _is_like(state: BlockState, named: BlockState) -> bool:
    if named.is_air:
        return state.is_air
    return state.name == named.name and named.properties.items() <= state.properties.items()


def _in_place_of(old: BlockState, new: BlockState, registry: Registry) -> BlockState:
    """It faces the same way."""
    choices = registry.blocks[new.name].properties
    kept = {key: value for key, value in old.properties.items() if value in choices.get(key, ())}
    return BlockState(new.name, {**kept, **new.properties})
