import pytest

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
