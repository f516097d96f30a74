"""Schematic files with contents and entities, in each format and each era's spelling."""

from nbtlib import Byte, IntArray, Short

from tests.support import schematic_files as files

SIZE = (4, 4, 3)
CELLS = ["hopper[facing=east]", "oak_sign", "white_banner", "rail", *["air"] * 44]
TAGGED = [
    {"Slot": Byte(1), "id": "stick", "Count": Byte(4), "tag": {"display": {"Name": '{"text":"filter"}'}}},
    {
        "Slot": Byte(2),
        "id": "potion",
        "Count": Byte(1),
        "tag": {"Potion": "minecraft:water", "RepairCost": 0},
    },
    {
        "Slot": Byte(3),
        "id": "shulker_box",
        "Count": Byte(1),
        "tag": {"BlockEntityTag": {"Items": [{"Slot": Byte(1), "id": "dirt", "Count": Byte(9)}]}},
    },
]
WITH_COMPONENTS = [
    {"Slot": Byte(1), "id": "stick", "count": 4, "components": {"minecraft:custom_name": "filter"}},
    {"Slot": Byte(2), "id": "potion", "components": {"potion_contents": {"potion": "minecraft:water"}}},
    {
        "Slot": Byte(3),
        "id": "shulker_box",
        "components": {"container": [{"slot": 1, "item": {"id": "dirt", "count": 9}}]},
    },
]
ENTITIES = [
    (
        (3.5, 1.5, 0.03125),
        {"id": "item_frame", "Facing": Byte(3), "Item": {"id": "clock"}, "ItemRotation": 5},
    ),
    # Two by two, facing south: it covers x 0 and 1, and y 2 and 3.
    ((1.0, 3.0, 0.03125), {"id": "painting", "facing": Byte(0), "variant": "minecraft:wither"}),
    (
        (2.5, 0.0, 2.5),
        {"id": "armor_stand", "Rotation": [45.0, 0.0], "equipment": {"head": {"id": "pumpkin"}}},
    ),
    ((3.5, 0.0625, 0.5), {"id": "hopper_minecart", "Items": TAGGED, "Passengers": [{"id": "villager"}]}),
    ((0.7, 0.0, 2.2), {"id": "chest_boat", "Type": "birch"}),
    ((1.5, 1.0, 1.5), {"id": "bat"}),
]


def roots(items=TAGGED):
    held = [
        ((0, 0, 0), {"Items": items}),
        ((1, 0, 0), {"front_text": {"messages": ['"a"'], "color": "red", "has_glowing_text": Byte(1)}}),
        ((2, 0, 0), {"Patterns": [{"Pattern": "cre", "Color": 11}]}),
    ]

    def listed(dx, dy, dz):
        return [{"Pos": [x + dx, y + dy, z + dz]} | data for (x, y, z), data in ENTITIES]

    tiles = [files.xyz(at) | data for at, data in held]
    # With a negative size the corner is the highest cell, and entities count from there.
    region = files.region((-4, 4, -3), CELLS, at=(9, 0, 9), TileEntities=tiles, Entities=listed(-3, 0, -2))
    wrapped = [{"Pos": list(at), "Id": data["id"], "Data": data} for at, data in ENTITIES]
    return {
        "litematic": files.litematic(region),
        "sponge 2": files.sponge(
            SIZE, CELLS, entities=held, Entities=listed(100, 64, -50), Offset=IntArray([100, 64, -50])
        ),
        "sponge 3": files.sponge(SIZE, CELLS, version=3, entities=held, Entities=wrapped),
        "structure": files.structure(SIZE, CELLS, entities=held)
        | {"entities": [{"pos": list(at), "nbt": data} for at, data in ENTITIES]},
    }


def machine(respelt=str):
    """A row of the blocks that decide which containers are filled, and items with every kind of data."""
    cells = [
        *("comparator[facing=east]", "chest[facing=north,type=left]", "chest[facing=north,type=right]"),
        *("hopper[enabled=true,facing=west]", "crafter", "lectern", "composter[level=3]", "detector_rail"),
        *("red_wall_banner", "oak_wall_sign", "furnace", "hopper[enabled=true,facing=west]"),
    ]
    pages = {"writable_book_content": {"pages": [{"raw": "a"}]}}
    tools = [
        {"Slot": Byte(0), "id": "bow", "components": {"enchantments": {"levels": {"power": 2}}, "damage": 3}},
        {"Slot": Byte(1), "id": "bow", "tag": {"Enchantments": [{"id": "power", "lvl": Short(2)}]}},
        {"Slot": Byte(2), "id": Short(35), "Damage": Short(14), "Count": Byte(3)},
    ]
    held = [
        *({"Items": tools} for _ in range(3)),
        {"Items": tools[:1], "disabled_slots": IntArray([4, 5])},
        {"Book": {"id": "writable_book", "components": pages}},
        {},
        {},
        {"patterns": [{"pattern": "minecraft:creeper", "color": "blue"}]},
        {"Text1": '"a"', "Color": "red", "GlowingText": Byte(1)},
        *({"Items": tools} for _ in range(2)),
    ]
    stand = {"id": "armor_stand", "ArmorItems": [{"id": "iron_boots"}], "Pose": {"Head": [40.0, 0.0, 0.0]}}
    entities = [
        {"Pos": [7.5, 0.1, 0.5], "id": "chest_minecart", "Items": tools},
        {"Pos": [9.5, 0.0, 0.5], "Small": Byte(1)} | stand,
        {"Pos": [8.5, 0.5, 0.03], "id": "Painting", "Motive": "Kebab", "Facing": Byte(0)},
    ]
    tiles = [files.xyz((x, 0, 0)) | data for x, data in enumerate(held, 1)]
    region = files.region(
        (len(cells), 1, 1), list(map(respelt, cells)), TileEntities=tiles, Entities=entities
    )
    return files.litematic(region, MinecraftDataVersion=4189)
