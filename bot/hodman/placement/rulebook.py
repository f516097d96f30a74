"""All that is known about placing the blocks of one game version, by state id."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.placement import comparing
from hodman.placement.clicks import ALWAYS_IN_WATER, Scene, Sense
from hodman.placement.families import (
    FLOATING,
    OPERATOR_ONLY,
    ORIENTING,
    REACTIVE,
    VINES,
    Family,
    family_of,
    names_like,
)
from hodman.placement.inverse import Objective
from hodman.placement.stamping import is_held_open
from hodman.placement.steps import goals_for
from hodman.placement.support import is_supported, needs_of
from hodman.placement.targets import Looks
from hodman.placement.terms import Hindrance, Match, Stage
from hodman.world.views import UNKNOWN, BlockView
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Registry, Trait

_LATE = names_like("observer tnt *sculk_sensor")
_POWER = names_like("redstone_block redstone_torch redstone_wall_torch lever daylight_detector")
_LIVE_CORAL = names_like("[!d]*_coral [!d]*_coral_fan [!d]*_coral_wall_fan")
_MADE_WITH = {"water": "water_bucket", "lava": "lava_bucket", "soul_fire": "flint_and_steel"}
_ORIGIN = BlockPos(0, 0, 0)


class Way(NamedTuple):
    """With a plain cube on this side of the cell, these looks can place a state against it."""

    side: Face
    looks: Looks


class _CubesAround:
    """A world of air, with plain cubes on some sides of the origin."""

    def __init__(self, registry: Registry, blocks: Mapping[Face, str]) -> None:
        self.registry = registry
        self._ids: dict[tuple[int, int, int], int] = {
            side.vector: registry.state_id(BlockState(name)) for side, name in blocks.items()
        }

    def state_id(self, x: int, y: int, z: int) -> int:
        return self._ids.get((x, y, z), 0)


@functools.cache
def rulebook_for(registry: Registry) -> Rulebook:
    return Rulebook(registry)


class Rulebook:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._family_named = functools.cache(lambda name: family_of(registry.blocks[name]))
        self.form = functools.cache(self._form)
        self.compare = functools.cache(self._compare)
        self.stage = functools.cache(self._stage)
        self.is_caused = functools.cache(self._is_caused)
        self.why_never = functools.cache(self._why_never)
        self.reacts = functools.cache(self._reacts)
        self.ways = functools.cache(self._ways)
        self.item = functools.cache(self._item)

    @cached_property
    def keys(self) -> NDArray[np.uint16]:
        """States with equal keys are right for each other. Of those with unequal keys, ask `compare`."""
        blocks = self.registry.blocks
        return comparing.key_table(
            {name: (block, self._family_named(name)) for name, block in blocks.items()}
        )

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        """Whether a block can be placed into a cell that holds this state."""
        free = np.zeros(UNKNOWN + 1, dtype=np.bool_)
        free[: self.registry.state_count] = self.registry.traits & (Trait.AIR | Trait.REPLACEABLE).value != 0
        free.flags.writeable = False
        return free

    def family(self, state_id: int) -> Family:
        return self._family_named(self.form(state_id).name)

    def dry(self, wanted: int) -> int:
        """What to build before there is any water: air, for what cannot live without it."""
        state = self.registry.state(wanted)
        if state.name == "water" or self.needs_water(wanted):
            return self.registry.state_id(AIR)
        if state.get("waterlogged") == "true":
            return self.registry.state_id(state.with_properties(waterlogged="false"))
        return wanted

    def needs_water(self, wanted: int) -> bool:
        """Whether the water has to be in the cell before the block."""
        state = self.registry.state(wanted)
        if state.name in ALWAYS_IN_WATER:
            return True
        return state.get("waterlogged") == "true" and (
            state.name == "small_dripleaf" or bool(_LIVE_CORAL.match(state.name))
        )

    def dies_dry(self, wanted: int) -> bool:
        """Whether it needs water in a neighbouring cell."""
        state = self.registry.state(wanted)
        is_coral = "_coral" in state.name and not state.name.startswith("dead_")
        return is_coral and state.get("waterlogged") != "true"

    def cells(self, position: BlockPos, wanted: int) -> dict[BlockPos, int]:
        """The cells that one item fills, with `position` first."""
        state = self.registry.state(wanted)
        cells = {position: wanted}
        if state.get("half") == "lower" and state.name != "pitcher_crop":
            cells[position.step(Face.UP)] = self.registry.state_id(state.with_properties(half="upper"))
        elif state.get("part") == "foot":
            head = state.with_properties(part="head")
            cells[position.step(Face.named(state["facing"]))] = self.registry.state_id(head)
        return cells

    def has_support(self, view: BlockView, position: BlockPos, wanted: int) -> bool:
        """Whether the block would stay: neither pop off nor fall."""
        return is_supported(Scene(view, position), self.registry.state(wanted))

    def supports(self, position: BlockPos, wanted: int) -> tuple[BlockPos, ...]:
        """The cells that it can rest on or hang from, of which one is enough."""
        needs = needs_of(self.registry, self.registry.state(wanted))
        return tuple(dict.fromkeys(position.step(need.side) for need in needs))

    def anchors(self, position: BlockPos, wanted: int) -> tuple[BlockPos, ...]:
        """The neighbours in which a plain cube would give a face to click."""
        taken = self.cells(position, wanted)
        return tuple(cell for way in self.ways(wanted) if (cell := position.step(way.side)) not in taken)

    def click_sides(self, wanted: int) -> tuple[Face, ...]:
        """The sides worth trying. What hangs on a block is placed by clicking that block."""
        family, needs = self.family(wanted), needs_of(self.registry, self.form(wanted))
        if needs and Sense.ATTACHMENT in family.senses and family is not VINES:
            return tuple(need.side for need in needs)
        return _SIDES_BEST_FIRST

    def objective(self, wanted: int, scene: Scene) -> Objective:
        state, family = self.form(wanted), self.family(wanted)
        item = self.registry.items.get(self.item(wanted) or "")
        name = item.block if item and item.block and "wall_" in state.name else state.name
        return Objective(family, name, goals_for(family, state, scene))

    def _form(self, state_id: int) -> BlockState:
        """The complete state under the name that it is placed by."""
        return self.registry.state(
            self.registry.state_id(comparing.placed_form(self.registry.state(state_id)))
        )

    def _item(self, wanted: int) -> str | None:
        """The item that puts the block, or the one that it is made from, into an empty cell."""
        name = self.form(wanted).name
        if item := _MADE_WITH.get(name) or self.registry.blocks[name].item:
            return item
        precursors = comparing.precursors_of(name)
        return self.registry.blocks[precursors[0]].item if precursors else None

    def _compare(self, wanted: int, actual: int) -> Match:
        if actual == UNKNOWN:
            return Match.WRONG
        return comparing.compare(
            self.family(wanted), self.form(wanted), self.form(actual), free=bool(self.free[actual])
        )

    def _stage(self, wanted: int) -> Stage:
        name = self.registry.state(wanted).name
        if self.dry(wanted) != wanted or name in ("lava", "sugar_cane") or self.family(wanted) is FLOATING:
            return Stage.FLUID
        return Stage.POWER if _POWER.match(name) else Stage.LATE if _LATE.match(name) else Stage.ORDINARY

    def _is_caused(self, wanted: int) -> bool:
        state = self.registry.state(wanted)
        return (
            (state.get("half") == "upper" and not comparing.is_wet_upper_half(state))
            or state.get("part") == "head"
            or state.name in ("piston_head", "moving_piston", "nether_portal")
            or (state.name in ("water", "lava") and state["level"] != "0")
            or (state.name == "pale_moss_carpet" and state["bottom"] == "false")
        )

    def _why_never(self, wanted: int, *, creative: bool) -> Hindrance | None:
        state = self.form(wanted)
        if self.is_caused(wanted) or state.is_air:
            return None
        if OPERATOR_ONLY.match(state.name):
            return Hindrance.OPERATOR_ONLY
        if self.item(wanted) is None:
            return Hindrance.NO_ITEM
        family = self.family(wanted)
        unruled = ORIENTING.intersection(state.properties).difference(family.fixed, family.adjustable)
        if (unruled or is_held_open(state) or _hangs_askew(state)) and not creative:
            return Hindrance.NO_CLICK
        return Hindrance.NO_CLICK if self._is_unreal(state, family) else None

    def _is_unreal(self, state: BlockState, family: Family) -> bool:
        """Whether the game has the state but never makes it from an item."""
        if family is VINES:
            return not needs_of(self.registry, state)
        if state.get("type") == "double":
            return state["waterlogged"] == "true"
        return state.name == "mangrove_propagule" and state["hanging"] == "true"

    def _reacts(self, state_id: int) -> bool:
        block = self.registry.block_of(state_id)
        return block.block_entity is not None or bool(REACTIVE.match(block.name))

    def _ways(self, wanted: int) -> tuple[Way, ...]:
        state = self.form(wanted)
        cube = "jungle_log" if state.name == "cocoa" else "stone"
        ways = []
        for side in self.click_sides(wanted):
            scene = Scene(_CubesAround(self.registry, {side: cube}), _ORIGIN)
            approaches = self.objective(wanted, scene).approaches(side.opposite, scene, replacing=False)
            ways += [Way(side, approach.looks) for approach in approaches[:1]]
        return tuple(ways)


_SIDES_BEST_FIRST = (Face.DOWN, *FACES[2:], Face.UP)


def _hangs_askew(state: BlockState) -> bool:
    """A sign on two straight chains turns by quarters only."""
    return state.get("attached") == "false" and int(state.get("rotation") or 0) % 4 != 0
