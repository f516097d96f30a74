"""Sorts blocks by how they behave, from their names."""

import re
from enum import Enum
from functools import cache

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, Face


class Kind(Enum):
    """The value is a pattern for the block's name. The first that matches wins."""

    FLUID = "water|lava"
    BUBBLES = "bubble_column"
    POTTED = "potted_.*"
    POT = "flower_pot"
    STAIRS = ".*_stairs"
    SLAB = ".*_slab"
    TRAPDOOR = ".*_trapdoor"
    DOOR = ".*_door"
    GATE = ".*_fence_gate"
    FENCE = ".*_fence"
    WALL = ".*_wall"
    PANE = ".*_pane|.*_bars"
    BED = ".*_bed"
    CHEST = "chest|trapped_chest|.*copper_chest"
    FACES_PLAYER = (
        "furnace|smoker|blast_furnace|ender_chest|carved_pumpkin|jack_o_lantern|beehive|bee_nest|loom|lectern"
        "|stonecutter|chiseled_bookshelf|.*_shelf|vault|end_portal_frame|.*_glazed_terracotta|dried_ghast"
        "|.*copper_golem_statue"
    )
    FACES_AWAY = "decorated_pot|calibrated_sculk_sensor"
    CAMPFIRE = ".*campfire"
    ANVIL = ".*anvil"
    PISTON = "piston|sticky_piston"
    PISTON_HEAD = "piston_head"
    SIX_WAY = "dispenser|dropper|barrel|.*command_block"
    OBSERVER = "observer"
    CRAFTER = "crafter"
    HOPPER = "hopper"
    REPEATER = "repeater"
    COMPARATOR = "comparator"
    WIRE = "redstone_wire"
    LAMP = "redstone_lamp"
    BULB = ".*copper_bulb"
    TNT = "tnt"
    NOTE = "note_block"
    DAYLIGHT = "daylight_detector"
    LEVER = "lever"
    BUTTON = ".*_button"
    PLATE = ".*_pressure_plate"
    GRINDSTONE = "grindstone"
    WALL_TORCH = ".*wall_torch"
    TORCH = ".*torch"
    LADDER = "ladder"
    HOOK = "tripwire_hook"
    TRIPWIRE = "tripwire"
    WALL_HANGING_SIGN = ".*_wall_hanging_sign"
    HANGING_SIGN = ".*_hanging_sign"
    WALL_SIGN = ".*_wall_sign"
    SIGN = ".*_sign"
    WALL_BANNER = ".*_wall_banner"
    BANNER = ".*_banner"
    WALL_SKULL = ".*_wall_(skull|head)"
    SKULL = ".*_(skull|head)"
    RAIL = ".*rail"
    LANTERN = "(soul_|.*copper_)?lantern"
    BELL = "bell"
    END_ROD = "end_rod"
    ALONG_FACE = ".*lightning_rod"
    SHULKER_BOX = ".*shulker_box"
    AMETHYST = ".*_amethyst_bud|amethyst_cluster"
    DRIPSTONE = "pointed_dripstone|sulfur_spike"
    COCOA = "cocoa"
    VINE = "vine"
    MULTIFACE = "glow_lichen|sculk_vein|resin_clump"
    CAKE = ".*cake"
    CANDLE = ".*candle"
    PICKLE = "sea_pickle"
    PETALS = "pink_petals|wildflowers|leaf_litter"
    SNOW = "snow"
    SNOWY = "grass_block|podzol|mycelium"
    TALL_PLANT = "sunflower|lilac|rose_bush|peony|tall_grass|large_fern|pitcher_plant|tall_seagrass"
    SMALL_DRIPLEAF = "small_dripleaf"
    BIG_DRIPLEAF = "big_dripleaf(_stem)?"
    CROP = "wheat|carrots|potatoes|beetroots|.*_crop|(attached_)?(melon|pumpkin)_stem"
    BAMBOO = "bamboo(_sapling)?"
    PROPAGULE = "mangrove_propagule"
    PLANT = (
        ".*_sapling|(short_)?grass|fern|dandelion|golden_dandelion|poppy|blue_orchid|allium|azure_bluet|.*_tulip"
        "|oxeye_daisy|cornflower|lily_of_the_valley|wither_rose|torchflower|.*_eyeblossom|.*bush|.*azalea"
        "|.*_dry_grass|.*_fungus|(crimson|warped)_roots|nether_sprouts|nether_wart"
    )
    MUSHROOM = "(red|brown)_mushroom"
    MUSHROOM_BLOCK = ".*_mushroom_block|mushroom_stem"
    CANE = "sugar_cane"
    CACTUS = "cactus"
    CACTUS_FLOWER = "cactus_flower"
    FLOATING = "lily_pad|frogspawn"
    SEAGRASS = "seagrass"
    STALK = "(kelp|(twisting|weeping|cave)_vines)(_plant)?"
    CEILING_PLANT = "spore_blossom|hanging_roots|pale_hanging_moss"
    WALL_CORAL = ".*_coral_wall_fan"
    CORAL = ".*_coral(_fan)?"
    CORAL_BLOCK = ".*_coral_block"
    CHORUS = "chorus_plant|chorus_flower"
    TILLED = "farmland|dirt_path"
    CARPET = ".*_carpet"
    POWDER = ".*_concrete_powder"
    LEAVES = ".*_leaves"
    SCAFFOLDING = "scaffolding"
    FIRE = "(soul_)?fire"
    CAULDRON = ".*cauldron"
    COMPOSTER = "composter"
    PLAIN = ".*"

    # An enum's own hash is slow, and kinds are keys on every block update.
    __hash__ = object.__hash__


SIGNS = frozenset({Kind.SIGN, Kind.WALL_SIGN, Kind.HANGING_SIGN, Kind.WALL_HANGING_SIGN})
TWO_HIGH = frozenset({Kind.DOOR, Kind.TALL_PLANT, Kind.SMALL_DRIPLEAF})
# The property that counts the items in one cell.
COUNTED = ("candles", "pickles", "eggs", "flower_amount", "segment_amount", "layers")
FACE_NAMED = {face.label: face for face in FACES}


@cache
def kind_of(name: str) -> Kind:
    return next(kind for kind in Kind if re.fullmatch(kind.value, name))


def facing(state: BlockState) -> Face:
    return FACE_NAMED[state["facing"]]


def flag(value: object) -> str:
    return "true" if value else "false"


def is_set(state: BlockState, key: str) -> bool:
    return state.get(key) == "true"


def counter_of(state: BlockState) -> str | None:
    return next((key for key in COUNTED if state.get(key)), None)


def mount(state: BlockState) -> Face:
    """The way from a lever, button or grindstone to the block that holds it."""
    return {"floor": Face.DOWN, "ceiling": Face.UP}.get(state["face"], facing(state).opposite)


def chest_partner(state: BlockState) -> Face | None:
    if state["type"] == "single":
        return None
    return facing(state).clockwise if state["type"] == "left" else facing(state).counterclockwise


def other_half(state: BlockState) -> Face | None:
    """The way to the second cell of a door, bed or tall plant."""
    kind = kind_of(state.name)
    if kind in TWO_HIGH:
        return Face.UP if state["half"] == "lower" else Face.DOWN
    if kind is Kind.BED:
        return facing(state) if state["part"] == "foot" else facing(state).opposite
    return None


def fluid_state(name: str, depth: int = 0) -> BlockState:
    return BlockState(name, {"level": str(depth)})
