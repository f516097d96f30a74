"""A job that has to scoop a source asks for a bucket as for any item."""

import pytest

from hodman import Priority
from hodman.tasks.ledger import Ledger
from hodman_features.builder import supply_for
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.model.site import Site
from hodman_features.builder.run.build import Build
from tests.support.homestead import CHEST, ORIGIN, Homestead, floor
from tests.support.talk import schematic_of


@pytest.mark.parametrize("goods", [{"bucket": 1}, {"iron_ingot": 3}])
def test_a_bucket_is_fetched_or_made_and_the_full_one_is_stored(goods):
    home = Homestead()
    home.world.set_block(CHEST.offset(2, 0, 0), "crafting_table")
    home.link(goods)
    bot, supply = home.bot, supply_for(home.bot)
    site = Site(schematic_of(floor("air", 1, 1)), ORIGIN)
    build = Build(bot, site, BuildOptions(), Ledger(bot.database, "job"), supply=supply)

    async def scoop():
        async with build._working(Priority.JOB) as worker:
            assert not await supply.restock(worker.place, [("bucket", 1)])
            assert home.player.items() == {"bucket": 1}
            home.player.inventory[:] = [None] * len(home.player.inventory)
            home.player.give("lava_bucket")
            await bot.sleep(1)
            await supply.finish(worker.place)

    home.run(scoop())
    assert home.stored() == {"lava_bucket": 1}
