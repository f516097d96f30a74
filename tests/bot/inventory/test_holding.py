from random import Random

import pytest

from hodman import BlockPos, BlockState, ItemStack
from hodman.body.orders import Order
from hodman.config import Settings
from hodman_features.practice import Faults, Rules
from hodman_protocol.messages import GameMode
from tests.support.stage import Stage

COLOURS = [
    "white",
    "orange",
    "magenta",
    "yellow",
    "lime",
    "pink",
    "gray",
    "cyan",
    "purple",
    "blue",
    "brown",
    "green",
    "red",
    "black",
]
SWORD = ItemStack("diamond_sword", custom_name="Heirloom", enchantments=(("sharpness", 5),))


def survival(**options):
    return Stage(rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=2), **options)


@pytest.mark.slow
@pytest.mark.parametrize("mode", [GameMode.SURVIVAL, GameMode.CREATIVE])
@pytest.mark.parametrize(("version", "seed"), [("1.20.1", 1), ("1.21.1", 2), ("1.21.11", 3), ("26.2", 4)])
def test_late_slot_updates_never_put_the_wrong_item_in_the_hand(version, seed, mode):
    faults = Faults(lag_spikes=0.4, longest_spike_seconds=1.0)
    rules = Rules(game_mode=mode, view_distance=2, click_limit=None, faults=faults)
    stage, random = Stage(version, rules=rules, latency=0.3, jitter=0.1, seed=seed), Random(seed)
    cells = [BlockPos(x, 64, z) for x in range(-3, 4) for z in range(-3, 4) if 1 < x * x + z * z < 14]
    wanted = {cell: BlockState(f"{random.choice(COLOURS)}_carpet") for cell in cells}
    player = stage.server.player("Hodman")
    # Seven slots of the hotbar are not to be used, so that the other two change at nearly every click.
    player.inventory[36:43] = [SWORD] * 7
    player.inventory[9:36] = [ItemStack(f"{colour}_carpet", 2) for colour in COLOURS] + [None] * 13
    for slot, colour in enumerate(COLOURS[:11], start=23):
        player.inventory[slot] = ItemStack(f"{colour}_carpet", 9)
    wanted = {cell: state for cell, state in wanted.items() if state.name[:-7] in COLOURS[:11]}
    settings = Settings()
    settings.build.pace = "max"
    bot = stage.join(settings=settings)
    most_in_flight = 0

    async def lay(body):
        nonlocal most_in_flight
        while left := [cell for cell in wanted if bot.world.block_at(cell).is_air]:
            body.hands.offer(Order(cell, bot.world.registry.state_id(wanted[cell])) for cell in left)
            most_in_flight = max(most_in_flight, len(body.hands.in_flight))
            await bot.runtime.ticks()

    stage.drive(bot, lay, timeout=60)
    stage.server.change_rules(faults=Faults())
    stage.wait(6)

    assert most_in_flight >= 4
    assert {cell: stage.world.block_at(cell) for cell in wanted} == wanted
    assert player.inventory.count(SWORD) == 7
    assert bot.inventory.slots == player.inventory


def test_creative_moves_what_it_could_not_make_again_out_of_the_way():
    stage = Stage(rules=Rules(view_distance=2))
    player = stage.server.player("Hodman")
    player.inventory[36:45] = [SWORD] * 8 + [ItemStack("diamond", 40)]
    bot = stage.join()

    stage.drive(bot, lambda body: body.place(BlockPos(2, 64, 0), "stone"))

    assert (player.inventory.count(SWORD), player.items()["diamond"]) == (8, 40)


def test_creative_overwrites_nothing_when_every_slot_is_special():
    stage = Stage(rules=Rules(view_distance=2))
    stage.server.player("Hodman").inventory[9:45] = [SWORD] * 36
    bot = stage.join()

    async def hold(body):
        return body.items.can_hold(ItemStack("stone")), body.items.hold(ItemStack("stone"))

    assert stage.drive(bot, hold) == (False, False)


@pytest.mark.parametrize(
    ("block", "tool"),
    [("stone", "iron_pickaxe"), ("oak_log", "stone_axe"), ("dirt", None), ("iron_ore", "iron_pickaxe")],
)
def test_it_digs_with_the_right_tool_and_spares_one_that_is_nearly_broken(block, tool):
    stage, cell = survival(), BlockPos(2, 64, 0)
    player = stage.server.player("Hodman")
    worn = [ItemStack("diamond_pickaxe", damage=1558), ItemStack("iron_shovel", damage=245)]
    for stack in (*worn, ItemStack("wooden_pickaxe"), ItemStack("iron_pickaxe"), ItemStack("stone_axe")):
        player.give(stack)
    stage.world.set_block(cell, block)
    bot = stage.join()

    stage.drive(bot, lambda body: body.dig(cell))

    used = [stack.name for stack in player.inventory if stack and stack.damage == 1]
    assert used == ([tool] if tool else [])
    assert all(stack in player.inventory for stack in worn)


def test_a_window_that_nobody_asked_for_is_closed():
    stage, cell = survival(), BlockPos(2, 64, 0)
    stage.world.stock(cell, {})
    bot = stage.join()

    async def use(body):
        await body.use(cell)
        await bot.sleep(0.5)

    stage.drive(bot, use)

    player = stage.server.players["Hodman"]
    assert stage.server.log.count("window") == 1
    assert player.window is player.own_window
