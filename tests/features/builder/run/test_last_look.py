"""What a job says of a cell rests on having seen it since its last change."""

import pytest

from hodman import BlockState
from hodman_features.builder.model.options import BuildOptions, Obstacles
from hodman_features.builder.run.undo import plan_undo
from hodman_features.practice import Rules
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import GameMode
from tests.support.furnished import Furnished
from tests.support.works import ORIGIN, Works, solid

LENGTH = 140


def long_wall(**rules):
    return Works(solid((LENGTH, 1, 1), "bricks"), rules=Rules(view_distance=2, **rules))


def spoil_far_end(works, job, kind, block):
    """Runs the job, and changes a cell that it has dealt with, while that is out of view."""
    before = works.log.count(kind)
    task = works.bot.scope.spawn(job)
    works.until(lambda: works.log.count(kind) - before >= LENGTH - 10)
    cells = (entry.position for entry in works.log.of(kind)[before:])
    cell = max(cells, key=lambda each: abs(each.x - works.bot.me.position.x))
    assert not works.bot.world.is_loaded(cell)
    works.server.update_block(cell, block)
    works.until(lambda: task.done)
    return cell, task.result


def test_a_block_taken_while_out_of_view_is_put_back():
    works = long_wall()
    _, report = spoil_far_end(works, works.job().run(), "place", "air")
    assert (works.unlike(), report.state, report.correct) == (set(), "done", LENGTH)


def test_a_block_swapped_while_out_of_view_is_named_and_left():
    works = long_wall()
    cell, report = spoil_far_end(works, works.job().run(), "place", "gold_block")
    assert (report.state, [each.at for each in report.exceptions]) == ("incomplete", [cell])
    assert works.world.block_at(cell).name == "gold_block"


@pytest.mark.slow
def test_an_undo_looks_again_too():
    works = long_wall()
    works.build()
    undo = works.run(plan_undo(works.bot, works.ledger)).build(BuildOptions())
    _, report = spoil_far_end(works, undo.run(), "break", "bricks")
    assert (works.changed(), report.state) == (set(), "done")


def test_verify_does_not_go_by_what_the_job_remembers():
    works = long_wall()
    job = works.job()
    works.run(job.run())
    far = max(works.box, key=lambda cell: abs(cell.x - works.bot.me.position.x))
    works.server.update_block(far, "air")
    assert [each.at for each in works.run(job.verify()).missing] == [far]


def test_the_question_counts_what_has_gone_out_of_view_again():
    works = Works(
        solid((LENGTH, 1, 1), "bricks"), there=solid((LENGTH, 1, 1), "dirt"), rules=Rules(view_distance=2)
    )
    check = works.run(works.job(obstacles=Obstacles.CLEAR).check())
    assert (set(check.to_break), len(check.spared)) == (set(works.box), 0)


@pytest.fixture
def disguised():
    """A cube of obsidian, whose middle the bot has since been sent as an ore."""
    origin = ORIGIN._replace(y=40)
    works = Works(solid((3, 3, 3), "obsidian"), origin=origin, rules=Rules(anti_xray=True, ground_y=40))
    works.build()
    works.bot.stop()
    works.wait(1)
    works.bot = works.join()
    assert works.bot.world.block_at(origin.offset(1, 1, 1)).name != "obsidian"
    return works


@pytest.mark.slow
def test_a_buried_block_of_the_job_is_believed_under_anti_xray(disguised):
    assert disguised.run(disguised.job().verify()).summary() == "27/27 verified."
    report = disguised.build(obstacles=Obstacles.CLEAR)
    assert (report.state, report.broken) == ("done", 0)


@pytest.mark.slow
def test_a_disguised_block_is_undone(disguised):
    disguised.run(disguised.run(plan_undo(disguised.bot, disguised.ledger)).build().run())
    assert disguised.changed() == set()


def test_a_buried_block_that_was_seen_to_change_is_not_believed():
    works = Works(solid((3, 4, 3), "bricks"))
    task = works.bot.scope.spawn(works.job().run())
    works.until(lambda: works.log.count("place") == 36)
    works.server.update_block(ORIGIN.offset(1, 1, 1), "dirt")
    works.until(lambda: task.done)
    assert list(works.reasons(task.result)) == [BlockPos(1, 1, 1)]


@pytest.mark.slow
def test_a_walker_goes_back_to_look_too():
    works = long_wall(game_mode=GameMode.SURVIVAL)
    works.server.player("Hodman").give("bricks", LENGTH + 1)
    works.wait(1)
    _, report = spoil_far_end(works, works.job().run(), "place", "air")
    assert (works.unlike(), report.state) == (set(), "done")


def test_an_override_mends_what_changed_after_its_survey():
    works = long_wall(ops=("Hodman",))
    task = works.bot.scope.spawn(works.job().override())
    works.until(lambda: not works.unlike())
    far = max(works.box, key=lambda cell: abs(cell.x - works.bot.me.position.x))
    assert not works.bot.world.is_loaded(far)
    works.server.update_block(far, "air")
    works.until(lambda: task.done)
    assert (works.unlike(), task.result.state) == (set(), "done")


@pytest.mark.parametrize("stands", [False, True])
def test_scaffolding_that_is_on_record_is_reported_only_if_it_stands(stands):
    scene = Furnished({(0, 0, 0): "bricks"})
    cell, job = scene.cell(3, 0, 0), scene.job()
    scene.ledger.add_scaffold(cell, BlockState("dirt"))
    scene.world.set_block(cell, "dirt" if stands else "air")
    scene.wait(0.5)

    assert job.report().scaffold_left == stands
