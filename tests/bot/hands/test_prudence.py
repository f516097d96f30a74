"""A plugin's verbs ask what would follow."""

import pytest

from hodman import BlockPos, CannotPlace, Priority
from hodman_features.practice import Rules
from hodman_protocol.messages import GameMode
from tests.support.stage import Stage

CELL = BlockPos(4, 64, 0)


def attempt(there, deed):
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=2))
    for at, block in there.items():
        stage.world.set_block(CELL.offset(*at), block)
    for item in ("diamond_pickaxe", "tnt", "lava_bucket", "water_bucket", "oak_slab", "lever"):
        stage.server.player("Hodman").give(item)
    bot = stage.join()

    async def act():
        async with bot.control(Priority.COMMAND) as body:
            await deed(body)

    return stage, act


@pytest.mark.parametrize(
    ("there", "deed", "harm"),
    [
        ({(0, 0, 0): "stone", (0, 1, 0): "lava"}, lambda body: body.dig(CELL), "let lava run"),
        ({(0, 0, 0): "ice"}, lambda body: body.dig(CELL), "let water run"),
        ({(1, 0, 0): "redstone_block"}, lambda body: body.place(CELL, "tnt"), "light the tnt"),
        ({}, lambda body: body.place(CELL, "lava"), "let lava run"),
        ({(2, 0, 0): "torch"}, lambda body: body.place(CELL, "water"), "break the torch"),
        (
            {(2, 0, 0): "torch"},
            lambda body: body.place(CELL, "oak_slab[waterlogged=true]"),
            "break the torch",
        ),
        (
            {(0, -1, 0): "tnt"},
            lambda body: body.place(CELL, "lever[face=floor,powered=true]"),
            "light the tnt",
        ),
        ({(0, 0, 0): "lever[face=floor]", (0, -1, 0): "tnt"}, lambda body: body.use(CELL), "light the tnt"),
    ],
)
def test_a_harmful_deed_is_refused_with_its_cause(there, deed, harm):
    stage, act = attempt(there, deed)
    before = stage.world.snapshot()

    with pytest.raises(CannotPlace, match=harm):
        stage.run(act())
    assert stage.world.changed_since(before) == {}


def test_anyway_does_it_regardless():
    stage, act = attempt({(0, 0, 0): "ice"}, lambda body: body.dig(CELL, anyway=True))
    stage.run(act())

    assert stage.world.block_at(CELL).name == "water"


def test_it_stands_where_it_catches_a_drop_over_a_hopper():
    there = {(0, 0, 0): "diamond_ore", (0, -1, 0): "air", (0, -2, 0): "air", (0, -3, 0): "hopper"}
    stage, act = attempt(there, lambda body: body.dig(CELL))
    stage.run(act())
    stage.clock.advance(2)

    assert stage.server.player("Hodman").items()["diamond"] == 1
