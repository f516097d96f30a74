from collections import Counter

import pytest

from hodman import BlockPos, Box, HodmanError, ItemStack, NoPath, OutOfReach, Vec3
from hodman_features.practice import Rules
from hodman_protocol.messages import Attack, GameMode, Swing
from hodman_protocol.versions import SUPPORTED
from tests.support.stage import Stage

CHEST = BlockPos(9, 64, 3)
FIELD = Box(BlockPos(6, 64, 6), BlockPos(12, 64, 12))


class Scene(Stage):
    def __init__(self, version="1.21.11", mode=GameMode.SURVIVAL, **carried):
        super().__init__(version, rules=Rules(game_mode=mode))
        self.player = self.server.player("Hodman")
        for item, count in carried.items():
            self.player.give(item, count)
        self.bot = self.join()

    def do(self, task):
        self.wait(0.3)
        result = self.drive(self.bot, task)
        self.wait(0.3)
        return result

    def seen(self, entity):
        self.wait(0.3)
        return self.bot.world.entities[entity.entity_id]

    def noted(self, kind):
        return [entry.reason for entry in self.server.log.of(kind)]


@pytest.mark.slow
@pytest.mark.parametrize("version", [version.name for version in SUPPORTED])
def test_each_verb_works_on_every_release(version):
    scene = Scene(version, cobblestone=2)
    scene.world.stock(CHEST, {"oak_log": 5, "bucket": 1})
    scene.world.set_block(BlockPos(-6, 64, 0), "crafting_table")
    scene.server.drop_item(ItemStack("apple", 3), BlockPos(8, 64, 9))
    zombie = scene.seen(scene.server.spawn_mob("zombie", BlockPos(0, 64, -9)))
    cow = scene.seen(scene.server.spawn_mob("cow", BlockPos(8, 64, -8)))

    async def errands(body):
        async with body.open(scene.bot.world.find("chest")[0]) as chest:
            assert (chest.count("oak_log"), await chest.take("oak_log", 1)) == (5, 1)
            await chest.take("minecraft:bucket")
        assert await body.craft("stone_sword", 1) == 1
        await body.attack(zombie)
        await body.attack(zombie)
        await body.use_entity(cow, holding="bucket")
        assert await body.collect(FIELD) == {"apple": 3}
        async with body.open(CHEST) as chest:
            assert await chest.put("apple", 2) == 2

    scene.do(errands)

    carried = Counter(stone_sword=1, oak_planks=2, stick=3, milk_bucket=1, apple=1)
    assert scene.player.items() == carried
    assert scene.server.census() == carried + Counter(oak_log=4, apple=2)
    assert (scene.noted("attack"), scene.noted("refusal")) == (["5 zombie"] * 2, [])


def test_find_gives_the_nearest_first_within_the_radius_and_by_property():
    scene = Scene()
    ripe = [BlockPos(-3, 64, 0), BlockPos(0, 64, 17), BlockPos(30, 64, 30)]
    for cell in ripe:
        scene.world.set_block(cell, "wheat[age=7]")
    scene.world.set_block(BlockPos(1, 64, 0), "wheat[age=2]")
    scene.wait(0.3)

    assert scene.bot.world.find("wheat[age=7]") == ripe[:2]
    assert scene.bot.world.find("minecraft:wheat", 5) == [BlockPos(1, 64, 0), ripe[0]]
    with pytest.raises(HodmanError, match="Did you mean wheat"):
        scene.bot.world.find("weat")
    with pytest.raises(HodmanError, match='wheat cannot have "age=9"'):
        scene.bot.world.find("wheat[age=9]")


def test_a_chest_moves_what_fits_and_keeps_the_rest():
    scene = Scene(dirt=64 * 34)
    scene.world.stock(CHEST, {"stone": 64 * 26 + 60})
    before = scene.server.census()

    async def trade(body):
        async with body.open(CHEST) as chest:
            return await chest.put("dirt"), await chest.take("stone", 999), await chest.put("dirt", 999)

    assert scene.do(trade) == (0, 128, 128)
    assert (scene.server.census(), scene.server.drops, scene.player.items()["stone"]) == (before, [], 128)


def test_what_is_no_chest_is_not_clicked():
    scene = Scene()
    scene.world.set_block(CHEST, "lever[face=floor]")

    async def look(body):
        async with body.open(CHEST):
            pass

    with pytest.raises(HodmanError, match="no chest at 9 64 3, but lever"):
        scene.do(look)
    assert scene.world.block_at(CHEST)["powered"] == "false"


@pytest.mark.parametrize(
    ("item", "count", "words"),
    [
        ("stick", 99, "I need more .*(planks|log)"),
        ("chest", 1, "need a crafting table"),
        ("bedrock", 1, "no crafting recipe"),
        ("stik", 1, "Did you mean stick"),
        ("stick", -1, "no number of items"),
    ],
)
def test_a_craft_that_cannot_be_finished_uses_nothing_up(item, count, words):
    scene = Scene(oak_log=2)

    with pytest.raises(HodmanError, match=words):
        scene.do(lambda body: body.craft(item, count))
    assert scene.player.items() == {"oak_log": 2}


def test_a_craft_adds_to_what_is_carried():
    scene = Scene(oak_log=40, oak_planks=5)

    assert scene.do(lambda body: body.craft("oak_planks", 130)) == 132
    assert scene.player.items() == {"oak_log": 7, "oak_planks": 137}


def test_collecting_covers_a_wide_box_and_leaves_what_lies_outside():
    scene = Scene()
    for x, item in ((3, "apple"), (70, "bone"), (78, "diamond")):
        scene.server.drop_item(ItemStack(item, 2), BlockPos(x, 64, 5))

    got = scene.do(lambda body: body.collect(Box(BlockPos(0, 64, 3), BlockPos(72, 64, 7))))

    assert got == scene.player.items() == {"apple": 2, "bone": 2}
    assert not scene.bot.inventory.finds


@pytest.mark.parametrize("box", [FIELD, Box(FIELD.low, BlockPos(220, 64, 12))])
def test_collecting_says_why_it_got_nothing(box):
    scene = Scene(dirt=64 * 36)
    scene.server.drop_item(ItemStack("apple"), BlockPos(8, 64, 9))

    with pytest.raises(HodmanError, match="no room for the apple at 8 64 9"):
        scene.do(lambda body: body.collect(box))


@pytest.mark.parametrize("mode", [GameMode.SURVIVAL, GameMode.CREATIVE])
def test_a_mob_that_walks_away_is_caught_and_killed_with_charged_blows(mode):
    scene = Scene(mode=mode, dirt=1, iron_sword=1)
    mob = scene.server.spawn_mob("zombie", BlockPos(8, 64, 0))
    zombie = scene.seen(mob)
    for tick in range(200):
        scene.clock.callLater(tick / 20, mob.move, Vec3(8.5 + tick / 10, 64, 0.5 + tick / 20))

    async def fight(body):
        while zombie.id in scene.bot.world.entities:
            await body.attack(zombie)

    scene.do(fight)

    assert (scene.noted("attack"), scene.noted("kill")) == (["6 zombie"] * 4, ["zombie"])


def test_no_sword_is_swung_beside_a_bystander():
    scene = Scene(diamond_sword=1, stone_axe=1)
    scene.server.spawn_mob("wolf", BlockPos(5, 64, 1))
    zombie = scene.seen(scene.server.spawn_mob("zombie", BlockPos(5, 64, 0)))

    scene.do(lambda body: body.attack(zombie))

    assert scene.noted("attack") == ["9 zombie"]


def test_a_walled_in_mob_is_not_hit_through_the_wall():
    scene = Scene()
    for cell in Box(BlockPos(2, 64, -1), BlockPos(4, 66, 1)):
        scene.world.set_block(cell, "air" if (cell.x, cell.z) == (3, 0) and cell.y < 66 else "glass")
    zombie = scene.seen(scene.server.spawn_mob("zombie", BlockPos(3, 64, 0)))

    with pytest.raises((NoPath, OutOfReach), match="the zombie at 3 64 0"):
        scene.do(lambda body: body.attack(zombie))
    assert scene.noted("attack") == []


def test_a_bare_use_gives_nothing_away_and_mounts_nothing():
    scene = Scene(diamond=1)
    frame = scene.seen(scene.server.spawn_mob("armor_stand", BlockPos(6, 64, 0)))
    horse = scene.seen(scene.server.spawn_mob("horse", BlockPos(0, 64, 6)))

    scene.do(lambda body: body.use_entity(frame))
    with pytest.raises(HodmanError, match="can't ride"):
        scene.do(lambda body: body.use_entity(horse))
    assert scene.noted("use entity") == ["hand armor_stand"]


def test_the_server_kicks_for_an_attack_on_an_item_which_the_bot_never_makes():
    scene = Scene()
    drop = scene.seen(scene.server.drop_item(ItemStack("apple"), BlockPos(3, 64, 0)))

    with pytest.raises(HodmanError, match="No player can attack that item"):
        scene.do(lambda body: body.attack(drop))
    assert scene.player.online
    scene.bot.context.send(Attack(drop.id))
    scene.wait(0.2)
    assert not scene.player.online


def test_the_server_refuses_a_far_blow_and_weakens_one_that_follows_a_swing():
    scene = Scene(diamond_sword=1)
    near, far = (scene.server.spawn_mob("zombie", BlockPos(0, 64, z)) for z in (2, 9))
    scene.wait(1)
    for message in (Attack(far.entity_id), Swing(), Attack(near.entity_id)):
        scene.bot.context.send(message)
    scene.wait(0.2)

    assert scene.noted("refusal") == ["reach"]
    assert near.damage_taken == pytest.approx(7 * 0.2, abs=0.02)


@pytest.mark.parametrize("ticks", range(4, 40, 5))
def test_losing_the_body_at_a_chest_or_a_table_loses_no_item(ticks):
    scene, chest = Scene(), BlockPos(2, 64, 0)
    scene.world.stock(chest, {"oak_planks": 200})
    scene.world.set_block(BlockPos(0, 64, 2), "crafting_table")
    scene.wait(0.3)

    async def make_chests(body):
        async with body.open(chest) as store:
            await store.take("oak_planks")
        await body.craft("chest", 20 - scene.bot.inventory.count("chest"))

    scene.clock.callLater(ticks / 20, scene.bot.lease.revoke, "a test")
    scene.run(scene.bot.perform(make_chests))
    scene.wait(0.5)

    assert scene.server.census() == scene.player.items() == {"chest": 20, "oak_planks": 40}


def test_a_blow_from_under_a_low_roof_does_not_leave_the_server_thinking_that_the_bot_sneaks():
    scene = Scene()
    feet, me = scene.bot.me.position.block, scene.bot.me
    zombie = scene.seen(scene.server.spawn_mob("zombie", feet.offset(0, 0, 2)))
    me.wants_sneak = True
    scene.wait(0.3)
    scene.world.set_block(feet.offset(0, 1, 0), "stone_slab[type=top]")
    scene.wait(0.3)
    me.wants_sneak = False

    scene.do(lambda body: body.attack(zombie))

    assert me.sneaking and scene.noted("attack")
    assert not scene.player.sneaking


def test_collecting_waits_for_a_drop_that_has_sunk():
    scene, well = Scene(), Box(BlockPos(8, 50, 8), BlockPos(8, 63, 8))
    scene.world.fill(well, "water")
    scene.server.drop_item(ItemStack("apple"), well.high.offset(0, 2, 0))
    scene.wait(3)

    assert scene.do(lambda body: body.collect(well)) == {"apple": 1}


def test_it_walks_round_a_minecart_that_it_would_set_rolling():
    scene, cart, trail = Scene(), Vec3(5.5, 64, 0.5), []
    scene.server.spawn_mob("hopper_minecart", cart)
    for tick in range(100):
        scene.clock.callLater(tick / 20, lambda: trail.append(scene.player.position))

    scene.do(lambda body: body.walk_to(BlockPos(10, 64, 0)))

    assert min(max(abs(feet.x - cart.x), abs(feet.z - cart.z)) for feet in trail) > 0.79
