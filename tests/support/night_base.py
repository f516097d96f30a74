"""The base that an owner queues for one night, drawn by a seed, and what they leave in the chests for it."""

import math
from collections import Counter
from dataclasses import dataclass

from hodman import BlockPos, BlockState, Box, ItemStack
from hodman_features.schematics import Contents, Furnishings, Schematic
from tests.support.nights import IRON
from tests.support.sorter import SORTER

FILTERED = ("bone", "feather")
FILTER = ItemStack("stick", custom_name="filter")
# By the end of a block's name: the raw items that go into one.
_RAW = {
    "_log": {"log": 1},
    "_planks": {"log": 1 / 4},
    "_stairs": {"log": 3 / 8},
    "_slab": {"log": 1 / 8},
    "_door": {"log": 1 / 4},
    "ladder": {"log": 1 / 3},
    "chest": {"log": 2},
    "barrel": {"log": 2},
    "hopper": {"log": 2, "raw_iron": 5, "coal": 5 / 8},
    "cobblestone": {"cobblestone": 1},
    "stone_bricks": {"cobblestone": 1, "coal": 1 / 8},
    "stone": {"cobblestone": 1, "coal": 1 / 8},
    "glass": {"sand": 1, "coal": 1 / 8},
    "glass_pane": {"sand": 3 / 8, "coal": 1 / 16},
    "redstone_wall_torch": {"redstone": 1},
    "redstone_wire": {"redstone": 1},
    "comparator": {"redstone": 3, "quartz": 1, "cobblestone": 3},
    "repeater": {"redstone": 3, "cobblestone": 3},
    "wall_torch": {"coal": 1 / 4},
    "wheat": {"wheat_seeds": 1},
}


@dataclass(frozen=True)
class Size:
    side: int
    # From the cellar's floor to the one above.
    cellar: int
    least_blocks: int
    field: tuple[int, int]
    chests: int
    # What the chests lack, and the wood and the quarry have to give.
    logs_short: int
    stone_short: int
    sets_of_tools: int


SIZES = {
    "small": Size(7, 3, 0, (3, 3), 4, 8, 48, 1),
    "medium": Size(12, 4, 1000, (5, 5), 6, 12, 96, 3),
    "full": Size(21, 4, 5000, (5, 9), 10, 24, 192, 8),
}


def house(draw, size, wood):
    """A cellar with a ladder, as many storeys as make `least_blocks`, and a gabled roof."""
    side, ground = size.side, size.cellar
    style = {
        "masonry": draw.choice(("cobblestone", "stone_bricks")),
        "glass": draw.choice(("glass", "glass_pane")),
        "bay": draw.choice((3, 4)),
        "partition": draw.randrange(side // 2, side - 3) if side > 8 else None,
        "door": draw.randrange(2, side - 2),
    }
    ridge_runs_east, blocks = draw.random() < 0.5, {}
    for x, y, z in Box.sized(BlockPos(0, 0, 0), (side, ground, side)):
        blocks[x, y, z] = "cobblestone" if y == 0 or {x, z} & {0, side - 1} else "air"
    roof, eaves = _roof(side, wood, ridge_runs_east), ground
    while eaves == ground or count_blocks(blocks) + count_blocks(roof) < size.least_blocks:
        storey = _storey(side, wood, is_ground=eaves == ground, **style)
        blocks |= {(x, y + eaves, z): block for (x, y, z), block in storey.items()}
        eaves += 4
    for floor in range(ground, eaves - 4, 4):
        for step in range(4):
            blocks[2 + step, floor + 4, 1] = "air"
            blocks[2 + step, floor + 1 + step, 1] = f"{wood}_stairs[facing=east,half=bottom]"
    blocks |= {(1, y, side - 2): "ladder[facing=east]" for y in range(1, ground + 1)}
    blocks[side - 2, 2, 2] = "wall_torch[facing=west]"
    return blocks | {(x, y + eaves, z): block for (x, y, z), block in roof.items()}


def _storey(side, wood, *, is_ground, masonry, glass, bay, partition, door):
    blocks = {}
    for x, y, z in Box.sized(BlockPos(0, 0, 0), (side, 4, side)):
        sides = (x in (0, side - 1)) + (z in (0, side - 1))
        if sides == 2:
            block = f"{wood}_log[axis=y]"
        elif y == 0:
            block = "cobblestone" if is_ground and sides else f"{wood}_planks"
        elif sides and y == 2 and z > 1 and (x + z) % bay == 0:
            block = glass
        elif sides:
            block = masonry if is_ground and y == 1 else f"{wood}_planks"
        else:
            block = f"{wood}_planks" if z == partition or (partition and x == partition and z > x) else "air"
        blocks[x, y, z] = block
    doors = [(door, 0)] * is_ground + ([(2, partition), (side - 2, partition)] if partition else [])
    for x, z in doors:
        for y, half in enumerate(("lower", "upper"), 1):
            blocks[x, y, z] = f"{wood}_door[facing=south,half={half}]"
    return blocks | {(1, 3, 2): "wall_torch[facing=east]"}


def _roof(side, wood, ridge_runs_east):
    slopes, blocks = ("south", "north") if ridge_runs_east else ("east", "west"), {}
    for along, y, across in Box.sized(BlockPos(0, 0, 0), (side, (side + 1) // 2, side)):
        rise = min(across, side - 1 - across)
        if y != rise:
            block = f"{wood}_planks" if y < rise and along in (0, side - 1) else "air"
        elif 2 * across == side - 1:
            block = f"{wood}_slab[type=bottom]"
        else:
            block = f"{wood}_stairs[facing={slopes[across != rise]},half=bottom]"
        blocks[(along, y, across) if ridge_runs_east else (across, y, along)] = block
    return blocks


def field(width, depth):
    well = width // 2, depth // 2
    cells = [(x, z) for x in range(width) for z in range(depth) if (x, z) != well]
    return (
        {(x, 0, z): "farmland[moisture=7]" for x, z in cells}
        | {(x, 1, z): "wheat[age=0]" for x, z in cells}
        | {(well[0], 0, well[1]): "water[level=0]"}
    )


def sorter():
    filters = {
        BlockPos(x, 2, 1): Contents((ItemStack(item, 41), *[FILTER] * 4))
        for x, item in enumerate(FILTERED, 1)
    }
    states = {BlockPos(*at): BlockState.parse(block) for at, block in SORTER.items()}
    return Schematic.from_blocks(states, furnishings=Furnishings(filters))


def count_blocks(blocks):
    return sum(block != "air" for block in blocks.values())


def provisions(plans, size, wood, *, has_a_wood, crew):
    """Raw materials with a little to spare, less what is to be gathered, and food and iron gear."""
    raw = Counter({"log": 8, "coal": 12, "sand": 6, "cobblestone": 0})
    for name, count in Counter(block.partition("[")[0] for plan in plans for block in plan.values()).items():
        parts = next((parts for ending, parts in _RAW.items() if name.endswith(ending)), {})
        raw.update({item: count * share for item, share in parts.items()})
    raw[f"{wood}_log"] = raw.pop("log") - size.logs_short * has_a_wood
    raw["cobblestone"] -= size.stone_short
    goods = {item: math.ceil(count) for item, count in raw.items()} | dict.fromkeys(FILTERED, 41)
    goods |= {"dirt": 64 * (1 + crew), "cooked_beef": 64 * (2 + crew), "iron_hoe": 1, "water_bucket": 1}
    goods |= dict.fromkeys(IRON, crew)
    goods |= dict.fromkeys(("iron_pickaxe", "iron_axe", "iron_shovel"), max(crew, size.sets_of_tools))
    return [FILTER.with_count(4 * len(FILTERED)), *(ItemStack(*each) for each in goods.items())]
