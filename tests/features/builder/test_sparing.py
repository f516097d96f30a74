"""What clearing leaves, by hand and by command, and where temporary blocks do not go."""

import pytest

from hodman import BlockPos, BlockState, Box
from hodman_features.builder.plan.supports import SupportFinder
from hodman_features.practice import Rules
from tests.support.talk import Talk
from tests.support.works import Works

ROW = Box(BlockPos(10, 64, 10), BlockPos(13, 64, 10))


def names(talk):
    return [talk.world.block_at(cell).name for cell in ROW]


def clear(talk, command):
    talk.wait(0.5)
    talk.tell("load row", "at 10 64 10", "set obstacles clear", command, "yes")
    return talk.ending()


def talking(**options):
    talk = Talk({"row": {(x, 0, 0): "bricks" for x in range(4)}}, rules=Rules(ops=("Hodman",)), **options)
    talk.world.fill(ROW, "stone")
    return talk


@pytest.mark.parametrize("command", ["build", "override"])
def test_a_bed_stays_on_a_version_where_it_has_no_block_entity(command):
    talk = talking(version="26.2")
    talk.world.set_block(ROW.low, "red_bed[facing=east,part=foot]")
    talk.world.set_block(ROW.low.offset(1, 0, 0), "red_bed[facing=east,part=head]")

    assert "2 protected" in clear(talk, command)
    assert names(talk) == ["red_bed", "red_bed", "bricks", "bricks"]


def test_override_leaves_the_block_that_a_frame_hangs_on():
    talk = talking()
    talk.server.spawn_mob("item_frame", BlockPos(11, 64, 11))

    assert "1 blocked by an item frame" in clear(talk, "override")
    assert names(talk) == ["bricks", "stone", "bricks", "bricks"]


@pytest.mark.parametrize(
    ("water", "pool", "has_cane", "is_used"),
    [
        ("water", 3, False, True),
        ("water", 1, False, False),
        ("water", 3, True, False),
        ("water[level=2]", 3, False, False),
    ],
    ids=["pond", "lone source", "sugar cane", "stream"],
)
def test_a_temporary_block_goes_only_into_water_that_closes_behind_it(water, pool, has_cane, is_used):
    works = Works({(0, 0, 0): "bricks"})
    world, cell = works.bot.world, BlockPos(0, 63, 0)
    for wet in Box.sized(cell.offset(0, 0, -(pool // 2)), (pool, 1, pool)):
        world.set_block(wet, BlockState.parse(water))
    if has_cane:
        world.set_block(cell.offset(-1, 1, 0), BlockState("sugar_cane"))
    finder = SupportFinder(world, works.job().state.blueprint, lambda _: False, ())

    assert works.run(works.bot.runtime.work(finder.row([cell]))) == ([(cell, True)] if is_used else None)


@pytest.mark.parametrize(
    ("around", "is_used"),
    [
        pytest.param({}, True, id="open ground"),
        pytest.param({(0, -1, 0): "air", (0, -2, 0): "air", (0, -3, 0): "hopper"}, True, id="with a ledge"),
        pytest.param(
            dict.fromkeys(Box(BlockPos(-1, -6, -1), BlockPos(1, -1, 1)), "air") | {(0, -7, 0): "hopper"},
            False,
            id="with no ledge",
        ),
    ],
)
def test_in_survival_a_temporary_block_goes_only_where_its_drop_can_be_had(around, is_used):
    works = Works({(0, 0, 0): "bricks"})
    world, cell = works.bot.world, BlockPos(5, 64, -5)
    ground = dict.fromkeys(Box(BlockPos(-2, -8, -2), BlockPos(2, -1, 2)), "stone")
    for step, block in (ground | {(1, 0, 0): "stone"} | around).items():
        world.set_block(cell.offset(*step), BlockState.parse(block))
    finder = SupportFinder(world, works.job().state.blueprint, lambda _: False, (), drops=True)

    assert works.run(works.bot.runtime.work(finder.row([cell]))) == ([(cell, True)] if is_used else None)


@pytest.mark.parametrize(("end", "is_used"), [("stone", True), ("hopper", False)])
def test_no_water_is_poured_against_a_temporary_block_whose_drop_it_would_wash_into_a_hopper(end, is_used):
    works = Works({(0, 0, 0): "bricks"})
    world, cell = works.bot.world, BlockPos(5, 64, -5)
    for x in range(-2, 6):
        for z in (-1, 1) if -2 < x < 5 else (0,):
            world.set_block(cell.offset(x, 0, z), BlockState("stone"))
    world.set_block(cell.offset(4, -1, 0), BlockState(end))
    pour = {cell.offset(-1, 0, 0): world.registry.state_id(BlockState("water"))}
    finder = SupportFinder(world, works.job().state.blueprint, lambda _: False, (), drops=True, serves=pour)

    assert works.run(works.bot.runtime.work(finder.row([cell]))) == ([(cell, True)] if is_used else None)
