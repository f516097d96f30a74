"""A server that finds a dig finished too early breaks the block later, with whatever is then in the hand."""

import pytest

from hodman import BlockPos, ItemStack, Vec3
from hodman.body.orders import Order
from hodman_features.practice import Rules
from hodman_protocol.messages import GameMode
from tests.support.stage import Stage

BRICKS, LOGS = BlockPos(2, 65, 0), [BlockPos(0, y, 2) for y in (64, 65, 66)]


@pytest.mark.slow
@pytest.mark.parametrize("mishap", ["a lag spike", "a jump"])
@pytest.mark.parametrize("tick", range(1, 14, 2))
def test_bricks_drop_though_an_axe_is_needed_next(mishap, tick):
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=2), latency=0.04)
    player = stage.server.player("Hodman")
    for tool in ("iron_pickaxe", "iron_axe"):
        player.give(ItemStack(tool))
    for cell, block in {BRICKS: "bricks", **dict.fromkeys(LOGS, "oak_log")}.items():
        stage.world.set_block(cell, block)
    bot = stage.join()

    async def dig(body):
        body.hands.offer(Order(cell, None) for cell in (BRICKS, *LOGS))
        await bot.runtime.ticks(tick)
        if mishap == "a jump":
            player.session.motion.push(Vec3(0, 0.42, 0))
        else:
            stage.server.stall(0.9)
        await bot.sleep(20)

    stage.drive(bot, dig)

    assert stage.world.block_at(BRICKS).is_air and stage.server.census()["bricks"] == 1
