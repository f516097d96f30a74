import pytest

from hodman import BlockPos, BlockState, Box, ItemStack
from hodman_features.builder.model.progress import BuildPhase
from hodman_features.builder.run.lamps import torches_of
from hodman_protocol.messages import Dimension
from tests.support.crews import ORIGIN, CrewWorks, sheds
from tests.support.survival_job import tower

FLOOR = {(x, 0, z): "oak_planks" for x in range(18) for z in range(9)}


@pytest.mark.slow
def test_an_exact_stock_is_shared_out_and_all_of_it_is_built_in():
    works = CrewWorks(sheds(18, 7, 4), 2, survival=True).start(wait=0)

    works.assert_exact()

    assert min(works.placed_by().values()) > len(works.blocks) / 5
    assert not works.server.census().keys() & {"oak_planks", "oak_slab", "stone_bricks"}
    assert works.server.log.of("damage") == []
    assert all(not works.server.players[name].items()["dirt"] for name in works.placed_by())


@pytest.mark.slow
def test_nobody_walls_in_a_mate_who_has_gone_through_a_doorway_for_a_drop():
    room, middle = tower(3, 5), ORIGIN.offset(2, 0, 2)
    yard = {(x, 0, z): "stone_bricks" for x in range(14) for z in range(14) if max(x, z) > 6}
    works = CrewWorks(room | yard | {(x, 3, z): "stone_bricks" for x, _, z in room}, 2, survival=True).start()
    works.world.stock(works.chests[0], {"stone_bricks": 128})
    works.until(lambda: not any(works.world.block_at(ORIGIN.offset(*cell)).is_air for cell in room), 200)
    works.current_run.state.scaffold_drops.add("dirt")
    drop = works.server.drop_item(ItemStack("dirt"), middle)
    works.wait(0.3)
    for bot in works.crew.bots:
        bot.context.drops.adopt(bot.world.entities[drop.entity_id])

    def inside():
        return [bot for bot in works.crew.bots if bot.me.position.distance_to(middle.floor_centre) < 1.3]

    works.until(inside, 100)
    doorway = [entry.position for entry in works.server.log.breaks if entry.block.name == "stone_bricks"]
    works.drive(inside()[0], lambda body: body.bot.sleep(25))

    assert doorway
    assert all(works.world.block_at(cell).is_air for cell in doorway)
    works.assert_exact()


@pytest.mark.slow
def test_a_bot_that_was_called_away_while_the_crew_packed_up_hands_its_materials_in():
    works = CrewWorks(FLOOR, 2, survival=True).start()
    works.build_until(len(FLOOR) // 2)

    works.drive(works.crew.leader, lambda body: body.bot.sleep(45))

    works.assert_exact()


def test_a_leader_who_was_away_for_a_while_still_sets_up_the_workshop():
    works = CrewWorks({(x, 0, 0): "smooth_stone" for x in range(3)}, 2, survival=True)
    for chest in works.chests:
        slots = works.world.slots(chest)
        slots[:] = [None if stack and stack.name == "smooth_stone" else stack for stack in slots]
    works.world.stock(works.chests[0], {"stone": 3, "coal": 1, "furnace": 1})
    works.start(wait=20).until(lambda: works.server.log.count("smelt"), 60)

    works.drive(works.crew.leader, lambda body: body.bot.sleep(12))

    assert works.finish().state == "done"
    assert works.unlike() == {}


def test_a_drop_in_a_pit_goes_to_the_bot_that_is_down_there():
    works = CrewWorks(FLOOR, 2, survival=True).start()
    works.build_until(1)
    drop, (on_the_rim, below) = BlockPos(40, 61, 0), works.current_run._state.members
    on_the_rim.bot.me.position = BlockPos(39, 64, 0).floor_centre
    assert on_the_rim.gleans(drop)

    below.bot.me.position = BlockPos(60, 61, 0).floor_centre

    assert below.gleans(drop)
    assert not on_the_rim.gleans(drop)


def test_a_torch_that_a_helper_set_out_is_taken_back_by_whoever_packs_up():
    works, spot = CrewWorks({(0, 0, 0): "oak_planks"}, 2, survival=True), BlockPos(7, 64, 10)
    works.world.set_block(spot, "torch")
    torches_of(works.crew.bots[1]).add_scaffold(spot, BlockState("torch"))

    works.start().finish()

    assert works.world.block_at(spot).is_air


def test_materials_that_a_banned_helper_has_taken_are_named():
    works = CrewWorks(FLOOR, 2, survival=True).start(wait=0)
    works.until(lambda: works.placed_by()["Hodman2"] > 5)
    works.wait(1.5)
    works.server.ban("Hodman2")

    report = works.finish()

    gone = works.server.players["Hodman2"].items()["oak_planks"]
    assert report.state == "incomplete" and report.short == {"oak_planks": gone}
    assert len(works.unlike()) == gone
    assert report.notes[0].startswith("Hodman2 still carries")


@pytest.mark.slow
def test_the_job_says_why_a_helper_holds_it_up():
    works = CrewWorks(FLOOR, 2, survival=True).start()
    works.until(lambda: works.placed_by()["Hodman2"] > 5)
    helper = works.server.players["Hodman2"]

    def fill_up_and_look():
        for chest in works.chests:
            works.world.stock(chest, {"sand": 64 * works.world.slots(chest).count(None)})
        helper.give("wheat", 64)
        if not works.server.drops:
            works.server.drop_item(ItemStack("apple"), helper.position)
        mate = works.crew.bots[1]
        for drop in mate.world.entities.values():
            if drop.kind == "item":
                mate.context.drops.adopt(drop)
        return works.current_run.progress.phase is BuildPhase.WAITING

    works.until(fill_up_and_look, 120)
    assert works.current_run.progress.doing.startswith("Hodman2 says that storage is full")


@pytest.mark.slow
def test_what_a_mate_carries_is_not_crafted_again_while_it_is_called_away():
    stairs = {(x, 0, z): "oak_stairs[facing=east]" for x in range(0, 24, 2) for z in range(12)}
    works = CrewWorks(stairs, 2, survival=True)
    for chest in works.chests:
        slots = works.world.slots(chest)
        slots[:] = [None if stack and stack.name == "oak_stairs" else stack for stack in slots]
    works.world.stock(works.chests[1], {"oak_planks": 6 * 64})
    works.world.set_block(works.chests[0].offset(0, 0, -2), "crafting_table")
    works.before = works.world.snapshot()
    works.start(wait=0).until(lambda: works.placed_by()["Hodman2"] > 3)

    works.drive(works.crew.bots[1], lambda body: body.bot.sleep(90))

    works.assert_exact()
    assert works.server.census()["oak_stairs"] < 8


def test_a_heap_is_shared_out_once_however_many_bots_see_it_merge():
    works = CrewWorks(FLOOR, 3, survival=True)
    digger, cell = works.crew.bots[2], BlockPos(-8, 64, 0)
    own = works.server.drop_item(ItemStack("clay_ball", 4), cell)
    works.wait(2)
    digger.context.drops.adopt(digger.world.entities[own.entity_id])
    works.server.drop_item(ItemStack("clay_ball", 2), cell.offset(0, 2, 0))
    works.until(lambda: len(works.server.drops) == 1)
    works.wait(1)

    works.server.players[digger.me.name].teleport(works.server.drops[0].position)
    works.until(lambda: digger.inventory.count("clay_ball"), 5)

    assert [(find.name, find.number) for find in digger.inventory.finds] == [("clay_ball", 2)]


@pytest.mark.slow
def test_a_bot_that_comes_back_on_a_pillar_may_dig_it_down_whoever_had_taken_it_over():
    works = CrewWorks(sheds(18, 7, 4), 2, survival=True).start()
    works.build_until(5)
    run, helper = works.current_run, works.server.players["Hodman2"]
    pillar = Box.sized(ORIGIN.offset(-3, 0, 3), (1, 7, 1))
    works.server.send_to("Hodman2", works.server.add_world(Dimension(hashed_seed=7)), reconfigure=True)
    works.wait(1)
    works.world.fill(pillar, "dirt")
    for cell in pillar:
        run.state.ledger.add_scaffold(cell, BlockState("dirt"))
        works.crew.scaffold_owners[cell] = works.crew.leader

    works.server.send_to("Hodman2", works.world, pillar.high.offset(0, 1, 0).floor_centre, reconfigure=True)

    works.wait(1)
    works.until(lambda: helper.position.y == ORIGIN.y, 30)
    assert works.server.log.of("damage") == []


@pytest.mark.slow
def test_what_a_bot_has_had_back_from_its_grave_and_built_in_is_not_counted_on_again():
    works = CrewWorks(FLOOR, 2, survival=True).start()
    works.build_until(10)
    helper = works.crew.bots[1]
    player = works.server.players[helper.me.name]
    share = next(each.share for each in works.current_run._state.members if each.bot is helper)
    works.until(lambda: (planks := player.items()["oak_planks"]) > 30 and share.load["oak_planks"] == planks)
    carried = player.items()["oak_planks"]

    player.kill()
    works.wait(1)
    works.until(lambda: player.items()["oak_planks"] >= carried - 2, 60)
    works.until(lambda: player.items()["oak_planks"] < carried - 30, 60)

    # The loads are noted only now and then, and it builds on meanwhile.
    assert share.at_its_grave["oak_planks"] < 10
