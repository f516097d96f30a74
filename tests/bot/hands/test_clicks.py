"""Pace, confirmation, refusals and digging."""

from collections import Counter
from itertools import cycle

import pytest

from hodman.body.orders import CannotPlace, Order, Outcome, OutOfReach, PlacementRefused
from hodman.config import Settings
from hodman.placement import Hindrance, Plan
from hodman_features.practice import Faults, Rules
from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.messages import Attribute, ChunkData, GameMode
from tests.support.placing import order_for, place
from tests.support.stage import Stage

CELL = BlockPos(2, 64, 0)
# All in reach and in sight from over its middle, in any order.
PATCH = Box(BlockPos(-3, 64, -3), BlockPos(3, 64, 3))


def hovering(pace="normal", *, latency=0.05, **rules):
    settings = Settings()
    settings.build.pace = pace
    stage = Stage(rules=Rules(**rules), latency=latency)
    bot = stage.join(settings=settings)
    stage.drive(bot, lambda body: body.walk_to(BlockPos(0, 65, 0)))
    stage.wait(1)
    return stage, bot


def work(stage, bot, orders):
    """Offer each order until it is right or has failed three times. Gives the count of each outcome."""
    outcomes, failures = Counter(), Counter()

    async def offer(body):
        left = list(orders)
        while left:
            body.hands.offer(left)
            await bot.runtime.ticks()
            for result in body.hands.take_results():
                outcomes[result.outcome] += 1
                failures[result.order] += result.outcome not in (Outcome.PROGRESSED, Outcome.DROPPED)
                if result.outcome is Outcome.RIGHT or failures[result.order] == 3:
                    left.remove(result.order)

    stage.drive(bot, offer, timeout=120)
    return outcomes


def carpets(bot):
    """From the outside in, so that none that is in flight hides another's floor."""
    cells = sorted(PATCH, key=lambda cell: -(cell.x**2 + cell.z**2))
    return [order_for(bot, cell, "white_carpet") for cell in cells]


def blocks_a_second(stage):
    ticks = [entry.tick for entry in stage.server.log.placements]
    return (len(ticks) - 1) / (ticks[-1] - ticks[0]) * stage.server.rules.tick_rate


@pytest.mark.parametrize(("pace", "least", "most"), [("careful", 4.9, 5.1), ("normal", 19.5, 20.5)])
def test_the_pace_holds_at_a_round_trip_of_100_ms(pace, least, most):
    stage, bot = hovering(pace)
    assert work(stage, bot, carpets(bot)) == {Outcome.RIGHT: 49}
    assert least <= blocks_a_second(stage) <= most
    assert stage.server.log.refusals == []


def test_max_places_several_a_tick_where_the_server_allows_it():
    stage, bot = hovering("max", click_limit=None, anti_cheat=False)
    assert work(stage, bot, carpets(bot)) == {Outcome.RIGHT: 49}
    assert blocks_a_second(stage) > 120


def test_max_settles_just_under_a_click_limit():
    stage, bot = hovering("max", anti_cheat=False)
    assert work(stage, bot, carpets(bot))[Outcome.DROPPED] > 0
    stage.world.fill(PATCH, "air")
    stage.wait(1)
    stage.server.log.clear()
    assert work(stage, bot, carpets(bot)) == {Outcome.RIGHT: 49}
    assert 26 <= blocks_a_second(stage) <= 30


def test_max_goes_back_to_aiming_where_an_anti_cheat_demands_it():
    stage, bot = hovering("max", click_limit=None)
    assert work(stage, bot, carpets(bot)).keys() == {Outcome.RIGHT, Outcome.DROPPED}
    stage.world.fill(PATCH, "air")
    stage.wait(1)
    assert work(stage, bot, carpets(bot)) == {Outcome.RIGHT: 49}


def test_a_slow_server_gets_fewer_clicks():
    stage, bot = hovering(tick_rate=10)
    stage.wait(10)
    assert work(stage, bot, carpets(bot)) == {Outcome.RIGHT: 49}
    assert blocks_a_second(stage) < 11.5


def test_blocks_are_confirmed_without_any_ack():
    stage, bot = hovering(faults=Faults(lost_acks=1.0))
    assert work(stage, bot, carpets(bot)) == {Outcome.RIGHT: 49}


def test_an_ack_is_not_success_and_a_refusal_is_known_at_once():
    stage, bot = hovering(protected=(PATCH.grown(1),))
    started = stage.clock.seconds()
    with pytest.raises(PlacementRefused, match="would not let me place stone at 2 64 0"):
        stage.drive(bot, lambda body: body.hands.place(CELL, "stone"))
    assert stage.clock.seconds() - started < 0.6


def test_a_click_that_gets_no_answer_times_out():
    stage, bot = hovering(faults=Faults(dropped_clicks=1.0, lost_acks=1.0))
    assert work(stage, bot, [order_for(bot, CELL, "stone")]) == {Outcome.TIMED_OUT: 3}


def test_a_dig_is_not_taken_on_trust_from_a_server_that_acks():
    stage, bot = hovering()
    place(stage, bot, CELL, "stone")
    stage.server.change_rules(faults=Faults(dropped_clicks=1.0, lost_acks=1.0), protected=(PATCH,))
    assert Outcome.RIGHT not in work(stage, bot, [Order(CELL, None)])
    assert bot.world.block_at(CELL).name == "stone"


def test_a_stall_does_not_make_a_second_slab_merge_or_a_repeater_overshoot():
    stage, bot = hovering()
    stage.world.set_block(CELL.offset(0, 0, 1), "repeater")
    stage.wait(2)
    stage.server.stall(6)
    orders = [order_for(bot, CELL, "oak_slab"), order_for(bot, CELL.offset(0, 0, 1), "repeater[delay=2]")]
    assert work(stage, bot, orders) == {Outcome.RIGHT: 2}
    stage.wait(1)
    assert (len(stage.server.log.placements), len(stage.server.log.uses)) == (1, 1)


def test_a_piston_spoilt_by_a_lag_spike_is_placed_again_and_not_blamed_on_the_rule():
    stage, bot = hovering()
    place(stage, bot, (-4, 64, 0), "stone")
    stage.server.stall(1)
    place(stage, bot, (4, 64, 0), "piston[facing=west]")
    assert stage.world.block_at(BlockPos(4, 64, 0))["facing"] == "west"
    assert [entry.block.name for entry in stage.server.log.breaks] == ["piston"]

    async def notes(body):
        return body.hands.solver.lessons.notes

    assert stage.drive(bot, notes) == []


def test_a_mob_in_the_cell_is_named_and_nothing_is_sent():
    stage, bot = hovering()
    stage.server.spawn_mob("cow", CELL)
    stage.wait(0.5)
    with pytest.raises(CannotPlace, match="a cow is in the way"):
        stage.drive(bot, lambda body: body.hands.place(CELL, "stone"))
    assert stage.server.log.refusals == []


def test_the_hands_alone_do_not_stretch():
    stage, bot = hovering()
    with pytest.raises(OutOfReach):
        stage.drive(bot, lambda body: body.hands.place(BlockPos(9, 64, 0), "stone"))
    with pytest.raises(CannotPlace, match="height of the world"):
        stage.drive(bot, lambda body: body.hands.place(BlockPos(0, 400, 0), "stone"))


def test_cells_that_are_kept_clear_get_no_block_and_the_ledger_hears_first():
    stage, bot = hovering()
    heard = []

    async def offer(body):
        body.hands.keep_clear = {CELL}
        body.hands.before_click = lambda order, _: heard.append((order.position, len(body.hands.in_flight)))
        body.hands.offer([order_for(bot, CELL, "stone"), order_for(bot, (-2, 64, 0), "stone")])
        await bot.runtime.sleep(1)

    stage.drive(bot, offer)
    assert heard == [((-2, 64, 0), 0)]
    assert [entry.position for entry in stage.server.log.placements] == [(-2, 64, 0)]


def test_in_survival_it_never_clicks_with_a_stack_that_its_last_clicks_used_up():
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL), latency=0.1)
    stage.server.player("Hodman").give("white_carpet", 5)
    bot = stage.join()
    outcomes = work(stage, bot, [order_for(bot, (2, 64, z), "white_carpet") for z in range(-3, 3)])
    assert outcomes == {Outcome.RIGHT: 5, Outcome.NO_ITEM: 3}
    assert stage.server.log.refusals == []


@pytest.mark.parametrize(("block", "ticks"), [("dirt", 15), ("oak_planks", 60), ("poppy", 0)])
def test_in_survival_a_dig_takes_its_true_time(block, ticks):
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL))
    stage.world.set_block(CELL, block)
    bot = stage.join()
    started = stage.server.ticks
    assert work(stage, bot, [Order(CELL, None)]) == {Outcome.RIGHT: 1}
    (broken,) = stage.server.log.breaks
    assert ticks <= broken.tick - started <= ticks + 4
    assert stage.server.log.refusals == []


def test_a_dig_is_abandoned_when_the_bot_is_moved_away():
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL))
    stage.world.set_block(CELL, "oak_log")
    bot = stage.join()
    stage.clock.callLater(1, stage.server.players["Hodman"].teleport, Vec3(20.5, 64, 0.5))
    with pytest.raises(OutOfReach):
        stage.drive(bot, lambda body: body.hands.dig(CELL))
    stage.wait(10)
    assert stage.world.block_at(CELL).name == "oak_log"


def test_a_dig_that_makes_no_headway_is_given_up():
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL))
    stage.world.set_block(CELL, "dirt")
    bot = stage.join()
    bot.me.attributes["block_break_speed"] = Attribute(0.0)
    with pytest.raises(PlacementRefused, match="would not let me dig"):
        stage.drive(bot, lambda body: body.hands.dig(CELL), timeout=30)


def test_a_dig_whose_block_keeps_going_out_of_sight_ends():
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL))
    stage.world.set_block(CELL, "oak_log")
    bot, screen = stage.join(), Box(CELL.offset(-1, 0, -2), CELL.offset(-1, 2, 2))

    async def blink():
        for block in cycle(("stone", "air")):
            await bot.sleep(0.4)
            stage.world.fill(screen, block)

    bot.spawn(blink())
    with pytest.raises(OutOfReach):
        stage.drive(bot, lambda body: body.hands.dig(CELL), timeout=30)


def test_a_plan_does_not_outlast_its_chunk():
    stage = Stage()
    bot = stage.join()
    order = order_for(bot, CELL, "stone")

    async def plan_twice(body):
        assert isinstance(body.hands.plan_for(order), Plan)
        bot.world.load_chunk(ChunkData(CELL.chunk, []))
        return body.hands.plan_for(order)

    assert stage.drive(bot, plan_twice) is Hindrance.NO_FACE


def test_using_thin_air_says_that_nothing_is_there():
    stage = Stage()
    with pytest.raises(CannotPlace, match="use the block at 2 64 0: there is nothing to click"):
        stage.drive(stage.join(), lambda body: body.hands.use(CELL))


def test_use_flips_a_lever_once():
    stage = Stage(latency=0.1)
    bot = stage.join()
    place(stage, bot, CELL, "lever[face=floor,facing=east]")
    stage.drive(bot, lambda body: body.hands.use(CELL))
    assert stage.world.block_at(CELL)["powered"] == "true"
