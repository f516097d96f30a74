import pytest

from hodman.tasks.ledger import Ledger
from hodman_features.practice import Rules
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, Vec3
from tests.support.survival_job import ORIGIN, SurvivalJob, tower


def standing_dirt(job):
    return [cell for cell, block in job.strays().items() if block == "dirt"]


def run_until_high_up(job, height=5):
    job.ask("build")
    job.until(lambda: job.player.position.y >= 64 + height and len(standing_dirt(job)) >= 2)


@pytest.mark.slow
def test_a_tower_and_a_floating_block_leave_no_scaffolding():
    job = SurvivalJob(tower() | {BlockPos(7, 8, 2): "stone_bricks"})
    ending = job.build()
    assert ending.startswith("Done")
    job.assert_exact()
    assert job.log.setbacks == job.log.refusals == []
    lying = sum(drop.stack.count for drop in job.server.drops)
    assert job.player.items()["dirt"] + lying == 64
    assert (f"could not pick up {lying} " in ending) if lying else ("pick up" not in ending)


def test_pillars_hold_under_long_lag():
    job = SurvivalJob(tower(8, 3), latency=0.2, jitter=0.03)
    assert job.build().startswith("Done")
    job.assert_exact()
    assert job.log.setbacks == []


def test_each_block_is_in_the_ledger_before_the_server_has_it():
    job = SurvivalJob(tower(7, 3))
    job.ask("build")
    seen = set()
    while not job.owner.whispers[-1].startswith("Done"):
        job.wait(0.05)
        recorded = set(map(tuple, job.database.query("SELECT x, y, z FROM builder_scaffold")))
        assert recorded.issuperset(standing_dirt(job))
        seen |= recorded
    assert seen
    assert not recorded


def test_cancelling_high_up_takes_the_scaffolding_down():
    job = SurvivalJob(tower(10, 3))
    run_until_high_up(job)
    job.ask("cancel")
    job.until(lambda: not job.strays() and job.is_outside_on_the_ground(), 60)
    assert job.log.of("damage") == job.broken_of_the_scene() == []


@pytest.mark.slow
@pytest.mark.parametrize("mishap", ["killed", "disconnected", "teleported"])
def test_the_old_scaffolding_goes_after(mishap):
    job = SurvivalJob(tower(10, 3))
    run_until_high_up(job)
    if mishap == "killed":
        job.kill_bot()
        job.start_bot()
    elif mishap == "disconnected":
        job.player.disconnect()
    else:
        job.player.teleport(BlockPos(0, 64, 0).floor_centre)
    assert job.finish().startswith("Done")
    job.assert_exact()


def test_without_scaffolding_it_builds_what_it_can_reach_and_stays_free():
    job = SurvivalJob({(0, y, 0): "stone" for y in range(9)}, dirt=0)
    assert not job.build().startswith("Done")
    assert 2 <= 9 - len(job.unlike()) < 9
    assert job.is_outside_on_the_ground()


@pytest.mark.slow
def test_scaffolding_keeps_out_of_a_neighbours_claim_and_off_farmland():
    claim = Box(BlockPos(0, 60, 0), BlockPos(9, 80, 20))
    job = SurvivalJob({(0, y, 0): "stone" for y in range(7)}, rules=Rules(protected=(claim,)))
    job.world.fill(Box(BlockPos(10, 63, 5), BlockPos(15, 63, 9)), "farmland")
    job.remember()
    assert job.build().startswith("Done")
    job.assert_exact()
    assert all(entry.position.z >= 10 for entry in job.log.placements)


@pytest.mark.parametrize("iron", [False, True], ids=["wooden", "iron"])
def test_the_chest_is_reached_through_doors_and_never_through_walls(iron):
    job = SurvivalJob({(x, y, 0): "stone" for x in range(10) for y in range(2)}, stocked=False)
    world, door = job.world, "iron_door" if iron else "oak_door"
    for x in range(-14, -3):
        for z in (-5, 5):
            job.server.update_block(BlockPos(x, 64, z), "oak_fence")
    for z in range(-4, 5):
        job.server.update_block(BlockPos(-14, 64, z), "oak_fence")
        job.server.update_block(BlockPos(-4, 64, z), "oak_fence" if z else "oak_fence_gate[facing=east]")
    world.fill(Box(BlockPos(-12, 64, -2), BlockPos(-8, 67, 2)), "oak_planks")
    world.fill(Box(BlockPos(-11, 64, -1), BlockPos(-9, 66, 1)), "air")
    world.set_block(BlockPos(-8, 64, 0), f"{door}[facing=west,half=lower]")
    world.set_block(BlockPos(-8, 65, 0), f"{door}[facing=west,half=upper]")
    world.stock(BlockPos(-11, 64, 1), {"stone": 20})
    job.remember()
    job.wait(1)
    said = job.ask("chest add -11 64 1")
    ending = job.build()
    assert job.log.breaks == []
    assert job.strays() == {}
    if iron:
        assert "reach" in said + ending
        assert not ending.startswith("Done")
    else:
        assert ending.startswith("Done")
        assert {entry.block.name for entry in job.log.uses} >= {"oak_door", "oak_fence_gate"}
        job.assert_exact()


def test_a_pillar_beside_the_site_is_left_for_the_chest_even_while_leaning_off_it():
    job = SurvivalJob({(0, y, 0): "stone" for y in range(9)}, stocked=False)
    job.give({"stone": 9, "dirt": 16})
    job.world.stock(BlockPos(4, 64, 4), {"stone": 9})
    job.remember()
    job.wait(1)
    job.ask("chest add 4 64 4")
    run_until_high_up(job, 4)
    job.ask("pause")
    job.wait(1)
    x, y, z = job.player.position
    job.player.teleport(Vec3(x + (0.63 if x > 10 else -0.63), y, z))
    for slot, stack in enumerate(job.player.inventory):
        if stack and stack.name == "stone":
            job.player.inventory[slot] = None
    job.wait(1)
    assert job.player.position.y == y >= 68
    assert job.build("resume").startswith("Done")
    job.assert_exact()


def test_it_digs_itself_free_when_only_its_own_scaffolding_shuts_it_in():
    doorway = [BlockPos(1, 0, 0), BlockPos(1, 1, 0)]
    job = SurvivalJob({cell: block for cell, block in tower(10, 3).items() if cell not in doorway})
    run_until_high_up(job)
    job.kill_bot()
    [(name,)] = job.database.query("SELECT DISTINCT job FROM builder_scaffold")
    for cell, block in job.blocks.items():
        job.world.set_block(ORIGIN.offset(*cell), block)
    for cell in doorway:
        job.world.set_block(ORIGIN.offset(*cell), "dirt")
        Ledger(job.database, name).add_scaffold(ORIGIN.offset(*cell), BlockState("dirt"))
    job.player.teleport(ORIGIN.offset(1, 0, 1).floor_centre)
    job.start_bot()
    assert job.finish().startswith("Done")
    job.assert_exact()


def test_the_way_down_is_found_when_it_starts_beyond_the_chunks_in_view():
    ramp = {(0, min(z, 7), z): "stone" for z in range(70)} | {(0, z - 1, z): "stone" for z in range(1, 8)}
    job = SurvivalJob(ramp, rules=Rules(view_distance=2), stocked=False)
    job.give({"stone": 1})
    for cell in list(ramp)[:69] + list(ramp)[70:]:
        job.world.set_block(ORIGIN.offset(*cell), "stone")
    job.player.teleport(ORIGIN.offset(0, 8, 66).floor_centre)
    job.wait(2)
    job.ask("build")
    job.until(lambda: job.at((0, 7, 69)).name == "stone")
    assert job.finish().startswith("Done")
    assert job.is_outside_on_the_ground()


def test_shut_into_its_own_walls_it_digs_out_and_mends_them():
    job = SurvivalJob(tower(4, 3) | {(x, 0, 12): "stone_bricks" for x in range(3)} | {(0, 6, 12): "stone"})
    job.ask("build")
    job.until(lambda: all(job.at(cell).name == "stone_bricks" for cell in tower(4, 3)))
    job.player.teleport(ORIGIN.offset(1, 0, 1).floor_centre)
    assert job.finish().startswith("Done")
    assert job.unlike() == job.strays() == {}
    assert len(job.broken_of_the_scene()) == 2
    assert job.is_outside_on_the_ground()
