"""What is said before a job agrees with what then happens in the server's world."""

from hodman import BlockPos
from hodman_features.practice import Rules
from tests.support.talk import Talk

SPRING = {(0, 0, 0): "bricks", (0, 1, 0): "water[level=0]"}


def placed(blocks, there=()):
    talk = Talk({"plan": blocks}, rules=Rules(view_distance=2))
    for at, block in dict(there).items():
        talk.world.set_block(BlockPos(*at), block)
    talk.tell("load plan", "at 10 64 10")
    talk.before = talk.world.snapshot()
    return talk


def water(talk):
    return sum(state.name == "water" for state in talk.world.changed_since(talk.before).values())


def test_an_unsafe_cell_is_told_of_and_left():
    talk = placed(SPRING)
    assert "I leave the water at 10 65 10, as" in talk.ask("build")
    talk.wait(20)
    assert talk.owner.whispers[-1].endswith("allow 10 65 10")
    assert water(talk) == 0


def test_allow_all_permits_what_check_names():
    talk = placed(SPRING)
    assert "Unsafe to place: 1 water" in talk.ask("check")
    assert talk.ask("allow all").startswith("Allowed 1 cell ")
    assert "I leave" not in talk.ask("build")
    talk.wait(20)
    assert water(talk) > 1
    assert talk.ask("allow all") == "There is no unsafe cell left to allow."


def test_the_question_counts_and_names_what_goes_with_the_blocks_dug():
    leaves = dict.fromkeys([(9, 64, 10), (10, 64, 9)], "oak_leaves[distance=1,persistent=false]")
    talk = placed({(0, 0, 0): "bricks"}, {(10, 64, 10): "oak_log"} | leaves)
    question = talk.tell("set obstacles clear", "build")
    assert (
        question.startswith("This breaks 3 blocks and places 1")
        and "That includes 2 oak_leaves nearby" in question
    )


def test_clearing_that_can_break_nothing_still_says_why():
    talk = placed({(0, 0, 0): "bricks"}, {(10, 64, 10): "bedrock"})
    talk.tell("set obstacles clear", "build")
    assert "1 protected (bricks at 10 64 10)" in talk.ending()
