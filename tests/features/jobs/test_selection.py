import random

import msgspec
import pytest

from hodman import BlockPos, BlockState
from hodman_features.jobs.selection import Selection
from hodman_features.schematics import Schematic
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST

MARKS = {(0, 0, 0): "gold_block", (4, 0, 0): "iron_block", (0, 0, 1): "coal_block", (1, 1, 1): "stone"}


def selection_of(size, **fields):
    return Selection("thing", "thing.litematic", "0" * 64, size, **fields)


def marks_in_world(selection):
    schematic = Schematic.from_blocks({BlockPos(*at): BlockState(name) for at, name in MARKS.items()})
    site = selection.site(schematic, registry_for(NEWEST))
    return {site.block_at(at).name: at for at in site.box if not site.block_at(at).is_air}


def test_turning_keeps_the_middle():
    selection = selection_of((15, 11, 13), origin=BlockPos(212, 71, -340)).turned(90)

    assert str(selection.box) == "213 71 -341 to 225 81 -327"


@pytest.mark.parametrize("seed", range(20))
def test_turns_that_add_up_to_a_circle_change_nothing(seed):
    rng = random.Random(seed)
    start = selection = selection_of(tuple(rng.randint(1, 40) for _ in range(3)), origin=BlockPos(-7, 3, 9))
    turns = [rng.choice([90, 180, 270, -90]) for _ in range(7)]

    for degrees in [*turns, -sum(turns)]:
        selection = selection.turned(degrees)

    assert selection == start


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("mirror", [None, "x", "z"])
@pytest.mark.parametrize("axis", ["x", "z"])
def test_a_mirror_acts_on_the_worlds_axis_however_the_build_stands(rotation, mirror, axis):
    selection = selection_of((5, 2, 2), origin=BlockPos(10, 0, -20), rotation=rotation, mirror=mirror)
    across = getattr(selection.box.low, axis) + getattr(selection.box.high, axis)

    expected = {
        name: at._replace(**{axis: across - getattr(at, axis)})
        for name, at in marks_in_world(selection).items()
    }

    assert marks_in_world(selection.mirrored(axis)) == expected


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("mirror", [None, "x", "z"])
def test_litematica_would_put_every_block_in_the_same_place(rotation, mirror):
    offset = BlockPos(-3, 1, 2)
    selection = selection_of(
        (5, 2, 2), offset=offset, origin=BlockPos(10, 0, -20), rotation=rotation, mirror=mirror
    )
    origin, turn, flip = (
        part.split()[1:] for part in selection.litematica_values(selection.origin).split(", ")
    )

    def as_the_game_turns(at):
        x, y, z = offset.offset(*at)
        x, z = {"NONE": (x, z), "FRONT_BACK": (-x, z), "LEFT_RIGHT": (x, -z)}[flip[0]]
        x, z = {"NONE": (x, z), "CW_90": (-z, x), "CW_180": (-x, -z), "CCW_90": (z, -x)}[turn[0]]
        return BlockPos(*map(int, origin)).offset(x, y, z)

    assert marks_in_world(selection) == {name: as_the_game_turns(at) for at, name in MARKS.items()}


@pytest.mark.parametrize(
    ("standing", "length", "corner"),
    [
        ((2000, 64, -1000), 129, (1984, 64, -1089)),
        ((-64, 5, 63), 128, (-64, 5, -64)),
        ((-65, 5, 64), 128, (-192, 5, 64)),
    ],
)
def test_map_art_snaps_to_the_grid(standing, length, corner):
    assert selection_of((128, 2, length)).on_map(BlockPos(*standing), "overworld").origin == corner


def test_a_selection_survives_storage():
    selection = selection_of(
        (1, 2, 3), origin=BlockPos(1, 2, 3), allowed=frozenset({BlockPos(4, 5, 6)}), layers=(1, 2)
    )

    assert msgspec.json.decode(msgspec.json.encode(selection), type=Selection) == selection
