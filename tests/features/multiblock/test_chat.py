import json
from itertools import product

import pytest

from hodman import BlockPos, Box
from hodman.storage import StorageError
from hodman_features.multiblock import Multiblocks
from hodman_protocol.messages import Dimension
from tests.support.multiblocks import beacon
from tests.support.talk import Talk

HUT = {
    (x, y, z): "bricks" if z else "oak_planks"
    for x, y, z in product(range(4), range(2), range(3))
    if not x * z
}
ARM = {"grid": [["0GG"]], "mapping": {"0": "lodestone", "G": "gold_block"}}


@pytest.fixture
def talk(home):
    (home / "multiblocks").mkdir(parents=True)
    (home / "multiblocks" / "arm.json").write_text(json.dumps(ARM))
    (home / "multiblocks" / "a_bad_one.json").write_text('{\n"grid": }')
    return Talk({"hut": HUT}, features=[Multiblocks])


def put(talk, blocks, seconds=0.5, world=None):
    """What the owner hears of it."""
    heard = len(talk.owner.whispers)
    for at, block in blocks.items():
        (world or talk.world).set_block(at, block)
    talk.wait(seconds)
    return talk.owner.whispers[heard:]


def restart(talk, while_away=None):
    heard = len(talk.owner.whispers)
    talk.kill_bot()
    put(talk, while_away or {})
    talk.start_bot()
    talk.wait(4)
    return [line for line in talk.owner.whispers[heard:] if "formed" in line or "broken" in line]


def test_find_lists_matches_and_near_misses(talk):
    put(talk, beacon((8, 65, 8)) | beacon((-20, 65, 3), base="gold_block") | {(-21, 64, 3): "air"})
    put(
        talk,
        {(0, 64, 12): "lodestone", (0, 64, 13): "gold_block"} | beacon((30, 65, 30)) | {(30, 65, 30): "air"},
    )

    assert talk.ask("find beacon").splitlines() == [
        "3 matches for beacon:",
        "beacon_1 at 8 65 8 complete",
        "beacon_1 at -20 65 3 lacks 1 gold_block at -21 64 3",
        "beacon_1 at 30 65 30 lacks 1 beacon at 30 65 30",
    ]
    assert talk.ask("find Beacon_1 16") == "1 match for beacon_1: 8 65 8 complete."
    assert talk.ask("find arm") == "1 match for arm: 0 64 12 (rotated 90) lacks 1 gold_block at 0 64 14."
    assert talk.ask("find hut").startswith("No hut within 64")


def test_beacon_base_is_another_name_for_the_beacons_unless_the_owner_has_defined_it(talk, home):
    put(talk, beacon((8, 65, 8)) | beacon((-20, 65, 3)) | {(-21, 64, 3): "air"})

    assert talk.ask("find beacon_base 64") == (
        "2 matches for beacon: beacon_1 at 8 65 8 complete; "
        "beacon_1 at -20 65 3 lacks 1 iron_block at -21 64 3."
    )
    assert talk.tell("watch beacon base", "unwatch beacon_base").startswith("No longer watching beacon_1")

    (home / "multiblocks" / "beacon_base.json").write_text(json.dumps(ARM))
    assert talk.ask("find beacon_base").startswith("No beacon_base within")


def test_a_database_that_fails_is_asked_again_after_a_minute_and_misses_nothing(talk, monkeypatch):
    tries = []

    def refuse():
        tries.append(talk.clock.seconds())
        raise StorageError("It is locked.")

    with monkeypatch.context() as patch:
        patch.setattr(talk.database, "transaction", refuse)
        put(talk, beacon((8, 65, 8)), seconds=5)
    assert len(tries) == 1

    talk.wait(60)
    assert talk.database.query("SELECT name FROM multiblocks WHERE formed") == [("beacon_1",)]


def test_mistakes_get_a_remedy(talk):
    assert "Did you mean conduit" in talk.ask("find condiut")
    assert "lit_portal or nether_portal" in talk.ask("watch portal")
    assert "radius" in talk.ask("find arm 0")
    assert "I know no multiblock" in talk.ask("find arm --5")
    assert "a_bad_one.json: line 2" in talk.ask("watch a_bad_one")
    assert "a_bad_one.json: line 2" in talk.ask("multiblocks")
    assert "You watch nothing" in talk.ask("unwatch arm")


def test_a_beacon_is_one_message_whatever_its_tier(talk):
    assert put(talk, beacon((-9, 65, 9))) == []
    assert talk.ask("watch beacon") == "Watching beacon: 1 complete, at -9 65 9."
    assert put(talk, beacon((9, 68, 9), 3)) == ["beacon_3 formed at 9 68 9."]
    assert put(talk, {(8, 66, 9): "air"}) == ["beacon_2 broken at 9 68 9: iron_block went from 8 66 9."]
    assert "beacon_2 at 9 68 9 lacks 1 iron_block at 8 66 9" in talk.ask("multiblocks")
    talk.ask("unwatch beacon")
    assert put(talk, {(8, 66, 9): "iron_block"}, 3) == []


def test_a_restart_repeats_nothing_and_tells_what_it_missed(talk):
    talk.tell("watch beacon", "watch hut")
    hut = {(10 - z, 64 + y, x): block for (x, y, z), block in HUT.items()}
    assert len(put(talk, beacon((-9, 65, 9)) | hut)) == 2
    assert restart(talk) == []
    (line,) = restart(talk, {(10, 65, 2): "air"})
    assert line.startswith("hut broken") and line.endswith("lacks 1 oak_planks at 10 65 2.")
    assert restart(talk) == []
    assert put(talk, hut)[0].startswith("hut formed")
    assert restart(talk, {(-9, 65, 9): "air"}) == ["beacon_1 broken at -9 65 9: it is gone."]


def test_a_changed_definition_is_not_taken_for_damage(talk, home):
    talk.ask("watch arm")
    assert len(put(talk, {(0, 64, 9): "lodestone", (1, 64, 9): "gold_block", (2, 64, 9): "gold_block"})) == 1
    (home / "multiblocks" / "arm.json").write_text(json.dumps(ARM | {"grid": [["0GGG"]]}))
    assert restart(talk) == []
    assert put(talk, {(3, 64, 9): "gold_block"}) == ["arm formed at 0 64 9."]


def test_a_hundred_changes_are_one_message(talk):
    talk.ask("watch beacon")
    tops = [(x, 70, z) for x, z in product(range(-20, 20, 4), repeat=2)]
    (formed,) = put(talk, {at: block for top in tops for at, block in beacon(top).items()}, 1)
    (broken,) = put(talk, {(x + 1, 69, z): "air" for x, _, z in tops}, 1)
    assert formed.startswith("100 beacon_1 formed") and broken.startswith("100 beacon_1 broken")


def test_a_flickering_structure_does_not_flood_and_its_last_state_is_told(talk):
    talk.ask("watch beacon")
    heard = put(talk, beacon((9, 65, 9)))
    for block in ["air", "iron_block"] * 50 + ["air"]:
        heard += put(talk, {(8, 64, 9): block}, 0.2)
    heard += put(talk, {}, 10)
    assert len(heard) <= 12 and "broken" in heard[-1] and "formed" not in heard[-1].rpartition("broken")[2]


@pytest.mark.parametrize("reconfigure", [False, True])
def test_a_lobby_with_the_same_name_raises_no_alarm(talk, reconfigure):
    talk.ask("watch beacon")
    assert len(put(talk, beacon((9, 65, 9)))) == 1
    for world in (talk.server.add_world(Dimension(hashed_seed=77)), talk.world):
        talk.server.send_to("Hodman", world, reconfigure=reconfigure)
        assert put(talk, {}, 5) == []
    assert len(put(talk, {(8, 64, 9): "air"})) == 1


def test_a_stone_wall_is_guarded_and_the_ground_is_not():
    wall = {(x, y, 0): "stone" for x, y in product(range(8), range(5))}
    talk = Talk({"wall": wall}, features=[Multiblocks])
    talk.world.fill(Box(BlockPos(-24, 40, -24), BlockPos(24, 63, 24)), "stone")
    put(talk, {(x, 64 + y, 9): "stone" for x, y, _ in wall}, 2)

    assert talk.ask("watch wall") == "Watching wall: 1 complete, at 0 64 9."
    assert put(talk, {(3, 50, 3): "air"}) == []
    assert put(talk, {(3, 66, 9): "air"}) == ["wall broken at 0 64 9: stone went from 3 66 9."]


@pytest.mark.slow
def test_what_fits_everywhere_is_refused():
    talk = Talk({"pair": {(0, 0, 0): "bricks", (1, 0, 0): "bricks"}}, features=[Multiblocks])
    talk.world.fill(Box(BlockPos(-24, 63, -24), BlockPos(24, 63, 24)), "bricks")
    talk.wait(1)

    assert "too common" in talk.ask("watch pair")
    assert len(talk.bot.feature(Multiblocks).manager()) == 0


def test_a_file_whose_ending_was_doubled_is_found(talk, home):
    (home / "multiblocks" / "kiln.json.json").write_text(json.dumps(ARM))

    assert talk.ask("find kiln").startswith("No kiln.json within")


def test_a_watch_does_not_pass_to_another_file_when_its_own_is_gone(talk, home):
    talk.ask("watch hut")
    (file,) = home.rglob("hut.litematic")
    file.rename(file.with_name("big_hut.litematic"))

    restart(talk)

    assert "I cannot watch hut. I no longer have hut.litematic." in talk.owner.whispers
