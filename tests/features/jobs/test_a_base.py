"""What a whole base on one plot asks for: jobs side by side, a cellar, and work under trees."""

import pytest

from hodman import BlockPos, BlockState, Box, Ledger
from hodman_features.jobs import Jobs
from hodman_protocol.messages import GameMode
from tests.support.real_ground import on_ground
from tests.support.survival_job import SurvivalJob
from tests.support.talk import Talk
from tests.support.trees import plant_oak


def test_a_post_where_a_tree_stood_is_not_the_tree_that_the_next_job_agreed_to_fell():
    root = BlockPos(12, 64, 12)
    post = {(0, y, 0): "oak_log[axis=x]" if y < 3 else "oak_planks" for y in range(7)}
    talk = Talk({"post": post})
    plant_oak(talk.world, root)
    talk.wait(1)
    talk.tell("set obstacles clear", "load post", f"at {root}", "build")
    talk.owner.whisper("Hodman", "yes")
    talk.ask("stop")
    talk.wait(2)
    question = talk.tell(f"area {root.offset(0, -1, 0)} {root.offset(1, -1, 0)}", "area dig")
    talk.tell("yes", "resume 1")

    talk.until(lambda: sum(line.startswith(("Done", "Fin")) for line in talk.owner.whispers) == 2, 120)

    assert "1 tree" in question and talk.owner.whispers[-1].startswith("Done")
    standing = [talk.world.block_at(root.offset(0, y, 0)).name for y in range(-1, 7)]
    assert standing == ["air", *["oak_log"] * 3, *["oak_planks"] * 4]


@pytest.mark.slow
def test_a_cellar_is_built_from_the_rim_of_a_pit_too_deep_to_jump_into():
    pit = Box.sized(BlockPos(0, 0, 0), (7, 5, 7))
    cellar = {cell: "bricks" for cell in pit if cell.y == 0 or {cell.x, cell.z} & {0, 6}}
    origin = BlockPos(10, 59, 10)
    job = SurvivalJob(cellar, origin=origin)
    job.world.fill(Box.sized(origin, pit.size), "air")
    job.wait(1)

    assert job.build().startswith("Done")
    order = [entry.position for entry in job.log.placements if entry.block.name == "bricks"]
    covered = [cell for n, cell in enumerate(order) if cell.offset(0, 1, 0) in order[:n]]
    # The first two blocks are steps down, and go in before those under them.
    assert job.unlike() == {} and len(covered) <= 2, covered


def test_from_a_perch_between_the_coming_walls_it_comes_down_to_begin_at_the_bottom():
    box = Box.sized(BlockPos(0, 0, 0), (5, 10, 5))
    job = SurvivalJob({cell: "bricks" for cell in box if cell.y == 9 or {cell.x, cell.z} & {0, 4}})
    for step in range(8):
        job.world.set_block(job.origin.offset(-1 - step, 7 - step, 2), "stone")
    job.world.set_block(perch := job.origin.offset(2, 7, 2), "dirt")
    Ledger(job.database, "job 1").add_scaffold(perch, BlockState("dirt"))
    job.player.teleport(job.origin.offset(2, 8, 2).floor_centre)
    job.wait(1)

    job.ask("build")

    job.until(lambda: any(entry.block.name == "bricks" for entry in job.log.placements), 60)
    assert {entry.position.y for entry in job.log.placements if entry.block.name == "bricks"} == {64}


def test_scaffolding_that_a_mate_strikes_off_while_the_click_is_on_its_way_still_comes_down():
    job = SurvivalJob({(0, y, 0): "bricks" for y in range(8)}, latency=0.06)
    job.owner.whisper("Hodman", "build")
    jobs = job.bot.feature(Jobs)
    job.until(lambda: jobs.at_work and jobs.at_work.state.ledger.scaffold, 30)
    ledger = jobs.at_work.state.ledger
    (cell,) = ledger.scaffold

    ledger.remove_scaffold(cell)

    assert job.finish().startswith("Done")
    assert cell in {entry.position for entry in job.log.placements} and job.strays() == {}


def test_a_quarry_is_opened_under_snow_with_a_shovel_from_the_chest():
    talk = Talk(rules=on_ground("snowy-plains", 46, 22, game_mode=GameMode.SURVIVAL))
    chest = talk.server.rules.spawn.block.offset(0, 0, 2)
    talk.world.set_block(chest, "chest")
    talk.world.stock(chest, {"iron_pickaxe": 1, "iron_shovel": 1})
    talk.wait(1)
    talk.tell(f"chest add {chest}", "area 46 48 4 60 95 20", "area gather", "get 2 cobblestone")

    assert talk.ending(timeout=240).startswith("Done")
    assert talk.server.census()["cobblestone"] >= 2
