import random

import numpy as np
import pytest

from hodman_features.schematics import Schematic, transform, transform_state
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages.display import SignText
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST


@pytest.mark.parametrize(
    ("before", "rotation", "mirror", "after"),
    [
        ("furnace[facing=north]", 90, None, "furnace[facing=east]"),
        ("furnace[facing=north]", -90, None, "furnace[facing=west]"),
        ("piston[facing=up]", 90, "x", "piston[facing=up]"),
        ("furnace[facing=east]", 90, "x", "furnace[facing=north]"),
        ("oak_log[axis=x]", 270, None, "oak_log[axis=z]"),
        ("oak_sign[rotation=14]", 90, None, "oak_sign[rotation=2]"),
        ("oak_sign[rotation=3]", 0, "x", "oak_sign[rotation=13]"),
        ("oak_sign[rotation=3]", 0, "z", "oak_sign[rotation=5]"),
        ("oak_stairs[facing=north,shape=inner_left]", 0, "x", "oak_stairs[facing=north,shape=inner_right]"),
        ("oak_door[facing=north,hinge=left]", 0, "z", "oak_door[facing=south,hinge=right]"),
        ("chest[facing=east,type=left]", 0, "z", "chest[facing=east,type=right]"),
        ("chest[facing=east,type=left]", 180, None, "chest[facing=west,type=left]"),
        ("rail[shape=north_east]", 90, None, "rail[shape=south_east]"),
        ("rail[shape=north_south]", 90, None, "rail[shape=east_west]"),
        ("rail[shape=ascending_west]", 0, "x", "rail[shape=ascending_east]"),
        ("vine[north=true,east=false,up=true]", 90, None, "vine[east=true,south=false,up=true]"),
        ("crafter[orientation=down_west]", 90, None, "crafter[orientation=down_north]"),
        ("mod:dial[rotation=fast]", 90, "x", "mod:dial[rotation=fast]"),
    ],
)
def test_states_turn(before, rotation, mirror, after):
    assert transform_state(BlockState.parse(before), rotation=rotation, mirror=mirror) == BlockState.parse(
        after
    )


def test_four_turns_and_two_mirrors_are_the_identity_on_every_state():
    registry = registry_for(NEWEST)
    states = [registry.state(state_id) for state_id in range(registry.state_count)]
    ids = {state: state_id for state_id, state in enumerate(states)}
    # A KeyError here is a state that the game does not have.
    turn, x, z = (
        np.array([ids[transform_state(state, **how)] for state in states])
        for how in ({"rotation": 90}, {"mirror": "x"}, {"mirror": "z"})
    )

    for identity in (turn[turn[turn[turn]]], x[x], z[z], turn[turn[x[z]]]):
        assert identity.tolist() == list(range(len(states)))


def shape_cells(registry, state):
    """The outline, sampled on a lattice that lies on no face of any box."""
    points = (np.arange(16) + 0.5) / 16
    inside = np.zeros((16, 16, 16), bool)
    for x0, y0, z0, x1, y1, z1 in registry.outline(registry.state_id(state)):
        x, y, z = (abs(points - (a + b) / 2) < (b - a) / 2 + 1e-4 for a, b in ((x0, x1), (y0, y1), (z0, z1)))
        inside |= y[:, None, None] & z[:, None] & x
    return inside


@pytest.mark.parametrize(
    "name",
    [
        "oak_stairs",
        "oak_door",
        "oak_trapdoor",
        "chest",
        "oak_fence",
        "iron_chain",
        "hopper",
        "vine",
        "red_bed",
    ],
)
def test_a_turned_state_has_the_games_shape_turned(name):
    registry = registry_for(NEWEST)
    for state in map(registry.state, registry.blocks[name].state_ids):
        shape = shape_cells(registry, state)
        assert (shape_cells(registry, transform_state(state, mirror="x")) == shape[:, :, ::-1]).all(), state
        assert (shape_cells(registry, transform_state(state, mirror="z")) == shape[:, ::-1]).all(), state
        turned = shape.transpose(0, 2, 1)[:, :, ::-1]
        assert (shape_cells(registry, transform_state(state, rotation=90)) == turned).all(), state


def test_a_clockwise_turn_takes_the_north_west_corner_to_the_north_east():
    gold, stone = BlockState("gold_block"), BlockState("stone")
    turned = transform(
        Schematic.from_blocks({BlockPos(0, 0, 0): gold, BlockPos(4, 1, 2): stone}), rotation=90
    )

    assert turned.size == (3, 2, 5)
    assert dict(turned.blocks()) == {(2, 0, 0): gold, (0, 1, 4): stone}


@pytest.mark.parametrize("mirror", [None, "x", "z"])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_bed_stays_whole_and_a_sign_keeps_its_text(rotation, mirror):
    rng = random.Random(f"{rotation}{mirror}")
    sign = BlockPos(rng.randint(3, 9), 1, rng.randint(1, 9))
    blocks = {
        BlockPos(0, 0, 0): BlockState.parse("red_bed[facing=east,part=foot]"),
        BlockPos(1, 0, 0): BlockState.parse("red_bed[facing=east,part=head]"),
        sign: BlockState("oak_sign"),
        BlockPos(11, 2, 13): BlockState("stone"),
    }
    text = SignText(("hello", "", "", ""))

    turned = transform(Schematic.from_blocks(blocks, signs={sign: text}), rotation=rotation, mirror=mirror)

    (foot, bed), (head, _) = sorted(
        (c for c in turned.blocks() if c[1].get("part")), key=lambda c: c[1]["part"]
    )
    step = {"north": (0, 0, -1), "south": (0, 0, 1), "west": (-1, 0, 0), "east": (1, 0, 0)}[bed["facing"]]
    assert foot.offset(*step) == head
    assert {turned.block_at(at).name: words for at, words in turned.signs.items()} == {"oak_sign": text}


@pytest.mark.parametrize("how", [{"rotation": 45}, {"mirror": "y"}])
def test_other_angles_and_axes_are_refused(how):
    with pytest.raises(UsageError):
        transform_state(BlockState("stone"), **how)
