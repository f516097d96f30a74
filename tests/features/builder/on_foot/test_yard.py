import pytest

from hodman_features.builder.blueprint import Blueprint
from hodman_features.builder.on_foot.yard import DIG_BIT, Situation, Yard
from hodman_features.builder.site import Site
from hodman_features.builder.survey import Survey
from hodman_features.schematics import Schematic
from hodman_protocol.geometry import BlockPos, Box
from tests.support.survival_job import ORIGIN, SurvivalJob

CELL = BlockPos(20, 63, 20)
POND = dict.fromkeys(Box(CELL.offset(-2, 0, -2), CELL.offset(2, 0, 2)), "water")
BANK = CELL.offset(1, 0, 0)


def yard_with(blocks, scaffold=()):
    job = SurvivalJob({(0, 0, 0): "stone"})
    for cell, block in blocks.items():
        job.world.set_block(cell, block)
    job.wait(0.2)
    world = job.bot.world
    survey = Survey(Blueprint(Site(Schematic.from_blocks(job.blocks), ORIGIN), world.registry))
    yard = Yard(world, survey, Box(CELL, CELL).grown(6), Situation(scaffold))
    list(yard.connect())
    return yard


@pytest.mark.parametrize(
    ("blocks", "takes_scaffold"),
    [
        pytest.param(POND, True, id="open water"),
        pytest.param(POND | {BANK: "sand"}, True, id="by the bank"),
        pytest.param(
            POND | {BANK: "sand", BANK.offset(0, 1, 0): "sugar_cane"}, False, id="that cane lives on"
        ),
        pytest.param({CELL: "water"}, False, id="a lone source"),
        pytest.param(POND | {CELL: "water[level=2]"}, False, id="flowing water"),
        pytest.param({CELL: "air", CELL.offset(0, -1, 0): "farmland"}, False, id="over farmland"),
        pytest.param({CELL: "air", BANK: "observer[facing=west]"}, False, id="before an observer"),
        pytest.param({CELL: "air", BANK: "observer[facing=east]"}, True, id="behind an observer"),
        pytest.param({CELL: "air", BANK: "cactus"}, False, id="beside a cactus"),
        pytest.param({CELL: "air", CELL.offset(0, -1, 0): "cactus"}, True, id="over a cactus"),
    ],
)
def test_scaffolding_goes_only_where_it_leaves_no_trace(blocks, takes_scaffold):
    yard = yard_with(blocks)
    assert yard.takes_scaffold[yard.index(CELL)] == takes_scaffold


@pytest.mark.parametrize("under", ["stone", "lava", "cactus", "magma_block", "campfire", "farmland", "air"])
def test_scaffolding_underfoot_is_dug_only_over_a_sound_floor(under):
    yard = yard_with({CELL: "dirt", CELL.offset(0, -1, 0): under}, scaffold=[CELL])
    assert bool(yard.works[yard.index(CELL.offset(0, 1, 0))] & DIG_BIT) == (under == "stone")
