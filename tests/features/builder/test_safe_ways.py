"""Beside fluids, power and loose ground the bot finds the safe way, or names the cause and the remedy."""

import pytest

from hodman import BlockPos, Box
from hodman_features.practice import Rules
from hodman_protocol.messages import Dimension, GameMode
from tests.support.talk import Talk
from tests.support.works import ORIGIN, solid

KIT = {"diamond_pickaxe": 1, "diamond_shovel": 1, "diamond_axe": 1, "dirt": 32, "bricks": 64}
MODES = pytest.mark.parametrize("survival", [False, True], ids=["creative", "survival"])


def room(width, height, depth):
    return solid((width, height, depth), "air") | solid((width, 1, depth), "bricks")


class Scene(Talk):
    """`design` and `there` are by position from ORIGIN."""

    def __init__(self, design, there, *, survival=False, goods=(), **rules):
        self.there, self.goods = there, (KIT | dict(goods) if survival else {})
        mode = GameMode.SURVIVAL if survival else GameMode.CREATIVE
        super().__init__({"plan": design}, rules=Rules(game_mode=mode, view_distance=2, **rules))
        self.site = Box.between(ORIGIN, ORIGIN.offset(*map(max, zip(*design, strict=True))))
        self.before = self.world.snapshot()
        self.tell("load plan", f"at {ORIGIN}", "set obstacles clear")

    def set_scene(self):
        for at, block in self.there.items():
            self.world.set_block(ORIGIN.offset(*at), block)
        for item, count in self.goods.items():
            self.server.player("Hodman").give(item, count)

    def work(self, command="build"):
        heard = len(self.owner.whispers)
        self.question = self.ask(command)
        if "Say: yes" in self.question:
            self.ask("yes")
        self.ending()
        self.wait(8)
        said = " ".join(self.owner.whispers[heard:])
        return said[max(said.rfind(word) for word in ("Done", "Finished", "Waiting", "Stopped")) :]

    def name(self, *at):
        return self.world.block_at(ORIGIN.offset(*at)).name

    def inside(self):
        return {block.name for block in self.world.blocks_in(self.site).values()}

    def harm(self):
        outside = [at for at in self.world.changed_since(self.before) if at not in self.site]
        return [*outside, *self.server.log.of("loss"), *self.server.log.of("death"), *self.server.drops]


@pytest.mark.slow
@MODES
@pytest.mark.parametrize("fluid", ["water", "lava"])
def test_a_pocket_in_the_site_is_filled_and_dug_out(fluid, survival):
    scene = Scene(room(4, 3, 3), solid((4, 3, 3)) | solid((2, 1, 1), fluid, (1, 1, 1)), survival=survival)

    assert scene.work().startswith("Done")
    assert (scene.inside(), scene.harm()) == ({"bricks"}, [])


@pytest.mark.slow
@MODES
@pytest.mark.parametrize("fluid", ["water", "lava"])
def test_a_block_that_holds_a_fluid_back_stays_and_is_named(fluid, survival):
    scene = Scene(room(3, 3, 3), solid((5, 3, 3)) | {(3, 1, 1): fluid}, survival=survival)

    assert f"as digging there would let {fluid} run to 12 65 11" in scene.work()
    assert (scene.name(2, 1, 1), scene.harm()) == ("stone", [])
    assert "breaks 26 blocks" in scene.question


@pytest.mark.parametrize("fluid", ["water", "lava"])
@pytest.mark.parametrize("command", ["build", "override"])
def test_a_wall_takes_the_place_of_what_held_a_fluid_back(fluid, command):
    design = room(3, 3, 3) | solid((1, 3, 3), "bricks", (2, 0, 0))
    scene = Scene(design, solid((5, 3, 3)) | {(3, 1, 1): fluid}, ops=("Hodman",))

    assert scene.work(command).startswith("Done")
    assert (scene.inside(), scene.harm()) == ({"bricks"}, [])


@pytest.mark.parametrize("command", ["build", "override"])
def test_a_pocket_that_reaches_out_of_the_site_is_plugged_from_inside(command):
    there = solid((6, 3, 3)) | solid((4, 1, 1), "lava", (1, 1, 1))
    scene = Scene(room(4, 3, 3), there, ops=("Hodman",))

    assert "1 unsafe" in scene.work(command)
    assert [scene.name(x, 1, 1) for x in (1, 2, 4)] == ["air", "air", "lava"]
    assert scene.harm() == []


def test_a_lake_that_reaches_into_the_site_is_left():
    there = solid((12, 1, 12), "water", (-5, -1, -5))
    scene = Scene({(0, 0, 0): "bricks", (1, 0, 0): "air"}, there)
    scene.tell(f"at {ORIGIN.offset(0, -1, 0)}")

    assert scene.work().startswith("Done")
    assert list(scene.world.changed_since(scene.before)) == [ORIGIN.offset(0, -1, 0)]


def test_ice_is_dug_without_a_flood():
    scene = Scene(room(3, 3, 3), solid((2, 2, 2), "ice"), survival=True)

    assert scene.work().startswith("Done")
    assert (scene.inside(), scene.harm()) == ({"bricks"}, [])


@pytest.mark.parametrize("peril", ["lava", "hopper", "cactus"])
def test_drops_are_caught_beside_a_peril(peril):
    shaft = solid((1, 2, 1), "air", (2, -2, 0)) | {(2, -3, 0): peril, (2, -4, 0): "sand"}
    there = solid((2, 2, 2), "diamond_ore") | shaft
    if peril == "cactus":
        there |= {(1, -3, 0): "air", (3, -3, 0): "air", (2, -3, 1): "air", (2, -3, -1): "air"}
    scene = Scene(room(2, 2, 2), there, survival=True)

    assert scene.work().startswith("Done")
    assert (scene.server.player("Hodman").items()["diamond"], scene.harm()) == (8, [])


def test_undo_takes_poured_lava_back_in_its_bucket():
    basin = solid((3, 2, 3), "bricks") | {(1, 1, 1): "lava[level=0]"}
    scene = Scene(basin, {}, survival=True, goods={"lava_bucket": 1})
    assert scene.work().startswith("Done") and scene.name(1, 1, 1) == "lava"

    assert scene.work("undo").startswith("Done")
    assert (scene.inside(), scene.harm(), scene.server.census()["lava_bucket"]) == (set(), [], 1)


@MODES
def test_undo_empties_a_pool_that_refills_itself(survival):
    pool = solid((4, 2, 4), "bricks") | solid((2, 1, 2), "water[level=0]", (1, 1, 1))
    scene = Scene(pool, {}, survival=survival, goods={"water_bucket": 4})
    assert scene.work().startswith("Done")

    assert scene.work("undo").startswith("Done")
    assert (scene.inside(), scene.harm()) == (set(), [])


@pytest.mark.parametrize("command", ["build", "override"])
@pytest.mark.parametrize(
    ("design", "cell", "harm"),
    [
        ({(0, 0, 0): "bricks", (0, 1, 0): "water[level=0]"}, "10 65 10", "let water run to"),
        (
            {(0, 0, 0): "piston[facing=west]", (1, 0, 0): "redstone_block"},
            "10 64 10",
            "push piston_head to 9 64 10",
        ),
    ],
    ids=["water", "piston"],
)
def test_what_a_design_sends_beyond_its_box_needs_allow(design, cell, harm, command):
    scene = Scene(design, {}, ops=("Hodman",))
    remedy = f"say: allow {cell}"

    assert harm in (check := scene.ask("check")) and remedy in check
    assert remedy in scene.work(command) and scene.harm() == []
    scene.tell(f"allow {cell}")
    assert scene.work(command).startswith("Done")


@pytest.mark.parametrize(
    ("block", "neighbour"),
    [
        ("tnt", "redstone_torch"),
        ("redstone_block", "tnt"),
        ("redstone_torch", "iron_trapdoor"),
        ("rail[shape=east_west]", "rail[shape=north_south]"),
        ("sponge", "oak_slab[waterlogged=true]"),
        ("torch", "ice"),
    ],
)
def test_a_block_that_would_disturb_a_neighbour_is_left(block, neighbour):
    scene = Scene({(0, 0, 0): block, (1, 0, 0): "air", (2, 0, 0): "bricks"}, {(-1, 0, 0): neighbour})

    assert "1 unsafe" in scene.work()
    assert (scene.inside(), scene.harm()) == ({"bricks"}, [])


def test_the_question_counts_the_leaves_that_will_decay():
    crown = {(x, 2, 0): f"oak_leaves[distance={abs(x) + 1}]" for x in (-1, 0, 1)}
    scene = Scene(room(1, 2, 1), solid((1, 2, 1), "oak_log") | crown)

    assert scene.work().startswith("Done")
    assert "breaks 5 blocks" in scene.question and "3 oak_leaves" in scene.question


def test_undo_puts_back_both_halves_of_a_plant():
    plant = {(0, 0, 0): "lilac[half=lower]", (0, 1, 0): "lilac[half=upper]"}
    scene = Scene(room(1, 2, 1), plant)
    scene.work()

    assert scene.work("undo").startswith("Done")
    assert scene.world.changed_since(scene.before) == {}


def test_a_field_gets_its_water_before_its_crops():
    field = solid((5, 1, 5), "farmland") | solid((5, 1, 5), "wheat", (0, 1, 0))
    field |= {(2, 0, 2): "water[level=0]", (2, 1, 2): "air"}
    scene = Scene(field, {}, survival=True, goods={"water_bucket": 1, "wheat_seeds": 24, "diamond_hoe": 1})

    assert scene.work().startswith("Done")
    order = [entry.block.name for entry in scene.server.log.placements]
    assert order[: order.index("water")].count("wheat") < 12


def test_override_leaves_a_chest_that_holds_something():
    scene = Scene(solid((2, 1, 1), "bricks"), {}, ops=("Hodman",))
    scene.world.stock(BlockPos(*ORIGIN), {"diamond": 5})
    scene.wait(1)
    scene.tell(f"allow {ORIGIN}")

    assert "1 protected" in scene.work("override")
    assert scene.server.census()["diamond"] == 5


@MODES
def test_a_gap_under_a_roof_is_filled_from_the_back(survival):
    hill = solid((5, 2, 3), "stone", (0, 0, -1)) | solid((3, 1, 1), "air")
    scene = Scene(solid((3, 1, 1), "bricks"), hill, survival=survival)

    assert scene.work().startswith("Done")
    assert [entry.position.x for entry in scene.server.log.placements] == [12, 11, 10]


def test_a_stop_between_a_dig_and_its_plug_leaves_no_leak():
    scene = Scene({(0, 0, 0): "bricks"}, solid((3, 1, 3), "stone", (0, 0, -1)) | {(1, 0, 0): "lava"})
    scene.tell("build")
    scene.owner.whisper("Hodman", "yes")
    scene.until(lambda: scene.server.log.breaks)
    scene.owner.whisper("Hodman", "stop")
    scene.wait(8)

    assert scene.owner.whispers[-1].startswith("Stopped")
    assert (scene.name(0, 0, 0), scene.harm()) == ("bricks", [])


@pytest.mark.parametrize(("command", "promised"), [("build", None), ("override", "breaks 8 blocks")])
def test_a_site_that_is_buried_all_round_is_promised_only_to_commands(command, promised):
    scene = Scene(room(2, 2, 2), solid((4, 3, 4), "stone", (-1, 0, -1)), ops=("Hodman",))
    ending = scene.work(command)

    assert (promised in scene.question) if promised else ("breaks" not in scene.question)
    assert ending.startswith("Done" if promised else "Finished")
    assert ("Dig a way to it" in scene.question) == (not promised)


def test_the_question_leaves_out_what_a_hopper_two_blocks_down_would_take():
    there = {(0, 1, 0): "stone", (2, 1, 0): "stone", (-1, -1, 0): "hopper"}
    scene = Scene(solid((3, 2, 1), "air") | {(2, 0, 0): "bricks"}, there, survival=True)

    scene.work()

    assert "breaks 1 block " in scene.question
    assert (scene.name(0, 1, 0), scene.name(2, 1, 0), scene.harm()) == ("stone", "air", [])


def test_a_block_that_is_level_with_a_neighbours_hopper_is_left():
    there = {(0, 0, 0): "stone", (2, 0, 0): "stone", (-1, 0, 0): "hopper"}
    scene = Scene(solid((3, 2, 1), "air") | {(2, 1, 0): "bricks"}, there, survival=True)

    scene.work()

    assert (scene.name(0, 0, 0), scene.name(2, 0, 0), scene.harm()) == ("stone", "air", [])


def test_a_spring_in_the_site_goes_though_its_runoff_outside_dries_up():
    scene = Scene(solid((2, 2, 1), "air") | {(1, 0, 0): "bricks"}, {})
    scene.server.update_block(ORIGIN, "water")
    scene.wait(3)
    assert scene.name(-2, 0, 0) == "water"

    assert scene.work().startswith("Done")
    assert scene.inside() == {"bricks"} and scene.harm() == []


def test_each_block_of_ice_has_its_plug_though_they_come_from_a_chest():
    scene = Scene(
        solid((3, 1, 1), "stone_bricks"), solid((3, 1, 1), "ice") | {(-4, 0, -4): "chest"}, survival=True
    )
    chest = ORIGIN.offset(-4, 0, -4)
    scene.world.stock(chest, {"stone_bricks": 2})
    scene.server.player("Hodman").give("stone_bricks")
    scene.before = scene.world.snapshot()
    scene.tell(f"chest add {chest}")

    assert scene.work().startswith("Done")
    assert (scene.inside(), scene.harm()) == ({"stone_bricks"}, [])


def test_an_undo_does_not_wait_for_water_that_can_no_longer_be_had():
    scene = Scene(solid((2, 1, 1), "bricks"), {(0, 0, 0): "water"}, survival=True, goods={"water_bucket": 1})
    scene.work()
    scene.ask("undo")
    scene.ask("yes")
    scene.until(lambda: scene.name(1, 0, 0) == "air")
    inventory = scene.server.player("Hodman").inventory
    for slot, stack in enumerate(inventory):
        if stack and stack.name == "water_bucket":
            inventory[slot] = None

    assert scene.ending().startswith("Finished")


@MODES
def test_a_pour_whose_end_cannot_be_foreseen_needs_allow(monkeypatch, survival):
    monkeypatch.setattr("hodman.foresight.ripple._MOST_UPDATES", 20)
    basin = solid((7, 2, 7), "bricks") | solid((5, 1, 5), "air", (1, 1, 1)) | {(3, 1, 3): "water[level=0]"}
    scene = Scene(basin, {}, survival=survival, goods={"water_bucket": 1, "bricks": 73})

    assert "more than I can foresee" in scene.work() and scene.inside() == {"bricks"}
    scene.tell("allow 13 65 13")
    assert scene.work().startswith("Done")


def test_a_forecast_that_takes_many_ticks_is_waited_for(monkeypatch):
    monkeypatch.setattr("hodman_features.builder.run.caution._UPDATES_A_TICK", 1)
    basin = solid((9, 2, 9), "bricks") | solid((7, 1, 7), "air", (1, 1, 1)) | {(4, 1, 4): "water[level=0]"}
    scene = Scene(basin, {})

    assert scene.work().startswith("Done") and scene.harm() == []


def test_nothing_is_dug_so_far_under_a_low_roof_that_its_drop_would_stay_there():
    scene = Scene(
        solid((3, 1, 1), "air") | {(0, 0, 0): "bricks"}, solid((4, 2, 5), "stone", (0, 0, -2)), survival=True
    )

    scene.work()

    assert [scene.name(x, 0, 0) for x in range(3)] == ["bricks", "stone", "stone"]
    assert "breaks 1 block " in scene.question and scene.harm() == []


def test_a_rail_that_a_click_would_turn_to_its_neighbour_is_not_forced_straight():
    scene = Scene({(0, 0, 0): "rail[shape=north_south]"}, {(-1, 0, 0): "rail[shape=north_south]"})

    assert "would bend the rail at 9 64 10" in scene.work() and scene.harm() == []


def test_a_sealed_pocket_beside_a_buried_site_is_no_way_to_it():
    scene = Scene(room(2, 2, 2), solid((6, 4, 4), "stone", (-3, 0, -1)) | {(-1, 1, 0): "air"})

    scene.work()

    assert "breaks" not in scene.question and "Dig a way to it" in scene.question


def test_the_question_leaves_out_lava_under_a_roof_and_the_blocks_that_seal_it():
    there = solid((3, 1, 3)) | {(1, 0, 1): "lava", (1, 1, 1): "stone"}
    scene = Scene(solid((4, 1, 3), "air") | {(3, 0, 0): "bricks"}, there | {(3, 0, 0): "dirt"}, survival=True)

    scene.work()

    assert f"breaks {scene.server.log.count('break')} block" in scene.question
    assert (scene.name(1, 0, 1), scene.harm()) == ("lava", [])


def test_a_tall_plant_that_reaches_up_into_the_site_goes_whole_and_is_counted():
    fern = {(0, -2, 0): "dirt", (0, -1, 0): "large_fern[half=lower]", (0, 0, 0): "large_fern[half=upper]"}
    scene = Scene(solid((2, 1, 1), "bricks"), fern)

    assert scene.work().startswith("Done")
    assert "1 large_fern nearby" in scene.question and scene.inside() == {"bricks"}


def test_it_climbs_to_look_into_a_barrel_that_it_may_break():
    tower = solid((1, 8, 1), "dirt") | {(0, 8, 0): "barrel"}
    scene = Scene(room(1, 9, 1), tower, survival=True)
    scene.tell(f"allow {ORIGIN.offset(0, 8, 0)}")

    assert scene.work().startswith("Done")
    assert (scene.inside(), scene.harm()) == ({"bricks"}, [])


def test_a_block_at_the_edge_of_the_void_is_dug_from_where_its_drop_is_caught():
    scene = Scene(room(2, 2, 1), solid((2, 2, 1), "diamond_ore"), survival=True)
    scene.world.fill(Box(BlockPos(12, scene.world.min_y, 9), BlockPos(13, 63, 11)), "air")
    scene.before = scene.world.snapshot()
    scene.wait(1)

    assert scene.work().startswith("Done")
    assert (scene.server.player("Hodman").items()["diamond"], scene.harm()) == (4, [])


def test_in_the_nether_the_plug_is_in_before_the_quicker_lava_is():
    nether = Dimension("the_nether", "the_nether", 0, 256, evaporates_water=True)
    design = room(3, 3, 3) | solid((1, 3, 3), "bricks", (2, 0, 0))
    scene = Scene(design, solid((5, 3, 3), "netherrack") | {(3, 1, 1): "lava"}, dimension=nether)

    assert scene.work().startswith("Done")
    assert (scene.inside(), scene.harm()) == ({"bricks"}, [])


@MODES
def test_a_neighbours_sand_and_torch_keep_the_blocks_that_hold_them(survival):
    theirs = {(0, 2, 0): "sand", (0, 3, 0): "oak_planks", (3, 1, 0): "wall_torch[facing=east]"}
    scene = Scene(
        solid((3, 2, 1), "air") | {(1, 0, 0): "bricks"}, solid((3, 2, 1)) | theirs, survival=survival
    )

    assert "2 unsafe" in scene.work()
    assert (scene.name(0, 1, 0), scene.name(2, 1, 0), scene.harm()) == ("stone", "stone", [])


def test_a_pool_of_lava_is_not_plugged_with_planks_that_it_would_burn():
    there = {(0, 0, 0): "stone", (1, 0, 0): "lava", (2, 0, 0): "lava", (3, 0, 0): "stone"}
    there |= solid((2, 1, 1), "stone", (1, 0, -1)) | solid((2, 1, 1), "stone", (1, 0, 1))
    scene = Scene(
        {(0, 0, 0): "bricks", (1, 0, 0): "oak_planks"}, there, survival=True, goods={"oak_planks": 1}
    )

    scene.work()

    assert (scene.name(0, 0, 0), scene.name(1, 0, 0), scene.harm()) == ("bricks", "dirt", [])


def test_half_a_chest_that_the_server_leaves_single_is_named_and_not_dug_again():
    halves = {(0, 0, 0): "chest[facing=north,type=left]", (1, 0, 0): "chest[facing=north,type=right]"}
    scene = Scene(halves, {}, survival=True, goods={"chest": 2})
    scene.ask("build")
    scene.until(lambda: scene.server.log.count("place") == 2)
    scene.world.set_block(ORIGIN, "chest[facing=north,type=single]")

    assert "1 misplaced" in scene.ending() and not scene.server.log.breaks


@MODES
def test_a_piston_is_cleared_before_the_power_whose_going_would_move_its_load(survival):
    there = {
        (0, 0, 0): "sticky_piston[facing=east,extended=true]",
        (1, 0, 0): "piston_head[facing=east,type=sticky]",
        (2, 0, 0): "gold_block",
        (0, 1, 0): "redstone_block",
    }
    scene = Scene(solid((4, 2, 1), "air") | {(3, 0, 0): "bricks"}, there, survival=survival)

    assert scene.work().startswith("Done")
    assert (scene.inside(), scene.harm(), scene.server.log.count("push")) == ({"bricks"}, [], 0)
