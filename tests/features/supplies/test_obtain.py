"""Items for a plugin, and from one."""

import pytest

from hodman import BlockPos, Box, Feature, HodmanError, ItemStack
from hodman_features.supplies import Offer, Supplies
from hodman_protocol.errors import UsageError
from tests.support.homestead import CHEST, Homestead, filled_box, floor

LOGS = Box(BlockPos(-6, 64, 4), BlockPos(-3, 64, 4))
STALL = BlockPos(-4, 64, -4)


class Woodcutter(Feature):
    def start(self):
        self.bot.feature(Supplies).add_source(self)

    def offer(self, item, count):
        logs = self.bot.world.find(item) if item == "oak_log" else []
        return Offer(item, min(count, len(logs)), cost=5) if logs else None

    async def take(self, body, offer):
        for log in self.bot.world.find("oak_log")[: offer.count]:
            await body.dig(log)
        await self.bot.sleep(1)
        await body.collect(LOGS.grown(2))


class Stall:
    """A chest that is not linked, with a price in sticks."""

    def __init__(self, home, item, cost, price=0, at=STALL):
        self.item, self.cost, self.price, self.at = item, cost, price, at
        home.world.stock(at, {item: 64})
        home.bot.feature(Supplies).add_source(self)

    def offer(self, item, count):
        return Offer(item, count, self.cost, {"stick": self.price * count}) if item == self.item else None

    async def take(self, body, offer):
        async with body.open(self.at) as chest:
            await chest.put("stick", offer.inputs["stick"])
            await chest.take(offer.item, offer.count)


class ShutStall(Stall):
    is_shut = True

    async def take(self, body, offer):
        if self.is_shut:
            raise HodmanError("The stall is shut.")
        await super().take(body, offer)


def obtain(home, **needs):
    home.wait(0.3)
    supplies = home.bot.feature(Supplies)
    fiber = home.bot.spawn(home.bot.perform(lambda body: supplies.obtain(body, list(needs.items()))))
    home.until(lambda: fiber.done, 200)
    return fiber.result


def carried(home):
    return home.player.items()


def test_it_fetches_unpacks_crafts_smelts_and_draws_water():
    home, furnace = Homestead(), BlockPos(4, 64, 2)
    home.player.give("wheat", 5)
    home.world.set_block(furnace, "furnace")
    for cell in Box(BlockPos(-4, 63, 0), BlockPos(-3, 63, 1)):
        home.world.set_block(cell, "water")
    goods = {"stone": 9, "oak_log": 2, "sand": 3, "coal": 1, "bucket": 1}
    home.link([*(ItemStack(*each) for each in goods.items()), filled_box(("brick", 7))])
    home.ask(f"chest add {furnace}")
    needs = {"stone": 4, "brick": 5, "oak_planks": 8, "glass": 3, "water_bucket": 1}

    assert obtain(home, **needs, diamond=2) == {"diamond": 2}

    assert carried(home) == {**needs, "wheat": 5}
    assert home.stored() == {"stone": 5, "shulker_box": 1}


def test_it_looks_again_before_it_says_that_something_is_short():
    home = Homestead()
    home.link({"stone": 1})
    home.world.stock(CHEST, {"glass": 3})

    assert obtain(home, glass=5) == {"glass": 2}
    assert carried(home) == {"glass": 3}


def test_the_first_need_gets_the_last_slot():
    home = Homestead()
    home.player.give("wheat", 35 * 64)
    home.link({"stone": 9, "glass": 70})

    assert obtain(home, glass=70, stone=9) == {"glass": 6, "stone": 9}
    assert carried(home) == {"wheat": 35 * 64, "glass": 64}


def test_an_unknown_item_is_named():
    home = Homestead()
    with pytest.raises(UsageError, match="no item called glas"):
        home.bot.feature(Supplies).obtain(None, [("glas", 1)]).send(None)


def test_a_plugins_source_feeds_a_build_through_crafting():
    home = Homestead(floor("oak_planks", 4, 3), features=[Woodcutter])
    for cell in LOGS:
        home.world.set_block(cell, "oak_log")
    home.link({"oak_planks": 4})

    assert home.build().startswith("Done. 12/12")
    assert home.built() == {"oak_planks": 12, "air": 2}
    assert home.server.census() == {}


@pytest.mark.parametrize(("cost", "bought"), [(0.5, 10), (5, 6)])
def test_stock_goes_first_and_then_what_costs_least(cost, bought):
    home, dear = Homestead(), STALL.offset(3, 0, 0)
    home.link({"oak_planks": 2, "oak_log": 1})
    Stall(home, "oak_planks", 50, at=dear)
    Stall(home, "oak_planks", cost)

    assert obtain(home, oak_planks=12) == {}
    assert home.stored(STALL) == {"oak_planks": 64 - bought}
    assert home.stored(dear) == {"oak_planks": 64}


def test_an_offers_inputs_are_crafted_from_what_is_spare():
    home = Homestead()
    home.link({"oak_planks": 7})
    Stall(home, "glass", 5, price=2)

    assert obtain(home, glass=9, oak_planks=3) == {"glass": 5}
    assert home.stored(STALL) == {"glass": 60, "stick": 8}
    assert carried(home) == {"glass": 4, "oak_planks": 3}


def test_a_source_that_fails_gives_way_to_the_next():
    home = Homestead()
    ShutStall(home, "glass", 1, at=STALL.offset(3, 0, 0))
    Stall(home, "glass", 2)

    assert obtain(home, glass=4) == {}
    assert home.stored(STALL) == {"glass": 60}


def test_a_build_says_why_a_source_failed_and_tries_it_again():
    home = Homestead(floor("glass", 2, 2))
    stall = ShutStall(home, "glass", 1)

    ending = home.build()
    assert ending.startswith("Waiting") and "I could not get glass: The stall is shut" in ending

    stall.is_shut = False
    home.until(lambda: home.built() == {"glass": 4}, 90)
