"""Plugins and scripts, on a server that other people wrote."""

import sys

from hodman_protocol.geometry import BlockPos, Box
from tests.support.examples import example_files


def test_the_farmer_reaps_and_sows_on_minestom(minestom, join, hodman, home):
    server = minestom(mode="survival")
    field = Box.sized(BlockPos(5, server.ground, 3), (3, 1, 2))
    server.set_blocks({cell.offset(0, -1, 0): "farmland[moisture=7]" for cell in field})
    server.fill(field, "wheat[age=7]")
    (home / "features").mkdir(parents=True)
    (home / "features" / "farmer.py").write_text(example_files()["farmer.py"], encoding="utf-8")
    owner = join(server.port, "Owner")
    hodman("run", server.address, "--owner", "Owner").wait_for_line(r"pair \d+")
    server.wait_for_player("Hodman")
    owner.whisper("Hodman", "goto 2 -60 2")
    owner.wait_for_message("At 2")

    owner.whisper("Hodman", "harvest")
    owner.wait_for_message("I have 6 wheat")

    assert server.inventory("Hodman")["wheat"] == 6
    assert {at: str(block) for at, block in server.blocks(field).items()} == dict.fromkeys(
        field, "wheat[age=0]"
    )


def test_a_script_takes_crafts_and_stores_on_minestom(minestom, hodman):
    server = minestom(mode="survival")
    chest = BlockPos(6, server.ground, 2)
    server.set_chest(chest, {"oak_log": 3})
    server.set_block((-5, server.ground, 0), "crafting_table")
    script = f"""
from hodman import Bot

async def work(body):
    async with body.open({tuple(chest)}) as chest:
        await chest.take("oak_log", 2)
    await body.craft("chest", 1)
    async with body.open({tuple(chest)}) as chest:
        await chest.put("chest", 1)

Bot("{server.address}").run(lambda bot: bot.perform(work))
"""

    assert hodman(program=(sys.executable, "-c", script)).wait() == 0
    assert server.chest(chest) == {"oak_log": 1, "chest": 1}
