"""The ground in and round a site, with the moves that scaffolding adds to those of walking."""

from __future__ import annotations

import math
from collections.abc import Collection, Generator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from hodman.paths import (
    BAD_FLOOR,
    BODY_HEIGHT,
    DOOR,
    FARMLAND,
    JUMP_HEIGHT,
    SIDES,
    WATER,
    AnyOf,
    Mask,
    Terrain,
    profiles_for,
    read_for_body,
    shifted,
)
from hodman.world import World
from hodman_features.builder.model.blueprint import TABLE_SIZE, Blueprint
from hodman_features.builder.model.survey import Status, Survey
from hodman_features.builder.run.walk.perils import Perils
from hodman_features.schematics import OUTSIDE
from hodman_protocol.geometry import BlockPos, Box, Face
from hodman_protocol.registry import Registry, Trait

PILLAR_BIT, DIG_BIT, FIRST_BRIDGE_BIT, FIRST_LEDGE_BIT = 1, 2, 4, 64
# The wall is still in reach this far under the feet.
LEDGE_DROP = 2
# What the block that is wanted in a cell would keep out of it.
_HEAD, _FEET = 1, 2
# What scaffolding costs in a cell, beyond the usual. Grass and snow are lost, so only the site's own will do.
_NEVER, _IN_WATER, _IN_GROWTH, _INDOORS, _BORROWED = 255, 10, 150, 8, 90
# Whoever digs the lowest block of a pillar out of a hole cannot both have it back and get out.
_IN_A_HOLE, _OVER_A_HOLE = 250, 30
# A gate swings round when it is opened from behind, and then has to be put right.
_A_GATE = 120
GROWTH = ("short_grass", "grass", "snow")


@dataclass(frozen=True)
class Situation:
    """What a plan must take into account besides the world as it is."""

    scaffold: Collection[BlockPos] = ()
    # State ids to assume.
    changes: Mapping[BlockPos, int] = field(default_factory=dict)
    # Neither to be entered nor stood on.
    shunned: Collection[BlockPos] = ()
    # No place for scaffolding.
    reserved: Collection[BlockPos] = ()
    # Scaffolding may go where the build still wants a block, as all the floor of a pit may be such cells.
    may_borrow: bool = False
    # Under this height a ledge may do so in any case, as a cellar's walls take up all the sides of its pit.
    ground_y: float = -math.inf
    # The cells of the site that are filled after all scaffolding round them is down, so it may stand there.
    late: Mask | None = None
    # No step goes further down than can be jumped back up.
    is_reversible: bool = False


class ScaffoldTerrain(Terrain):
    # A bit for each move with scaffolding that can start in the cell.
    works: NDArray[np.uint16]
    # What scaffolding in the cell costs beyond the usual.
    surcharge: NDArray[np.uint8]
    # As far as the cell itself goes. `allows` has the last word.
    takes_scaffold: Mask
    # A body with its feet in the cell is in the way of a block that is still to come.
    hinders: Mask
    # What is dug there drops to where the finished build leaves no way out.
    over_a_hole: Mask

    def __init__(self, world: World, survey: Survey, perils: Perils, box: Box, situation: Situation) -> None:
        state_ids = read_for_body(world, box)
        for (x, y, z), state_id in situation.changes.items():
            if BlockPos(x, y, z) in box:
                state_ids[y - box.low.y, z - box.low.z, x - box.low.x] = state_id
        super().__init__(world.registry, box, state_ids)
        self.forbid(situation.shunned)
        if situation.is_reversible:
            self.longest_drop = JUMP_HEIGHT
        self.scaffold = self.marked(situation.scaffold)
        self.over_a_hole = np.zeros(self.size, np.bool_)
        self._state_ids = state_ids.reshape(-1)
        self._world, self._survey, self._situation = world, survey, situation
        self._perils = perils

    def marked(self, cells: Collection[BlockPos]) -> Mask:
        return AnyOf(cells).mask(self.box).reshape(-1)

    def connect(self) -> Generator[None, None, None]:
        yield from super().connect()
        self._read_build()
        self.tolls += _gates(self._world.registry).take(self._state_ids) * np.uint8(_A_GATE)
        yield
        self._add_works()

    def allows(self, index: int, *, in_a_pillar: bool) -> bool:
        """Whether scaffolding there can be had back, and leaves all round it as it is."""
        is_in_doubt = self._stirring[index] or (not in_a_pillar and self._exposed[index])
        return not is_in_doubt or self._perils.allows(self.cell(index), in_a_pillar=in_a_pillar)

    def charge_for_holes(self, dead_ends: Mask) -> None:
        """For the foot of a pillar in a hole, be it one already or once the build is done."""
        self.surcharge[dead_ends] = np.maximum(self.surcharge[dead_ends], _OVER_A_HOLE)
        on_the_floor = self.firm & ~shifted(self.scaffold, -self.layer)
        self.surcharge[on_the_floor & (dead_ends | (self.move_bits == 0))] = _IN_A_HOLE
        if (floors := on_the_floor & dead_ends & ~self.hinders).any():
            over, passes = floors.reshape(self.shape), (self.top == 0).reshape(self.shape)
            for y in range(1, len(over)):
                over[y] |= over[y - 1] & passes[y]
            self.over_a_hole = floors

    @cached_property
    def shafts(self) -> dict[int, list[int]]:
        """By each cell beside a pillar: the places on top that going up through it leads to."""
        layer, shafts = self.layer, dict[int, list[int]]()
        tops = np.flatnonzero(self.scaffold & shifted(self.firm & (self.floor == 0), layer)).tolist()
        if not tops:
            return shafts
        is_fit = self.scaffold & ~self.marked(self._situation.reserved)
        is_fit &= self.interior(1, 3) & shifted(self.works & DIG_BIT != 0, layer)
        for top in tops:
            feet = top - layer
            while is_fit[top] and is_fit[feet]:
                for beside in (feet + 1, feet - 1, feet + self.row, feet - self.row):
                    is_plain = not (self.floor[beside] or self.tolls[beside] or self._body_edges[beside])
                    if self.firm[beside] and is_plain:
                        shafts.setdefault(beside, []).append(top + layer)
                feet -= layer
        return shafts

    @cached_property
    def currents(self) -> Mask:
        return self._perils.currents(self._state_ids)

    @cached_property
    def _stirring(self) -> Mask:
        return self._perils.stirring(self, self._state_ids)

    @cached_property
    def _exposed(self) -> Mask:
        return self._perils.exposed(self, self._state_ids)

    def _measure(self) -> None:
        super()._measure()
        # Whoever is in a cell of scaffolding has dug down to it.
        for index in np.flatnonzero(self.scaffold[: -self.layer])[::-1].tolist():
            above = index + self.layer
            if self.scaffold[above] or not self.top[above]:
                self.ceiling[index] = min(96, int(self.ceiling[above]) + 16)

    def _starts(self) -> Mask:
        """In mid-air too, as if on a block that has just been put there."""
        return self.fits | self.scaffold

    def _read_build(self) -> None:
        survey, site, layer = self._survey, self._survey.site, self.layer
        coming, covered = np.zeros(self.shape, np.uint8), np.zeros(self.shape, np.bool_)
        unbuilt, in_site = np.zeros(self.shape, np.bool_), np.zeros(self.shape, np.bool_)
        if part := self.box.overlap(site.box):
            here, there = self.box.slices_of(part), site.slices_of(part)
            status, wanted = survey.status[there], site.grid[there]
            unbuilt[here] = (status == int(Status.MISSING)) | (status == int(Status.UNSEEN))
            if self._situation.late is not None:
                unbuilt[here] &= ~self._situation.late[there]
            in_site[here] = wanted != OUTSIDE
            coming[here] = hindrances(survey.blueprint).take(wanted) * unbuilt[here]
            layers = np.arange(there[0].start, there[0].stop).reshape(-1, 1, 1)
            covered[here] = layers < roof_heights(survey.blueprint)[there[1:]]
        flat = coming.reshape(-1)
        self.hinders = (flat >= _FEET) | (shifted(flat, layer) >= _HEAD)
        surcharge = _surcharges(self._world.registry).take(self._state_ids)
        barred = self.marked(self._situation.reserved) | (self.top > 0)
        barred |= (surcharge == _IN_GROWTH) & ~in_site.reshape(-1)
        heights = np.arange(self.box.low.y, self.box.high.y + 1)
        barred.reshape(self.shape)[(heights < self._world.min_y) | (heights > self._world.max_y)] = True
        self.takes_scaffold = self._takes_ledge = (surcharge < _NEVER) & ~barred
        if not self._situation.may_borrow:
            is_sunken = (heights < self._situation.ground_y).repeat(layer)
            self._takes_ledge = self.takes_scaffold & (is_sunken | ~unbuilt.reshape(-1))
            self.takes_scaffold = self.takes_scaffold & ~unbuilt.reshape(-1)
        self.surcharge = surcharge + (covered * np.uint8(_INDOORS) + unbuilt * np.uint8(_BORROWED)).reshape(
            -1
        )

    def _add_works(self) -> None:
        layer, free = self.layer, self.takes_scaffold
        # On a whole block, a real one or else the scaffolding that brought the body here.
        level = (self.floor == 0) & (self.firm | ~self.stays) & ~self.flagged(WATER)
        pillar = level & free & shifted(self.fits, layer) & (self.ceiling >= 16 + BODY_HEIGHT) & ~self.doors
        is_sound = (self.top == 16) & ~self.flagged(BAD_FLOOR | FARMLAND)
        lands = shifted(is_sound, -2 * layer) & shifted(self.interior(1, 3), -layer)
        # A slab or a carpet on top of a pillar is a lid.
        digs = shifted(self.scaffold, -layer) & lands & ((self.top == 0) | self.scaffold)
        works = pillar * np.uint16(PILLAR_BIT) + digs * np.uint16(DIG_BIT)
        hangs = self.fits & (self.top == 0) & ~self.doors & ~self.stays
        in_air = hangs & shifted(free, -layer)
        # Leaning out from a stair or a post, the body would drop into the cell that it wants to fill.
        is_flat = _flat_tops(self._world.registry).take(self._state_ids)
        level &= ~self.stays | shifted(is_flat, -layer)
        edges, wall = self._body_edges, is_flat & is_sound & (self.bottom == 0) & ~self.scaffold
        on_wall = np.logical_or.reduce([shifted(wall, dx + dz * self.row - layer) for dx, dz in SIDES])
        shaft = hangs & shifted(self._takes_ledge, -layer) & on_wall & (edges == 0)
        shaft &= shifted(self.fits & (edges == 0), LEDGE_DROP * layer)
        for side, (dx, dz) in enumerate(SIDES):
            enters = in_air & (edges & np.uint8(1 << (side ^ 1)) == 0)
            leans, beside = level & (edges & np.uint8(1 << side) == 0), dx + dz * self.row
            works += (leans & shifted(enters, beside)) * np.uint16(FIRST_BRIDGE_BIT << side)
            works += (leans & shifted(shaft, beside - LEDGE_DROP * layer)) * np.uint16(
                FIRST_LEDGE_BIT << side
            )
        self.works = works


def hinders(registry: Registry, state_id: int) -> int:
    """0 if a body can pass the block, _HEAD if it can only walk over it, else _FEET."""
    top, _, edges, flags = profiles_for(registry).of(state_id)
    if flags & DOOR:
        return 0
    is_fluid = registry.traits.item(state_id) & int(Trait.WATER)
    return _FEET if top > 1 or edges or is_fluid else _HEAD if top else 0


def lets_pass(registry: Registry, state_id: int, *, at_feet: bool) -> bool:
    return hinders(registry, state_id) < (_FEET if at_feet else _HEAD)


def hindrances(blueprint: Blueprint) -> NDArray[np.uint8]:
    """`hinders` by palette index."""
    return _tables(blueprint)[0]


def roof_heights(blueprint: Blueprint) -> NDArray[np.intp]:
    """By column of the site: the layer of its highest block."""
    return _tables(blueprint)[1]


def _tables(blueprint: Blueprint) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
    if blueprint not in _TABLES:
        table = np.zeros(TABLE_SIZE, np.uint8)
        table[: len(blueprint.ids)] = [hinders(blueprint.registry, each or 0) for each in blueprint.ids]
        tops = np.zeros(blueprint.site.grid.shape[1:], np.intp)
        for y, layer in enumerate(blueprint.site.grid):
            tops[table.take(layer) > 0] = y
        _TABLES[blueprint] = table, tops
    return _TABLES[blueprint]


_TABLES: WeakKeyDictionary[Blueprint, tuple[NDArray[np.uint8], NDArray[np.intp]]] = WeakKeyDictionary()


@cache
def _surcharges(registry: Registry) -> NDArray[np.uint8]:
    """By state id: what scaffolding there costs beyond the usual."""
    charges = np.full(TABLE_SIZE, _NEVER, np.uint8)
    charges[np.flatnonzero(registry.traits & int(Trait.AIR))] = 0
    charges[registry.state_id(registry.blocks["water"].default)] = _IN_WATER
    for name in registry.blocks.keys() & GROWTH:
        charges[registry.state_id(registry.blocks[name].default)] = _IN_GROWTH
    return charges


@cache
def _flat_tops(registry: Registry) -> Mask:
    flat = np.zeros(TABLE_SIZE, np.bool_)
    flat[: registry.state_count] = registry.traits & int(Trait.FULL_CUBE) > 0
    for name, block in registry.blocks.items():
        if name.endswith(("_slab", "_stairs")):
            flat[block.state_ids] = [registry.is_sturdy(state_id, Face.UP) for state_id in block.state_ids]
    return flat


@cache
def _gates(registry: Registry) -> Mask:
    gates = np.zeros(TABLE_SIZE, np.bool_)
    for name, block in registry.blocks.items():
        gates[block.state_ids] = name.endswith("_fence_gate")
    return gates
