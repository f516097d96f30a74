"""A numeric id and its four bits of data, as the state that 1.12 named them."""

from collections.abc import Callable

from hodman_protocol.blocks import BlockState

Properties = dict[str, str]
Field = Callable[[int], Properties]


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


COLOURS = words(
    "white orange magenta light_blue yellow lime pink gray silver cyan purple blue brown green red black"
)
WOODS = words("oak spruce birch jungle acacia dark_oak")
FLOWERS = words(
    "poppy blue_orchid allium houstonia red_tulip orange_tulip white_tulip pink_tulip oxeye_daisy"
)

_IN_ORDER = (
    *words("""
    air stone grass dirt cobblestone planks sapling bedrock flowing_water water flowing_lava lava sand gravel
    gold_ore iron_ore coal_ore log leaves sponge glass lapis_ore lapis_block dispenser sandstone noteblock bed
    golden_rail detector_rail sticky_piston web tallgrass deadbush piston piston_head wool piston_extension
    yellow_flower red_flower brown_mushroom red_mushroom gold_block iron_block double_stone_slab stone_slab
    brick_block tnt bookshelf mossy_cobblestone obsidian torch fire mob_spawner oak_stairs chest redstone_wire
    diamond_ore diamond_block crafting_table wheat farmland furnace lit_furnace standing_sign wooden_door
    ladder rail stone_stairs wall_sign lever stone_pressure_plate iron_door wooden_pressure_plate redstone_ore
    lit_redstone_ore unlit_redstone_torch redstone_torch stone_button snow_layer ice snow cactus clay reeds
    jukebox fence pumpkin netherrack soul_sand glowstone portal lit_pumpkin cake unpowered_repeater
    powered_repeater stained_glass trapdoor monster_egg stonebrick brown_mushroom_block red_mushroom_block
    iron_bars glass_pane melon_block pumpkin_stem melon_stem vine fence_gate brick_stairs stone_brick_stairs
    mycelium waterlily nether_brick nether_brick_fence nether_brick_stairs nether_wart enchanting_table
    brewing_stand cauldron end_portal end_portal_frame end_stone dragon_egg redstone_lamp lit_redstone_lamp
    double_wooden_slab wooden_slab cocoa sandstone_stairs emerald_ore ender_chest tripwire_hook tripwire
    emerald_block spruce_stairs birch_stairs jungle_stairs command_block beacon cobblestone_wall flower_pot
    carrots potatoes wooden_button skull anvil trapped_chest light_weighted_pressure_plate
    heavy_weighted_pressure_plate unpowered_comparator powered_comparator daylight_detector redstone_block
    quartz_ore hopper quartz_block quartz_stairs activator_rail dropper stained_hardened_clay
    stained_glass_pane leaves2 log2 acacia_stairs dark_oak_stairs slime barrier iron_trapdoor prismarine
    sea_lantern hay_block carpet hardened_clay coal_block packed_ice double_plant standing_banner wall_banner
    daylight_detector_inverted red_sandstone red_sandstone_stairs double_stone_slab2 stone_slab2
    spruce_fence_gate birch_fence_gate jungle_fence_gate dark_oak_fence_gate acacia_fence_gate spruce_fence
    birch_fence jungle_fence dark_oak_fence acacia_fence spruce_door birch_door jungle_door acacia_door
    dark_oak_door end_rod chorus_plant chorus_flower purpur_block purpur_pillar purpur_stairs
    purpur_double_slab purpur_slab end_bricks beetroots grass_path end_gateway repeating_command_block
    chain_command_block frosted_ice magma nether_wart_block red_nether_brick bone_block structure_void
    observer
    """),
    *(f"{colour}_shulker_box" for colour in COLOURS),
    *(f"{colour}_glazed_terracotta" for colour in COLOURS),
    "concrete",
    "concrete_powder",
)
NAMES = dict(enumerate(_IN_ORDER)) | {255: "structure_block"}
KNOWN = frozenset(NAMES.values())


def _choice(key: str, options: str, mask: int = 15) -> Field:
    """As in the game, a number past the end means the first option."""
    listed = options.split()

    def read(data: int) -> Properties:
        index = (data & mask) // (mask & -mask)
        return {key: listed[index if index < len(listed) else 0]}

    return read


def _flag(key: str, bit: int) -> Field:
    return _choice(key, "false true", bit)


def _number(key: str, most: int = 15) -> Field:
    return lambda data: {key: str(min(data, most))}


def _door(data: int) -> Properties:
    if data & 8:
        return {"half": "upper"} | _choice("hinge", "left right", 1)(data) | _flag("powered", 2)(data)
    return {"half": "lower"} | _choice("facing", "east south west north", 3)(data) | _flag("open", 4)(data)


_SIX_WAYS = _choice("facing", "down up north south west east", 7)
_ON_WALL = _choice("facing", "north north north south west east", 7)
_COMPASS = _choice("facing", "south west north east", 3)
_AXIS = _choice("axis", "y x z none", 12)
_SLAB_HALF = _choice("half", "bottom top", 8)
_POWERED = _flag("powered", 8)
_DECAYABLE = _choice("decayable", "true false", 4)
_STRAIGHT_RAILS = "north_south east_west ascending_east ascending_west ascending_north ascending_south"
_SLABS = _choice("variant", "stone sandstone wood_old cobblestone brick stone_brick nether_brick quartz", 7)
_CAPS = "north_west north north_east west center east south_west south south_east"
_WOOD_NAMES = " ".join(WOODS)

_GROUPS: dict[str, tuple[Field, ...]] = {
    "stone": (
        _choice("variant", "stone granite smooth_granite diorite smooth_diorite andesite smooth_andesite"),
    ),
    "dirt": (_choice("variant", "dirt coarse_dirt podzol"),),
    "planks": (_choice("variant", _WOOD_NAMES),),
    "sapling": (_choice("type", _WOOD_NAMES, 7), _choice("stage", "0 1", 8)),
    "flowing_water water flowing_lava lava": (_number("level"),),
    "sand": (_choice("variant", "sand red_sand"),),
    "log": (_choice("variant", _WOOD_NAMES, 3), _AXIS),
    "log2": (_choice("variant", "acacia dark_oak", 3), _AXIS),
    "leaves": (_choice("variant", _WOOD_NAMES, 3), _DECAYABLE),
    "leaves2": (_choice("variant", "acacia dark_oak", 3), _DECAYABLE),
    "tnt": (_flag("explode", 1),),
    "sponge": (_flag("wet", 1),),
    "dispenser dropper": (_SIX_WAYS, _flag("triggered", 8)),
    "sandstone": (_choice("type", "sandstone chiseled_sandstone smooth_sandstone"),),
    "red_sandstone": (_choice("type", "red_sandstone chiseled_red_sandstone smooth_red_sandstone"),),
    "bed": (_COMPASS, _choice("part", "foot head", 8)),
    "golden_rail detector_rail activator_rail": (_choice("shape", _STRAIGHT_RAILS, 7), _POWERED),
    "rail": (_choice("shape", f"{_STRAIGHT_RAILS} south_east south_west north_west north_east"),),
    "piston sticky_piston": (_SIX_WAYS, _flag("extended", 8)),
    "piston_head piston_extension": (_SIX_WAYS, _choice("type", "normal sticky", 8)),
    "tallgrass": (_choice("type", "dead_bush tall_grass fern"),),
    "wool carpet stained_glass stained_glass_pane stained_hardened_clay concrete concrete_powder": (
        _choice("color", " ".join(COLOURS)),
    ),
    "red_flower": (_choice("type", " ".join(FLOWERS)),),
    "stone_slab": (_SLABS, _SLAB_HALF),
    "double_stone_slab": (_SLABS, _flag("seamless", 8)),
    "stone_slab2 purpur_slab": (_SLAB_HALF,),
    "double_stone_slab2": (_flag("seamless", 8),),
    "wooden_slab": (_choice("variant", _WOOD_NAMES, 7), _SLAB_HALF),
    "double_wooden_slab": (_choice("variant", _WOOD_NAMES, 7),),
    "torch redstone_torch unlit_redstone_torch": (_choice("facing", "up east west south north"),),
    "fire cactus reeds": (_number("age"),),
    "wheat carrots potatoes pumpkin_stem melon_stem": (_number("age", 7),),
    "nether_wart beetroots frosted_ice": (_number("age", 3),),
    "chorus_flower": (_number("age", 5),),
    "_stairs": (_choice("facing", "east west south north", 3), _choice("half", "bottom top", 4)),
    "chest trapped_chest ender_chest furnace lit_furnace ladder wall_sign wall_banner": (_ON_WALL,),
    "redstone_wire _weighted_pressure_plate daylight_detector daylight_detector_inverted": (
        _number("power"),
    ),
    "farmland": (_number("moisture", 7),),
    "standing_sign standing_banner": (_number("rotation"),),
    "_door": (_door,),
    "lever": (_choice("facing", "down_x east west south north up_z up_x down_z", 7), _POWERED),
    "stone_pressure_plate wooden_pressure_plate": (_flag("powered", 1),),
    "_button": (_choice("facing", "down east west south north up up up", 7), _POWERED),
    "snow_layer": (_choice("layers", "1 2 3 4 5 6 7 8", 7),),
    "jukebox": (_flag("has_record", 1),),
    "pumpkin lit_pumpkin _glazed_terracotta": (_COMPASS,),
    "portal": (_choice("axis", "x x z", 3),),
    "cake": (_number("bites", 6),),
    "_repeater": (_COMPASS, _choice("delay", "1 2 3 4", 12)),
    "_comparator": (_COMPASS, _choice("mode", "compare subtract", 4), _POWERED),
    "trapdoor iron_trapdoor": (_choice("facing", "north south west east", 3), _flag("open", 4), _SLAB_HALF),
    "monster_egg": (
        _choice("variant", "stone cobblestone stone_brick mossy_brick cracked_brick chiseled_brick"),
    ),
    "stonebrick": (_choice("variant", "stonebrick mossy_stonebrick cracked_stonebrick chiseled_stonebrick"),),
    "_mushroom_block": (
        _choice("variant", f"all_inside {_CAPS} stem {'all_inside ' * 3}all_outside all_stem"),
    ),
    "vine": (_flag("south", 1), _flag("west", 2), _flag("north", 4), _flag("east", 8)),
    "fence_gate _fence_gate": (_COMPASS, _flag("open", 4), _POWERED),
    "brewing_stand": tuple(_flag(f"has_bottle_{slot}", 1 << slot) for slot in range(3)),
    "cauldron": (_number("level", 3),),
    "end_portal_frame": (_COMPASS, _flag("eye", 4)),
    "cocoa": (_COMPASS, _choice("age", "0 1 2", 12)),
    "tripwire_hook": (_COMPASS, _flag("attached", 4), _POWERED),
    "tripwire": (_flag("powered", 1), _flag("attached", 4), _flag("disarmed", 8)),
    "command_block _command_block": (_SIX_WAYS, _flag("conditional", 8)),
    "cobblestone_wall": (_choice("variant", "cobblestone mossy_cobblestone"),),
    "flower_pot": (
        _choice(
            "contents",
            "empty rose dandelion oak_sapling spruce_sapling birch_sapling jungle_sapling mushroom_red "
            "mushroom_brown cactus dead_bush fern acacia_sapling dark_oak_sapling",
        ),
    ),
    "skull end_rod _shulker_box": (_SIX_WAYS,),
    "anvil": (_COMPASS, _choice("damage", "0 1 2", 12)),
    "hopper": (_choice("facing", "down down north south west east", 7), _choice("enabled", "true false", 8)),
    "quartz_block": (_choice("variant", "default chiseled lines_y lines_x lines_z"),),
    "prismarine": (_choice("variant", "prismarine prismarine_bricks dark_prismarine"),),
    "hay_block purpur_pillar bone_block": (_choice("axis", "y x z", 12),),
    "double_plant": (
        _choice("variant", "sunflower syringa double_grass double_fern double_rose paeonia", 7),
        _choice("half", "lower upper", 8),
    ),
    "observer": (_SIX_WAYS, _POWERED),
    "structure_block": (_choice("mode", "save load corner data"),),
}
# A key that starts with an underscore stands for every name that ends so.
_FIELDS = {
    name: fields
    for keys, fields in _GROUPS.items()
    for key in keys.split()
    for name in ([name for name in KNOWN if name.endswith(key)] if key[0] == "_" else [key])
}


def decode(name: str, data: int) -> BlockState:
    return BlockState(name, {k: v for field in _FIELDS.get(name, ()) for k, v in field(data).items()})
