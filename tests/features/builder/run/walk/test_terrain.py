import pytest

from hodman_features.builder.model.blueprint import Blueprint
from hodman_features.builder.model.site import Site
from hodman_features.builder.model.survey import Survey
from hodman_features.builder.run.walk.perils import Perils
from hodman_features.builder.run.walk.terrain import DIG_BIT, ScaffoldTerrain, Situation
from hodman_features.schematics import Schematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from tests.support.survival_job import ORIGIN, SurvivalJob

CELL = BlockPos(20, 63, 20)
POND = dict.fromkeys(Box(CELL.offset(-2, 0, -2), CELL.offset(2, 0, 2)), "water")
BANK = CELL.offset(1, 0, 0)
SHORE = Box(BANK.offset(0, 0, -2), BANK.offset(1, 0, 2))


def yard_with(blocks, scaffold=(), middle=CELL):
    job = SurvivalJob({(0, 0, 0): "stone"})
    for cell, block in blocks.items():
        job.world.set_block(cell, block)
    job.wait(0.2)
    world = job.bot.world
    survey = Survey(Blueprint(Site(Schematic.from_blocks(job.blocks), ORIGIN), world.registry))
    perils = Perils(world, world.registry.state_id(BlockState("dirt")))
    terrain = ScaffoldTerrain(world, survey, perils, Box(middle, middle).grown(6), Situation(scaffold))
    list(terrain.connect())
    return terrain


@pytest.mark.parametrize(
    ("blocks", "takes_scaffold"),
    [
        pytest.param(POND, True, id="open water"),
        pytest.param(POND | {BANK: "sand"}, True, id="by the bank"),
        pytest.param(
            POND | dict.fromkeys(SHORE, "sand") | {BANK.offset(0, 1, 0): "sugar_cane"},
            False,
            id="that cane lives on",
        ),
        pytest.param({CELL: "water"}, False, id="a lone source"),
        pytest.param(POND | {CELL: "water[level=2]"}, False, id="flowing water"),
        pytest.param({CELL: "air", CELL.offset(0, -1, 0): "farmland"}, False, id="over farmland"),
        pytest.param({CELL: "air", BANK: "observer[facing=west]"}, False, id="before an observer"),
        pytest.param({CELL: "air", BANK: "observer[facing=east]"}, True, id="behind an observer"),
        pytest.param({CELL: "air", BANK: "cactus"}, False, id="beside a cactus"),
        pytest.param({CELL: "air", CELL.offset(0, -1, 0): "cactus"}, False, id="over a cactus"),
        pytest.param({CELL: "short_grass"}, False, id="in grass outside the site"),
        pytest.param({CELL: "snow"}, False, id="in snow outside the site"),
    ],
)
def test_scaffolding_goes_only_where_it_leaves_no_trace(blocks, takes_scaffold):
    terrain = yard_with(blocks)
    index = terrain.index(CELL)
    assert (terrain.takes_scaffold[index] and terrain.allows(index, in_a_pillar=False)) == takes_scaffold


@pytest.mark.parametrize("height", [2, 5, 20])
@pytest.mark.parametrize("peril", ["lava", "fire", "hopper", "cactus", "stone"])
def test_beside_a_peril_only_a_pillar_may_stand(peril, height):
    cell = BANK.offset(1, height, 0)
    terrain = yard_with({CELL.offset(0, -1, 0): "sand", CELL: peril}, middle=cell)
    assert terrain.allows(terrain.index(cell), in_a_pillar=True)
    assert terrain.allows(terrain.index(cell), in_a_pillar=False) == (peril == "stone")


def test_the_air_over_a_well_counts_as_over_a_hole():
    floor = CELL.offset(0, -2, 0)
    shaft = dict.fromkeys(Box(floor, CELL), "air")
    terrain = yard_with(dict.fromkeys(Box(floor.offset(-1, -1, -1), CELL.offset(1, 0, 1)), "stone") | shaft)

    terrain.charge_for_holes(terrain.marked(shaft))

    assert terrain.over_a_hole[terrain.index(CELL.offset(0, 3, 0))]
    assert not terrain.over_a_hole[terrain.index(CELL.offset(1, 3, 0))]


@pytest.mark.parametrize("lid", ["oak_slab", "white_carpet"])
def test_no_way_leads_down_a_pillar_that_has_been_built_over(lid):
    terrain = yard_with({CELL: "dirt", CELL.offset(0, 1, 0): lid}, scaffold=[CELL])
    assert not terrain.works[terrain.index(CELL.offset(0, 1, 0))] & DIG_BIT


@pytest.mark.parametrize("under", ["stone", "lava", "cactus", "magma_block", "campfire", "farmland", "air"])
def test_scaffolding_underfoot_is_dug_only_over_a_sound_floor(under):
    terrain = yard_with({CELL: "dirt", CELL.offset(0, -1, 0): under}, scaffold=[CELL])
    assert bool(terrain.works[terrain.index(CELL.offset(0, 1, 0))] & DIG_BIT) == (under == "stone")
