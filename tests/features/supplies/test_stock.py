from hodman import ItemStack
from hodman_features.supplies import Storeroom, Supplies
from tests.support.homestead import CHEST, Homestead


def test_after_a_restart_it_looks_again_only_where_it_has_forgotten_names():
    home, plain, named = Homestead(), CHEST.offset(0, 0, 3), ItemStack("stick", 4, custom_name="filter")
    home.link([named])
    home.link({"stone": 1}, at=plain)

    async def look(body):
        stock = body.bot.feature(Supplies).stores.stock
        await Storeroom(body.bot, body, stock).look_again(float("inf"))
        return stock.remembered

    home.drive(home.bot, look)
    home.kill_bot()
    home.start_bot()
    opened = home.server.log.count("window")

    assert named in home.drive(home.bot, look)
    assert [entry.position for entry in home.server.log.of("window")[opened:]] == [CHEST]
