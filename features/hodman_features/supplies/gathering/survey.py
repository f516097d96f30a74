"""What a marked box has to give, going by what lies open in it. No I/O."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hodman import BlockPos, BlockState, Box
from hodman.terrain import Nature, Tree, nature_of, tree_at
from hodman.world import UNKNOWN, World
from hodman_protocol.registry import Registry

LAVA = "lava_bucket"
SOILS = ("dirt", "grass_block", "podzol", "sand", "red_sand", "gravel", "clay")
RIPE = {"wheat": "7", "carrots": "7", "potatoes": "7", "beetroots": "3", "nether_wart": "3"}
TALL_FLOWERS = ("sunflower", "lilac", "rose_bush", "peony")
FRUITS = ("pumpkin", "melon")
# Nothing is taken this near to whatever a player may have put there.
_BERTH = 2
_CROWN_SIDES, _CROWN_TOP = (-3, 3), 2
MUSHROOMS = ("brown_mushroom", "red_mushroom")
_DROPS = {"clay": 4}
# The rest of the rock is the quarry's floor and roof.
_SHARE_OF_ROCK = 4

Mask = NDArray[np.bool_]


def block_giving(registry: Registry, item: str) -> str:
    """The wild block that is dug for it."""
    if item == "cobblestone":
        return "stone"
    ores = (block for name, block in registry.blocks.items() if name.endswith("_ore"))
    return next((block.name for block in ores if item in block.drops), item)


def sapling_of(log: str) -> str:
    return log.replace("_log", "_sapling")


class Survey:
    """`spared` boxes are treated as built. `shunned` cells have been tried in vain."""

    def __init__(
        self, world: World, box: Box, spared: Collection[Box] = (), shunned: Collection[BlockPos] = ()
    ) -> None:
        self.box, self._world, self._read = box, world, box.grown(_BERTH)
        self._ids, self._shunned = world.read(self._read), shunned
        self._present = [each for each in np.unique(self._ids).tolist() if each != UNKNOWN]
        self._inside = self._marked(box)
        built = self._of(Nature.MADE) | (self._ids == UNKNOWN) | self._houses_of_ground()
        for each in spared:
            built |= self._marked(each)
        for axis in (0, 1, 2) * _BERTH:
            built |= np.roll(built, 1, axis) | np.roll(built, -1, axis)
        self._wild = self._inside & ~built
        # By the item that they give.
        self.trees: dict[str, list[Tree]] = {}
        self.soils = self._by_drop(self._lying_open() & self._wild)
        self.plants = self._by_drop(self._plants())
        # These count once they have been seen.
        self.ores = self._by_drop(self._open_ores()) | {LAVA: self._cells(self._open_lava())}
        self._find_trees()

    def is_wild(self, cell: BlockPos) -> bool:
        """In the box, and clear of all that looks built."""
        low = self._read.low
        return cell in self.box and bool(self._wild[cell.y - low.y, cell.z - low.z, cell.x - low.x])

    @cached_property
    def is_snowed_over(self) -> bool:
        """Whether most of the ground lies under snow."""
        soil = self._lying_open() & self._wild
        under_snow = soil & np.roll(self._named(("snow",)), -1, 0)
        return bool(2 * np.count_nonzero(under_snow) > np.count_nonzero(soil))

    def yields(self) -> Counter[str]:
        """Without the ores and the lava."""
        yields = Counter({item: sum(len(tree.logs) for tree in trees) for item, trees in self.trees.items()})
        for item, cells in (*self.soils.items(), *self.plants.items()):
            yields[item] += len(cells) * _DROPS.get(self._world.registry.state(self._id_at(cells[0])).name, 1)
        rock = self._named(("stone",)) & self._wild
        yields["cobblestone"] = int(np.count_nonzero(rock)) // _SHARE_OF_ROCK
        return +yields

    def _houses_of_ground(self) -> Mask:
        """Walls and roofs that are one block thick and stand in the open, with all that they cover."""
        ground = self._of(Nature.GROUND)
        is_open = ~ground & ~self._of(Nature.MADE)
        sky = ~np.logical_or.accumulate(ground[::-1])[::-1]
        roofs = ground & np.roll(sky, -1, 0) & np.roll(is_open, 1, 0) & np.roll(is_open, 2, 0)
        # The rolls wrap round.
        roofs[:2] = False
        houses = _with_all_sides(roofs)
        for y in range(len(houses) - 1, 0, -1):
            houses[y - 1] |= houses[y] & is_open[y - 1]
        for across, along in ((1, 2), (2, 1)):
            thin = ground & np.roll(is_open, 1, across) & np.roll(is_open, -1, across)
            thin &= np.roll(sky, 1, across) | np.roll(sky, -1, across)
            thin &= np.roll(thin, 1, along) & np.roll(thin, -1, along)
            houses |= thin & np.roll(thin, 1, 0)
        return houses

    def _lying_open(self) -> Mask:
        """Soil that is part of the ground, and whose going leaves no step higher than one block."""
        is_open = (self._of(Nature.OPEN) & ~self._named(("lava",))) | self._of(Nature.GROWTH)
        has_room = np.roll(_with_all_sides(is_open) & self._inside, -1, 0)
        is_shallow = ~np.roll(self._named(("water",)), -3, 0)
        return (
            self._named(SOILS)
            & has_room
            & is_shallow
            & np.roll(_with_all_sides(self._of(Nature.GROUND)), 1, 0)
        )

    def _plants(self) -> Mask:
        flowers = self._world.registry.block_tag("small_flowers") - {"wither_rose"}
        cane = self._named(("sugar_cane",))
        # The top of a cane grows again.
        wild = self._named((*flowers, *MUSHROOMS)) | (cane & np.roll(cane, 1, 0) & ~np.roll(cane, -1, 0))
        wild |= self._where(lambda state: state.name in TALL_FLOWERS and state["half"] == "lower")
        ripe = self._where(lambda state: state.name in RIPE and state["age"] == RIPE[state.name])
        for fruit in FRUITS:
            # Without its stem it may be somebody's ornament.
            ripe |= self._named((fruit,)) & ~_with_all_sides(~self._named((f"attached_{fruit}_stem",)))
        return np.asarray((wild & self._wild) | (ripe & self._inside))

    def _open_ores(self) -> Mask:
        air = self._where(lambda state: state.is_air)
        is_open = np.any([np.roll(air, step, axis) for axis in range(3) for step in (1, -1)], axis=0)
        return np.asarray(self._where(lambda state: state.name.endswith("_ore")) & is_open & self._wild)

    def _open_lava(self) -> Mask:
        source = self._where(lambda state: state.name == "lava" and state["level"] == "0")
        return np.asarray(source & np.roll(self._where(lambda state: state.is_air), -1, 0) & self._wild)

    def _find_trees(self) -> None:
        """Those with room for a crown in the box, and of which a sapling can be planted."""
        registry, known = self._world.registry, set[BlockPos]()
        for root in self._cells(self._of(Nature.LOG) & np.roll(self._of(Nature.GROUND), 1, 0) & self._wild):
            name = registry.state(self._id_at(root)).name
            if (
                root not in known
                and sapling_of(name) in registry.items
                and (tree := tree_at(self._world, root))
            ):
                known |= tree.roots
                crown = (log.offset(side, _CROWN_TOP, side) for log in tree.logs for side in _CROWN_SIDES)
                if all(map(self.is_wild, tree.logs)) and all(cell in self.box for cell in crown):
                    self.trees.setdefault(name, []).append(tree)

    def _by_drop(self, mask: Mask) -> dict[str, list[BlockPos]]:
        found: dict[str, list[BlockPos]] = {}
        for state_id in np.unique(self._ids[mask]).tolist():
            drops = self._world.registry.block_of(state_id).drops
            if drops and (cells := self._cells(mask & (self._ids == state_id))):
                found.setdefault(drops[0], []).extend(cells)
        return found

    def _cells(self, mask: Mask) -> list[BlockPos]:
        cells = (self._read.low.offset(x, y, z) for y, z, x in np.argwhere(mask).tolist())
        return [cell for cell in cells if cell not in self._shunned]

    def _id_at(self, cell: BlockPos) -> int:
        return self._world.state_id(*cell)

    def _marked(self, box: Box) -> Mask:
        mask = np.zeros(self._ids.shape, np.bool_)
        if part := self._read.overlap(box):
            mask[self._read.slices_of(part)] = True
        return mask

    def _of(self, nature: Nature) -> Mask:
        return self._among(
            [each for each in self._present if nature_of(self._world.registry, each) is nature]
        )

    def _named(self, names: Collection[str]) -> Mask:
        return self._where(lambda state: state.name in names)

    def _where(self, test: Callable[[BlockState], bool]) -> Mask:
        return self._among([each for each in self._present if test(self._world.registry.state(each))])

    def _among(self, state_ids: list[int]) -> Mask:
        table = np.zeros(UNKNOWN + 1, np.bool_)
        table[state_ids] = True
        return table[self._ids]


def _with_all_sides(mask: Mask) -> Mask:
    return np.asarray(
        mask & np.all([np.roll(mask, step, axis) for axis in (1, 2) for step in (1, -1)], axis=0)
    )
