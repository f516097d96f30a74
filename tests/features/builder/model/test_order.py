from random import Random

import numpy as np
import pytest

from hodman.world import World
from hodman_features.builder.model.blueprint import Blueprint
from hodman_features.builder.model.order import BuildOrder
from hodman_features.builder.model.site import Site
from hodman_features.builder.model.survey import Survey
from hodman_features.schematics import Schematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST

BLOCKS = [BlockState(name) for name in ("air", "stone", "observer", "piston", "redstone_block", "water")]


@pytest.mark.parametrize("seed", range(6))
def test_some_cell_is_always_ready_and_none_before_the_listed_one_under_it(seed):
    random, registry = Random(seed), registry_for(NEWEST)
    grid = np.zeros((14, 20, 44), np.uint16)
    for _ in range(25):
        y, z, x = (random.randrange(side) for side in grid.shape)
        grid[y : y + 2, z, x : x + 2] = random.choice((1, 1, 1, 2, 3, 4, 5))
    site, world = Site(Schematic.from_grid(BLOCKS, grid), BlockPos(-20, 64, -9)), World.flat(registry)
    survey = Survey(Blueprint(site, registry))
    build_order = BuildOrder(survey, can_fly=bool(seed % 2))
    list(survey.read_all(world))
    for turn in build_order.stages:
        list(build_order.open(world, turn))
        while build_order.remaining:
            # Any area may be asked about, with work in it or not.
            anywhere = site.origin.offset(random.randint(-15, 60), 0, random.randint(-15, 35))
            build_order.band(Box(anywhere, anywhere).grown(5), 4, (), ())
            bands = (
                build_order.band(build_order.box_of(tile), 4, (), ())
                for tile in build_order.tiles(anywhere, 0)
            )
            cell = BlockPos(*random.choice(next(band.ready for band in bands if len(band.ready)).tolist()))
            assert not build_order.has_task(cell.offset(0, -1, 0))
            world.set_block(cell, site.block_at(cell))
            survey.update(cell, world.state_id(*cell))
            build_order.list_cell(world, cell)
    assert survey.correct == np.count_nonzero(grid)
