"""What a user must be told before it costs them time or items."""

import pytest
from PIL import Image

from hodman import BlockPos, BlockState, Box, ItemStack, Vec3
from hodman.home import Home
from hodman_features.builder.model.report import Outcome, Report
from hodman_features.jobs.wording import closing_line
from hodman_features.schematics import Contents, Figure, Furnishings, Schematic
from tests.support.homestead import CHEST, ORIGIN, Homestead, floor, row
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
    assert talk.ending().endswith("(stone at 10 64 10). Once that is clear, say: resume")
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_wait_is_told_once_however_often_the_chests_are_looked_into():
    home = Homestead(row("stone", "lantern", "lantern"))
    home.link({"stone": 1})
    home.build()
    home.wait(200)
    assert len(home.server.log.of("window")) > 4
    home.world.stock(CHEST, {"lantern": 1})
    home.wait(200)

    waits = [line.partition(".")[0] for line in home.owner.whispers if line.startswith("Waiting")]
    assert waits == ["Waiting: need 2 lantern", "Waiting: need 1 lantern"]


def test_undo_says_that_it_would_break_containers():
    talk = Talk({"store": row("barrel", "stone", "ender_chest")})
    talk.tell("load store", "at 10 64 10", "build")
    talk.ending()

    assert "That includes 1 barrel; I empty or leave" in talk.ask("undo")


def map_on_a_floor(floor_block):
    home = Homestead(
        floor("cobblestone", 128, 129) | floor("red_carpet", 8, 1, y=1), rules={"view_distance": 5}
    )
    home.world.fill(Box(BlockPos(-64, 63, -65), BlockPos(63, 63, 63)), floor_block)
    home.wait(0.5)
    assert home.ask("load plan").endswith("say: here map")
    return home


@pytest.mark.parametrize(("floor_block", "y"), [("cobblestone", 63), ("stone", 64)])
def test_a_map_goes_on_the_floor_that_is_there_already(floor_block, y):
    assert f"Box -64 {y} -65 to 63 {y + 1} 63" in map_on_a_floor(floor_block).ask("here map")


def test_check_names_what_would_hide_a_map_and_a_waiting_job_is_not_called_away_to_count():
    home = map_on_a_floor("cobblestone")
    home.world.set_block(BlockPos(1, 90, 2), "oak_leaves[persistent=true]")
    home.world.set_block(BlockPos(2, 80, 2), "glass")
    assert "show 1 block above the picture, the first at 1 90 2." in home.tell("here map", "check")
    home.ask("build")
    assert home.ending().startswith("Waiting: need 8 red_carpet")
    home.player.teleport(Vec3(0.5, 64, 70.5))
    home.wait(1)

    assert home.ask("materials missing") == "Short: red_carpet 8"


def test_the_sample_cottage_can_be_loaded_with_no_file_but_never_hides_the_users_own(home):
    talk = Talk()
    assert talk.ask("list").endswith("say: load cottage")
    assert talk.ask("load cottage").startswith("cottage: 11x11x11")

    (home / "schematics" / "cottage.litematic").rename(home / "schematics" / "my_cottage.litematic")
    assert talk.ask("load cottage").startswith("my_cottage: ")


def test_scaffolding_that_was_left_lying_is_told_once():
    notes = ("I could not pick up 1 dirt.",)
    report = Report(state=Outcome.DONE, blocks=2, correct=2, left_out=0, scaffold_lost=1, notes=notes)

    assert closing_line(report) == "Done. 2/2 verified. I could not pick up 1 dirt."


def test_help_needs_no_second_page():
    talk = Talk()

    assert "say more" not in talk.ask("help")
    assert talk.ask("help !build").startswith("build: ")


def test_contents_and_entities_are_among_the_materials_and_can_be_skipped():
    at, stand = BlockPos(0, 0, 0), Figure("armor_stand", Vec3(1.5, 0, 0.5))
    held = Furnishings({at: Contents((ItemStack("bone", 3), ItemStack("milk_bucket")))}, (stand,))
    blocks = {at: BlockState("hopper"), at.offset(2, 0, 0): BlockState("stone")}
    talk = Talk({"feeder": Schematic.from_blocks(blocks, furnishings=held)})

    assert all(item in talk.tell("load feeder", "materials") for item in ("bone 3", "armor_stand 1"))
    assert talk.ask("skip armor_stand") == "Skipping armor_stand: 1 item."
    assert talk.ask("skip milk_bucket") == "Skipping milk_bucket: 1 item."
    talk.tell("at 4 64 4", "build")

    assert talk.ending().startswith("Done")
    assert list(filter(None, talk.world.slots(BlockPos(4, 64, 4)))) == [ItemStack("bone", 3)]
    assert not any(each.kind == "armor_stand" for each in talk.server.entities)
    assert talk.ask("unskip milk_bucket") == "No longer skipping milk_bucket."


def test_no_to_an_undo_says_that_the_job_has_stopped():
    talk = Talk({"wall": {(x, y, 0): "stone" for x in range(20) for y in range(4)}})
    talk.tell("load wall", "at 4 64 4", "set pace careful", "build")
    talk.wait(2)

    assert talk.tell("undo", "no").endswith("I have stopped meanwhile. To carry on, say: resume")


def test_status_calls_only_an_undo_an_undo():
    talk = Talk()
    talk.tell("area 4 64 4 40 64 40", "set pace careful", "area light")

    assert talk.ask("status").startswith("area light is building")


def test_a_word_that_a_picture_does_not_take_gets_the_list_of_those_it_does():
    talk = Talk()
    Image.new("RGB", (8, 8)).save(Home.locate().schematics / "fox.png")

    assert "I know: 2x1, flat, staircase" in talk.ask("load fox 2x1 staircas")
