from random import Random

import pytest

from hodman_features.builder.model.blueprint import Blueprint
from hodman_features.builder.model.site import Site
from hodman_features.builder.plan.sheets import columns_of_a_sloping_sheet
from hodman_features.schematics import Schematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.survival_job import ORIGIN, SurvivalJob, tower


def staircase(x, steps):
    """One line of a map: each step up has a support under it."""
    treads = {(x, z, z): "white_wool" for z in range(steps)}
    return treads | {(x, z - 1, z): "cobblestone" for z in range(1, steps)}


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        pytest.param(staircase(0, 9), True, id="a staircase"),
        pytest.param(staircase(0, 4), False, id="a low one"),
        pytest.param(staircase(0, 9) | {(0, 0, 6): "stone"}, False, id="with something under it"),
        pytest.param(tower(), False, id="a tower"),
    ],
)
def test_only_a_tall_site_with_nothing_under_it_is_a_sloping_sheet(blocks, expected):
    schematic = Schematic.from_blocks({BlockPos(*at): BlockState(name) for at, name in blocks.items()})
    columns = columns_of_a_sloping_sheet(Blueprint(Site(schematic, ORIGIN), registry_for(NEWEST)))
    assert (columns is not None) is expected


def test_staircases_apart_are_climbed_once_each_and_need_no_scaffolding():
    job = SurvivalJob(staircase(0, 14) | staircase(7, 14))
    assert job.build().startswith("Done")
    job.assert_exact()
    assert {entry.block.name for entry in job.log.placements} == {"white_wool", "cobblestone"}
    high = [entry.position.x for entry in job.log.placements if entry.position.y >= ORIGIN.y + 4]
    assert high in (sorted(high), sorted(high, reverse=True))


@pytest.mark.slow
@pytest.mark.parametrize("turned", [False, True])
def test_ramps_that_drift_apart_are_built_without_scaffolding(turned):
    random, blocks = Random(3), {}
    for x in range(4):
        y = 0
        for z in range(26):
            rise = z > 0 and random.random() < 0.75
            # A cliff, after which the line starts again from the ground.
            y = 0 if z == 11 + 4 * x else y + rise
            blocks[(z, y, x) if turned else (x, y, z)] = "white_wool"
            if rise and y:
                blocks[(z, y - 1, x) if turned else (x, y - 1, z)] = "cobblestone"
    job = SurvivalJob(blocks)
    assert job.build().startswith("Done")
    job.assert_exact()
    assert len(job.log.placements) == len(blocks)
