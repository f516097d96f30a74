from hodman.placement import Lesson, Viewpoint
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import Face, Vec3

EAST, WEST, NORTH = (BlockState("furnace", {"facing": facing}) for facing in ("east", "west", "north"))


def miss(yard, actual, used=None):
    family, lessons = yard.book.family(yard.id("furnace")), yard.solver.lessons
    return lessons.missed(family, used or lessons.about(family), EAST, actual, creative=yard.solver.creative)


def test_in_survival_a_server_that_turns_a_family_is_aimed_round(yard):
    assert miss(yard, WEST)
    plan = yard.plan((0, 64, 0), "furnace[facing=east]")
    assert plan.aim(yard.world, Viewpoint(Vec3(0.5, 66, 0.5), 4.5)).look.horizontal is Face.EAST
    assert plan.expected == yard.id("furnace[facing=east]")
    assert "furnaces" in yard.solver.lessons.notes[0]


def test_in_creative_the_item_sets_the_state_from_then_on(yard):
    yard.solver.creative = True
    assert miss(yard, NORTH)
    assert yard.plan((0, 64, 0), "smoker[facing=east]").items[0].block_state == (("facing", "east"),)
    assert yard.plan((0, 64, 0), "loom[facing=east]").items[0].block_state == ()


def test_a_family_is_corrected_once_and_then_given_up(yard):
    assert [miss(yard, WEST), miss(yard, NORTH), miss(yard, WEST)] == [True, False, False]
    assert len(yard.solver.lessons.notes) == 1


def test_clicks_that_were_in_flight_together_teach_one_lesson(yard):
    assert all(miss(yard, WEST, used=Lesson()) for _ in range(4))


def test_one_miss_after_many_hits_teaches_nothing(yard):
    for _ in range(10):
        yard.solver.lessons.succeeded(yard.book.family(yard.id("furnace")))
    assert miss(yard, WEST)
    assert yard.solver.lessons.notes == []
