import math
from random import Random

import pytest

from hodman.placement import Digger, Hindrance, Viewpoint, is_in_sight, progress_per_tick
from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.items import ItemStack

CELL = (0, 64, 0)


def seen_from(x, y, z, **options):
    return Viewpoint(Vec3(x + 0.5, y, z + 0.5), 4.5, **options)


def test_a_stair_is_placed_only_from_the_side_that_it_faces_away_from(yard):
    plan = yard.plan(CELL, "oak_stairs[facing=east]")
    assert plan.aim(yard.world, seen_from(-2, 64, 0)).look.horizontal is Face.EAST
    assert plan.aim(yard.world, seen_from(2, 64, 0)) is None
    assert plan.aim(yard.world, seen_from(0, 64, 2)) is None


@pytest.mark.parametrize("facing", ["north", "south", "west", "east"])
def test_from_straight_above_every_facing_can_be_had(yard, facing):
    aim = yard.plan(CELL, f"oak_stairs[facing={facing}]").aim(yard.world, seen_from(0, 66, 0))
    assert aim.look.horizontal.label == facing


def test_a_top_slab_needs_a_side_or_a_ceiling(yard):
    assert yard.plan(CELL, "oak_slab[type=top]") is Hindrance.NO_FACE
    assert BlockPos(0, 63, 0) not in yard.book.anchors(BlockPos(*CELL), yard.id("oak_slab[type=top]"))
    yard.set((1, 64, 0), "stone")
    aim = yard.plan(CELL, "oak_slab[type=top]").aim(yard.world, seen_from(-2, 64, 0))
    assert (aim.clicked, aim.face) == ((1, 64, 0), Face.WEST)
    assert aim.cursor.y > 0.5


def test_a_slab_is_not_clicked_where_it_would_merge(yard):
    yard.set(CELL, "oak_slab")
    assert yard.plan((0, 65, 0), "oak_slab") is Hindrance.NO_FACE
    assert yard.plan((0, 65, 0), "birch_slab").targets


def test_a_piston_that_faces_down_cannot_be_placed_on_a_floor(yard):
    assert yard.plan(CELL, "piston[facing=down]") is Hindrance.NO_FACE


def test_a_wall_hides_the_face_and_distance_rules_it_out(yard):
    plan = yard.plan(CELL, "stone")
    assert not plan.could(seen_from(-6, 64, 0))
    for y in (64, 65):
        yard.set((-1, y, 0), "glass")
    assert plan.could(seen_from(-2, 64, 0))
    assert plan.aim(yard.world, seen_from(-2, 64, 0)) is None


def test_a_block_never_goes_into_the_player_but_a_torch_may(yard):
    assert yard.plan(CELL, "stone").aim(yard.world, seen_from(*CELL)) is None
    assert yard.plan(CELL, "lava").aim(yard.world, seen_from(*CELL)) is None
    assert yard.plan(CELL, "torch").aim(yard.world, seen_from(*CELL)) is not None


def test_a_container_is_clicked_sneaking_from_the_lower_eye(yard):
    yard.set(CELL, "hopper")
    aim = yard.plan((0, 65, 0), "stone").aim(yard.world, seen_from(-2, 64, 0, flying=False))
    assert aim.sneak
    assert aim.eye.y == pytest.approx(65.27)


def test_water_is_not_poured_against_a_block_that_would_soak_it_up(yard):
    yard.set(CELL, "oak_slab[type=top]")
    assert yard.plan((0, 65, 0), "water") is Hindrance.NO_FACE
    yard.solver.water_evaporates = True
    assert yard.plan((2, 64, 0), "water") is Hindrance.EVAPORATES


@pytest.mark.parametrize(
    ("position", "block", "reason"),
    [
        ((0, 66, 0), "sand", Hindrance.UNSUPPORTED),
        ((0, 66, 0), "white_carpet", Hindrance.UNSUPPORTED),
        (CELL, "poppy", Hindrance.UNSUPPORTED),
        ((0, 66, 0), "stone", Hindrance.NO_FACE),
        ((0, 63, 0), "dirt", Hindrance.OCCUPIED),
        ((0, 63, 0), "stone", Hindrance.DONE),
        ((900, 64, 0), "stone", Hindrance.UNLOADED),
        (CELL, "piston_head", Hindrance.CAUSED),
        (CELL, "end_portal", Hindrance.NO_ITEM),
        ((3, 64, 0), "oak_door", Hindrance.NO_ROOM),
        ((4, 64, 0), "oak_door[facing=north,hinge=right]", Hindrance.NEIGHBOURS),
    ],
)
def test_where_there_is_no_click_there_is_a_reason(yard, position, block, reason):
    yard.set((3, 65, 0), "stone")
    assert yard.plan(position, block) is reason


def test_only_a_state_that_no_click_gives_is_put_in_the_item(yard):
    yard.solver.creative = True
    assert yard.plan(CELL, "repeater[facing=east,delay=3]").items == (ItemStack("repeater"),)
    assert yard.plan(CELL, "iron_trapdoor[open=true]").items[0].block_state == (("open", "true"),)
    assert yard.plan(CELL, "oak_log[axis=x]") is Hindrance.NO_FACE
    assert yard.plan(CELL, "oak_log[axis=x]", stamp=True).items[0].block_state == (("axis", "x"),)


def test_tall_seagrass_is_two_buckets_a_plant_and_bone_meal(yard):
    above, items = (0, 65, 0), []
    yard.set((1, 65, 0), "stone")
    for cell, half in ((CELL, "lower"), (CELL, "lower"), (above, "upper"), (CELL, "lower")):
        plan = yard.plan(cell, f"tall_seagrass[half={half}]")
        items.append(plan.items[0].name)
        yard.world.set_state_id(plan.position, plan.expected)
    assert items == ["water_bucket", "seagrass", "water_bucket", "bone_meal"]


def test_an_aim_at_dust_is_dropped_when_the_dust_draws_in_its_arm(yard):
    yard.set((0, 65, 0), "redstone_wire[east=side,west=side]")
    earlier = yard.plan((1, 65, 0), "stone")
    aim = earlier.aim(yard.world, seen_from(3, 64, 0))
    assert yard.plan((1, 65, 0), "stone").allows(aim, earlier)
    yard.set((0, 65, 0), "redstone_wire[north=side,south=side]")
    assert not yard.plan((1, 65, 0), "stone").allows(aim, earlier)


def test_sight_agrees_with_walking_along_the_ray(yard):
    random, blocks = Random(1), ["stone", "oak_slab", "oak_stairs", "oak_fence", "torch", "chest", "water"]
    for _ in range(60):
        yard.set((random.randrange(6), random.randrange(64, 70), random.randrange(6)), random.choice(blocks))

    def is_inside(point, margin):
        cell = point.block
        within = [along - start for along, start in zip(point, cell, strict=True)]
        return any(
            all(box[axis] - margin < within[axis] < box[axis + 3] + margin for axis in range(3))
            for box in yard.registry.outline(yard.world.state_id(*cell))
        )

    verdicts = set()
    for _ in range(60):
        eye, end = (
            Vec3(random.uniform(0, 6), random.uniform(64, 70), random.uniform(0, 6)) for _ in range(2)
        )
        points = [
            Vec3(*(a + (b - a) * step / 600 for a, b in zip(eye, end, strict=True))) for step in range(601)
        ]
        verdicts.add(seen := is_in_sight(yard.world, eye, end))
        assert seen != any(is_inside(point, 0.0 if seen else 0.01) for point in points)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("block", "digger", "seconds"),
    [
        ("stone", Digger(), 7.5),
        ("stone", Digger(tool=ItemStack("wooden_pickaxe")), 1.15),
        ("stone", Digger(tool=ItemStack("diamond_pickaxe")), 0.3),
        ("stone", Digger(tool=ItemStack("diamond_pickaxe"), on_ground=False), 1.45),
        ("obsidian", Digger(tool=ItemStack("diamond_pickaxe")), 9.4),
        ("obsidian", Digger(tool=ItemStack("iron_pickaxe")), 41.7),
        ("dirt", Digger(), 0.75),
        ("oak_log", Digger(tool=ItemStack("iron_axe")), 0.5),
        ("cobweb", Digger(tool=ItemStack("shears")), 0.4),
    ],
)
def test_digging_takes_the_time_that_players_know(yard, block, digger, seconds):
    progress = progress_per_tick(yard.registry, yard.registry.blocks[block], digger)
    assert math.ceil(1 / progress - 1e-9) / 20 == pytest.approx(seconds)


def test_haste_and_efficiency_together_break_stone_at_a_touch(yard):
    tool = ItemStack("diamond_pickaxe", enchantments=(("efficiency", 5),))
    stone = yard.registry.blocks["stone"]
    assert progress_per_tick(yard.registry, stone, Digger(tool=tool)) < 1
    assert progress_per_tick(yard.registry, stone, Digger(tool=tool, effects={"haste": 1})) >= 1
