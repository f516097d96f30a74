import random

import pytest

from hodman_protocol import messages as m
from hodman_protocol.geometry import Face, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import ClickMode
from tests.features.practice.scripted import Scene, at

SPOT = (0, 0, 2)


def open_block(scene, block, items=None):
    scene[SPOT] = block
    if items:
        scene.world.stock(at(*SPOT), items)
    scene.click(SPOT)
    return scene.player.window


@pytest.mark.parametrize(
    ("block", "tool", "ticks", "drops"),
    [
        ("dirt", None, 15, {"dirt": 1}),
        ("stone", None, 150, {}),
        ("stone", "wooden_pickaxe", 23, {"cobblestone": 1}),
        ("diamond_block", "stone_pickaxe", 125, {}),
        ("oak_slab[type=double]", "iron_axe", 10, {"oak_slab": 2}),
    ],
)
def test_a_dig_that_finishes_early_breaks_in_its_true_time(survival, block, tool, ticks, drops):
    survival[SPOT] = block
    survival.hold(tool)
    survival.dig(SPOT, ticks=0)
    survival.tick(ticks - 2)
    assert not survival[SPOT].is_air
    survival.tick(2)
    assert survival[SPOT].is_air
    assert survival.server.census() == drops | ({tool: 1} if tool else {})


def test_a_dig_without_a_finish_never_ends(survival):
    survival[SPOT] = "dirt"
    survival.dig(SPOT)
    survival.tick(100)
    assert survival.holds(SPOT, "dirt")


def test_a_tool_wears_out_and_the_drop_is_picked_up(survival):
    survival[SPOT] = "dirt"
    survival.hold("wooden_shovel", damage=58)
    survival.dig(SPOT, ticks=8)
    survival.stand(0.5, 0, 2.5)
    survival.tick(9)
    assert not survival.player.items()
    survival.tick(20)
    assert survival.player.items() == {"dirt": 1}


def test_a_shulker_box_keeps_its_contents(survival):
    survival.hold("shulker_box", contents=(None, ItemStack("diamond", 3)))
    survival.click((0, -1, 2))
    assert survival.world.slots(at(*SPOT))[1] == ItemStack("diamond", 3)
    survival.click(SPOT)
    assert survival.got(m.WindowOpened)[0].menu == "shulker_box"
    survival.dig(SPOT, ticks=70)
    assert survival.server.drops[0].stack.contents == (None, ItemStack("diamond", 3))


def test_a_double_chest_shows_its_right_half_first(survival):
    survival[1, 0, 2] = "chest[facing=north,type=right]"
    survival.world.stock(at(1, 0, 2), {"dirt": 1})
    open_block(survival, "chest[facing=north,type=left]", {"stone": 1})
    slots = survival.got(m.WindowContents)[-1].slots
    assert (len(slots), slots[0].name, slots[27].name) == (90, "dirt", "stone")


def test_a_chest_under_stone_stays_shut(survival):
    survival[SPOT], survival[0, 1, 2] = "chest", "stone"
    survival.click(SPOT, Face.NORTH)
    assert survival.refusals == ["lid blocked"]


def test_a_right_prediction_gets_no_answer_and_a_stale_click_the_whole_window(survival):
    window = open_block(survival, "chest", {"stone": 70})
    survival.link.received.clear()
    survival.window_click(0, mode=ClickMode.SHIFT, changed=((0, None), (62, ItemStack("stone", 64))))
    survival.tick()
    assert not survival.got((m.WindowSlot, m.WindowContents))
    assert survival.player.inventory[44] == ItemStack("stone", 64)

    survival.send(m.ClickWindow(window.window_id, 999, 1, 1, ClickMode.PICK_UP))
    assert survival.got(m.WindowContents)[0].cursor == ItemStack("stone", 3)


def test_walking_away_closes_the_window_and_returns_the_cursor(survival):
    open_block(survival, "barrel", {"stone": 5})
    survival.window_click(0)
    survival.stand(0.5, 0, -9)
    survival.tick()
    assert survival.got(m.WindowClosed)
    assert survival.player.inventory[36] == ItemStack("stone", 5)


def test_dragging_deals_evenly_and_gathering_collects(survival):
    window = open_block(survival, "chest", {"stone": 11})
    survival.window_click(0)
    for slot, button in ((-999, 0), (3, 1), (4, 1), (5, 1), (-999, 2)):
        survival.window_click(slot, button, ClickMode.DRAG)
    assert [window[slot].count for slot in (3, 4, 5)] == [3, 3, 3]
    survival.window_click(0, mode=ClickMode.GATHER)
    assert survival.player.cursor.count == 11


def test_planks_in_the_own_grid(survival):
    survival.hold("oak_log", 3)
    survival.window_click(4, 0, ClickMode.SWAP)
    survival.window_click(0, mode=ClickMode.SHIFT)
    assert survival.player.items() == {"oak_planks": 12}


@pytest.mark.parametrize("slots", [(1, 4, 5, 7, 8, 9), (3, 5, 6, 7, 8, 9)])
def test_stairs_at_a_table_either_way_round(survival, slots):
    open_block(survival, "crafting_table")
    survival.hold("oak_planks", 7)
    survival.window_click(37)
    for slot in slots:
        survival.window_click(slot, 1)
    survival.window_click(0, mode=ClickMode.SHIFT)
    survival.send(m.CloseWindow(1))
    assert survival.player.items() == {"oak_stairs": 4, "oak_planks": 1}


def test_every_change_to_a_grid_sends_its_result_even_if_there_is_none(survival):
    survival.hold("dirt")
    survival.tick()
    survival.link.received.clear()
    survival.window_click(4, 0, ClickMode.SWAP, changed=((4, ItemStack("dirt")), (36, None)))
    assert [(update.slot, update.stack) for update in survival.got(m.WindowSlot)] == [(0, None)]


def test_a_stonecutter_lists_its_results_by_name(survival):
    open_block(survival, "stonecutter")
    survival.hold("stone_bricks", 2)
    survival.window_click(29, mode=ClickMode.SHIFT)
    survival.send(m.ClickButton(1, 1))
    survival.window_click(1, mode=ClickMode.SHIFT)
    assert survival.player.items() == {"stone_brick_slab": 4}


def test_a_furnace_takes_ten_seconds_an_item(survival):
    window = open_block(survival, "furnace")
    survival.player.give("sand", 10)
    survival.player.give("coal")
    for slot in (30, 31):
        survival.window_click(slot, mode=ClickMode.SHIFT)
    survival.tick(199)
    assert (window[2], survival[SPOT]["lit"]) == (None, "true")
    survival.tick(2000)
    assert survival.server.census() == {"glass": 8, "sand": 2}


@pytest.mark.parametrize("block", ["chest", "shulker_box", "furnace", "anvil", None])
def test_no_run_of_clicks_makes_or_loses_an_item(survival, block):
    dice = random.Random(5)
    window = open_block(survival, block) if block else survival.player.window
    for name in ("bedrock", "ender_pearl", "iron_helmet", "shulker_box") * 5:
        survival.player.give(name, dice.randint(1, survival.world.registry.items[name].stack_size))
    before = survival.server.census()
    for _ in range(1500):
        mode = dice.choice([*ClickMode, ClickMode.PICK_UP, ClickMode.DRAG, ClickMode.DRAG])
        if mode is not ClickMode.THROW or dice.random() < 0.1:
            survival.window_click(dice.randrange(len(window.cells)), dice.choice((0, 1, 1, 2, 40)), mode)
    survival.send(m.CloseWindow(window.window_id))
    assert survival.server.census() == before


@pytest.mark.parametrize(("height", "damage"), [(3, 0), (4, 1), (10, 7)])
def test_falls_hurt_beyond_three_blocks(survival, height, damage):
    survival.stand(0.5, height, 0.5)
    for step in range(height):
        survival.move(0, -1, 0, on_ground=step == height - 1)
    assert survival.player.health == 20 - damage


def test_lava_kills_and_the_player_respawns_with_nothing(survival):
    survival.player.give("stone", 5)
    survival[20, 0, 0] = "lava"
    survival.stand(20.5, 0, 0.5)
    survival.tick(70)
    assert survival.got(m.Health)[-1].health == 0
    assert survival.server.census() == {"stone": 5}
    survival.send(m.RequestRespawn())
    assert (survival.player.position, survival.player.health) == ((0.5, 64, 0.5), 20)
    assert survival.got(m.Respawn)
    assert not survival.player.items()


def test_a_meal_takes_32_ticks_and_a_change_of_slot_ends_it():
    scene = Scene(game_mode=Scene.SURVIVAL, hunger=True)
    scene.player.food = 10
    scene.hold("bread", 2)
    scene.use_item()
    scene.tick(31)
    assert scene.player.food == 15
    scene.use_item()
    scene.send(m.SelectSlot(1))
    scene.tick(40)
    assert (scene.player.food, scene.player.items()) == (15, {"bread": 1})


def test_sprinting_makes_hungry():
    scene = Scene(game_mode=Scene.SURVIVAL, hunger=True, anti_cheat=False)
    scene.player.food = 20
    scene.send(m.Input(sprint=True))
    for _ in range(200):
        scene.move(0.28, 0, 0, on_ground=True)
        scene.tick()
    assert scene.player.food == 19


def test_a_blow_knocks_back_and_allows_the_speed(survival):
    survival.player.hurt(3, knockback=Vec3(1.5, 0.4, 0))
    survival.move(1.5, 0.4, 0)
    assert survival.got(m.EntityVelocity)
    assert (survival.player.health, survival.log.setbacks) == (17, [])
