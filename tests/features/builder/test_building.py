import pytest

from hodman.config import Settings
from hodman.tasks.ledger import Action, Purpose
from hodman_features.builder.model.options import Obstacles
from hodman_features.builder.model.site import Part
from hodman_features.builder.run.undo import plan_undo
from hodman_features.practice import Faults, Rules
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.messages import Dimension, SignText
from tests.support.works import ORIGIN, Works, shell, solid


def test_a_closed_shell_is_finished_from_outside_with_what_hangs_in_it():
    works = Works(
        shell((7, 5, 7)) | {(3, 3, 3): "lantern[hanging=true]", (1, 2, 3): "wall_torch[facing=east]"}
    )
    report = works.build()
    assert (report.state, report.correct, report.placed, report.broken) == ("done", 172, 172, 0)
    assert works.unlike() == set()
    assert works.server.players["Hodman"].position.block not in works.box
    assert works.log.refusals == works.log.setbacks == []


def test_temporary_blocks_under_floating_ones_are_taken_away():
    scene = {(0, 0, 0): "stone", (3, 6, 3): "oak_log[axis=x]", (6, 2, 0): "oak_slab[type=top]"}
    works = Works(scene, origin=ORIGIN.offset(0, 12, 0))
    report = works.build()
    assert (report.state, report.placed, report.broken, report.scaffold_left) == ("done", 3, 0, 0)
    assert works.changed() == scene.keys()
    assert works.unlike() == set()


def test_a_second_run_touches_nothing():
    works = Works(solid((3, 2, 3)))
    works.build()
    works.log.clear()
    assert (works.build().placed, works.log.placements, works.log.breaks) == (0, [], [])


OBSTACLES = {(0, 0, 0): "oak_log", (1, 0, 0): "chest", (2, 0, 0): "bedrock", (3, 0, 0): "oak_sign"}


def test_stop_mode_does_not_start():
    works = Works(solid((6, 1, 1)), there=OBSTACLES)
    report = works.build(obstacles=Obstacles.STOP)
    assert report.summary().startswith("Stopped: 4 blocks are in the way, the first at 10 64 10.")
    assert works.changed() == set()


def test_around_mode_builds_the_rest():
    works = Works(solid((6, 1, 1)), there=OBSTACLES)
    assert works.reasons(works.build()) == dict.fromkeys(OBSTACLES, "in the way")
    assert works.changed() == {(4, 0, 0), (5, 0, 0)}


def test_clearing_spares_containers_signs_and_the_unbreakable_unless_allowed():
    works = Works(solid((6, 1, 1)), there=OBSTACLES)
    report = works.build(obstacles=Obstacles.CLEAR)
    assert works.reasons(report) == dict.fromkeys([(1, 0, 0), (2, 0, 0), (3, 0, 0)], "protected")
    every_cell = frozenset(works.box)
    works.build(obstacles=Obstacles.CLEAR, allowed=every_cell, protected=frozenset({ORIGIN.offset(1, 0, 0)}))
    assert [works.at(x, 0, 0).name for x in range(4)] == ["stone", "chest", "bedrock", "stone"]


def test_clearing_goes_from_the_top_down_and_keeps_to_the_box():
    works = Works(shell((5, 4, 5)), there=solid((7, 4, 7), "sand", (-1, 0, -1)))
    report = works.build(obstacles=Obstacles.CLEAR)
    assert (report.state, report.broken) == ("done", 100)
    assert works.log.of("fall") == []
    assert works.changed() == solid((5, 4, 5)).keys()
    assert works.at(2, 1, 2).is_air


def test_clearing_leaves_what_holds_up_something_outside():
    there = {(0, 0, 0): "dirt", (0, 1, 0): "anvil", (2, 0, 0): "dirt", (2, 0, 1): "wall_torch[facing=south]"}
    there |= {(4, 0, 0): "red_bed[facing=south,part=foot]", (4, 0, 1): "red_bed[facing=south,part=head]"}
    works = Works(solid((5, 1, 1)), there=there)
    report = works.build(obstacles=Obstacles.CLEAR)
    assert works.reasons(report) == {(0, 0, 0): "unsafe", (2, 0, 0): "unsafe", (4, 0, 0): "protected"}
    assert works.changed() == {(1, 0, 0), (3, 0, 0)}


def test_check_foretells_and_touches_nothing():
    scene = solid((3, 1, 1)) | {(0, 2, 0): "red_carpet", (1, 1, 0): "spawner", (2, 1, 0): "create:shaft"}
    works = Works(scene, there={(0, 0, 0): "dirt", (1, 0, 0): "chest", (1, 2, 0): "oak_log"})
    check = works.run(works.job(obstacles=Obstacles.CLEAR).check())
    assert {works.relative(cell): block.name for cell, block in check.to_break.items()} == {
        (0, 0, 0): "dirt",
        (1, 2, 0): "oak_log",
    }
    assert [each.block.name for each in (*check.spared, *check.unsupported)] == ["chest", "red_carpet"]
    assert {each.reason for each in check.impossible} == {"restricted", "unknown"}
    assert (check.to_place, works.changed()) == (2, set())


def test_skip_replace_and_layers():
    scene = solid((2, 3, 1), "oak_stairs[facing=west,half=bottom]") | {(2, 0, 0): "glass"}
    works = Works(scene)
    scope = {"skipped": frozenset({"glass"}), "replaced": {"oak_stairs": BlockState("birch_stairs")}}
    report = works.build(scope | {"layers": (1, 2)})
    assert (report.state, report.blocks, report.correct, report.left_out) == ("done", 5, 4, 1)
    assert works.changed() == solid((2, 2, 1)).keys()
    assert (works.at(1, 1, 0).name, works.at(1, 1, 0)["facing"]) == ("birch_stairs", "west")


def test_parts_are_disjoint_and_need_no_order():
    scene = solid((6, 1, 2)) | {(3, 1, 0): "stone", (2, 1, 0): "wall_torch[facing=west]"}
    scene |= {(2, 1, 1): "red_bed[facing=east,part=foot]", (3, 1, 1): "red_bed[facing=east,part=head]"}
    works = Works(scene)
    reports = [works.build({"part": Part(number, 2)}) for number in (1, 2)]
    assert [report.state for report in reports] == ["done", "done"]
    assert sum(report.blocks for report in reports) == sum(report.placed for report in reports) == len(scene)
    assert works.unlike() == set()


def test_a_build_wider_than_the_view_is_surveyed_on_the_way():
    scene = {(x, 0, 0): "stone" for x in range(0, 150, 7)}
    works = Works(scene, there={(147, 0, 0): "stone", (140, 0, 0): "dirt"}, rules=Rules(view_distance=2))
    report = works.build()
    assert works.reasons(report) == {(140, 0, 0): "in the way"}
    assert (report.placed, works.unlike()) == (len(scene) - 2, {(140, 0, 0)})


def test_it_stops_after_256_refusals_in_a_row():
    claim = Box(BlockPos(0, 0, 0), BlockPos(40, 100, 40))
    works = Works(solid((20, 1, 20)), rules=Rules(protected=(claim,)))
    report = works.build()
    assert report.summary().startswith("Stopped: the server refused 256")
    assert 256 <= len(works.log.refusals) < 266


def test_the_last_pass_puts_back_what_was_lost_meanwhile():
    works = Works(solid((8, 1, 8)))
    task = works.bot.spawn(works.job().run())
    works.until(lambda: len(works.log.placements) > 50)
    works.server.update_block(works.log.placements[0].position, "air")
    works.until(lambda: task.done)
    assert (task.result.state, works.unlike()) == ("done", set())


def test_a_block_that_never_stays_is_given_up():
    works = Works(solid((3, 1, 1)))
    task = works.bot.spawn(works.job().run())
    while not task.done:
        works.wait(0.3)
        works.server.update_block(ORIGIN, "air")
        assert works.clock.seconds() < 60
    assert sum(entry.position == ORIGIN for entry in works.log.placements) <= 3


def test_a_rival_that_takes_the_body_only_delays_the_job():
    works = Works(solid((6, 2, 6)))
    build = works.job()
    task = works.bot.spawn(build.run())
    works.until(lambda: build.progress.correct > 10)
    walk = works.bot.spawn(_walk(works.bot, BlockPos(0, 64, 0)))
    works.wait(0.2)
    assert (build.progress.phase, build.progress.doing) == ("waiting", "a command came")
    assert build.report().state == "paused"
    works.until(lambda: task.done and walk.done)
    assert (task.result.state, works.unlike(), works.log.breaks) == ("done", set(), [])


async def _walk(bot, target):
    async with bot.control() as body:
        await body.walk_to(target)


def test_the_action_log_has_what_the_server_saw():
    scene = solid((3, 1, 3)) | {(0, 3, 0): "glass"}
    works = Works(scene, there={(1, 0, 1): "dirt"}, rules=Rules(faults=Faults(refusals=0.35)))
    works.build(obstacles=Obstacles.CLEAR)
    logged = [(action.at, action.after.is_air) for action in works.ledger.actions()]
    seen = [
        (entry.position, entry.kind == "break") for entry in works.log if entry.kind in ("place", "break")
    ]
    assert works.log.refusals and logged == seen


def test_undo_restores_the_ground_but_not_what_others_changed():
    scene = shell((4, 4, 4)) | {(1, 1, 1): "oak_door[half=lower]", (1, 2, 1): "oak_door[half=upper]"}
    works = Works(scene, there={(0, 0, 0): "oak_log[axis=x]", (1, 0, 0): "short_grass", (2, 1, 2): "glass"})
    works.build(obstacles=Obstacles.CLEAR)
    works.server.update_block(ORIGIN.offset(3, 3, 3), "gold_block")
    works.wait(0.2)
    undo = works.run(plan_undo(works.bot, works.ledger))
    assert (undo.restores, undo.changed) == (3, (ORIGIN.offset(3, 3, 3),))
    assert works.run(undo.build().run()).state == "done"
    assert works.changed() == {(3, 3, 3)}


def test_both_sides_of_a_sign_are_written():
    text = SignText(("front", "", "", ""), ("back", "", "", ""))
    works = Works({(0, 0, 0): "oak_sign[rotation=4]"}, signs={BlockPos(0, 0, 0): text})
    assert works.build().state == "done"
    assert works.world.sign_text(ORIGIN) == text


@pytest.mark.parametrize(("pace", "fewest_ticks", "most_ticks"), [("careful", 4, 4.5), ("normal", 1, 1.4)])
def test_the_pace_is_kept(pace, fewest_ticks, most_ticks):
    settings = Settings()
    settings.build.pace = pace
    works = Works(solid((8, 1, 8)), settings=settings)
    works.build()
    first, *_, last = works.log.placements
    assert fewest_ticks - 0.05 <= (last.tick - first.tick) / 63 <= most_ticks


def test_it_builds_its_way_out_of_its_own_site_far_from_the_origin():
    origin = BlockPos(29_000_000, 64, -29_000_000)
    rules = Rules(spawn=Vec3(origin.x + 1.5, 64.0, origin.z + 1.5), view_distance=2)
    works = Works(solid((4, 3, 4)), origin=origin, rules=rules)
    assert (works.build().state, works.unlike()) == ("done", set())


def test_an_undo_that_was_cut_off_in_mid_dig_is_finished_by_the_next():
    works = Works(solid((2, 1, 1)), there={(0, 0, 0): "dirt"})
    works.build(obstacles=Obstacles.CLEAR)
    for x in (0, 1):
        works.ledger.record(Action(0.0, Purpose.UNDO, ORIGIN.offset(x, 0, 0), BlockState("stone"), AIR))
    works.server.update_block(ORIGIN, "air")
    works.wait(0.2)
    undo = works.run(plan_undo(works.bot, works.ledger))
    assert (undo.removes, undo.restores, undo.changed) == (1, 1, ())
    works.run(undo.build().run())
    assert works.changed() == set()


def test_power_then_pistons_then_observers_then_water_go_last():
    scene = {(0, 0, 0): "observer[facing=east]", (1, 0, 0): "observer[facing=east]", (2, 0, 0): "stone"}
    scene |= {(0, 0, 2): "piston[facing=up]", (3, 0, 2): "redstone_block"} | solid((1, 5, 1), low=(6, 0, 0))
    scene |= solid((3, 1, 3), low=(0, 0, 4)) | {(1, 0, 5): "water"}
    works = Works(scene)
    assert works.build().state == "done"
    last = [works.relative(entry.position) for entry in works.log.placements[-5:]]
    assert last == [(3, 0, 2), (0, 0, 2), (1, 0, 0), (0, 0, 0), (1, 0, 5)]


def test_a_cell_that_keeps_changing_does_not_hold_the_job_up():
    works = Works(solid((3, 3, 3)))
    task = works.bot.spawn(works.job().run())
    while not task.done:
        for block in ("stone", "air"):
            works.server.update_block(ORIGIN, block)
            works.wait(0.05)
        assert works.clock.seconds() < 30
    assert works.unlike() == {(0, 0, 0)}


def test_nothing_is_built_in_a_lobby_that_is_also_an_overworld():
    works = Works(solid((6, 2, 6)))
    lobby = works.server.add_world(Dimension(hashed_seed=7))
    untouched, build = lobby.snapshot(), works.job()
    task = works.bot.spawn(build.run())
    works.until(lambda: build.progress.correct > 10)
    works.server.send_to("Hodman", lobby, reconfigure=True)
    works.wait(10)
    assert "lobby" in build.progress.doing
    works.server.send_to("Hodman", works.world, reconfigure=True)
    works.until(lambda: task.done)
    assert (task.result.state, works.unlike(), lobby.changed_since(untouched)) == ("done", set(), {})


def test_no_temporary_block_is_shut_into_the_last_gap_of_a_roof():
    scene = shell((5, 5, 5)) | {(2, 4, 2): "air", (2, 5, 2): "oak_log[axis=y]"}
    works = Works(scene, there=shell((5, 5, 5)) | {(2, 4, 2): "air"})
    report = works.build()
    assert (report.state, report.scaffold_left, works.changed()) == ("done", 0, {(2, 5, 2)})


def test_a_covered_cell_is_filled_before_the_last_way_in_to_it():
    block = solid((5, 3, 3))
    works = Works(block, there={cell: "stone" for cell in block if cell not in ((2, 1, 0), (2, 1, 1))})
    assert (works.build().state, works.unlike()) == ("done", set())
