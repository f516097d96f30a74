"""A plugin's job, written with public names only."""

import pytest

from hodman import BlockPos, BlockState, Bot, Box, Caller, Check, Feature, Job, Role, command
from hodman.jobs.job import KINDS
from hodman_features.builder import Site, build
from hodman_features.jobs import Jobs
from tests.support.homestead import CHEST, Homestead

WINDOW = Box(BlockPos(10, 64, 10), BlockPos(13, 69, 10))


class Glaze(Job):
    area: Box

    async def check(self, bot: Bot):
        blocks = {cell: bot.world.block_at(cell) for cell in self.area}
        return Check(breaks={cell: block for cell, block in blocks.items() if block == BlockState("dirt")})

    async def run(self, bot, body, ledger):
        with body.step("glazing"):
            return await build(body, Site.filled(self.area, "glass"), ledger=ledger)


class Glazier(Feature):
    @command(role=Role.FRIEND)
    async def glaze(self, caller: Caller) -> str:
        """Fill the window with glass."""
        return await self.bot.feature(Jobs).queue.propose(Glaze(WINDOW), caller)


@pytest.fixture
def home():
    home = Homestead(features=[Glazier])
    home.link({"glass": 20, "dirt": 32, "iron_shovel": 1})
    home.open_books()
    return home


def test_it_says_its_step_and_why_it_waits_outlasts_a_kill_and_can_be_undone(home):
    assert home.ask("glaze") == "glaze is job 1."
    assert home.ending() == "Waiting: I wait for 4 glass."
    home.until(lambda: "glazing, building (20/24). I wait for 4 glass." in home.ask("status"), 30)

    home.kill_bot()
    home.world.stock(CHEST, {"glass": 4})
    home.start_bot()
    home.until(lambda: home.owner.whispers[-1] == "Done. 24/24 verified.")
    home.assert_tidy(WINDOW.size)
    assert home.built() == {"glass": 24}

    assert home.ask("undo 1").startswith("This removes my 24 blocks")
    home.ask("yes")
    assert home.ending().startswith("Done. glaze is undone.")
    assert home.built() == {}


def test_cancel_takes_its_scaffolding_down(home):
    home.world.stock(CHEST, {"glass": 40})
    queue = home.bot.feature(Jobs).queue
    number = queue.submit(Glaze(Box(BlockPos(10, 64, 10), BlockPos(11, 73, 10))), by="Owner")
    home.until(lambda: home.built()["dirt"] >= 2)

    queue.cancel(number)

    assert home.ending().startswith("Stopped: glaze is cancelled. No scaffolding is left.")
    assert set(home.built()) == {"glass"} and home.server.drops == []


@pytest.mark.slow
def test_it_breaks_only_what_an_owner_agreed_to(home):
    guest = home.server.add_visitor("Guest")
    home.world.stock(CHEST, {"glass": 4})
    home.world.set_block(WINDOW.low, "dirt")
    home.ask("trust add Guest")

    assert "only an owner" in home.ask("glaze", guest)
    assert home.ask("glaze") == "This breaks 1 block. Say: yes"
    home.world.set_block(WINDOW.low.offset(3, 0, 0), "dirt")
    home.ask("yes")

    assert home.ending().startswith("Finished with 1 exception: 23/24")
    assert home.world.block_at(WINDOW.low.offset(3, 0, 0)).name == "dirt"


def test_it_stays_paused_while_its_plugin_is_missing(home, monkeypatch):
    home.world.stock(CHEST, {"glass": 4})
    home.ask("glaze")
    home.kill_bot()

    with monkeypatch.context() as patch:
        patch.delitem(KINDS, Glaze.kind)
        home.start_bot()
        assert "plugin that does glaze is missing" in home.ending()
        assert "is missing" in home.ask("resume")
        assert home.ask("status").startswith("glaze is paused")
        home.kill_bot()

    home.start_bot()
    home.ask("resume")
    assert home.ending() == "Done. 24/24 verified."
