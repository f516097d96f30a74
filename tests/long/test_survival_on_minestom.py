from collections import Counter

from hodman_features.schematics import adapt, bill, cost, read_schematic
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import version_named
from tests.live.rigs.fixtures import *  # noqa: F403
from tests.live.rigs.process import wait_until
from tests.support.shared import shared_path

# In half planks.
WOOD = {"birch_log": 8, "birch_planks": 2, "birch_stairs": 3, "birch_slab": 1}


def in_wood(items):
    return Counter({item: count for item, count in items.items() if item not in WOOD}) + Counter(
        wood=sum(items[item] * worth for item, worth in WOOD.items())
    )


def test_a_cottage_is_built_from_logs_and_resumed_after_a_kill(minestom, hodman):
    file, registry = shared_path("schematics/green-cottage-v3.schem"), registry_for(version_named("1.21.11"))
    schematic = adapt(read_schematic(file), registry)
    server = minestom("1.21.11", mode="survival")
    origin = BlockPos(6, server.ground, 6)
    around = Box(origin.offset(-12, 0, -12), origin.offset(30, 20, 24))
    chests = [BlockPos(x, server.ground, -2) for x in (2, 4)]
    materials = Counter({item: n for item, n in bill(schematic, registry).items() if item not in WOOD})
    # Minestom turns campfires the other way, so the first one is dug up again and leaves charcoal.
    server.set_chest(chests[0], materials + Counter(campfire=1))
    tools = dict.fromkeys(("iron_pickaxe", "iron_axe", "iron_shovel"), 1)
    server.set_chest(chests[1], {"birch_log": 80, "dirt": 128, "bread": 16, "diamond": 5, **tools})
    server.set_block(BlockPos(6, server.ground, -2), "crafting_table")
    before, furniture = server.census().total, server.blocks(around)
    command = ["build", file, "--server", server.address, "--at", *origin, "--wait", 0, "--json"]
    command += [word for chest in chests for word in ("--chest", *chest)]

    first = hodman(*command)
    wait_until(
        lambda: len(server.blocks(around)) > schematic.block_count // 2, timeout=600, what=lambda: first.log
    )
    first.kill()
    wait_until(lambda: not server.players())
    report = hodman(*command).report(timeout=1200)
    print(report)

    standing = {cell: state for cell, state in server.blocks(around).items() if cell not in furniture}
    wanted = {
        origin.offset(*cell): state.name
        for cell in Box.sized(BlockPos(0, 0, 0), schematic.size)
        if (state := schematic.block_at(cell)) and not state.is_air
    }
    assert {cell: state.name for cell, state in standing.items()} == wanted
    assert (report["state"], report["correct"], report["scaffold_left"]) == ("done", 627, 0)
    census = server.census()
    used = sum((Counter(cost(state, registry)) for state in standing.values()), Counter())
    redone = report["misplaced"]
    assert in_wood(census.total + used + Counter(campfire=redone)) == in_wood(
        before + Counter(charcoal=2 * redone)
    )
    # It keeps a weapon and food for the night.
    assert census.players.keys() <= {"iron_axe", "bread"} and census.ground.keys() <= {"dirt"}
    assert not census.ground or f"I could not pick up {census.ground['dirt']} dirt." in report["notes"]
