"""The legs on the strict practice server, which predicts each step with physics of its own."""

import math
from itertools import pairwise
from random import Random

import pytest

from hodman import BlockPos, ItemStack, NoPath, Vec3
from hodman.body.stride import Stride
from hodman.paths import Near, Path
from hodman_features.practice import Rules
from hodman_features.practice.connection.key_check import KeyCheck
from hodman_protocol import messages as m
from hodman_protocol.geometry import Box
from tests.support.placing import order_for
from tests.support.stage import Stage

VERSIONS = ["1.20.1", "1.21.4", "1.21.11"]


class Walk:
    def __init__(self, fills=(), version="1.21.11", mode=m.GameMode.SURVIVAL, **rules):
        self.stage = Stage(version, rules=Rules(game_mode=mode, view_distance=2, **rules), latency=0.08)
        self.server, self.sent = self.stage.server, []
        for low, high, block in fills:
            self.stage.world.fill(Box(BlockPos(*low), BlockPos(*high)), block)
        self.player = self.server.player("Hodman")
        self.player.give(ItemStack("stone", 64))
        self.bot = self.stage.join()
        self.stage.wait(2)
        transmit = self.bot.context.transmit
        self.bot.context.transmit = lambda message: (self.sent.append(message), transmit(message))

    def to(self, *cell):
        self.stage.drive(self.bot, lambda body: body.walk_to(BlockPos(*cell)))
        self.stage.wait(0.5)
        assert math.dist(self.player.position, BlockPos(*cell).floor_centre) < 1

    @property
    def setbacks(self):
        return [entry.reason for entry in self.server.log.setbacks]


@pytest.fixture
def without_excuses(monkeypatch):
    """No step is taken on trust for the blocks round it, or for news that is on its way."""
    monkeypatch.setattr(KeyCheck, "_is_unpredictable", lambda *_: False)


def corridor(*fills):
    return [((-1, 64, -1), (13, 73, 1), "stone"), ((0, 64, 0), (12, 73, 0), "air"), *fills]


COURSES = {
    "steps and a drop": corridor(*(((3 + n, 64, 0), (3 + n, 64 + n, 0), "stone") for n in range(3))),
    "stairs": corridor(((3, 64, 0), (3, 64, 0), "oak_stairs[facing=east]"),
                       ((4, 64, 0), (5, 64, 0), "oak_slab")),
    "a ladder": corridor(((4, 64, 0), (5, 68, 0), "stone"), ((3, 64, 0), (3, 68, 0), "ladder[facing=west]"),
                         ((6, 64, 0), (6, 68, 0), "ladder[facing=east]")),
    "a pond": corridor(((3, 61, 0), (7, 63, 0), "water")),
    "a ford": corridor(((3, 63, 0), (7, 63, 0), "water")),
    "ice": corridor(((1, 63, 0), (12, 63, 0), "packed_ice")),
    "soul sand": corridor(((3, 63, 0), (6, 63, 0), "soul_sand")),
    "a field": corridor(((3, 63, 0), (6, 63, 0), "farmland")),
    "a door": corridor(((4, 64, 0), (4, 64, 0), "oak_fence_gate[facing=east,open=true]")),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
@pytest.mark.parametrize("course", COURSES)
def test_every_step_of_a_course_is_predicted(without_excuses, course, version):
    walk = Walk(COURSES[course], version)
    walk.to(10, 64, 0)
    assert walk.setbacks == []


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
def test_every_step_in_currents_and_under_a_waterfall_is_predicted(without_excuses, version):
    walk = Walk([((6, 64, 0), (6, 65, 0), "stone"), ((3, 64, -3), (9, 65, -3), "stone")], version)
    walk.player.level.set(BlockPos(6, 66, 0), walk.stage.world.default("water"))
    walk.stage.wait(5)

    async def wade(body):
        # The legs push only now and then, so the body also drifts, bobs and is washed against the wall.
        for x, z in ((5.5, 0.5), (4.5, -1.5), (7.5, -1.6), (6.5, 1.5), (9.5, 3.5), (12.8, 1.5)):
            walk.player.teleport(Vec3(x, 65.2, z))
            await walk.bot.sleep(2)
            await body.walk_to(BlockPos(5, 64, 2), within=1.5)
        await body.walk_to(BlockPos(-4, 64, 0))

    walk.stage.drive(walk.bot, wade)
    assert walk.setbacks == []


ROUGH = ["stone", "stone", "stone_slab", "oak_stairs[facing=north]", "white_carpet", "oak_fence", "chest"]
ROUGH += ["oak_trapdoor[open=true]", "glass_pane", "soul_sand", "packed_ice", "lantern"]


@pytest.mark.parametrize(("seed", "version"), list(enumerate(VERSIONS)))
def test_every_step_through_rubble_is_predicted(without_excuses, seed, version):
    random = Random(seed)
    cells = [
        (random.randint(1, 12), random.choice((63, 64, 64, 65)), random.randint(1, 12)) for _ in range(120)
    ]
    walk, arrivals = Walk([(cell, cell, random.choice(ROUGH)) for cell in cells], version), 0

    async def wander(body):
        goal = Near(BlockPos(random.randint(0, 13), random.randint(64, 66), random.randint(0, 13)), 1)
        if path := await body.legs.find_path(goal):
            await body.legs.finish(journey := body.legs.follow(path))
            assert journey.failure is None
        return path is not None

    for _ in range(12):
        arrivals += walk.stage.drive(walk.bot, wander)
    assert arrivals >= 4 and walk.setbacks == []


@pytest.mark.parametrize("version", VERSIONS)
def test_it_places_to_both_sides_while_it_walks(without_excuses, version):
    walk = Walk(version=version)
    cells = [BlockPos(x, 64, z) for x in range(2, 18) for z in (-2, 2)]

    async def build(body):
        body.hands.offer(order_for(walk.bot, cell, "stone") for cell in cells)
        start = walk.bot.runtime.tick
        await body.walk_to(BlockPos(20, 64, 0))
        return walk.bot.runtime.tick - start

    # Twenty blocks take 93 ticks at a walk.
    assert walk.stage.drive(walk.bot, build) < 93 * 1.2
    assert len(walk.server.log.placements) == len(cells)
    assert walk.setbacks == walk.server.log.refusals == []


@pytest.mark.slow
@pytest.mark.parametrize("floor", ["stone", "packed_ice", "soul_sand"])
@pytest.mark.parametrize("sneak", [False, True])
def test_it_stops_on_any_spot_of_a_pillar_even_over_the_edge(floor, sneak):
    walk, random = Walk([((0, 70, 0), (0, 70, 0), floor)], spawn=Vec3(0.5, 71, 0.5)), Random(0)
    height = walk.player.position.y

    async def lean(body):
        for _ in range(12):
            spot = Vec3(0.5 + random.uniform(-0.7, 0.7), height, 0.5 + random.uniform(-0.7, 0.7))
            body.legs.shuffle_to(spot, sneak=sneak)
            await walk.bot.sleep(4)
            assert math.dist(walk.player.position, spot) < 0.03

    walk.stage.drive(walk.bot, lean)
    assert walk.setbacks == []


def test_a_sprint_needs_the_forward_key_and_lasts_until_it_is_let_go():
    walk = Walk(COURSES["steps and a drop"])
    walk.to(12, 64, 0)
    keys = [message for message in walk.sent if isinstance(message, m.Input)]
    ends = [after for before, after in pairwise(keys) if before.sprint and not after.sprint]
    assert ends and not any(each.forward for each in ends)
    assert all(each.forward for each in keys if each.sprint)


@pytest.mark.parametrize("version", VERSIONS)
def test_pushing_in_any_direction_with_any_strength_is_set_back(monkeypatch, version):
    def push_as_wished(stride, start, eighth, yaw):
        stride._apply(start, start.wish.keys)

    monkeypatch.setattr(Stride, "_press", push_as_wished)
    walk = Walk(version=version)

    async def build_in_passing(body):
        body.hands.offer(order_for(walk.bot, BlockPos(x, 64, 2), "stone") for x in range(2, 8))
        await body.legs.finish(body.legs.follow(await body.legs.find_path(Near(BlockPos(10, 64, 0)))))

    walk.stage.drive(walk.bot, build_in_passing)
    assert set(walk.setbacks) == {"not by whole keys"}


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
@pytest.mark.parametrize("mishap", ["a blow", "a teleport", "a lag spike", "a hole", "a stream"])
def test_what_the_client_hears_of_late_is_no_set_back(version, mishap):
    walk = Walk(version=version)

    def happen():
        feet = walk.player.position
        if mishap == "a blow":
            walk.player.hurt(1, knockback=Vec3(-0.3, 0.36, 0.25))
        elif mishap == "a teleport":
            walk.player.teleport(feet.offset(-20, 2, 3))
        elif mishap == "a lag spike":
            walk.server.stall(1.5)
        elif mishap == "a hole":
            walk.stage.world.fill(Box(feet.block.offset(0, -1, -1), feet.block.offset(2, -1, 1)), "air")
        else:
            walk.player.level.set(BlockPos(12, 64, 2), walk.stage.world.default("water"))

    walk.stage.clock.callLater(0.8, happen)
    walk.to(20, 64, 0)
    walk.stage.wait(3)
    walk.to(12, 64, 0)
    walk.stage.wait(3)
    assert walk.setbacks == []


@pytest.mark.parametrize("mode", [m.GameMode.SURVIVAL, m.GameMode.CREATIVE])
@pytest.mark.parametrize(
    ("version", "kind"), [("1.20.1", "boat"), ("1.21.11", "oak_boat"), ("1.21.11", "shulker")]
)
def test_it_goes_round_a_boat_or_a_shulker(without_excuses, version, kind, mode):
    walk = Walk(version=version, mode=mode)
    walk.server.spawn_mob(kind, Vec3(5.5, 64, 0.5))
    walk.stage.wait(0.5)
    walk.to(10, 64, 0)
    assert walk.setbacks == []


def test_it_steps_over_a_boat_that_fills_a_corridor(without_excuses):
    walk = Walk(corridor())
    walk.server.spawn_mob("oak_boat", Vec3(5.5, 64, 0.5))
    walk.stage.wait(0.5)
    walk.to(10, 64, 0)
    assert max(move.position.y for move in walk.sent if isinstance(move, m.Move) and move.position) == 64.5625
    assert walk.setbacks == []


@pytest.mark.parametrize("mode", [m.GameMode.SURVIVAL, m.GameMode.CREATIVE])
def test_it_keeps_inside_the_world_border(mode):
    # The way round the wall's near end is outside.
    walk = Walk([((4, 64, -5), (4, 80, 9), "stone")], mode=mode, border=19, spawn=Vec3(0.5, 64, 8.5))
    walk.to(8, 64, 8)
    with pytest.raises(NoPath, match="can't find a way"):
        walk.to(10, 64, 0)
    walk.to(9, 64, 0)
    assert walk.setbacks == []


def test_the_world_border_stops_a_body(without_excuses):
    walk = Walk(border=3)

    async def push(body):
        body.legs.shuffle_to(Vec3(2.5, 64, 0.5))
        await walk.bot.sleep(2)

    walk.stage.drive(walk.bot, push)
    assert walk.player.position.x == pytest.approx(2 - 0.3)
    assert walk.setbacks == []


@pytest.mark.parametrize("mode", [m.GameMode.SURVIVAL, m.GameMode.CREATIVE])
def test_it_goes_round_a_cell_that_it_was_set_back_from(mode):
    walk = Walk(mode=mode)
    walk.server.spawn_mob("shulker", Vec3(5.5, 64, 0.5))
    walk.stage.wait(0.5)
    walk.bot.world.solids.clear()
    walk.to(10, 64, 0)
    assert 1 <= len(walk.setbacks) <= 3


@pytest.mark.parametrize("reconfigure", [False, True])
def test_keys_held_in_one_world_are_not_held_in_the_next(reconfigure):
    walk = Walk()
    lobby = walk.server.add_world(m.Dimension(hashed_seed=7))
    walk.bot.parts.legs.follow(Path((walk.bot.me.position, Vec3(20.5, 64, 0.5)), flying=False))
    walk.stage.wait(1)
    assert walk.player.position.x > 2

    walk.server.send_to("Hodman", lobby, reconfigure=reconfigure)
    walk.stage.wait(8)

    assert walk.server.log.setbacks == []


@pytest.mark.parametrize("after", [1.0, 1.3, 1.6, 1.9])
def test_a_sprint_waits_for_a_stalled_server_and_is_not_set_back(after):
    walk = Walk()
    walk.stage.clock.callLater(after, walk.server.stall, 4)

    walk.to(30, 64, 0)

    assert walk.setbacks == []
