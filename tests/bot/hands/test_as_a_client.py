"""What the hands send, beside what the game's client sends and what Grim's checks of that name demand."""

from itertools import pairwise

import pytest

from hodman import BlockPos, ItemStack, Vec3
from hodman.body.orders import Order, PlacementRefused
from hodman.config import Settings
from hodman_features.practice import Rules
from hodman_protocol import messages as m
from hodman_protocol.geometry import Box, Face, Look
from tests.support.placing import order_for
from tests.support.stage import Stage

CELL = BlockPos(2, 64, 0)


def scene(*items, version="1.21.11", mode=m.GameMode.SURVIVAL, settings=None, **rules):
    stage = Stage(version, rules=Rules(game_mode=mode, view_distance=2, **rules), latency=0.04)
    for item in items:
        stage.server.player("Hodman").give(item)
    bot, sent = stage.join(settings=settings), []
    transmit = bot.context.transmit
    bot.context.transmit = lambda message: (sent.append(message), transmit(message))
    return stage, bot, sent


def of(kind, sent):
    return [message for message in sent if isinstance(message, kind)]


def offer(stage, bot, orders, seconds):
    async def work(body):
        body.hands.offer(orders)
        await bot.sleep(seconds)

    stage.drive(bot, work)


@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
def test_an_efficiency_shovel_digs_at_the_first_try_after_a_change_of_slot(version):
    shovel = ItemStack("diamond_shovel", enchantments=(("efficiency", 5),))
    stage, bot, sent = scene(ItemStack("stone"), shovel, version=version)
    stage.world.set_block(CELL, "dirt")
    stage.wait(0.5)
    stage.drive(bot, lambda body: body.dig(CELL))
    assert stage.world.block_at(CELL).is_air
    # (8 + 26) / 0.5 / 30 is over 1, so the start alone breaks it.
    assert [action.action for action in of(m.PlayerAction, sent)] == [m.Action.START_DIGGING]


def test_a_block_may_be_placed_straight_after_a_dig_but_the_next_dig_waits_five_ticks():
    stage, bot, _ = scene(ItemStack("iron_shovel"), ItemStack("stone"))
    for cell in (CELL, BlockPos(-2, 64, 0)):
        stage.world.set_block(cell, "dirt")
    stage.wait(0.5)
    orders = [
        Order(CELL, None),
        order_for(bot, BlockPos(0, 64, 2), "stone"),
        Order(BlockPos(-2, 64, 0), None),
    ]
    offer(stage, bot, orders, 2)
    (first, second), (placed,) = stage.server.log.breaks, stage.server.log.placements
    assert 0 < placed.tick - first.tick < 5
    # An iron shovel takes three ticks over dirt.
    assert second.tick - first.tick >= 5 + 3


def test_a_dig_is_given_up_with_the_face_down():
    stage, bot, sent = scene()
    stage.world.set_block(CELL, "oak_log")
    stage.wait(0.5)
    offer(stage, bot, [Order(CELL, None)], 0.5)
    start, abort = of(m.PlayerAction, sent)
    assert start.face is not Face.DOWN
    assert (abort.action, abort.face) == (m.Action.ABORT_DIGGING, Face.DOWN)


@pytest.mark.parametrize("mode", [m.GameMode.SURVIVAL, m.GameMode.CREATIVE])
def test_the_yaw_runs_on_across_north(mode):
    stage, bot, sent = scene(ItemStack("stone", 8), mode=mode)

    async def circle(body):
        for x, z in [(-3, 3), (-3, -3), (3, -3), (3, 3)] * 2:
            await body.walk_to(BlockPos(x, 64, z))
        for x in (2, 4):
            await body.place(BlockPos(x, 64, 0), "stone")

    stage.drive(bot, circle)
    yaws = [move.look.yaw for move in of(m.Move, sent) if move.look]
    assert max(abs(after - before) for before, after in pairwise(yaws)) <= 180
    assert max(yaws) - min(yaws) > 360


@pytest.mark.parametrize("turns", [-1, 1, 7])
def test_an_aim_along_an_axis_is_clicked_after_whole_turns(turns):
    stage, bot, _ = scene(mode=m.GameMode.CREATIVE)
    stage.world.set_block(BlockPos(0, 66, 3), "stone")
    stage.world.set_block(BlockPos(1, 65, 2), "stone")
    stage.wait(0.5)
    for cell, block in [
        (BlockPos(0, 64, 2), "observer[facing=south]"),
        (BlockPos(0, 66, 2), "oak_wall_hanging_sign[facing=east]"),
    ]:
        bot.me.look = Look(360.0 * turns, 0.0)
        stage.drive(bot, lambda body, cell=cell, block=block: body.hands.place(cell, block))
        assert stage.world.block_at(cell)["facing"] in block


def test_a_bucket_is_used_with_the_look_of_that_ticks_move():
    stage, bot, sent = scene(ItemStack("water_bucket"), ItemStack("stone", 8))
    stage.world.set_block(BlockPos(1, 63, 1), "air")
    stage.wait(0.5)
    offer(
        stage,
        bot,
        [order_for(bot, BlockPos(1, 63, 1), "water"), order_for(bot, BlockPos(-2, 64, 0), "stone")],
        2,
    )
    assert len(stage.server.log.placements) == 2
    used = sent.index(*of(m.UseItem, sent))
    looks = [move.look for move in of(m.Move, sent[: sent.index(m.TickEnd(), used)]) if move.look]
    assert looks[-1] == sent[used].look


def test_the_sequence_starts_at_one_in_each_new_world():
    stage, bot, sent = scene(ItemStack("stone", 8))
    player = stage.server.player("Hodman")
    for z, change in enumerate([lambda: None, player.disconnect, lambda: None]):
        change()
        stage.wait(30)
        stage.drive(bot, lambda body, z=z: body.place(CELL.offset(0, 0, z), "stone"))
    stage.server.change_rules(keep_inventory=True)
    player.kill()
    stage.wait(5)
    stage.drive(bot, lambda body: body.place(CELL.offset(0, 0, -1), "stone"))
    stage.server.send_to("Hodman", stage.server.add_world(m.Dimension("minecraft:other")))
    stage.wait(5)
    stage.drive(bot, lambda body: body.place(CELL, "stone"))
    assert [click.sequence for click in of(m.UseItemOn, sent)] == [1, 1, 2, 3, 1]


def test_once_unaimed_clicks_are_refused_each_later_one_is_looked_at():
    settings = Settings()
    settings.build.pace = "max"
    stage, bot, _ = scene(mode=m.GameMode.CREATIVE, settings=settings, click_limit=None)
    patch = Box(BlockPos(-2, 64, 1), BlockPos(2, 64, 3))
    orders = [order_for(bot, cell, "white_carpet") for cell in patch]
    offer(stage, bot, orders, 3)
    assert {refusal.reason for refusal in stage.server.log.refusals} == {"aim"}
    stage.world.fill(patch, "air")
    stage.server.log.clear()
    stage.wait(150)
    offer(stage, bot, orders, 3)
    assert (len(stage.server.log.placements), stage.server.log.refusals) == (15, [])


@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
@pytest.mark.parametrize("mode", [m.GameMode.SURVIVAL, m.GameMode.CREATIVE])
def test_what_a_vetoed_change_of_item_placed_is_taken_back(mode, version):
    colours = ("red", "blue", "lime", "pink", "gray", "cyan", "black", "white", "brown")
    hotbar = [ItemStack(f"{colour}_wool") for colour in colours]
    stage, bot, _ = scene(*hotbar, ItemStack("sponge"), version=version, mode=mode, banned_items=("sponge",))
    for cell in (CELL, CELL.offset(0, 0, 1)):
        with pytest.raises(PlacementRefused):
            stage.drive(bot, lambda body, cell=cell: body.place(cell, "sponge"))
        assert stage.world.block_at(cell).is_air
    assert len(stage.server.log.placements) == 1
    stage.drive(bot, lambda body: body.place(CELL, "blue_wool"))
    assert stage.world.block_at(CELL).name == "blue_wool"


@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
@pytest.mark.parametrize(
    ("kind", "scale", "at", "is_in_the_way"),
    [
        ("armor_stand", 1, Vec3(2.5, 64, 0.5), True),
        ("armor_stand", 0, Vec3(2.5, 64.5, 0.5), False),
        # A slime is 0.52 wide for each step of its size.
        ("slime", 1, Vec3(3.5, 64, 0.5), False),
        ("slime", 4, Vec3(3.9, 64, 0.5), True),
        ("zombie", 1, Vec3(3.2, 64, 0.5), True),
        ("zombie", 0.5, Vec3(3.2, 64, 0.5), False),
    ],
)
def test_an_entitys_size_follows_its_metadata(version, kind, scale, at, is_in_the_way):
    stage, bot, _ = scene(ItemStack("stone"), version=version)
    stage.server.spawn_mob(kind, at, scale=scale)
    stage.wait(0.5)
    result = stage.drive(bot, lambda body: body.hands.carry_out(order_for(bot, CELL, "stone")))
    assert result.detail == (kind if is_in_the_way else "")
    assert stage.world.block_at(CELL).is_air == is_in_the_way
    assert stage.server.log.refusals == []
