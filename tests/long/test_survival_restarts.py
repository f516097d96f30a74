from dataclasses import replace

import pytest

from hodman.jobs import JobStore, Stage
from tests.support.homestead import ORIGIN, Homestead, hut


@pytest.mark.parametrize("blow", ["the server stops", "the process is killed"])
def test_a_turned_hut_is_carried_on_after_a_restart_and_its_old_scaffold_removed(blow):
    blocks = hut(8, 8)
    home = Homestead(blocks)
    home.link({"oak_planks": 222, "cobblestone": 64, "dirt": 64})
    home.start("rotate 90")
    home.until(lambda: len(home.server.log.placements) > 143 and home.built()["dirt"])

    if blow == "the server stops":
        home.server.stop()
        home.wait(60)
        home.server.start()
    else:
        home.kill_bot()
        home.start_bot()

    assert home.ending().startswith("Done")
    assert home.built() == {"oak_planks": 222, "cobblestone": 64}
    assert home.world.block_at(ORIGIN.offset(7, 0, 1)).is_air
    assert {entry.block.name for entry in home.server.log.breaks} == {"dirt"}
    assert home.balance() == {}
    home.assert_tidy((8, 9, 8))


def test_a_ban_in_mid_job_stops_the_retries_and_keeps_the_job_and_the_items():
    home = Homestead(hut(4, 3))
    home.link({"oak_planks": 34, "cobblestone": 16, "dirt": 16})
    home.start()
    home.until(lambda: len(home.server.log.placements) > 20)
    logins, options = [], home.server.factory.options
    home.server.factory.options = replace(options, admit=lambda who: logins.append(who) or options.admit(who))

    home.server.ban("Hodman")
    home.wait(900)

    assert logins == [] and not home.player.online
    assert home.balance() == {}
    assert JobStore(home.database, home.bot.server_key).read()[-1].stage is Stage.RUNNING
