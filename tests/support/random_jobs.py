"""A seeded job of random shapes, obstacles, lag and refusals, and what must be true of any such job."""

from random import Random

from hodman_features.builder.model.options import Obstacles
from hodman_features.practice import Faults, Rules
from hodman_protocol.geometry import BlockPos, Box
from tests.support.works import ORIGIN, Works, shell

SIDES = ("north", "south", "west", "east")
CUBES = ("stone", "glass", "oak_planks")
FIXTURES = (
    *(f"oak_stairs[facing={side},half={half}]" for side in SIDES for half in ("top", "bottom")),
    *(f"oak_log[axis={axis}]" for axis in "xyz"),
    *(f"stone_slab[type={kind}]" for kind in ("top", "bottom", "double")),
    *(f"dropper[facing={side}]" for side in (*SIDES, "up", "down")),
    *(f"wall_torch[facing={side}]" for side in SIDES),
    *("torch", "lantern[hanging=true]", "sand", "red_carpet", "oak_trapdoor[open=true]", "oak_fence"),
)
OBSTACLES = ("andesite", "andesite", "spruce_log", "barrel", "bedrock")


def check_random_job(seed, largest=6):
    random = Random(seed)
    size = tuple(random.randint(3, largest) for _ in range(3))
    cells = list(Box.sized(BlockPos(0, 0, 0), size))
    scene = {cells[0]: "air", cells[-1]: "air"} | (shell(size) if random.random() < 0.4 else {})
    for cell in random.sample(cells, random.randint(2, len(cells) // 2)):
        scene[cell] = random.choice(random.choice((CUBES, FIXTURES)))
    around = list(Box.sized(BlockPos(-2, 0, -2), (size[0] + 4, size[1] + 1, size[2] + 4)))
    there = {
        cell: random.choice(OBSTACLES) for cell in random.sample(around, random.randint(0, len(around) // 12))
    }
    faults = Faults(
        refusals=random.choice((0, 0.05, 0.3)),
        dropped_clicks=random.choice((0, 0.03)),
        lost_acks=random.choice((0, 0.1)),
        lag_spikes=random.choice((0, 0.1)),
        disconnects=random.choice((0, 0, 0.03)),
    )
    works = Works(
        scene,
        there=there,
        origin=ORIGIN.offset(0, random.choice((0, 0, 3)), 0),
        rules=Rules(view_distance=2),
        latency=random.choice((0.005, 0.05, 0.15)),
        jitter=random.choice((0, 0.03)),
        seed=seed,
    )
    works.server.change_rules(faults=faults)
    mode = random.choice((Obstacles.AROUND, Obstacles.CLEAR))
    report = works.build(obstacles=mode)
    works.wait(3)

    reasons = works.reasons(report)
    left_standing = {cell for cell, reason in reasons.items() if reason == "scaffolding left"}
    named = {works.relative(each.at) for each in report.exceptions if each.reason != "scaffolding left"}
    to_clear = {cell for cell in there.keys() & set(cells) if scene.get(cell, "air") == "air"}
    uncleared = {cell for cell in to_clear if mode is Obstacles.CLEAR and not works.at(*cell).is_air}
    assert named == works.unlike() | uncleared
    assert report.correct == report.blocks - len(works.unlike())
    assert (report.state == "done") == (not reasons)
    assert works.changed() - left_standing <= (
        set(cells) if mode is Obstacles.CLEAR else scene.keys() - there.keys()
    )
    assert not any(works.at(*cell).name == "cobblestone" for cell in works.changed() - left_standing)
    assert all(
        works.at(*cell).name == block for cell, block in there.items() if block in ("barrel", "bedrock")
    )
    assert faults.refusals or not left_standing
    return works, report
