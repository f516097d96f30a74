"""Chests for a build on the practice server, with its bill, tools, food and scaffolding."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from hodman import BlockPos, BlockState, Bot, Box, ItemStack
from hodman.inventory import stack_size
from hodman.terrain import Nature, nature_of
from hodman_features.builder import DEEPEST_FOUNDATION, BuildOptions, Site
from hodman_features.cli.demo_camp import find_camp, pitch
from hodman_features.practice import PracticeServer, World
from hodman_features.schematics import Filling, Fitting, bill
from hodman_features.supplies import MOST_CELLS, Supplies
from hodman_protocol.errors import UsageError
from hodman_protocol.registry import Trait

_DIGGERS = ("diamond_pickaxe", "diamond_axe", "diamond_shovel", "diamond_hoe")
_OTHER_TOOLS = ("shears", "flint_and_steel", "glass_bottle")
_IRON = ("helmet", "chestplate", "leggings", "boots", "sword")
_GEAR = {f"iron_{piece}": 1 for piece in _IRON} | {"shield": 1, "torch": 16}
_DIGS_A_TOOL = 1200
# For each so many layers, a build takes about one more dig of scaffolding a block.
_A_CLIMB = 32
_BUCKETS = 16
_FROM_SITE = 7
_CHESTS_A_ROW = 16
_CHESTS_A_ROW_ON_REAL_GROUND = 6
_SLOTS = 27
# Spoil is of many kinds, so its stacks are far from full.
_SPOIL_A_CHEST = 600
# Trees that reach into the site come down whole.
_DUG_BEYOND = 3
_LAND_DEPTH, _LAND_HEIGHT = 20, 28


def stock_chests(
    server: PracticeServer,
    site: Site,
    bots: int = 1,
    options: BuildOptions | None = None,
    *,
    only_food: bool = False,
) -> list[BlockPos]:
    """In rows near the site, with a crafting table, and a pool if the build takes water.

    On a lawn they are north of it. On real ground a place is levelled for them, and the spawn is there.
    """
    world, box, is_real = server.world, site.box, server.rules.terrain is not None
    digs = int(np.count_nonzero(~_is(world, box.grown(_DUG_BEYOND), Trait.AIR))) if is_real else 0
    options = options or BuildOptions()
    goods = _goods(world, site, bots, digs, options.contents) + _groundwork(world, box, options)
    goods.update({item: count * bots for item, count in _GEAR.items() if server.rules.mobs})
    if only_food:
        goods = Counter(cooked_beef=2 * goods["cooked_beef"])
    has_pool = goods["water_bucket"] > _BUCKETS
    goods["water_bucket"] = min(goods["water_bucket"], _BUCKETS)
    stacks = [
        ItemStack(item, min(size, count - start))
        for item, count in goods.items()
        for size in [stack_size(world.registry, item)]
        for start in range(0, count, size)
    ]
    stacks += () if only_food else _special(world, site, options.contents)
    digs += site.schematic.block_count * only_food
    count = -(-len(stacks) // _SLOTS) + 1 + digs // _SPOIL_A_CHEST
    in_a_row = min(count, _CHESTS_A_ROW_ON_REAL_GROUND if is_real else _CHESTS_A_ROW)
    corner = BlockPos(box.low.x, server.ground_y, box.low.z - _FROM_SITE)
    if is_real:
        west, north = 6 if has_pool else 2, 3 * ((count - 1) // in_a_row) + 1 + has_pool
        camp = find_camp(world, box, west + in_a_row + 1, north + 2)
        pitch(world, camp)
        corner = camp.low.offset(west, 0, north)
        server.change_rules(spawn=corner.offset(0, 0, 1).floor_centre)
    if not only_food:
        world.set_block(corner.offset(-1, 0, 0), BlockState("crafting_table"))
    if has_pool:
        world.fill(Box(corner.offset(-5, -2, -1), corner.offset(-4, -2, 0)), "dirt")
        world.fill(Box(corner.offset(-5, -1, -1), corner.offset(-4, -1, 0)), "water")
    chests = []
    for index in range(count):
        row, column = divmod(index, in_a_row)
        cell = corner.offset(column, 0, -3 * row)
        world.set_block(cell, BlockState.parse("chest[facing=south]"))
        world.stock(cell, stacks[index * _SLOTS : (index + 1) * _SLOTS])
        chests.append(cell)
    return chests


def link_chests(bot: Bot, chests: list[BlockPos], land: Box | None = None) -> None:
    supplies = bot.feature(Supplies)
    if supplies is None:
        raise UsageError("--survival needs the supplies feature, which hodman.toml disables.")
    for chest in chests:
        supplies.link(chest)
    if land:
        supplies.stores.land.mark(land)


def land_round(site: Box, radius: int) -> Box:
    """Where the bot may gather: as deep as a quarry and as high as the trees."""
    land = Box(
        site.low.offset(-radius, -_LAND_DEPTH, -radius),
        site.high._replace(y=site.low.y).offset(radius, _LAND_HEIGHT, radius),
    )
    if land.volume > MOST_CELLS:
        raise UsageError(
            f"--gather {radius} makes {land.volume:,} cells to gather in, and the most is {MOST_CELLS:,}."
        )
    return land


def _goods(world: World, site: Site, bots: int, digs: int, filling: Filling) -> Counter[str]:
    goods = Counter(dict.fromkeys(_DIGGERS, bots + digs // _DIGS_A_TOOL))
    goods.update(dict.fromkeys(_OTHER_TOOLS, bots))
    goods.update(bill(replace(site.schematic, palette=site.palette), world.registry, filling))
    blocks = goods.total()
    goods["cooked_beef"] += 64 * bots + (blocks + digs) // 200
    goods["diamond_shovel"] += blocks * (site.box.size[1] // _A_CLIMB) // _DIGS_A_TOOL
    goods["dirt"] += _scaffolding(site.box, bots, blocks)
    return goods


def _special(world: World, site: Site, filling: Filling) -> list[ItemStack]:
    """Named, filled and patterned items, as an owner would be asked for them."""
    fitting = Fitting.of(site.schematic, world.registry, filling)
    kinds = Counter({kind: count for kind, count in fitting.special().items() if not kind.other_data})
    kinds.update(fitting.banners.values())
    return [
        kind.with_count(min(size, count - start))
        for kind, count in kinds.items()
        for size in [stack_size(world.registry, kind.name)]
        for start in range(0, count, size)
    ]


def _scaffolding(box: Box, bots: int, blocks: int) -> int:
    return 256 * bots + 4 * box.size[1] + blocks // 20


def _groundwork(world: World, box: Box, options: BuildOptions) -> Counter[str]:
    """Enough of each block that the options name, and of dirt to fill the water in the site."""
    width, _, length = box.size
    goods = Counter(dirt=int(np.count_nonzero(_is(world, box, Trait.WATER | Trait.LAVA))))
    for block, count in (
        (options.scaffold, _scaffolding(box, 1, box.volume) + goods["dirt"]),
        (options.support, width * length),
        (options.foundation, _hollow_under(world, box) if options.foundation else 0),
    ):
        if block is not None:
            goods[block.name] += count
    return goods


def _hollow_under(world: World, box: Box) -> int:
    """The cells from the box's lowest layer down to the ground."""
    under = world.read(Box(box.low.offset(0, -DEEPEST_FOUNDATION, 0), box.high._replace(y=box.low.y - 1)))
    ground = [each for each in np.unique(under).tolist() if nature_of(world.registry, each) is Nature.GROUND]
    is_firm = np.isin(under, ground) & (world.registry.traits[under] & Trait.FULL_CUBE.value != 0)
    return int(np.logical_and.accumulate(~is_firm[::-1]).sum()) + box.size[0] * box.size[2]


def _is(world: World, box: Box, trait: Trait) -> np.typing.NDArray[np.bool_]:
    marks: np.typing.NDArray[np.bool_] = world.registry.traits[world.read(box)] & trait.value != 0
    return marks
