import itertools
from contextlib import suppress

import pytest

from hodman import BlockPos, Box, Vec3
from hodman.config import ConfigFile, Settings
from hodman_features.practice import Rules
from hodman_features.schematics import read_schematic, write_litematic
from hodman_features.supplies import Supplies
from hodman_protocol.geometry import Look
from hodman_protocol.messages import GameMode
from tests.support.talk import Talk, schematic_of

WALL = {(x, y, 0): "stone" for x, y in itertools.product(range(5), range(3))} | {
    (0, 0, 1): "oak_stairs[facing=east]"
}
SITE = Box(BlockPos(10, 64, 10), BlockPos(14, 66, 11))
START = ("load wall", "at 10 64 10")


@pytest.fixture
def talk():
    return Talk({"wall": WALL, "Stone Wall 2": WALL, "tower": WALL}, rules=Rules(view_distance=3))


def standing(talk):
    return {
        at: talk.world.block_at(at).name
        for at in SITE.grown(3)
        if at.y >= 64 and not talk.world.block_at(at).is_air
    }


def test_load_takes_a_unique_part_of_a_name_and_suggests_near_misses(talk):
    assert talk.ask("load WALL").startswith("wall: 5x3x2, 16 blocks, 2 materials.")
    assert talk.ask("load stone  wall").startswith("Stone Wall 2:")
    assert talk.ask("load al").startswith("2 files match")
    assert talk.ask("load twoer").endswith("Did you mean tower?")


def test_a_space_stands_for_a_dash_or_an_underscore_in_a_name(talk, home):
    write_litematic(schematic_of(WALL), home / "schematics" / "item-sorter_v2.litematic")

    assert "item-sorter_v2" in talk.ask("list sorter v2")
    assert "5x3x2" in talk.ask("load item sorter")


def test_a_beginners_slips_are_answered_with_what_to_say(talk):
    talk.ask("load wall")

    assert talk.ask("go to 1 64 1").endswith("Did you mean goto?")
    assert talk.ask("skip oak").endswith("Did you mean oak_stairs?")
    assert "Join the words of a name with _." in talk.ask("skip oak stairs")
    assert talk.ask("set obstacles").endswith("It can be stop, around, tight or clear.")


def test_what_was_short_is_looked_for_again_when_the_owner_asks_again():
    talk = Talk({"wall": WALL}, rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=2))
    chest = BlockPos(4, 64, 0)
    talk.world.stock(chest, {"stone": 15})
    talk.wait(1)
    assert talk.tell(f"chest add {chest}", *START, "materials missing") == "Short: oak_stairs 1"

    talk.world.stock(chest, {"oak_stairs": 1})
    talk.wait(10)

    assert talk.ask("materials missing") == "Nothing is short."


def test_a_chest_that_has_not_been_opened_is_not_passed_off_as_empty():
    talk = Talk({"wall": WALL}, rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=2))
    talk.world.stock(chest := BlockPos(24, 64, 0), {"stone": 15})
    talk.wait(1)
    talk.bot.feature(Supplies).link(chest)

    assert "I have yet to look in some of the chests." in talk.tell(*START, "check")


def test_an_accent_is_found_however_the_file_system_spells_it(talk, home):
    write_litematic(schematic_of({(0, 0, 0): "stone"}), home / "schematics" / "cafe\u0301.litematic")

    assert "litematic" in talk.ask("list caf\xe9")
    assert "1x1x1" in talk.ask("load caf\xe9")


def test_names_cannot_leave_the_folders(talk, home):
    (home / "outside.litematic").write_bytes((home / "schematics" / "wall.litematic").read_bytes())
    # Windows lets only some users make links.
    with suppress(OSError):
        (home / "schematics" / "link.litematic").symlink_to(home / "outside.litematic")

    for name in ("../outside.litematic", str(home / "outside.litematic")[-200:], "link"):
        assert talk.ask(f"load {name}").startswith("I have no schematic")
    for name in ("../escape", "a/b", "C:x", "nul", ".hidden"):
        assert "cannot be a file's name" in talk.ask(f"save {name} 0 63 0 1 63 1")


def test_a_bad_file_is_refused_and_the_last_stays_loaded(talk, home):
    (home / "schematics" / "page.litematic").write_text("<!DOCTYPE html><html>")
    (home / "schematics" / "huge.schem").write_bytes(bytes(2**20 + 1))
    talk.settings.schematics.max_file_mb = 1

    reply = talk.tell("load tower", "load page")

    assert "web page" in reply and "tower is still loaded" in reply and str(home) not in reply
    assert "huge.schem (1.0 MB, over 1 MB, can't load)" in talk.ask("list")
    assert talk.ask("list tow") == "tower.litematic (1 KB)"


def test_the_build_is_placed_by_standing_pointing_and_nudging(talk):
    talk.owner.move(Vec3(3.9, 64, -0.1))
    talk.owner.turn(Look(-90, 0))
    assert talk.tell("load wall", "here").startswith("Box 3 64 -1 to 7 66 0")
    assert talk.ask("move 2 left").startswith("Box 3 64 -3 ")
    assert talk.ask("move 1 up").startswith("Box 3 65 -3 ")

    for block in (BlockPos(5, 63, 2), BlockPos(7, 63, 1)):
        talk.owner.look_at(Vec3(block.x + 0.5, 64, block.z + 0.5))
        talk.wait(0.5)
        reply = talk.ask("anchor")

    assert reply.startswith("Box 5 65 -4 ")


def test_a_turned_build_stands_on_the_server_as_chat_said(talk):
    assert talk.tell("load wall", "rotate 90", "at 10 64 10").startswith("Box 10 64 10 to 11 66 14")

    talk.ask("build")

    assert talk.ending() == "Done. 16/16 verified."
    assert talk.world.block_at(BlockPos(10, 64, 10))["facing"] == "south"
    assert talk.world.block_at(BlockPos(11, 66, 14)).name == "stone"


def test_stop_holds_the_hands_within_a_second_and_resume_finishes(talk):
    talk.tell("set pace careful", *START, "build")
    talk.until(lambda: len(talk.server.log.placements) == 5)

    assert talk.ask("stop").startswith("Stopped")
    talk.wait(5)
    assert len(talk.server.log.placements) <= 6
    assert "cancel" in talk.ask("move 1 up")

    talk.ask("resume")
    assert talk.ending().startswith("Done")


def test_stop_said_while_build_is_still_looking_holds(talk):
    talk.tell("load wall", "at 300 64 0")

    talk.owner.whisper("Hodman", "build")
    talk.wait(1)
    talk.ask("stop")
    talk.wait(60)

    assert not talk.server.log.placements


def test_clearing_waits_for_a_yes_from_the_same_player_in_time_with_nothing_changed(talk):
    guest = talk.server.add_visitor("Guest")
    talk.world.set_block(BlockPos(12, 65, 10), "dirt")
    question = "This breaks 1 block and places 16. Say: yes"

    assert talk.tell("trust add Guest", "set obstacles clear", *START, "build") == question
    assert "only they" in talk.ask("yes", guest)
    talk.wait(61)
    assert "minute" in talk.ask("yes")
    talk.ask("build")
    talk.ask("move 0 up", guest)
    assert "changed" in talk.ask("yes")
    assert "Nothing was touched" in talk.tell("build", "no")
    assert not talk.server.log.breaks and not talk.server.log.placements

    talk.tell("build", "yes")
    assert talk.ending().startswith("Done")


def test_a_block_put_there_after_the_yes_is_not_broken(talk):
    talk.world.set_block(BlockPos(12, 65, 10), "dirt")
    talk.tell("set obstacles clear", *START, "build")
    talk.world.set_block(BlockPos(13, 66, 10), "diamond_block")

    talk.ask("yes")

    assert talk.ending().startswith("Finished with 1 exception")
    assert standing(talk)[BlockPos(13, 66, 10)] == "diamond_block"


def test_a_trusted_player_never_makes_it_break_and_alone_hears_the_end(talk):
    guest = talk.server.add_visitor("Guest")
    talk.world.set_block(BlockPos(12, 65, 10), "dirt")
    talk.tell("trust add Guest", "set obstacles clear", *START)
    owner_heard = len(talk.owner.whispers)

    assert "Only an owner may clear" in talk.ask("build", guest)

    assert talk.ending(guest).startswith("Finished")
    assert not talk.server.log.breaks
    assert len(talk.owner.whispers) == owner_heard


def test_stop_mode_gives_the_count_and_the_first_position(talk):
    talk.world.set_block(BlockPos(12, 65, 10), "dirt")

    reply = talk.tell("set obstacles stop", *START, "build")

    assert reply.startswith("Stopped: 1 block in the way, the first dirt at 12 65 10.")
    talk.wait(5)
    assert not talk.server.log.placements


def test_scope_commands_narrow_the_build(talk):
    talk.tell(*START, "skip oak_stairs", "replace stone bricks", "layers 1 2")
    assert talk.ask("materials") == "bricks 10; left out: 1 oak_stairs"

    talk.ask("build")

    assert talk.ending().startswith("Done")
    assert list(standing(talk).values()) == ["bricks"] * 10


def test_verify_lists_what_is_missing_wrong_and_extra(talk):
    talk.tell(*START, "build")
    talk.ending()
    for at, block in {(11, 64, 10): "air", (12, 64, 10): "dirt", (13, 65, 11): "glass"}.items():
        talk.world.set_block(BlockPos(*at), block)
    talk.wait(1)

    reply = talk.ask("verify")

    assert reply.startswith("14/16 verified.")
    assert reply.endswith(
        "wrong stone at 12 64 10 (it is dirt); missing stone at 11 64 10; extra glass at 13 65 11"
    )


def test_verify_names_a_row_of_like_cells_once(talk):
    talk.tell(*START, "build")
    talk.ending()
    for x in (10, 11, 12):
        talk.world.set_block(BlockPos(x, 64, 10), "air")
    talk.wait(1)

    assert talk.ask("verify").endswith("missing stone at 10 64 10 to 12 64 10")


def test_undo_restores_what_was_cleared_and_spares_what_others_changed(talk):
    talk.world.set_block(BlockPos(12, 65, 10), "dirt")
    talk.tell("set obstacles clear", *START, "build", "yes")
    talk.ending()
    talk.world.set_block(BlockPos(14, 64, 10), "gold_block")
    talk.wait(1)

    assert (
        talk.ask("undo")
        == "This removes my 15 blocks and restores 1. 1 spot changed since will stay. Say: yes"
    )
    talk.ask("yes")

    assert talk.ending().endswith("is undone. 1 spot that has changed since stays.")
    assert standing(talk) == {BlockPos(12, 65, 10): "dirt", BlockPos(14, 64, 10): "gold_block"}


def test_save_writes_the_world_and_never_overwrites(talk, home):
    talk.world.set_block(BlockPos(2, 64, 3), "oak_log[axis=x]")
    talk.wait(1)

    assert talk.ask("save mine 3 64 3 2 63 2") == "Saved mine.litematic: 2x2x2, 5 blocks."
    assert "never overwrite" in talk.ask("save MINE 0 63 0 0 63 0")
    assert "too far" in talk.ask("save far 0 63 0 900 63 0")
    assert read_schematic(home / "schematics" / "mine.litematic").block_at(BlockPos(0, 1, 1))["axis"] == "x"


def test_set_remembers_and_explains(talk, home):
    talk.bot.config_file = ConfigFile(home / "hodman.toml")

    assert talk.ask("set pace MAX") == "Set pace max."
    assert "careful, normal or max" in talk.ask("set pace fast")
    assert "Did you mean obstacles?" in talk.ask("set obstacle clear")
    assert "Did you mean cobblestone?" in talk.ask("set support coblestone")
    assert "plain block" in talk.ask("set scaffold sand")

    expected = Settings()
    expected.build.pace = "max"
    assert talk.bot.config_file.load() == expected


def test_the_end_of_a_job_is_kept_for_an_owner_who_is_away(talk):
    talk.tell(*START, "build")
    talk.owner.leave()
    talk.wait(20)

    talk.owner.join()

    assert talk.ending(timeout=5).startswith("Done")


def test_come_goto_and_follow(talk):
    bot = talk.server.players["Hodman"]
    talk.owner.move(Vec3(15.5, 64, 3.5))
    talk.wait(0.5)
    assert talk.ask("come").startswith("With you at")
    assert bot.position.distance_to(talk.owner.position) < 3.5

    assert talk.ask("goto -5 70 ~") == "At -5 70 3."
    assert bot.position.block == (-5, 70, 3)

    talk.ask("follow")
    for step in range(60):
        talk.owner.move(Vec3(15.5, 64, 3.5 + step))
        talk.wait(0.25)
    talk.wait(3)
    assert bot.position.distance_to(talk.owner.position) < 5
    talk.ask("stop")
    talk.owner.move(Vec3(15.5, 64, 80))
    talk.wait(5)
    assert bot.position.distance_to(talk.owner.position) > 10
