"""A state of 1.12, such as `wool[color=silver]`, as the oldest supported version spells it.

Properties that the new block lacks are left for `adapt` to drop.
"""

from collections.abc import Callable, Sequence

from hodman_features.schematics.legacy.numbers import KNOWN, Properties, decode, words
from hodman_protocol.blocks import BlockState

# The first data version with a name for every block.
FLATTENED = 1451

SIDES = ("north", "east", "south", "west")
HEADS = words("skeleton_skull wither_skeleton_skull zombie_head player_head creeper_head dragon_head")
_OLD_KEYS = frozenset(
    words("variant color decayable check_decay seamless contents legacy_data nodrop wet damage")
)


def _table(text: str) -> dict[str, str]:
    return dict(pair.split(">") for pair in text.split())


_RENAMES = _table("""
    grass>grass_block flowing_water>water flowing_lava>lava noteblock>note_block golden_rail>powered_rail
    web>cobweb deadbush>dead_bush piston_extension>moving_piston yellow_flower>dandelion brick_block>bricks
    mob_spawner>spawner lit_furnace>furnace[lit=true] standing_sign>oak_sign wall_sign>oak_wall_sign
    wooden_door>oak_door stone_stairs>cobblestone_stairs wooden_pressure_plate>oak_pressure_plate
    lit_redstone_ore>redstone_ore[lit=true] snow_layer>snow snow>snow_block reeds>sugar_cane fence>oak_fence
    pumpkin>carved_pumpkin portal>nether_portal lit_pumpkin>jack_o_lantern trapdoor>oak_trapdoor
    unpowered_repeater>repeater[powered=false] powered_repeater>repeater[powered=true] melon_block>melon
    fence_gate>oak_fence_gate waterlily>lily_pad nether_brick>nether_bricks slime>slime_block
    lit_redstone_lamp>redstone_lamp[lit=true] unpowered_comparator>comparator powered_comparator>comparator
    quartz_ore>nether_quartz_ore hardened_clay>terracotta standing_banner>white_banner bed>red_bed
    wall_banner>white_wall_banner daylight_detector_inverted>daylight_detector[inverted=true]
    end_bricks>end_stone_bricks grass_path>dirt_path magma>magma_block red_nether_brick>red_nether_bricks
    silver_shulker_box>light_gray_shulker_box silver_glazed_terracotta>light_gray_glazed_terracotta
    purple_shulker_box>shulker_box
""")
_VARIANTS = _table("""
    silver>light_gray smooth_granite>polished_granite smooth_diorite>polished_diorite
    smooth_andesite>polished_andesite smooth_sandstone>cut_sandstone smooth_red_sandstone>cut_red_sandstone
    tall_grass>grass houstonia>azure_bluet stonebrick>stone_bricks mossy_stonebrick>mossy_stone_bricks
    cracked_stonebrick>cracked_stone_bricks chiseled_stonebrick>chiseled_stone_bricks syringa>lilac
    double_grass>tall_grass double_fern>large_fern double_rose>rose_bush paeonia>peony rose>poppy
    mushroom_red>red_mushroom mushroom_brown>brown_mushroom stone_brick>stone_bricks
    mossy_brick>mossy_stone_bricks cracked_brick>cracked_stone_bricks chiseled_brick>chiseled_stone_bricks
    default>quartz_block chiseled>chiseled_quartz_block lines_x>quartz_pillar[axis=x]
    lines_y>quartz_pillar[axis=y] lines_z>quartz_pillar[axis=z]
""")
# The property that holds the variant, and the new name round it.
_NAMED_BY = {
    name: (key, pattern)
    for names, key, pattern in (
        ("stone dirt sand stonebrick prismarine double_plant quartz_block", "variant", "{}"),
        ("sandstone red_sandstone tallgrass red_flower", "type", "{}"),
        ("planks", "variant", "{}_planks"),
        ("sapling", "type", "{}_sapling"),
        ("monster_egg", "variant", "infested_{}"),
        ("stained_hardened_clay", "color", "{}_terracotta"),
        *(
            (name, "color", "{}_" + name)
            for name in words("wool carpet stained_glass stained_glass_pane concrete concrete_powder")
        ),
    )
    for name in names.split()
}

Rule = Callable[[str, Properties], BlockState]
_RULES: dict[str, Rule] = {}


def _rule(names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        _RULES.update(dict.fromkeys(names.split(), rule))
        return rule

    return register


def is_legacy(palette: Sequence[BlockState], *, claimed: bool) -> bool:
    """Files misstate their version, so the blocks vote. `grass` or `snow` alone could be either."""
    votes = 0
    for state in palette:
        if state.name not in KNOWN:
            votes -= ":" not in state.name
        elif "waterlogged" in state.properties:
            votes -= 1
        elif not _OLD_KEYS.isdisjoint(state.properties) or state.name in _GONE:
            votes += 1
    return votes > 0 or (votes == 0 and claimed)


def flatten(state: BlockState) -> BlockState:
    name = state.name
    if name not in KNOWN:
        return state
    # Map-art tools leave out a variant that is the default.
    defaults = decode(name, 0).properties
    properties = {key: defaults[key] for key in ("variant", "type", "color") if key in defaults}
    properties |= state.properties
    if name in _RULES:
        new = _RULES[name](name, properties)
    elif name in _NAMED_BY:
        key, pattern = _NAMED_BY[name]
        variant = properties.pop(key)
        new = _spelt(pattern.format(_modern_word(variant)), properties)
    else:
        new = _spelt(_RENAMES.get(name, name), properties)
    return BlockState(new.name, {key: value for key, value in new.properties.items() if key not in _OLD_KEYS})


def _modern_word(variant: str) -> str:
    """An unheard-of variant makes an unknown block, so it must make a plain name."""
    return _VARIANTS.get(variant) or "".join(c for c in variant[:60] if c.isalnum() or c == "_") or "unknown"


def wire_shape(properties: Properties) -> Properties:
    """Before 1.16, dust powered the sides that it pointed at without naming them."""
    joined = {side for side in SIDES if properties.get(side, "none") != "none"}
    implied = [axis for axis in ({"north", "south"}, {"east", "west"}) if joined <= axis]
    return properties | {side: "side" for axis in implied for side in axis - joined}


def _spelt(text: str, properties: Properties) -> BlockState:
    name, _, fixed = text.rstrip("]").partition("[")
    key, _, value = fixed.partition("=")
    return BlockState(name, properties | ({key: value} if key else {}))


@_rule("log log2")
def _log(name: str, properties: Properties) -> BlockState:
    wood, axis = _modern_word(properties["variant"]), properties.get("axis", "y")
    return BlockState(f"{wood}_wood") if axis == "none" else BlockState(f"{wood}_log", {"axis": axis})


@_rule("leaves leaves2")
def _leaves(name: str, properties: Properties) -> BlockState:
    persistent = str(properties.get("decayable") == "false").lower()
    return BlockState(f"{_modern_word(properties['variant'])}_leaves", {"persistent": persistent})


@_rule("sponge")
def _sponge(name: str, properties: Properties) -> BlockState:
    return BlockState("wet_sponge" if properties.get("wet") == "true" else "sponge")


@_rule("tnt")
def _tnt(name: str, properties: Properties) -> BlockState:
    return BlockState(name, {"unstable": properties.get("explode", "false")})


@_rule("stone_slab stone_slab2 wooden_slab purpur_slab")
@_rule("double_stone_slab double_stone_slab2 double_wooden_slab purpur_double_slab")
def _slab(name: str, properties: Properties) -> BlockState:
    kind = "purpur" if "purpur" in name else "red_sandstone" if name[-1] == "2" else properties["variant"]
    if properties.get("seamless") == "true" and kind in ("stone", "sandstone", "quartz", "red_sandstone"):
        return BlockState(f"smooth_{kind}")
    known = {"stone": "smooth_stone", "wood_old": "petrified_oak", "stone_brick": "stone_brick"}
    half = "double" if "double" in name else properties.get("half", "bottom")
    return BlockState(f"{known.get(kind) or _modern_word(kind)}_slab", {"type": half})


@_rule("torch redstone_torch unlit_redstone_torch")
def _torch(name: str, properties: Properties) -> BlockState:
    lit = {} if name == "torch" else {"lit": str(name == "redstone_torch").lower()}
    name, facing = name.removeprefix("unlit_"), properties.get("facing", "up")
    if facing == "up":
        return BlockState(name, lit)
    return BlockState(name.replace("torch", "wall_torch"), lit | {"facing": facing})


@_rule("lever stone_button wooden_button")
def _switch(name: str, properties: Properties) -> BlockState:
    side, _, axis = properties.get("facing", "north").partition("_")
    face = {"up": "floor", "down": "ceiling"}.get(side, "wall")
    facing = side if face == "wall" else "west" if axis == "x" else "north"
    return BlockState(name.replace("wooden", "oak"), properties | {"face": face, "facing": facing})


@_rule("brown_mushroom_block red_mushroom_block")
def _mushroom(name: str, properties: Properties) -> BlockState:
    variant, faces = properties["variant"], (*SIDES, "up", "down")
    special = {"all_inside": (), "all_outside": faces, "all_stem": faces, "stem": SIDES}
    outside = special.get(variant, ("up", *variant.split("_")))
    sides = {face: str(face in outside).lower() for face in faces}
    return BlockState("mushroom_stem" if variant.endswith("stem") else name, sides)


@_rule("pumpkin_stem melon_stem")
def _stem(name: str, properties: Properties) -> BlockState:
    facing = properties.pop("facing", "up")
    return (
        BlockState(name, properties) if facing == "up" else BlockState(f"attached_{name}", {"facing": facing})
    )


@_rule("cobblestone_wall")
def _wall(name: str, properties: Properties) -> BlockState:
    return BlockState(f"{_modern_word(properties['variant'])}_wall", properties)


@_rule("flower_pot")
def _pot(name: str, properties: Properties) -> BlockState:
    plant = properties.get("contents", "empty")
    return BlockState(name if plant == "empty" else f"potted_{_modern_word(plant)}")


@_rule("skull")
def _skull(name: str, properties: Properties) -> BlockState:
    facing = properties.get("facing", "up")
    if facing in SIDES:
        return BlockState("skeleton_wall_skull", {"facing": facing})
    return BlockState("skeleton_skull")


@_rule("anvil")
def _anvil(name: str, properties: Properties) -> BlockState:
    wear = {"1": "chipped_", "2": "damaged_"}.get(properties.get("damage", "0"), "")
    return BlockState(wear + name, properties)


@_rule("redstone_wire")
def _wire(name: str, properties: Properties) -> BlockState:
    return BlockState(name, wire_shape(properties))


# Names that only 1.12 has.
_GONE = frozenset({*_RENAMES, "planks", "log", "log2", "leaves", "leaves2", "wool", "carpet"}) - frozenset(
    words("grass snow pumpkin stone_stairs wall_sign grass_path purple_shulker_box")
)
