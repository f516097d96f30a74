"""Somebody else's client plays on the practice server: what is legal for it must not be refused."""

import pytest
import pytest_twisted
from twisted.internet.threads import deferToThread

from hodman_features.practice import PracticeServer, Rules
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.messages import GameMode
from hodman_protocol.versions import version_named

# It steps onto a slab, jumps onto a block and falls off again.
RUN = """
await bot.look(Math.PI, 0, true)
for (const key of ['forward', 'sprint', 'jump']) bot.setControlState(key, true)
await bot.waitForTicks(65)
bot.clearControlStates()
await bot.waitForTicks(15)
"""
WORK = """
const item = name => bot.registry.itemsByName[name].id
const chest = await bot.openContainer(bot.blockAt(vec([2, 64, 0])))
await chest.withdraw(item('oak_log'), null, 2)
chest.close()
await bot.craft(bot.recipesFor(item('oak_planks'))[0], 2)
await bot.craft(bot.recipesFor(item('oak_stairs'), null, 1, true)[0], 1, bot.blockAt(vec([-2, 64, 0])))
await bot.equip(item('oak_stairs'), 'hand')
await bot.lookAt(vec([0.5, 64, -1.5]), true)
await bot.waitForTicks(3)
await bot.placeBlock(bot.blockAt(vec([0, 63, -2])), vec([0, 1, 0]))
await bot.lookAt(vec([1.5, 64.5, 1.5]), true)
await bot.waitForTicks(3)
await bot.dig(bot.blockAt(vec([1, 64, 1])), true)
await bot.waitForTicks(10)
"""


@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
@pytest_twisted.ensureDeferred
async def test_mineflayer_plays_in_survival(join, version):
    from twisted.internet import reactor

    # Its clicks name the middle of a block, not a point on a face, so only its moves can meet the anti-cheat.
    rules = Rules(game_mode=GameMode.SURVIVAL, view_distance=2, anti_cheat=False)
    server = PracticeServer(version_named(version), reactor, rules=rules)
    world = server.world
    world.stock(BlockPos(2, 64, 0), {"oak_log": 5})
    world.set_block(BlockPos(-2, 64, 0), "crafting_table")
    world.set_block(BlockPos(1, 64, 1), "dirt")
    world.set_block(BlockPos(0, 64, 3), "oak_slab")
    world.fill(Box(BlockPos(0, 64, 6), BlockPos(0, 64, 8)), "stone")
    world.fill(Box(BlockPos(-2, 64, 14), BlockPos(2, 67, 14)), "oak_fence")
    port = reactor.listenTCP(0, server.factory, interface="127.0.0.1")
    server.start()
    try:
        guest = await deferToThread(join, port.getHost().port, "Guest", version=version)
        await deferToThread(guest.evaluate, WORK)
        server.change_rules(anti_cheat=True)
        await deferToThread(guest.evaluate, RUN)
        seen = await deferToThread(guest.inventory)
    finally:
        server.stop()
        await port.stopListening()

    player = server.players["Guest"]
    assert server.log.refusals + server.log.setbacks + server.log.kicks == []
    assert world.block_at(BlockPos(0, 64, -2))["facing"] == "north"
    assert server.census() == {"oak_log": 3, "oak_planks": 2, "oak_stairs": 3, "dirt": 1}
    assert seen == player.items()
    assert player.position.z == pytest.approx(14.375 - 0.3)
