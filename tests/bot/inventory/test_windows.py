from random import Random

import pytest

from hodman import BlockPos, Box, ItemStack, LeaseLost, NoPath, Priority
from hodman.body.windows import CannotOpen
from hodman.inventory import Draft
from hodman_features.practice import Rules
from hodman_protocol.items import UNREADABLE_ITEM
from hodman_protocol.messages import GameMode
from tests.support.stage import Stage

CHEST = BlockPos(2, 64, 0)
SIZES = {"stone": 64, "dirt": 64, "oak_sign": 16, "iron_axe": 1}


def survival(version="1.21.11", **options):
    return Stage(version, rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=2), **options)


def jumble(random, slots):
    names = [random.choice([*SIZES, None]) for _ in range(slots)]
    return [name and ItemStack(name, random.randint(1, SIZES[name])) for name in names]


@pytest.mark.parametrize(("version", "seed"), [("1.20.1", 1), ("1.21.4", 2), ("26.2", 3)])
def test_the_server_makes_of_any_planned_moves_just_what_was_foreseen(version, seed):
    stage, random = survival(version, latency=0.04), Random(seed)
    player = stage.server.player("Hodman")
    stage.world.stock(CHEST, {})
    stage.world.slots(CHEST)[:], player.inventory[9:45] = jumble(random, 27), jumble(random, 36)
    bot, census = stage.join(), stage.server.census()

    async def shuffle(body):
        await body.windows.open(CHEST)
        for _ in range(40):
            draft, source = body.windows.draft(), random.randrange(63)
            had, count = draft.slots[source], random.randint(1, 64)
            moved = draft.transfer(source, range(27) if source >= 27 else draft.carried, count)
            began = bot.runtime.now
            await body.windows.carry_out(draft)
            assert [*stage.world.slots(CHEST), *player.inventory[9:45]] == draft.slots
            assert player.cursor is None
            assert moved <= count and (
                had is None or had.count - moved == getattr(draft.slots[source], "count", 0)
            )
            assert bot.runtime.now - began < 1

    stage.drive(bot, shuffle)
    assert stage.server.census() == census


def test_no_count_takes_more_than_twenty_clicks():
    registry = survival().world.registry
    for held in range(1, 65):
        for count in range(1, held + 1):
            draft = Draft(registry, [ItemStack("stone", held), None], range(1, 2))
            assert draft.transfer(0, [1], count) == draft.slots[1].count == count
            assert draft.cursor is None and len(draft.clicks) <= 20


def test_an_unreadable_item_is_never_moved_or_put_upon():
    odd = ItemStack(UNREADABLE_ITEM)
    draft = Draft(survival().world.registry, [odd, ItemStack("stone"), odd, None], range(2, 4))
    assert draft.transfer(0, [3]) == draft.transfer(1, [2]) == 0
    assert draft.clicks == []


@pytest.mark.parametrize("ticks", range(0, 14, 2))
def test_nothing_is_dropped_whenever_the_lease_is_lost(ticks):
    stage = survival(latency=0.1)
    player = stage.server.player("Hodman")
    player.give("dirt", 35 * 64)
    stage.world.stock(CHEST, {"stone": 640})
    bot, census = stage.join(), stage.server.census()

    async def take(body):
        await body.windows.open(CHEST)
        draft = body.windows.draft()
        draft.transfer(0, draft.carried, 21)
        await body.windows.carry_out(draft)
        await bot.sleep(60)

    async def job():
        with pytest.raises(LeaseLost):
            async with bot.control(Priority.JOB) as body:
                await take(body)

    bot.spawn(job())
    stage.wait(ticks / 20)
    stage.drive(bot, lambda body: bot.sleep(2))

    assert player.window is player.own_window and player.cursor is None
    assert stage.server.census() == census and not stage.server.drops
    assert bot.inventory.slots == player.inventory


def test_a_stack_that_someone_swapped_meanwhile_is_put_away_safely():
    stage = survival(latency=0.1)
    player = stage.server.player("Hodman")
    player.give("stone", 5)
    stage.world.stock(CHEST, {"stone": 30})
    bot = stage.join()

    async def take(body):
        await body.windows.open(CHEST)
        draft = body.windows.draft()
        draft.transfer(0, draft.carried)
        stage.world.slots(CHEST)[0] = ItemStack("dirt", 7)
        await body.windows.carry_out(draft)
        assert player.cursor is None

    stage.drive(bot, take)
    assert stage.server.census() == {"stone": 5, "dirt": 7}
    assert bot.inventory.slots == player.inventory


def test_a_covered_chest_will_not_open_and_a_walled_one_cannot_be_got_at():
    stage, walled = survival(), BlockPos(8, 64, 0)
    stage.world.fill(Box(walled, walled).grown(1), "glass")
    stage.world.set_block(walled, "chest")
    stage.world.stock(CHEST, {})
    stage.world.set_block(CHEST.offset(0, 1, 0), "stone")
    bot = stage.join()

    with pytest.raises(CannotOpen):
        stage.drive(bot, lambda body: body.windows.open(CHEST))
    with pytest.raises(NoPath):
        stage.drive(bot, lambda body: body.windows.open(walled))


def test_part_of_a_stack_with_data_of_its_own_is_moved_and_thrown_by_the_count():
    registry = survival().world.registry
    rockets = ItemStack("firework_rocket", 20, other_data=b"three gunpowder")
    for count in range(1, 20):
        moving, throwing = (Draft(registry, [rockets, None], range(2)) for _ in range(2))
        assert moving.transfer(0, [1], count) == throwing.throw(0, count) == count
        assert moving.slots == [rockets.with_count(20 - count), rockets.with_count(count)]
        assert throwing.slots == [rockets.with_count(20 - count), None]
