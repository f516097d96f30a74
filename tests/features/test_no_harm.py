from random import Random

import pytest

from hodman_features.practice.rules.falling import lose
from hodman_protocol.geometry import BlockPos, Box, Face
from hodman_protocol.items import ItemStack
from tests.support.hazard_audit import Audit
from tests.support.hazard_layouts import DROPPED, STORED, Layout
from tests.support.hazard_scenes import Trial, check_seeds
from tests.support.stage import Stage

INSIDE, STORE = BlockPos(10, 64, 10), BlockPos(10, 64, 14)


@pytest.mark.slow
def test_jobs_among_hazards_harm_nothing_and_get_built():
    check_seeds(range(40))


@pytest.mark.slow
def test_it_does_not_walk_off_before_it_has_a_drop_over_a_cactus():
    check_seeds([1349])


@pytest.mark.slow
def test_a_pit_just_below_the_chests_keeps_no_drop():
    check_seeds([1015])


@pytest.mark.slow
def test_no_block_that_would_hold_a_pour_is_lifted_to_get_at_its_cell():
    check_seeds([407])


def test_in_creative_what_has_just_been_picked_up_is_not_overwritten():
    assert Trial(770).play().violations == []


@pytest.mark.slow
def test_what_it_hands_back_falls_neither_at_its_feet_nor_into_a_hopper():
    check_seeds([711, 3064])


def spill(server):
    server.drop_item(server.world.slots(STORE)[0], STORE.step(Face.UP))
    server.world.slots(STORE)[0] = None


def leave_a_pillar(server):
    server.world.set_block(INSIDE, "dirt")
    server.log.add("place", "Hodman", INSIDE, server.world.block_at(INSIDE))


@pytest.mark.parametrize(
    ("harm", "kinds"),
    [
        (lambda server: None, set()),
        (spill, {"container", "spilt", "lying"}),
        (leave_a_pillar, {"scaffolding"}),
        (lambda server: server.entities[0].remove(), {"hanging"}),
        (lambda server: lose(server.drops[0], "destroyed by lava"), {"taken"}),
        (lambda server: server.player("Hodman").inventory.clear(), {"vanished"}),
        (lambda server: server.log.add("death", "Hodman"), {"death"}),
        (lambda server: server.update_block(STORE.step(Face.UP), "stone"), {"outside"}),
    ],
)
def test_the_audit_notices_harm_that_is_done_on_purpose(harm, kinds):
    server, layout = Stage().server, Layout(Random(0))
    layout.site, layout.design = Box(INSIDE, INSIDE), {INSIDE: "air"}
    server.world.stock(STORE, {STORED[0]: 3})
    server.hang("painting", STORE.step(Face.EAST), Face.EAST)
    server.drop_item(ItemStack(DROPPED[0]), STORE.step(Face.WEST))
    server.player("Hodman").give("bricks")
    audit = Audit(server, layout, allowed=(), own_chest=None)

    harm(server)
    audit.check_harmless(survival=True)

    assert set(audit.violations.values()) == kinds
