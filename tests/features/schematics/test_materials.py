import pytest

from hodman_features.schematics import Schematic, bill, cost, left_out_reason
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST, SUPPORTED

COSTS = {
    "air": {},
    "stone": {"stone": 1},
    "oak_slab[type=double]": {"oak_slab": 2},
    "oak_stairs[half=top,waterlogged=true]": {"oak_stairs": 1, "water_bucket": 1},
    "red_candle[candles=3]": {"red_candle": 3},
    "sea_pickle[pickles=4,waterlogged=true]": {"sea_pickle": 4, "water_bucket": 1},
    "turtle_egg[eggs=2]": {"turtle_egg": 2},
    "pink_petals[flower_amount=3]": {"pink_petals": 3},
    "leaf_litter[segment_amount=2]": {"leaf_litter": 2},
    "snow[layers=7]": {"snow": 7},
    "glow_lichen[up=true,north=true]": {"glow_lichen": 2},
    "oak_door[half=lower]": {"oak_door": 1},
    "oak_door[half=upper]": {},
    "red_bed[part=foot]": {"red_bed": 1},
    "red_bed[part=head]": {},
    "lilac[half=upper]": {},
    "small_dripleaf[half=upper,waterlogged=true]": {"water_bucket": 1},
    "farmland": {"dirt": 1},
    "dirt_path": {"dirt": 1},
    "potted_poppy": {"flower_pot": 1, "poppy": 1},
    "potted_azalea_bush": {"flower_pot": 1, "azalea": 1},
    "blue_candle_cake": {"cake": 1, "blue_candle": 1},
    "water[level=0]": {"water_bucket": 1},
    "lava[level=0]": {"lava_bucket": 1},
    "water[level=8]": {},
    "water_cauldron": {"cauldron": 1, "water_bucket": 1},
    "powder_snow": {"powder_snow_bucket": 1},
    "wall_torch": {"torch": 1},
    "oak_wall_sign": {"oak_sign": 1},
    "oak_wall_hanging_sign": {"oak_hanging_sign": 1},
    "red_wall_banner": {"red_banner": 1},
    "zombie_wall_head": {"zombie_head": 1},
    "redstone_wire": {"redstone": 1},
    "wheat[age=7]": {"wheat_seeds": 1},
    "piston_head": {},
    "nether_portal": {},
    "spawner": {},
    "create:shaft": {},
}


@pytest.mark.parametrize("state", COSTS)
def test_costs(state):
    assert cost(BlockState.parse(state), registry_for(NEWEST)) == COSTS[state]


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        ("command_block structure_block jigsaw barrier bedrock end_portal_frame spawner light", "restricted"),
        ("create:shaft crafter", "unknown"),
        ("end_portal fire end_gateway moving_piston", "no item"),
        ("air stone piston_head water soul_fire bubble_column kelp_plant", None),
    ],
)
def test_what_is_left_out(names, reason):
    registry = registry_for(SUPPORTED[0])

    assert {left_out_reason(BlockState(name), registry) for name in names.split()} == {reason}


@pytest.mark.parametrize("version", SUPPORTED, ids=str)
def test_every_block_costs_real_items_unless_it_is_known_to_be_free(version):
    registry = registry_for(version)
    costs = {n: cost(b.default, registry) for n, b in registry.blocks.items() if not b.default.is_air}
    reasons = {name: left_out_reason(BlockState(name), registry) for name in costs}

    assert {item for items in costs.values() for item in items} <= set(registry.items)
    assert {name for name in costs if not costs[name] and reasons[name] != "restricted"} == {
        *("piston_head", "fire", "soul_fire", "nether_portal"),
        *("end_portal", "end_gateway", "moving_piston", "frosted_ice"),
    }


def test_the_bill_adds_up_cells():
    texts = [
        "oak_slab[type=double]",
        "oak_slab[type=top]",
        "oak_slab[type=double]",
        "bedrock",
        "farmland",
        "dirt",
    ]
    schematic = Schematic.from_blocks({BlockPos(x, 0, 0): BlockState.parse(t) for x, t in enumerate(texts)})

    assert bill(schematic, registry_for(NEWEST)) == {"oak_slab": 5, "dirt": 2}
