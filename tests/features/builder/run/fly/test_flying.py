"""How a flyer orders its work and chooses where to be."""

import math
from collections import deque
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from hodman.config import Settings
from hodman.paths import Airspace, hover_point
from hodman.placement import Plan, Solver, Viewpoint, rulebook_for
from hodman.world import World
from hodman_features.builder.run.fly.rollouts import flights, play
from hodman_features.builder.run.fly.routes import NO_WAY, route_to, steps_from
from hodman_features.builder.run.fly.sightlines import Chart, feet_box, zones_of
from hodman_features.builder.run.fly.way_out import way_out_nearby
from hodman_features.practice import Rules
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, BlockPos, Box, Vec3
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.works import Works, shell, solid


@pytest.mark.parametrize("seed", range(2))
def test_a_chart_agrees_with_real_aims(seed):
    random, registry, middle = Random(seed), registry_for(NEWEST), BlockPos(2, 100, -3)
    world, solver = World.flat(registry), Solver(rulebook_for(registry), creative=True)
    cubes = [
        middle.offset(random.randint(-6, 6), random.randint(-3, 2), random.randint(-6, 6)) for _ in range(120)
    ]
    for cell in cubes:
        world.set_block(cell, BlockState("stone"))
    wanted = (
        "stone",
        "oak_stairs[facing=east]",
        "oak_log[axis=z]",
        "oak_slab[type=top]",
        "piston[facing=up]",
    )
    answers = (
        solver.plan(world, cell.step(random.choice(FACES)), registry.state_id(BlockState.parse(text)))
        for cell, text in zip(cubes, wanted * 4, strict=False)
    )
    plans = [answer for answer in answers if isinstance(answer, Plan)]
    room = Airspace(world, box := feet_box(middle)).open

    seen = Chart(world, middle, room).sightings(
        np.array([plan.position for plan in plans]), [zones_of(plan, 5.0) for plan in plans]
    )

    served = np.zeros((room.size, len(plans)), np.bool_)
    served[seen.feet, seen.clicks] = True
    assert np.count_nonzero(served) == len(seen.feet)
    real = np.zeros((*room.shape, len(plans)), np.bool_)
    for y, z, x in np.argwhere(room).tolist():
        viewpoint = Viewpoint(hover_point(box.low.offset(x, y, z)), 5.0)
        real[y, z, x] = [plan.aim(world, viewpoint) is not None for plan in plans]
    both = np.count_nonzero(served & real.reshape(served.shape))
    assert both > 0.95 * np.count_nonzero(served)
    assert both > 0.7 * np.count_nonzero(real)


def test_a_flight_makes_one_click_a_tick_and_waits_for_what_comes_first():
    on_offer = np.array([[0b110], [0b011], [0b111], [0b111], [0b111]], np.uint64)
    assert play(on_offer, [2, None, None])[:, 0].tolist() == [2, 0, 3, 1, 0]


def test_no_flight_goes_through_a_wall():
    room = np.ones((7, 15, 15), np.bool_)
    room[:, :, 9] = False
    columns = flights(room, Vec3(0.5, 0.1, 0.5), Vec3(0, 0, 0.3)) % 15
    assert (columns.min(), columns.max()) == (0, 8)


@pytest.mark.parametrize("seed", range(4))
def test_steps_are_those_of_a_plain_search(seed):
    room = np.random.default_rng(seed).random((5, 9, 11)) < 0.6
    starts, found, queue = np.zeros_like(room), {(2, 4, 5): 0}, deque([(2, 4, 5)])
    starts[2, 4, 5] = True
    while queue:
        cell = queue.popleft()
        for near in (tuple(np.add(cell, face.vector).tolist()) for face in FACES):
            if (
                near not in found
                and all(0 <= a < b for a, b in zip(near, room.shape, strict=True))
                and room[near]
            ):
                found[near] = found[cell] + 1
                queue.append(near)
    steps = steps_from(starts, room)
    assert {cell: steps[cell] for cell in found} == found
    assert all(steps[cell] == NO_WAY for cell in np.ndindex(room.shape) if cell not in found)
    y, z, x = max(found, key=found.get)
    route = route_to(steps, BlockPos(0, 0, 0), BlockPos(x, y, z))
    assert [found[cell.y, cell.z, cell.x] for cell in route] == list(range(found[y, z, x] + 1))
    assert all(math.dist(*pair) == 1 for pair in pairwise(route))


def test_a_way_out_of_a_room_leads_through_its_gap_and_none_through_a_block_on_its_way():
    world, low = World.flat(registry_for(NEWEST)), BlockPos(0, 100, 0)
    site, gap = Box.sized(low, (7, 5, 7)), low.offset(5, 4, 5)
    for cell in shell((7, 5, 7)):
        world.set_block(low.offset(*cell), BlockState("air" if low.offset(*cell) == gap else "stone"))
    way = way_out_nearby(world, site, low.offset(1, 1, 1), ())
    assert {low.offset(1, 1, 1), gap, gap.offset(0, 1, 0)} <= way
    assert all(world.block_at(cell).is_air for cell in way)
    assert way_out_nearby(world, site, low.offset(1, 1, 1), {gap}) is None


def test_each_block_of_a_beam_follows_the_last_in_the_next_tick():
    works = Works({(0, 0, 0): "stone", (0, 1, 0): "stone"} | {(x, 1, 0): "stone" for x in range(1, 3)})
    works.build()
    ticks = [each.tick for each in works.log.placements]
    assert works.unlike() == set()
    assert [later - earlier for earlier, later in pairwise(ticks)] == [1, 1, 1]


def test_a_floor_is_swept_at_several_blocks_a_tick():
    settings = Settings()
    settings.build.pace = "max"
    works = Works(solid((32, 1, 16)), settings=settings, rules=Rules(anti_cheat=False, click_limit=None))
    works.build()
    first, *_, last = works.log.placements
    assert works.unlike() == set()
    assert works.log.setbacks == []
    assert 32 * 16 / (last.tick - first.tick) > 4


def test_a_double_slab_in_a_pit_is_begun_at_the_bottom():
    scene = solid((3, 1, 3)) | {(1, 0, 1): "birch_slab[type=double]"}
    works = Works(scene)
    works.build()
    halves = [each.block["type"] for each in works.log.placements if each.block.name == "birch_slab"]
    assert halves == ["bottom", "double"]


@pytest.mark.slow
@pytest.mark.parametrize("size", [(5, 4, 5), (6, 5, 8), (9, 4, 9)])
def test_no_lantern_is_shut_in_by_the_ceiling_that_it_needs(size):
    width, height, length = size
    corners = [(x, height - 2, z) for x in (1, width - 2) for z in (1, length - 2)]
    hung = dict.fromkeys([*corners, (width // 2, height - 2, length // 2)], "lantern[hanging=true]")
    works = Works(shell(size) | hung)
    assert works.build().state == "done"
    assert works.unlike() == set()


def test_a_door_in_its_frame_is_placed_on_the_floor():
    registry, cell = registry_for(NEWEST), BlockPos(0, 100, 0)
    world, solver = World.flat(registry), Solver(rulebook_for(registry), creative=True)
    for side in ((0, -1, 0), (0, 0, 1), (0, 0, -1)):
        world.set_block(cell.offset(*side), BlockState("stone"))
    door = BlockState.parse("oak_door[facing=east,hinge=left,half=lower]")
    plan = solver.plan(world, cell, registry.state_id(door))
    assert {target.clicked for target in plan.targets} == {cell.offset(0, -1, 0)}


def test_a_floating_block_does_not_wait_for_what_rests_on_it():
    scene = {(0, 2, 0): "cobblestone_wall", (0, 3, 0): "sand", (0, 4, 0): "cactus"}
    works = Works(scene | {(3, y, 0): "stone" for y in range(14)})
    works.build()
    order = [each.block.name for each in works.log.placements]
    assert works.unlike() == set()
    assert order[-1] == "stone"


@pytest.mark.slow
@pytest.mark.parametrize("coral", [(2, 1, 2), (1, 1, 1), (2, 0, 2)])
def test_live_coral_goes_in_after_its_water(coral):
    tank = {cell: block for cell, block in shell((5, 4, 5)).items() if cell[1] < 3}
    water = {(x, y, z): "water" for x in (1, 2, 3) for y in (1, 2) for z in (1, 2, 3)}
    tower = {(7, y, z): "stone" for y in range(12) for z in range(10)}
    works = Works(tank | water | tower | {coral: "tube_coral_block"})
    report = works.build()
    assert (report.state, report.broken) == ("done", 0)
    assert works.unlike() == set()
    assert [each.block.name for each in works.log.placements].count("tube_coral_block") == 1


@pytest.mark.slow
def test_a_flyer_that_is_shut_in_digs_out_through_its_own_blocks_and_mends_them():
    works = Works(shell((5, 5, 5)) | solid((1, 5, 1), low=(14, 0, 0)) | solid((15, 4, 5), low=(0, 5, 0)))
    job, player = works.job(), works.server.player("Hodman")
    running = works.bot.scope.spawn(job.run())
    works.clock.run_until(lambda: all(not works.at(*at).is_air for at in shell((5, 5, 5))), 120)
    player.teleport(works.origin.offset(2, 1, 2).floor_centre)

    works.clock.run_until(lambda: running.done, 300)

    assert running.result.summary().startswith("Done")
    assert works.unlike() == set()
    assert 1 <= len(works.log.breaks) <= 3
