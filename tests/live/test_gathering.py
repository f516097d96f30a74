"""From a standing tree to a build, on a server that other people wrote."""

from collections import Counter

from hodman_features.schematics import write_litematic
from hodman_protocol.geometry import BlockPos, Box
from tests.support.homestead import row
from tests.support.talk import schematic_of
from tests.support.trees import plant_oak

PORCH = row("oak_planks", "oak_planks", "oak_stairs[facing=east]", "oak_slab")
# Two more than the hands reach from the ground.
HEIGHT = 9


def test_a_tree_is_climbed_felled_replanted_and_built_with(minestom, hodman, home):
    server = minestom("1.21.11", mode="survival")
    root, origin = BlockPos(-4, server.ground, 4), BlockPos(4, server.ground, 2)
    around = Box(root.offset(-8, 0, -10), origin.offset(10, 14, 10))
    plant_oak(server, root, HEIGHT)
    (home / "schematics").mkdir(parents=True, exist_ok=True)
    write_litematic(schematic_of(PORCH), home / "schematics" / "porch.litematic")
    bot = hodman("run", server.address, "--owner", "Owner")
    server.wait_for_player("Hodman")
    # Leaves drop no saplings here. The axe saves half a minute.
    server.set_inventory("Hodman", {"diamond_axe": 1, "oak_sapling": 1})
    bot.wait_for_line("Obeying Owner")

    for line, reply in (
        (f"area {root.offset(-4, 0, -4)} {root.offset(4, 12, 4)}", "9x13x9"),
        ("area gather", f"about {HEIGHT} oak_log"),
        ("load porch", "4 blocks"),
        (f"at {origin}", "Box"),
        ("build", "I will gather"),
    ):
        bot.type(line)
        bot.wait_for_line(reply)
    ending = bot.wait_for_line(r"(Done|Finished|Waiting|Stopped)\W", timeout=120)

    assert "Done. 4/4" in ending
    standing = {
        cell: state.name for cell, state in server.blocks(around).items() if state.name != "oak_leaves"
    }
    built = {origin.offset(*cell): block.partition("[")[0] for cell, block in PORCH.items()}
    assert standing == {root: "oak_sapling", **built}
    census = server.census()
    in_planks = {"oak_log": 4, "oak_planks": 1, "oak_stairs": 1.5, "oak_slab": 0.5, "crafting_table": 4}
    wood = census.total + Counter(built.values())
    assert sum(wood[item] * planks for item, planks in in_planks.items()) == 4 * HEIGHT
    assert not census.ground
    assert not any(click.on_air or click.distance > 5.5 for click in server.clicks())
