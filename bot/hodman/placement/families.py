"""Which rule places each block, and which of its properties count."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import translate
from re import Pattern, compile as compile_pattern

from hodman.placement import rails, rules
from hodman.placement.clicks import Sense
from hodman_protocol.registry import BlockType

# A block with one of these needs a rule that sets it.
ORIENTING = frozenset(
    {"axis", "facing", "face", "rotation", "orientation", "hinge", "attachment", "vertical_direction", "type"}
)
SIDES = ("down", "up", "north", "south", "west", "east")


@dataclass(frozen=True, eq=False)
class Family:
    """Blocks that are placed alike. A property that is neither fixed nor adjustable is volatile."""

    name: str
    rule: rules.Rule
    senses: Sense = Sense.NOTHING
    # Set by the placing click: if one is wrong, the block must be replaced.
    fixed: tuple[str, ...] = ()
    # Set by further clicks.
    adjustable: tuple[str, ...] = ()


_HEADING, _CURSOR, _SIGHT, _NEIGHBOURS = Sense.HEADING, Sense.CURSOR, Sense.SIGHT, Sense.NEIGHBOURS
_ATTACHES = Sense.ATTACHMENT | _NEIGHBOURS
_TURNS = _ATTACHES | Sense.ROTATION
_FACING = ("facing",)
_ANY_WAY = ("facing", "rotation")

PLAIN = Family("plain", rules.plain)
PILLARS = Family("pillars", rules.pillar, fixed=("axis",))
SLABS = Family("slabs", rules.slab, _CURSOR, adjustable=("type",))
CHESTS = Family("chests", rules.chest, _HEADING | Sense.SNEAK | _NEIGHBOURS, ("facing", "type"))
RAILS = Family("rails", rails.rail, _HEADING | _NEIGHBOURS, ("shape",))
VINES = Family("vines and lichen", rules.multiface, _ATTACHES, adjustable=SIDES)
BELLS = Family("bells", rules.bell, _HEADING | _ATTACHES, ("facing", "attachment"))
GATES = Family("fence gates", rules.faces_away, _HEADING, _FACING, ("open",))
FLUIDS = Family("water and lava", rules.plain)
SOUL_FIRE = Family("soul fire", rules.plain, Sense.ATTACHMENT)
FLOATING = Family("lily pads", rules.plain)

# The first pattern that fits a block's name decides.
_FAMILIES: tuple[tuple[str, Family], ...] = (
    ("piston_head moving_piston attached_*_stem", PLAIN),
    ("*_stairs", Family("stairs", rules.stairs, _HEADING | _CURSOR, ("facing", "half"))),
    ("*_slab", SLABS),
    ("*_trapdoor", Family("trapdoors", rules.trapdoor, _HEADING | _CURSOR, ("facing", "half"), ("open",))),
    (
        "*_door",
        Family("doors", rules.door, _HEADING | _CURSOR | _NEIGHBOURS, ("facing", "half", "hinge"), ("open",)),
    ),
    ("*_fence_gate", GATES),
    ("*_bed", Family("beds", rules.bed, _HEADING, ("facing", "part"))),
    ("chest trapped_chest *copper_chest", CHESTS),
    ("*_glazed_terracotta", Family("glazed terracotta", rules.faces_player, _HEADING, _FACING)),
    ("furnace smoker blast_furnace", Family("furnaces", rules.faces_player, _HEADING, _FACING)),
    (
        "ender_chest carved_pumpkin jack_o_lantern beehive bee_nest loom lectern stonecutter "
        "chiseled_bookshelf *_shelf vault end_portal_frame dried_ghast",
        Family("blocks that face the player", rules.faces_player, _HEADING, _FACING),
    ),
    ("*golem_statue", Family("statues", rules.faces_player, _HEADING, _FACING, ("copper_golem_pose",))),
    ("*campfire", Family("campfires", rules.faces_away, _HEADING, _FACING, ("lit",))),
    (
        "decorated_pot calibrated_sculk_sensor",
        Family("blocks that face away", rules.faces_away, _HEADING, _FACING),
    ),
    ("*anvil", Family("anvils", rules.anvil, _HEADING, _FACING)),
    ("piston sticky_piston", Family("pistons", rules.piston, _SIGHT, _FACING)),
    ("dispenser dropper", Family("dispensers", rules.piston, _SIGHT, _FACING)),
    ("barrel", Family("barrels", rules.piston, _SIGHT, _FACING)),
    ("observer", Family("observers", rules.observer, _SIGHT, _FACING)),
    ("crafter", Family("crafters", rules.crafter, _SIGHT, ("orientation",))),
    ("hopper", Family("hoppers", rules.hopper, fixed=_FACING)),
    ("repeater", Family("repeaters", rules.faces_player, _HEADING, _FACING, ("delay",))),
    ("comparator", Family("comparators", rules.faces_player, _HEADING, _FACING, ("mode",))),
    ("redstone_wire", Family("redstone dust", rules.plain)),
    ("note_block", Family("note blocks", rules.plain, adjustable=("note",))),
    ("daylight_detector", Family("daylight detectors", rules.plain, adjustable=("inverted",))),
    ("lever", Family("levers", rules.switch, _HEADING | _ATTACHES, ("face", "facing"), ("powered",))),
    ("*_button", Family("buttons", rules.switch, _HEADING | _ATTACHES, ("face", "facing"))),
    ("grindstone", Family("grindstones", rules.switch, _HEADING | _ATTACHES, ("face", "facing"))),
    ("*torch", Family("torches", rules.torch, _ATTACHES, _FACING)),
    ("*_coral_fan *_coral_wall_fan", Family("coral fans", rules.torch, _ATTACHES, _FACING)),
    ("ladder", Family("ladders", rules.ladder, _ATTACHES, _FACING)),
    ("tripwire_hook", Family("tripwire hooks", rules.ladder, _ATTACHES, _FACING)),
    ("*_wall_hanging_sign", Family("wall hanging signs", rules.hanging_sign, _TURNS | _SIGHT, _FACING)),
    (
        "*_hanging_sign",
        Family("hanging signs", rules.hanging_sign, _TURNS | Sense.SNEAK, ("attached", "rotation")),
    ),
    ("*_sign", Family("signs", rules.sign, _TURNS, _ANY_WAY)),
    ("*_banner", Family("banners", rules.sign, _TURNS, _ANY_WAY)),
    ("*_skull *_head", Family("heads", rules.skull, _TURNS, _ANY_WAY)),
    ("*rail", RAILS),
    ("lantern soul_lantern *copper_lantern", Family("lanterns", rules.lantern, _ATTACHES, ("hanging",))),
    ("bell", BELLS),
    ("end_rod", Family("end rods", rules.end_rod, _NEIGHBOURS, _FACING)),
    ("*lightning_rod", Family("lightning rods", rules.faces_out, fixed=_FACING)),
    ("*shulker_box", Family("shulker boxes", rules.faces_out, fixed=_FACING)),
    ("*_amethyst_bud amethyst_cluster", Family("amethyst", rules.faces_out, fixed=_FACING)),
    (
        "pointed_dripstone sulfur_spike",
        Family("dripstone", rules.spike, _ATTACHES | _SIGHT, ("vertical_direction",)),
    ),
    ("cocoa", Family("cocoa", rules.cocoa, _ATTACHES, _FACING)),
    ("vine glow_lichen sculk_vein resin_clump", VINES),
    ("*candle", Family("candles", rules.plain, adjustable=("candles", "lit"))),
    ("*candle_cake", Family("candle cakes", rules.plain, adjustable=("lit",))),
    ("sea_pickle", Family("sea pickles", rules.plain, adjustable=("pickles",))),
    ("turtle_egg", Family("turtle eggs", rules.plain, adjustable=("eggs",))),
    (
        "pink_petals wildflowers leaf_litter",
        Family("petals", rules.faces_player, _HEADING, _FACING, ("flower_amount", "segment_amount")),
    ),
    ("snow", Family("snow layers", rules.plain, adjustable=("layers",))),
    (
        "sunflower lilac rose_bush peony tall_grass large_fern pitcher_plant pitcher_crop tall_seagrass",
        Family("tall plants", rules.plain, fixed=("half",)),
    ),
    ("small_dripleaf", Family("small dripleaves", rules.faces_player, _HEADING, ("facing", "half"))),
    ("big_dripleaf*", Family("big dripleaves", rules.big_dripleaf, _HEADING | _NEIGHBOURS, _FACING)),
    ("mangrove_propagule", Family("propagules", rules.plain, fixed=("hanging",))),
    ("flower_pot potted_*", Family("flower pots", rules.plain)),
    ("*cauldron", Family("cauldrons", rules.plain, adjustable=("level",))),
    ("farmland dirt_path", Family("paths and farmland", rules.plain)),
    ("scaffolding", Family("scaffolding", rules.plain)),
    ("water lava bubble_column", FLUIDS),
    ("lily_pad frogspawn", FLOATING),
    # Ordinary fire is never lit, because it spreads.
    ("soul_fire", SOUL_FIRE),
)


def names_like(patterns: str) -> Pattern[str]:
    """Matches block names against shell patterns that are separated by spaces."""
    return compile_pattern("|".join(map(translate, patterns.split())))


_MATCHERS = tuple((names_like(patterns), family) for patterns, family in _FAMILIES)


def family_of(block: BlockType) -> Family:
    for pattern, family in _MATCHERS:
        if pattern.match(block.name):
            return family
    return PILLARS if "axis" in block.properties else PLAIN


# A right click opens or changes these, or puts the held item into them, unless the player sneaks.
REACTIVE = names_like(
    "*_door *_trapdoor *_fence_gate *_button lever repeater note_block redstone_wire crafting_table "
    "cartography_table fletching_table smithing_table loom stonecutter grindstone *anvil *cauldron composter "
    "*cake flower_pot potted_* respawn_anchor dragon_egg sweet_berry_bush cave_vines* *redstone_ore "
    "scaffolding light *_bed"
)
OPERATOR_ONLY = names_like("*command_block structure_block jigsaw test_block test_instance_block light")
