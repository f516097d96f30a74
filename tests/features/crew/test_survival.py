from hodman_protocol.items import ItemStack
from tests.support.crews import CrewTalk, CrewWorks, sheds

FLOOR = {(x, 0, z): "oak_planks" for x in range(18) for z in range(9)}
TOWERS = {
    (x + offset, y, z): "stone_bricks"
    for offset in (0, 16)
    for x in range(4)
    for z in range(4)
    for y in range(10)
    if {x, z} & {0, 3}
}


def test_an_exact_stock_is_shared_out_and_all_of_it_is_built_in():
    works = CrewWorks(sheds(18, 7, 4), 2, survival=True).start(wait=0)

    works.assert_exact()

    assert min(works.placed_by().values()) > len(works.blocks) / 5
    assert not works.server.census().keys() & {"oak_planks", "oak_slab", "stone_bricks"}
    assert works.server.log.of("damage") == []
    assert all(not works.server.players[name].items()["dirt"] for name in works.placed_by())


def test_what_only_a_helper_carries_is_left_to_it():
    glass = {(x, 1, 0): "glass" for x in range(0, 18, 3)}
    works = CrewWorks(FLOOR | glass, 2, survival=True)
    for chest in works.chests:
        slots = works.world.containers[chest].slots
        slots[:] = [None if stack and stack.name == "glass" else stack for stack in slots]
    works.server.players["Hodman2"].give(ItemStack("glass", len(glass)))

    works.start(wait=0).assert_exact()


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


def test_after_a_cancel_each_comes_down_its_own_scaffolding():
    talk = CrewTalk(TOWERS, 2, survival=True)
    players = [talk.server.players[name] for name in ("Hodman", "Hodman2")]
    talk.until(lambda: all(player.position.y > 66 for player in players))
    talk.ask("stop")

    talk.ask("cancel")

    assert talk.ending().startswith("Stopped")
    assert talk.strays() == {}
    assert [player.position.y for player in players] == [64, 64]
    assert talk.server.log.of("damage") == []
