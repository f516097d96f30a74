"""Which strokes of a piston a click may cause."""

import pytest

from hodman import BlockState
from hodman.foresight import Foresight
from hodman_features.builder.plan.dormancy import spoilers
from tests.support.works import ORIGIN, Works


@pytest.mark.parametrize(("beside", "is_spoiler"), [("air", False), ("dirt", True)])
def test_a_stroke_that_the_file_wants_waits_while_scaffolding_sticks_to_its_slime(beside, is_spoiler):
    blocks = {(0, 1, 0): "sticky_piston[facing=east,extended=true]", (0, 0, 0): "redstone_block"}
    blocks |= {(1, 1, 0): "piston_head[facing=east,type=sticky]", (2, 1, 0): "slime_block", (2, 1, 1): "air"}
    there = {(0, 1, 0): "sticky_piston[facing=east]", (1, 1, 0): "slime_block", (1, 1, 1): beside}
    works = Works(blocks, there=there)
    works.ledger.add_scaffold(ORIGIN.offset(1, 1, 1), BlockState("dirt"))
    world = works.bot.world

    forecast = Foresight(world).place({ORIGIN: world.registry.state_id(BlockState("redstone_block"))})

    assert spoilers(works.job().state, world, forecast) == [ORIGIN.offset(0, 1, 0)] * is_spoiler
