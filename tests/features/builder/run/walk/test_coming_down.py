"""A tall build is left in one descent, with nothing on it to climb back for."""

from collections import Counter
from itertools import pairwise

import pytest

from hodman import BlockState, ItemStack, Ledger
from hodman_features.builder.run.walk import stages
from hodman_features.builder.run.walk.drops import DugScaffolding
from hodman_features.builder.run.walk.navigator import Navigator
from hodman_features.jobs import Jobs
from hodman_features.practice import Rules
from hodman_protocol.geometry import BlockPos, Box
from tests.support.survival_job import ORIGIN, SurvivalJob, tower

HEIGHT = 20


def pagoda():
    """A post with an eave all round at every fifth layer."""
    post = {(2, y, 2): "stone_bricks" for y in range(HEIGHT)}
    eave = Box.sized(BlockPos(0, 0, 0), (5, 1, 5))
    return post | {(x, y, z): "stone_bricks" for x, _, z in eave for y in range(0, HEIGHT, 5)}


def climbs_after_the_last_block(job):
    """In blocks, summed over every rise."""
    job.until(lambda: not job.unlike(), 400)
    heights = []
    job.until(lambda: heights.append(job.player.position.y) or job.owner.whispers[-1].startswith("Done"), 400)
    return sum(max(0, int(after) - int(before)) for before, after in pairwise(heights))


def drop_own_dirt(job, cell, seconds_ago=0):
    lying = job.server.drop_item(ItemStack("dirt"), cell)
    job.until(lambda: lying.entity_id in job.bot.world.entities)
    book, drop = job.bot.context.drops, job.bot.world.entities[lying.entity_id]
    book.adopt(drop)
    book.tally.lying[drop.uuid] = book.tally.lying[drop.uuid]._replace(
        fell_at=job.bot.runtime.now - seconds_ago
    )
    return lying


@pytest.mark.slow
def test_a_drop_that_it_could_not_get_to_is_tried_again_before_it_vanishes():
    job, caged = SurvivalJob(tower(24, 9)), ORIGIN.offset(-11, 0, 4)
    cage = Box(caged.offset(-1, 0, -1), caged.offset(1, 2, 1))
    job.world.fill(Box(cage.low.offset(-1, 0, -1), cage.high.offset(1, 1, 1)), "glass")
    job.world.fill(cage, "air")
    job.ask("build")
    job.until(lambda: any(each.block.name == "dirt" for each in job.server.log.placements[-3:]), 400)
    dirt = drop_own_dirt(job, caged, seconds_ago=190)
    reason_for_a_round = drop_own_dirt(job, ORIGIN.offset(11, 0, 4), seconds_ago=280)
    job.until(lambda: reason_for_a_round not in job.server.drops, 20)
    placed = len(job.server.log.placements)
    job.until(lambda: len(job.server.log.placements) > placed + 10, 30)
    job.world.fill(Box(cage.low.offset(2, 0, -1), cage.high.offset(1, 1, 1)), "air")

    job.until(lambda: dirt not in job.server.drops, 110)

    assert job.unlike()


@pytest.mark.slow
def test_a_drop_on_a_lower_eave_is_fetched_on_the_way_down():
    job = SurvivalJob(pagoda())
    job.ask("build")
    job.until(lambda: job.player.position.y > ORIGIN.y + 15, 400)
    drop_own_dirt(job, ORIGIN.offset(0, 11, 0))

    assert climbs_after_the_last_block(job) < 10

    job.assert_exact()
    assert job.player.items()["dirt"] == 65


@pytest.mark.slow
@pytest.mark.parametrize("width", [3, 6])
def test_a_drop_in_a_sealed_room_is_fetched_through_the_wall_which_is_then_mended(width):
    job = SurvivalJob(tower(9, width))
    job.ask("build")
    job.until(lambda: job.player.position.y > ORIGIN.y + 7, 400)
    drop_own_dirt(job, ORIGIN.offset(width // 2, 0, width // 2))

    assert job.finish().startswith("Done")

    assert job.unlike() == job.strays() == {}
    assert job.player.items()["dirt"] == 65
    assert not job.server.drops
    assert len(job.broken_of_the_scene()) <= 2


@pytest.mark.slow
def test_a_doorway_into_a_room_below_the_ground_has_headroom_for_the_step():
    job = SurvivalJob(tower(9, 4))
    room = Box.sized(ORIGIN, (4, 1, 4))
    for cell in Box.sized(ORIGIN.offset(-3, 0, -3), (10, 1, 10)):
        if cell not in room:
            job.world.set_block(cell, "stone")
    job.ask("build")
    job.until(lambda: job.player.position.y > ORIGIN.y + 7, 400)
    drop_own_dirt(job, ORIGIN.offset(1, 0, 1))

    assert job.finish().startswith("Done")

    assert job.unlike() == {}
    assert not job.server.drops


def test_a_drop_down_a_ravine_is_left_if_the_climb_out_would_lose_more():
    job = SurvivalJob(tower(9, 3))
    steps = {ORIGIN.offset(-3 - n, -2 - 2 * n, z) for n in range(2) for z in range(3)}
    for x, y, z in Box(ORIGIN.offset(-6, -6, -1), ORIGIN.offset(-2, -1, 3)):
        is_open = any((x, z) == step[::2] and y >= step.y for step in steps)
        job.world.set_block(BlockPos(x, y, z), "air" if is_open else "stone")
    job.ask("build")
    job.until(lambda: job.player.position.y > ORIGIN.y + 7, 400)
    drop_own_dirt(job, min(steps))

    job.finish()

    assert [entry for entry in job.log.placements if entry.position.y < ORIGIN.y] == []


@pytest.mark.slow
def test_a_pillar_in_a_sealed_room_is_had_back_whole():
    job = SurvivalJob(tower(9, 3))
    job.ask("build")
    job.until(lambda: job.player.position.y > ORIGIN.y + 7 and len(job.unlike()) < 12, 400)
    job.kill_bot()
    [(name,)] = job.database.query("SELECT DISTINCT job FROM builder_scaffold")
    for cell in (ORIGIN.offset(1, y, 1) for y in range(3)):
        job.world.set_block(cell, "dirt")
        Ledger(job.database, name).add_scaffold(cell, BlockState("dirt"))
    job.start_bot()

    assert job.finish().startswith("Done")

    assert job.unlike() == job.strays() == {}
    assert job.player.items()["dirt"] == 67


@pytest.mark.slow
def test_a_tour_is_planned_far_under_scaffolding_that_will_be_shut_in():
    job = SurvivalJob(tower(18, 5) | dict.fromkeys(Box.sized(BlockPos(0, 18, 0), (5, 1, 5)), "stone_bricks"))
    job.ask("build")
    job.until(lambda: job.log.placements)
    job.kill_bot()
    [(name,)] = job.database.query("SELECT DISTINCT job FROM builder_actions")
    for height in range(11, 18):
        Ledger(job.database, name).add_scaffold(ORIGIN.offset(2, height, 2), BlockState("dirt"))
    job.start_bot()

    assert job.finish().startswith("Done")


def test_scaffolding_that_is_level_with_a_hopper_comes_down():
    job, cell = SurvivalJob(tower(2, 3)), ORIGIN.offset(-3, 7, 0)
    job.world.set_block(cell.offset(-1, 0, 0), "hopper")
    job.world.set_block(cell, "dirt")
    Ledger(job.database, "job 1").add_scaffold(cell, BlockState("dirt"))
    job.ask("build")

    assert job.finish().startswith("Done")
    assert job.world.block_at(cell).is_air


@pytest.mark.slow
def test_a_pillar_that_was_left_standing_is_gone_up_through_and_dug_from_on_top():
    job = SurvivalJob({(0, y, 0): "stone_bricks" for y in range(18)})
    job.ask("build")
    job.until(lambda: not job.unlike(), 400)
    pillar = set(job.strays())
    job.player.teleport(ORIGIN.offset(-5, 0, -5).floor_centre)
    laid_before = len(job.log.of("place"))

    assert job.finish().startswith("Done")

    job.assert_exact()
    laid = {entry.position for entry in job.log.of("place")[laid_before:] if entry.block.name == "dirt"}
    assert len(pillar) >= 12
    assert laid <= pillar
    assert job.player.items()["dirt"] == 64


@pytest.mark.slow
def test_pillars_either_side_of_a_wall_are_not_put_up_again_to_get_at_each_other():
    """The rooms will be sealed, and the gap between them is a long way off."""
    box, gap = Box.sized(BlockPos(0, 0, 0), (22, 4, 7)), {(20, 0, 3), (20, 1, 3)}
    walls = {cell for cell in box if cell.y == 3 or cell.x in (0, 21) or cell.z in (0, 3, 6)} - gap
    job = SurvivalJob(dict.fromkeys(walls | {(40, 0, 40)}, "stone_bricks"))
    job.ask("build")
    job.until(lambda: job.log.placements)
    job.kill_bot()
    [(name,)] = job.database.query("SELECT DISTINCT job FROM builder_actions")
    for cell in walls - {(20, 0, 0), (20, 1, 0)}:
        if cell.y < 3 or cell.x > 3:
            job.world.set_block(ORIGIN.offset(*cell), "stone_bricks")
    for cell in (ORIGIN.offset(2, y, z) for y in range(2) for z in (2, 5)):
        job.world.set_block(cell, "dirt")
        Ledger(job.database, name).add_scaffold(cell, BlockState("dirt"))
    job.player.teleport(ORIGIN.offset(2, 2, 2).floor_centre)
    job.start_bot()

    job.wait(60)

    assert max(Counter(entry.position for entry in job.log.breaks).values()) <= 2


def test_with_no_slot_free_a_round_still_counts_the_dirt_that_has_gone_out_of_view(monkeypatch):
    books, begin = [], DugScaffolding.__init__
    monkeypatch.setattr(DugScaffolding, "__init__", lambda *given: books.append(given[0]) or begin(*given))
    path = {(x, 0, 0): "bricks" for x in range(70)}
    job = SurvivalJob(path, rules=Rules(view_distance=2), dirt=32)
    job.give({"bricks": 122})
    job.give({"stick": 64 * job.player.inventory[9:45].count(None)})
    job.ask("build")
    job.until(lambda: job.log.placements)
    books[-1]._state.scaffold_drops.add("dirt")
    dirt = drop_own_dirt(job, ORIGIN.offset(0, 0, 9))
    assert books[-1].lying()

    job.until(lambda: dirt.entity_id not in job.bot.world.entities, 100)

    assert [each.uuid for each in books[-1].lying()] == [dirt.uuid]


@pytest.mark.slow
def test_a_bot_with_no_room_for_its_scaffolding_stores_something_before_it_takes_that_down():
    job = SurvivalJob(tower(14, 3))
    chest = job.origin.offset(-3, 0, -6)
    job.world.set_block(chest, "chest")
    job.wait(1)
    job.ask(f"chest add {chest}")
    job.remember()
    job.ask("build")
    job.until(lambda: not job.unlike(), 400)
    job.give({"dirt": 64 - job.player.items()["dirt"]})
    job.give({"stick": 64 * job.player.inventory[9:45].count(None)})
    dug = job.log.count("break")
    job.until(lambda: any(job.world.slots(chest)), 100)
    assert "scaffolding" in str(job.bot.lease.holder.status)

    assert job.finish().startswith("Done")
    assert job.log.count("break") > dug and job.server.drops == []


@pytest.mark.slow
def test_a_block_that_floats_high_up_is_held_by_a_beam_from_a_tower_and_not_by_a_pillar_of_its_own():
    job = SurvivalJob({(0, 0, 0): "bricks"}, origin=ORIGIN.offset(0, 30, 0), dirt=128)
    job.world.fill(Box(ORIGIN.offset(11, 0, 0), ORIGIN.offset(11, 30, 0)), "stone")
    job.remember()

    assert job.build(timeout=600).startswith("Done")
    under_it = [each for each in job.log.placements if each.position[::2] == ORIGIN[::2]]
    assert len(under_it) < 5 and job.strays() == {}


@pytest.mark.slow
def test_a_climb_too_long_for_one_search_is_made_in_stages(monkeypatch):
    heights, choose = [], Navigator._choose
    monkeypatch.setattr(
        Navigator, "_choose", lambda *given: heights.append(given[0]._me.position.y) or choose(*given)
    )
    monkeypatch.setattr(stages, "_A_LONG_CLIMB", 10)
    monkeypatch.setattr(stages, "_A_STAGE", 9)
    job = SurvivalJob({(0, 0, 0): "bricks"}, origin=ORIGIN.offset(0, 40, 0))
    job.world.fill(Box(ORIGIN, ORIGIN.offset(0, 39, 0)), "stone")
    job.remember()

    assert job.build(timeout=600).startswith("Done")
    assert job.player.items()["dirt"] == 64
    assert min(heights) >= ORIGIN.y + 30


@pytest.mark.slow
def test_scaffolding_half_way_along_a_long_site_is_gone_back_for():
    job = SurvivalJob({(x, 0, 0): "bricks" for x in (0, 160)}, rules=Rules(view_distance=2))
    job.ask("build")
    job.until(lambda: job.player.position.x > ORIGIN.x + 150, 200)
    job.world.set_block(far_off := ORIGIN.offset(80, 0, 2), "dirt")
    job.bot.feature(Jobs).at_work.state.ledger.add_scaffold(far_off, BlockState("dirt"))

    assert job.finish() == "Done. 2/2 verified."
    assert job.strays() == {}
