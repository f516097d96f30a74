from hodman import BlockPos, BlockState, ItemStack
from hodman_features.builder.model.progress import BuildPhase
from hodman_features.builder.run.lamps import torches_of
from tests.support.crews import CrewWorks, sheds

FLOOR = {(x, 0, z): "oak_planks" for x in range(18) for z in range(9)}


def test_an_exact_stock_is_shared_out_and_all_of_it_is_built_in():
    works = CrewWorks(sheds(18, 7, 4), 2, survival=True).start(wait=0)

    works.assert_exact()

    assert min(works.placed_by().values()) > len(works.blocks) / 5
    assert not works.server.census().keys() & {"oak_planks", "oak_slab", "stone_bricks"}
    assert works.server.log.of("damage") == []
    assert all(not works.server.players[name].items()["dirt"] for name in works.placed_by())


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
