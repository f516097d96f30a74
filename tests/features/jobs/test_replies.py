"""What a user must be told before it costs them time or items."""

import pytest

from hodman import BlockPos, Vec3
from tests.support.homestead import ORIGIN, Homestead, row
from tests.support.talk import Talk


def test_placing_a_build_says_how_much_is_in_the_way():
    talk = Talk({"row": row("stone", "stone", "stone")})
    for x in (11, 12):
        talk.world.set_block(BlockPos(x, 64, 10), "dirt")

    assert talk.tell("load row", "at 10 64 10").endswith("rotation 0. 2 in the way.")
    assert talk.ask("move 1 west").endswith(" 1 in the way.")
    assert talk.ask("move 1 north").endswith("rotation 0.")


def test_an_owner_who_stands_in_the_build_is_asked_to_move():
    talk = Talk({"row": row("stone", "stone", "stone")})
    talk.owner.move(ORIGIN.floor_centre)
    talk.wait(0.5)

    assert talk.tell("load row", "here", "build").count("Please step out of the box.") == 1
    assert talk.ending().endswith("(stone at 10 64 10). Once they have moved, say: resume")
    talk.owner.move(Vec3(5.5, 64, 5.5))
    talk.ask("resume")
    assert talk.ending() == "Done. 3/3 verified."


def test_a_shortage_is_told_at_the_start_and_its_remedy_when_the_job_waits():
    home = Homestead(row("stone", "lantern"))
    home.link({"stone": 1})

    assert "Short: 1 lantern" in home.start()
    assert home.ending().endswith("Fill any linked chest, or say: skip lantern")
    assert "left" not in home.ask("status")
    assert "Skipping lantern: 1 block." in home.ask("skip lantern")


@pytest.mark.parametrize("tool", [None, "wooden_pickaxe", "iron_pickaxe"])
def test_undo_and_clearing_say_what_would_be_lost_for_want_of_a_tool(tool):
    home = Homestead(row("cobblestone", "iron_block", "oak_planks"))
    home.link({"cobblestone": 1, "iron_block": 1, "oak_planks": 1} | ({tool: 1} if tool else {}))
    home.build()

    for question in (home.ask("undo"), home.tell("move 1 east", "set obstacles clear", "build")):
        assert question.endswith("Say: yes")
        assert ("no tool for" in question) == (tool != "iron_pickaxe")
        assert ("iron_block" in question.partition("Short")[0]) == (tool != "iron_pickaxe")
        assert tool is None or "cobblestone" not in question.partition("Short")[0]


def test_status_shows_how_far_an_undo_has_got():
    home = Homestead(row(*["oak_planks"] * 8))
    home.link({"oak_planks": 8})
    home.build()
    home.tell("undo", "yes")
    home.until(lambda: len(home.server.log.breaks) == 3)
    home.wait(0.5)

    status = home.ask("status")

    assert status.startswith("plan is being undone") and "3 blocks removed" in status
    assert home.ending() == "Done. plan is undone."


def test_help_needs_no_second_page():
    talk = Talk()

    assert "say more" not in talk.ask("help")
    assert talk.ask("help !build").startswith("build: ")
