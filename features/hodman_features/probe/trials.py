"""The small scenes that a probe builds. Positions are relative to the lowest north-west corner of its area.

Most blocks are placed against one floating cube, the pedestal, so that each has a single neighbour.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hodman.placement import Family, Rulebook
from hodman.world import Overlay
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import BlockType, Registry

SIZE = (5, 8, 5)
# High enough to look steeply up at the cell under it.
PEDESTAL = BlockPos(2, 4, 2)
STONE = BlockState("stone")

FLOOR = BlockPos(2, 0, 2)
_FOOTINGS = ("dirt", "farmland", "sand", "soul_sand", "clay", "jungle_log", "end_stone", "crimson_nylium")
_MOST_VALUES = 6
_LIKED = ("oak_", "white_", "stone", "red_")
_STAND_INS = {
    "flower pots": "potted_poppy",
    "cauldrons": "water_cauldron",
    "plain": "stone",
    "tall plants": "lilac",
}


class Trial(NamedTuple):
    family: str
    # Placed first. They are not judged.
    props: tuple[tuple[BlockPos, BlockState], ...]
    # Placed in order, and judged once all are there.
    subjects: tuple[tuple[BlockPos, BlockState], ...]


class _OnlyThePedestal:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._stone = registry.state_id(STONE)

    def state_id(self, x: int, y: int, z: int) -> int:
        return self._stone if (x, y, z) == PEDESTAL else 0


def trials_for(book: Rulebook) -> list[Trial]:
    """A few trials of each family that the version has."""
    trials = [
        trial
        for family, blocks in _blocks_by_family(book).items()
        for block in _samples(book, family, blocks)
        for state in _telling_states(book, family, block)
        if (trial := trial_of(book, state))
    ]
    return [*trials, *_joint_trials()]


def trial_of(book: Rulebook, state: BlockState) -> Trial | None:
    """A scene for one dry, complete state, or None if it takes more than the pedestal and one footing."""
    registry = book.registry
    wanted = registry.state_id(state)
    family, view = book.family(wanted).name, _OnlyThePedestal(registry)
    needs_partner = state.get("type") in ("left", "right") or state.get("attachment") == "double_wall"
    if book.is_caused(wanted) or needs_partner or book.dry(wanted) != wanted or state.name == "lava":
        return None
    for way in book.ways(wanted):
        cell = PEDESTAL.step(way.side.opposite)
        if book.has_support(view, cell, wanted) and PEDESTAL not in book.cells(cell, wanted):
            return Trial(family, (), ((cell, state),))
    top = PEDESTAL.step(Face.UP)
    for footing in map(BlockState, _FOOTINGS):
        with_footing = Overlay(view, {top: registry.state_id(footing)})
        for way in book.ways(wanted):
            cell = top.step(way.side.opposite)
            if cell != PEDESTAL and book.has_support(with_footing, cell, wanted):
                return Trial(family, ((top, footing),), ((cell, state),))
    return None


def _blocks_by_family(book: Rulebook) -> dict[Family, list[BlockType]]:
    families: dict[Family, list[BlockType]] = {}
    for block in book.registry.blocks.values():
        state_id = book.registry.state_id(block.default)
        is_own_form = book.form(state_id).name == block.name and not block.default.is_air
        if is_own_form and block.hardness >= 0 and book.item(state_id):
            families.setdefault(book.family(state_id), []).append(block)
    return families


def _samples(book: Rulebook, family: Family, blocks: list[BlockType]) -> list[BlockType]:
    """One block for each set of deciding properties, such as a standing torch and a wall torch."""
    if family.name in _STAND_INS:
        return [book.registry.blocks[_STAND_INS[family.name]]]
    samples: dict[frozenset[str], BlockType] = {}
    for block in sorted(blocks, key=lambda block: not block.name.startswith(_LIKED)):
        samples.setdefault(frozenset(block.properties).intersection(family.fixed), block)
    return list(samples.values())


def _telling_states(book: Rulebook, family: Family, block: BlockType) -> Iterator[BlockState]:
    """Between them they have each value of each fixed property. One more has the others adjusted."""
    registry = book.registry
    base = registry.complete(block.default.with_properties(waterlogged="false")) or block.default
    if family.name == "vines and lichen":
        yield from (base.with_properties(**{side: "true"}) for side in ("north", "east", "up"))
        return
    values = {key: _values(block, key) for key in family.fixed if key in block.properties}
    for index in range(max(map(len, values.values()), default=1)):
        yield base.with_properties(**{key: each[index % len(each)] for key, each in values.items()})
    for key in family.adjustable:
        others = [value for value in block.properties.get(key, ()) if value != base[key]]
        for value in others if key == "type" else others[:2][-1:]:
            yield base.with_properties(**{key: value})


def _values(block: BlockType, key: str) -> tuple[str, ...]:
    match key:
        case "rotation":
            return "0", "4", "7", "13"
        case "shape":
            return "north_south", "east_west"
        case "half" if "lower" in block.properties[key]:
            return ("lower",)
        case "part":
            return ("foot",)
        case "type":
            return ("single",)
    return block.properties[key][:_MOST_VALUES]


def _joint_trials() -> Iterator[Trial]:
    """What takes several blocks. These stand on the ground."""

    def at(dx: int, dz: int, text: str) -> tuple[BlockPos, BlockState]:
        return FLOOR.offset(dx, 0, dz), BlockState.parse(text)

    yield Trial(
        "chests", (), (at(0, 0, "chest[facing=north,type=left]"), at(1, 0, "chest[facing=north,type=right]"))
    )
    yield Trial("chests", (), (at(0, 0, "chest[facing=north]"), at(1, 0, "chest[facing=north]")))
    bend = (
        at(1, 0, "rail[shape=east_west]"),
        at(0, 0, "rail[shape=south_east]"),
        at(0, 1, "rail[shape=north_south]"),
    )
    yield Trial("rails", (), bend)
    basin = tuple((FLOOR.step(side), STONE) for side in HORIZONTAL_FACES)
    yield Trial("water", basin, (at(0, 0, "water"),))
    yield Trial("waterlogging", basin, (at(0, 0, "oak_slab[waterlogged=true]"),))
