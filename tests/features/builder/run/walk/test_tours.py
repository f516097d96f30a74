"""What a tour's masks promise is held against the solver, the real rays and the real collision shapes."""

from itertools import pairwise
from random import Random

import pytest

from hodman.paths import can_stand_at
from hodman.placement import Plan, Viewpoint
from hodman.world import Overlay
from hodman_features.builder.run.walk.tour.planner import TourPlanner
from tests.support.survival_job import SurvivalJob, tower

SHAPES = (
    *["stone"] * 4,
    "oak_log[axis=y]",
    "stone_slab[type=bottom]",
    *(f"furnace[facing={side}]" for side in ("north", "east", "south", "west")),
)


def jumble(seed):
    """Columns of mixed blocks, each on a cube."""
    random, blocks = Random(seed), {}
    for x in range(7):
        for z in range(7):
            height = random.choice((1, 1, 2, 3))
            blocks |= {(x, y, z): "cobblestone" for y in range(height - 1)}
            blocks[x, height - 1, z] = random.choice(SHAPES)
    return blocks


@pytest.fixture
def tours(monkeypatch):
    """Each tour that is planned, with the faults that a replay finds in it."""
    found, plan = [], TourPlanner.plan

    def replayed(planner, after=None):
        coming = after.changes() if after else {}
        tour = yield from plan(planner, after)
        if tour is not None:
            faults = [*faults_in(tour, planner._place, coming), *faults_in_the_deadlines(tour)]
            found.append((len(tour.changes()), faults))
        return tour

    monkeypatch.setattr(TourPlanner, "plan", replayed)
    return found


def faults_in(tour, place, placed):
    view = Overlay(place.bot.world, placed)
    for before, stop in pairwise((tour.stops[0], *tour.stops)):
        if not (can_stand_at(view, before.spot.feet) and can_stand_at(view, stop.spot.feet)):
            yield f"no footing from {before.spot.feet} to {stop.spot.feet}"
        for block, *_ in stop.placings:
            plan = place.body.hands.solver.plan(view, block.position, block.wanted)
            viewpoint = Viewpoint(stop.spot.feet, place.bot.me.reach, flying=False)
            if not (isinstance(plan, Plan) and plan.aim(view, viewpoint)):
                yield f"no click for {block.position} from {stop.spot.feet}"
            placed[block.position] = block.wanted


def faults_in_the_deadlines(tour):
    """Taken by their deadlines, the clicks must still find their faces there and in sight."""
    placings, pending = [each for stop in tour.stops for each in stop.placings], tour._chart.pending
    for block, needs, clear, _ in sorted(placings, key=lambda each: tour._deadlines[each.block]):
        if pending & (needs | clear | block.gate) != clear:
            yield f"{block.position} is out of turn"
        pending ^= block.bit


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_each_click_and_step_of_a_tour_can_be_made_in_its_turn(tours, seed):
    job = SurvivalJob(jumble(seed))
    assert job.build().startswith("Done")
    job.assert_exact()
    assert sum(count for count, _ in tours) > len(job.blocks) / 2
    assert [fault for _, faults in tours for fault in faults] == []


def test_it_climbs_a_wall_by_the_wall_itself():
    job = SurvivalJob({(x, y, 0): "stone_bricks" for x in range(12) for y in range(4)}, dirt=0)
    assert job.build().startswith("Done")
    job.assert_exact()


def test_a_tour_goes_on_round_a_block_that_somebody_puts_in_its_way():
    job = SurvivalJob(tower(3, 7))
    job.world.set_block(job.origin.offset(3, 0, 0), "bedrock")
    job.ask("build")
    job.wait(1.5)
    intruder = next(at for at in job.unlike() if at[1] == 1)
    job.world.set_block(job.origin.offset(*intruder), "glass")
    job.finish()
    assert job.unlike() == {(3, 0, 0): "bedrock", intruder: "glass"}
    assert job.is_outside_on_the_ground()


@pytest.mark.slow
@pytest.mark.parametrize("block", ["white_carpet", "stone_slab[type=bottom]"])
def test_every_click_that_is_planned_on_a_thin_floor_is_made(monkeypatch, block):
    missed = []
    monkeypatch.setattr(TourPlanner, "note_miss", lambda _, cell: missed.append(cell))
    job = SurvivalJob({(x, 0, z): block for x in range(13) for z in range(13)})
    assert job.build().startswith("Done")
    job.assert_exact()
    assert missed == []
