"""Random patterns, judged by a brute-force matcher that shares no geometry with the real one."""

from itertools import permutations, product
from random import Random

import numpy as np
import pytest

from hodman import BlockPos
from hodman_features.multiblock import DefinitionBuilder
from tests.support.multiblocks import Scene

WAYS = {
    "east": (1, 0, 0), "west": (-1, 0, 0), "up": (0, 1, 0), "down": (0, -1, 0),
    "south": (0, 0, 1), "north": (0, 0, -1),
}  # fmt: skip
NAMES = {vector: name for name, vector in WAYS.items()}
SYMMETRIES = [
    np.eye(3, dtype=int)[list(order)] * signs
    for order in permutations(range(3))
    for signs in product((1, -1), repeat=3)
]


def turn(matrix, vector):
    return tuple((matrix @ vector).tolist())


def sends(matrix, **ways):
    return all(turn(matrix, WAYS[before]) == WAYS[after] for before, after in ways.items())


def is_proper(matrix):
    return bool(np.linalg.det(matrix) > 0)


RULES = {
    "none": (lambda b: b.rotation("none"), lambda m: sends(m, up="up", east="east", north="north"), 1),
    "default": (lambda b: b, lambda m: is_proper(m) and sends(m, up="up"), 4),
    "mirrored": (lambda b: b.mirror(), lambda m: sends(m, up="up"), 8),
    "all": (lambda b: b.rotation("all"), is_proper, 24),
    "everything": (lambda b: b.rotation("all").mirror(), lambda m: True, 48),
    "granular": (
        lambda b: (
            b.rotation("all").allow_rotation("y", [90]).allow_rotation("x", 90, 180).allow_rotation("z", 90)
        ),
        lambda m: (
            sends(m, up="up", east="east", north="north")
            or sends(m, up="up", north="east", east="south")
            or sends(m, east="east", up="north", north="down")
            or sends(m, east="east", up="down", north="south")
            or sends(m, north="north", up="east", east="down")
        ),
        5,
    ),
}


def laid(cells, matrix, origin):
    blocks = {}
    for cell, (name, way) in cells.items():
        if name == "observer":
            name = f"observer[facing={NAMES[turn(matrix, WAYS[way])]}]"
        elif name == "oak_log":
            name = f"oak_log[axis={'xyz'[np.abs(turn(matrix, WAYS[way])).argmax()]}]"
        blocks[BlockPos(*origin).offset(*turn(matrix, cell))] = name
    return blocks


def brute_force(cells, matrices, world):
    """The origins at which some allowed orientation has all its blocks."""
    found = set()
    for matrix, anchor in product(matrices, world):
        origin = anchor.offset(*(-along for along in turn(matrix, next(iter(cells)))))
        if laid(cells, matrix, origin).items() <= world.items():
            found.add(origin)
    return found


def asymmetric_pattern(random):
    """Its size, and its cells counted from the centre of its top layer."""
    while True:
        width, height, length = size = [random.randint(2, 4) for _ in range(3)]
        every = list(product(range(width), range(height), range(length)))
        cells = {
            (x - width // 2, y - height + 1, z - length // 2): (
                random.choice(["gold_block", "bricks", "observer", "oak_log"]),
                random.choice(list(WAYS)),
            )
            for x, y, z in random.sample(every, 7)
        }
        itself = laid(cells, np.eye(3, dtype=int), (0, 0, 0))
        if sum(bool(brute_force(cells, [matrix], itself)) for matrix in SYMMETRIES) == 1:
            return size, cells


def builder_for(size, cells, is_functional):
    (width, height, length), builder = size, DefinitionBuilder("machine")
    upright = laid(cells, np.eye(3, dtype=int), (width // 2, height - 1, length // 2))
    if is_functional:
        return builder.pattern(lambda *at: upright.get(at), size=tuple(size))
    symbols = dict(zip(upright, "0ABCDEF", strict=True))
    for y in reversed(range(height)):
        builder.layer(*("".join(symbols.get((x, y, z), " ") for x in range(width)) for z in range(length)))
    for at, symbol in symbols.items():
        builder.key(symbol, upright[at])
    return builder


@pytest.mark.slow
@pytest.mark.parametrize("is_functional", [False, True])
@pytest.mark.parametrize("rule", RULES)
def test_allowed_orientations_are_found_and_no_others(rule, is_functional):
    random = Random(f"{rule} {is_functional}")
    configure, is_allowed, expected_count = RULES[rule]
    size, cells = asymmetric_pattern(random)
    scene = Scene(configure(builder_for(size, cells, is_functional)).build())
    allowed, found = list(filter(is_allowed, SYMMETRIES)), 0

    for matrix in SYMMETRIES:
        origin = BlockPos(*(random.choice([-16, 0, 16]) + random.randint(-1, 1) for _ in range(3)))
        blocks = laid(cells, matrix, origin)
        last = random.choice(list(blocks))
        assert scene.put({at: block for at, block in blocks.items() if at != last}) == []

        events = scene.put({last: blocks[last]})

        formed = [each.match for each in scene.manager if each.formed]
        assert {match.origin for match in formed} == brute_force(cells, allowed, blocks)
        assert events == [("Formed", "machine")] * is_allowed(matrix)
        for match in formed:
            found += 1
            assert match.orientation.apply(BlockPos(1, 2, 3)) == turn(matrix, (1, 2, 3))
            top = {
                "east": "X",
                "west": "X_FLIP",
                "up": "Y",
                "down": "Y_FLIP",
                "south": "Z",
                "north": "Z_FLIP",
            }
            assert match.orientation.axis == top[NAMES[turn(matrix, WAYS["up"])]]
            assert match.orientation.tipped != sends(matrix, up="up")
        if random.random() < 0.15:
            scanned = scene.search("machine", around=origin, radius=4)
            assert [match for match in scanned if match.complete] == formed
        assert scene.put({random.choice(list(blocks)): "air"}) == [("Broken", "machine")] * len(formed)
        scene.put(dict.fromkeys(blocks, "air"))
        assert len(scene.manager) == 0
    assert found == expected_count
