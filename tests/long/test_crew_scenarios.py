"""What can befall a crew, where that takes too long for every run."""

from hodman import BlockPos, Box
from hodman_features.builder.model.options import Obstacles
from hodman_features.practice import Rules
from hodman_protocol.geometry import Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import GameMode
from tests.support.crews import ORIGIN, CrewTalk, CrewWorks, sheds

FLOOR = {(x, 0, z): "oak_planks" for x in range(18) for z in range(9)}
TOWERS = {
    (x + offset, y, z): "stone_bricks"
    for offset in (0, 16)
    for x in range(4)
    for z in range(4)
    for y in range(10)
    if {x, z} & {0, 3}
}


def test_a_helper_that_spawns_out_of_sight_comes_over():
    works = CrewWorks(sheds(24), 2)
    works.server.players["Hodman2"].teleport(Vec3(-90.5, 64, 0.5))
    works.wait(2)

    works.start().assert_exact()

    assert works.placed_by()["Hodman2"]


def test_a_place_is_kept_for_a_bot_that_drops_out_inside_the_walls():
    works = CrewWorks(sheds(18, 8, 6), 2).start()
    works.until(lambda: works.placed_by().total() > 170 and not works.is_outside("Hodman2"))
    helper = works.server.players["Hodman2"]
    placed = works.placed_by()["Hodman2"]

    helper.disconnect()

    assert not any("Hodman2" in note for note in works.assert_exact().notes)
    assert works.placed_by()["Hodman2"] > placed and works.is_outside("Hodman2")


def test_a_bot_that_comes_back_walled_in_is_left_out_and_named():
    cell = {
        (x, y, z): "stone"
        for x in range(3)
        for y in range(4)
        for z in range(3)
        if (x, z) != (1, 1) or y % 3 == 0
    }
    works = CrewWorks(sheds(24, 10, 3) | cell | {(1, 1, 1): "air", (1, 2, 1): "air"}, 2, there=cell).start()
    works.build_until(10)
    helper = works.server.players["Hodman2"]

    helper.disconnect()
    works.wait(1)
    helper.teleport(Vec3(11.5, 65, 11.5))

    assert "Hodman2 is shut in at 11 65 11." in works.assert_exact().notes


def test_what_only_a_helper_carries_is_left_to_it():
    glass = {(x, 1, 0): "glass" for x in range(0, 18, 3)}
    works = CrewWorks(FLOOR | glass, 2, survival=True)
    for chest in works.chests:
        slots = works.world.containers[chest].slots
        slots[:] = [None if stack and stack.name == "glass" else stack for stack in slots]
    works.server.players["Hodman2"].give(ItemStack("glass", len(glass)))

    works.start(wait=0).assert_exact()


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


def test_diggers_do_not_wait_for_each_other_at_the_ramp_of_their_pit():
    def seconds_to_dig(size):
        cellar = {
            (x, y, z): "air" if y else "bricks" for x, y, z in Box.sized(BlockPos(0, 0, 0), (12, 4, 12))
        }
        rules = Rules(game_mode=GameMode.SURVIVAL, view_distance=3, ground_y=ORIGIN.y + 4)
        works = CrewWorks(cellar, size, survival=True, rules=rules)
        works.world.stock(works.chests[0], {"iron_shovel": 2 * size})
        works.start(obstacles=Obstacles.CLEAR).until(
            lambda: works.server.log.count("break") >= len(cellar), 900
        )
        return works.clock.seconds()

    assert seconds_to_dig(3) < 0.7 * seconds_to_dig(1)
