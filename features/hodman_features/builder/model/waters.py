"""What a job has to do where its site reaches into a sea, a river or a lake.

The finished build parts the site's water in two. What still joins the water outside is open, and stays. The
rest is in rooms, which are filled solid and dug out again: that is how a player takes water away.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hodman.foresight import fluid_of, is_ice, lets_fluid_in
from hodman.paths import opens_by_hand
from hodman_features.builder.model.blueprint import AIR_ID, Blueprint
from hodman_features.builder.model.lakes import Regions, find_lakes, in_reach_of, near, over, under
from hodman_features.builder.model.sifting import Mask, StateTest
from hodman_features.builder.model.site import positions_in
from hodman_features.builder.model.survey import LastSeen, Status, Survey
from hodman_features.schematics import OUTSIDE, Grid
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box, Face
from hodman_protocol.registry import Trait
from hodman_protocol.wording import counted

# From its floor, the hatch of a higher room is out of reach.
_HIGHEST_WITHOUT_A_DOOR = 5


class Vault(NamedTuple):
    """A room with water over its roof. The bot goes in by leaving one block of the roof till last."""

    cells: frozenset[BlockPos]
    hatch: BlockPos | None
    has_door: bool

    @property
    def is_a_gap(self) -> bool:
        return not any(cell.step(Face.UP) in self.cells for cell in self.cells)


@dataclass(frozen=True, slots=True)
class Waters:
    # Ground, ice and kelp that is dug from the water.
    digs: list[BlockPos] = field(default_factory=list)
    # Cells that get the schematic's block while the water is there.
    blocks: list[BlockPos] = field(default_factory=list)
    # Those of them that would come out waterlogged and leak. A plain block is swapped for each.
    leaky: list[BlockPos] = field(default_factory=list)
    # Cells that get a plain block: until they are dug out, and for good.
    fill: list[BlockPos] = field(default_factory=list)
    seals: list[BlockPos] = field(default_factory=list)
    # The schematic has air there, but what stands there keeps the open water out.
    banks: list[BlockPos] = field(default_factory=list)
    vaults: list[Vault] = field(default_factory=list)
    # Cells of rooms that stay under water, as the job does not clear.
    flooded: list[BlockPos] = field(default_factory=list)
    # As the site's grid: where the water of a lake is, or None for nowhere.
    lakes: Mask | None = None
    # How many of the banks are ground, and no ice or plant.
    dams: int = 0

    @property
    def remarks(self) -> list[str]:
        remarks = []
        if self.dams:
            remarks.append(
                f"I left {counted(self.dams, 'block')} where the file has air, to keep the water out."
            )
        if self.flooded:
            cells = counted(len(self.flooded), "cell indoors stays", "cells indoors stay")
            remarks.append(
                f"{cells} wet (first at {self.flooded[0]})."
                + ("" if self.lakes is not None else " To have rooms drained, say: set obstacles tight")
            )
        return remarks


def find_waters(
    survey: Survey, view: LastSeen, may_take: Callable[[BlockPos], bool] | None, *, keeps_banks: bool
) -> Generator[None, None, Waters]:
    """`may_take` says whether a cell's block or water may go. It is None for a job that does not clear."""
    box = survey.site.box.grown(1)
    tests = _Tests(survey.blueprint)
    for top in range(box.high.y, box.low.y - 1, -1):
        if tests.is_wet(view.read(Box(box.low._replace(y=top), box.high._replace(y=top)))).any():
            break
        if top % 4 == 0:
            yield
    else:
        return Waters()
    box = Box(box.low, box.high._replace(y=min(top + 2, box.high.y)))
    found = view.read(box)
    lakes, reach_out = yield from find_lakes(view, box, tests.is_wet(found), survey.site.box)
    if not lakes.any():
        return Waters()
    return (yield from _Shore(survey, tests, box, found, lakes).plan(reach_out, may_take, keeps_banks))


class _Tests:
    def __init__(self, blueprint: Blueprint) -> None:
        registry, ids, count = blueprint.registry, blueprint.ids, blueprint.registry.state_count

        def wanted(test: Callable[[int], object]) -> StateTest:
            return StateTest(
                lambda index: index < len(ids) and (each := ids[index]) is not None and test(each)
            )

        def is_source(state: int) -> bool:
            return (fluid := fluid_of(registry, state)) is not None and fluid[::2] == ("water", True)

        self.is_ice = StateTest(lambda state: state < count and is_ice(registry, state))
        self.is_wet = StateTest(lambda state: is_source(state) or (state < count and is_ice(registry, state)))
        self.is_open = StateTest(lambda state: lets_fluid_in(registry, state))
        self.is_free = StateTest(lambda state: state < count and blueprint.book.free[state])
        self.falls = StateTest(lambda state: state < count and registry.traits.item(state) & Trait.GRAVITY)
        self.is_asked = wanted(lambda _: True)
        self.wants_water = wanted(lambda state: is_source(state) or is_ice(registry, state))
        self.wants_source = wanted(lambda state: registry.state(state).name == "water" and is_source(state))
        self.wants_solid = wanted(lambda state: not lets_fluid_in(registry, state))
        self.wants_air = wanted(lambda state: state == AIR_ID)
        self.wants_soaker = wanted(lambda state: registry.state(state).get("waterlogged") == "false")
        self.wants_door = wanted(
            lambda state: opens_by_hand(door := registry.state(state)) and door.get("half") == "lower"
        )


class _Shore:
    """Masks are of the site with a cell all round it, up to a little over the water."""

    def __init__(self, survey: Survey, tests: _Tests, box: Box, found: Grid, lakes: Mask) -> None:
        self._survey, self._tests, self._box, self._found, self._lakes = survey, tests, box, found, lakes
        whole = np.pad(survey.site.grid, 1, constant_values=OUTSIDE)
        self._walls, self._wanted = tests.wants_solid(whole), whole[: len(found)]
        self._status = np.pad(survey.status[: len(found)], 1)[: len(found)]
        self._extra = np.pad(survey.extras()[: len(found)], 1)[: len(found)]
        self._asked, self._solid = tests.is_asked(self._wanted), self._walls[: len(found)]
        self._is_built = self._has(Status.RIGHT, Status.ADJUSTABLE, Status.UNSETTLED)
        self._hollow = self._asked & ~self._solid & ~tests.wants_water(self._wanted)

    def plan(
        self, reach_out: Mask, may_take: Callable[[BlockPos], bool] | None, keeps_banks: bool
    ) -> Generator[None, None, Waters]:
        tests, lakes, solid = self._tests, self._lakes, self._solid
        indoors = self._indoors()
        sea = yield from self._open_water(indoors)
        # A room that was built with its water in it has no way to the lake any more.
        self._lakes = lakes = lakes | (indoors & tests.is_wet(self._found) & ~tests.is_ice(self._found))
        unbuilt = lakes & self._asked & ~self._is_built
        in_rooms = unbuilt & self._hollow & ~sea
        if may_take is None:
            blocks = unbuilt & solid & tests.is_free(self._found)
            return Waters(blocks=self._cells(blocks), flooded=self._cells(in_rooms & indoors))
        given_back = (yield from Regions(sea | tests.wants_source(self._wanted)).reached_from(sea)) & ~lakes
        # Water does not rise, yet a floor is no use with the sea under a gap in it.
        touched = near(sea)
        banks = self._banks(sea) & keeps_banks
        seals = in_rooms & touched & tests.wants_air(self._wanted)
        hollow = self._hollow & ~sea & ~banks & ~seals
        is_a_lid = under(np.logical_or.accumulate(hollow))
        walls = unbuilt & solid & (touched | ~is_a_lid)
        fill = (in_rooms & ~seals) | (unbuilt & solid & ~walls & ~tests.wants_water(self._wanted))
        soaks = tests.wants_soaker(self._wanted) & near(hollow)
        fill, walls = fill | (walls & soaks & ~touched), walls & ~(soaks & ~touched)
        bed = self._bed(sea | walls | given_back, sea)
        walls |= bed & solid
        seals, banks = seals | (bed & ~solid), banks & ~bed
        # With water on two sides it would fill whenever it was placed, so its plain block has to stay.
        wet = sea | (walls & tests.wants_soaker(self._wanted) & ~soaks)
        soaked = (
            walls
            & soaks
            & (sum(np.roll(wet, way, axis).view(np.uint8) for axis in (1, 2) for way in (1, -1)) > 1)
        )
        seals, walls = seals | soaked, walls & ~soaked
        leaky = walls & soaks
        vaults = yield from self._vaults(sea, walls | self._is_built & solid | seals | banks, fill)
        # Nobody can get into a gap one block high, so it is made solid.
        gaps = self._mask_of([cell for vault in vaults if vault.is_a_gap for cell in vault.cells])
        vaults = [vault for vault in vaults if not vault.is_a_gap]
        seals, walls = seals | (fill & gaps & ~solid), walls | (fill & gaps & solid)
        fill, banks = fill & ~gaps, banks | (gaps & self._extra & ~lakes & keeps_banks)
        hatches = self._mask_of([vault.hatch for vault in vaults if vault.hatch]) & self._is_built
        digs = (walls | fill | seals | given_back | hatches) & ~tests.is_free(self._found)
        refused = self._mask_of([cell for cell in self._cells(digs | fill | leaky) if not may_take(cell)])
        for vault in vaults:
            if vault.hatch is None or refused[self._index(vault.hatch)]:
                refused |= self._mask_of(list(vault.cells))
        site_lakes = np.zeros(self._survey.site.grid.shape, np.bool_)
        inner = reach_out[1:, 1:-1, 1:-1][: len(site_lakes)]
        site_lakes[: len(inner)] = inner
        return Waters(
            digs=self._cells(digs & ~refused),
            blocks=self._cells(walls & ~refused),
            leaky=self._cells(leaky & ~refused),
            fill=self._cells(fill & ~refused),
            seals=self._cells(seals & ~refused),
            banks=self._cells(banks),
            vaults=vaults,
            flooded=self._cells(fill & refused),
            lakes=site_lakes,
            dams=int((banks & ~lakes).sum()),
        )

    def _has(self, *statuses: Status) -> Mask:
        return np.isin(self._status, statuses)

    def _cells(self, mask: Mask) -> list[BlockPos]:
        return positions_in(mask, self._box.low)

    def _mask_of(self, cells: list[BlockPos]) -> Mask:
        mask = np.zeros_like(self._lakes)
        for cell in cells:
            mask[self._index(cell)] = True
        return mask

    def _index(self, cell: BlockPos) -> tuple[int, int, int]:
        low = self._box.low
        return cell.y - low.y, cell.z - low.z, cell.x - low.x

    def _indoors(self) -> Mask:
        """Between a floor, a roof and four walls, or in line with an opening in one of those."""
        walls, height = self._walls, len(self._found)

        def behind(axis: int, way: int) -> Mask:
            lines = np.logical_or.accumulate(walls.swapaxes(0, axis)[::way])
            return np.asarray(lines[::way].swapaxes(0, axis)[:height])

        covered = self._hollow & behind(0, 1) & behind(0, -1)
        sides = sum(behind(axis, way).view(np.uint8) for axis in (1, 2) for way in (1, -1))
        indoors = covered & (sides == 4)
        for _ in range(2):
            indoors |= near(indoors) & covered & (sides >= 3)
        return np.asarray(indoors)

    def _open_water(self, indoors: Mask) -> Generator[None, None, Mask]:
        outside = self._lakes & ~self._asked & ~self._tests.is_ice(self._found)
        passes = self._lakes & self._asked & ~self._solid & ~indoors
        return (yield from Regions(outside | passes).reached_from(outside))

    def _banks(self, sea: Mask) -> Mask:
        """With the ice, the plants and the bed of the open water, and what bears a bank of sand."""
        extra, falls = self._extra, self._tests.falls(self._found)
        ground = extra & ~self._tests.is_open(self._found) & ~self._lakes
        is_outdoors = sea.copy()
        banks = (extra & sea) | (ground & in_reach_of(sea & ~self._tests.is_ice(self._found)))
        for y in range(len(banks) - 2, 0, -1):
            is_outdoors[y] |= is_outdoors[y + 1] & ground[y]
            banks[y] |= ground[y] & (is_outdoors[y] | (banks[y + 1] & falls[y + 1]))
        return np.asarray(banks)

    def _bed(self, water: Mask, sea: Mask) -> Mask:
        """The ground straight under the water that must give way to the schematic's blocks."""
        wrong = self._has(Status.WRONG) & self._solid & ~self._lakes
        extra = self._extra & ~self._lakes
        dug, outdoors = np.zeros_like(water), sea.copy()
        for y in range(len(dug) - 2, 0, -1):
            outdoors[y] |= outdoors[y + 1] & extra[y]
            dug[y] = (water[y + 1] | dug[y + 1]) & (wrong[y] | (extra[y] & outdoors[y]))
        is_needed = dug & wrong
        for y in range(1, len(dug)):
            is_needed[y] |= is_needed[y - 1] & dug[y] & extra[y]
        return np.asarray(is_needed)

    def _vaults(self, sea: Mask, shell: Mask, fill: Mask) -> Generator[None, None, list[Vault]]:
        outdoors = ~self._asked & ~self._lakes & self._tests.is_open(self._found)
        outdoors[-1] = ~self._lakes[-1]
        within = self._asked & ~shell & ~sea
        regions = Regions(within | outdoors)
        yield from regions.reached_from(outdoors)
        to_dig, vaults = within & (fill | self._has(Status.WRONG, Status.EXTRA)), []
        for room in (yield from regions.others_with(to_dig)):
            if (near(room) & shell & near(sea)).any() and (room & self._hollow).any():
                vaults.append(self._vault(room, sea, shell, holds_water=bool((room & fill).any())))
        return vaults

    def _vault(self, room: Mask, sea: Mask, shell: Mask, *, holds_water: bool) -> Vault:
        cells, open_water = frozenset(self._cells(room)), set(self._cells(sea))
        has_door = any(
            self._is_a_way_in(door, cells, open_water)
            for door in self._cells(self._tests.wants_door(self._wanted) & near(room))
        )
        roof = shell & self._solid & under(room & under(room)) & ~self._tests.wants_soaker(self._wanted)
        roof &= over(sea | (~self._lakes & self._tests.is_open(self._found)))
        # A roof that is whole is opened only to get water out.
        hatches = self._cells(roof & ~self._is_built) or self._cells(roof & holds_water)
        lowest, middle = min(cell.y for cell in cells), np.mean(list(cells), axis=0)
        hatch = min(
            (cell for cell in hatches if has_door or cell.y - lowest <= _HIGHEST_WITHOUT_A_DOOR + 1),
            key=lambda cell: (-cell.y, float(np.hypot(cell.x - middle[0], cell.z - middle[2]))),
            default=None,
        )
        return Vault(cells, hatch, has_door)

    def _is_a_way_in(self, door: BlockPos, room: frozenset[BlockPos], sea: set[BlockPos]) -> bool:
        for face in HORIZONTAL_FACES:
            inner, outer = door.step(face), door.step(face.opposite)
            if {inner, inner.step(Face.UP)} <= room and {outer, outer.step(Face.UP)} <= sea:
                return not self._survey.blueprint.wants_block(inner.step(Face.UP))
        return False
