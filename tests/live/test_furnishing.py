"""Contents, a frame and an armour stand on Minestom, read back from that server."""

from hodman_features.schematics import Contents, Figure, Furnishings, Schematic, write_litematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.items import ItemStack
from tests.support.furnished import hanging


def test_a_barrel_is_filled_a_frame_hung_and_a_stand_dressed(minestom, hodman, tmp_path):
    blocks = {(0, 0, 0): "barrel[facing=up]", (2, 0, 0): "stone", (4, 1, 2): "air"}
    slots = (None, ItemStack("stick", 4, custom_name="filter"), ItemStack("potion", potion="long_weakness"))
    figures = (
        hanging("item_frame", (2, 0, 1), "south", slots=(ItemStack("clock"),), turn=3),
        Figure("armor_stand", Vec3(4.5, 0.0, 2.5), 90.0, slots=(None, None, ItemStack("iron_boots"))),
    )
    schematic = Schematic.from_blocks(
        {BlockPos(*at): BlockState.parse(text) for at, text in blocks.items()},
        furnishings=Furnishings({BlockPos(0, 0, 0): Contents(slots)}, figures),
    )
    write_litematic(schematic, path := tmp_path / "room.litematic")
    server = minestom()
    y = server.ground

    run = hodman("build", path, "--server", server.address, "--at", 3, y, 3, "--contents", "all", "--json")

    report = run.report()
    assert (run.wait(), report.get("to_do")) == (0, None)
    assert report["contents"] == report["entities"] == {"wanted": 2, "correct": 2}
    assert server.chest((3, y, 3)) == {"stick": 4, "potion": 1}
    assert sorted(server.call("furniture"), key=lambda each: each["at"]) == [
        {"at": [5, y, 4], "item": "clock", "turn": 3, "facing": "SOUTH"},
        {"at": [7, y, 5], "worn": ["iron_boots", "air", "air", "air"], "yaw": 90},
    ]
