"""A disk or a database that fails in mid-job is named, and nothing stored or built is lost."""

import sqlite3

import pytest

from hodman import ItemStack
from tests.support.homestead import Homestead, hut

FAULTS = {
    "disk is full": sqlite3.SQLITE_FULL,
    "locked": sqlite3.SQLITE_BUSY,
    "read-only": sqlite3.SQLITE_READONLY,
    "damaged": sqlite3.SQLITE_CORRUPT,
}


class Failing:
    """A connection whose writes fail with `code` while that is set. A damaged file fails reads too."""

    def __init__(self, connection):
        self.connection, self.code, self.failures = connection, None, 0

    def __getattr__(self, name):
        return getattr(self.connection, name)

    def execute(self, sql, parameters=()):
        if self.code == sqlite3.SQLITE_CORRUPT or (self.code and not sql.startswith("SELECT")):
            self.failures += 1
            error = sqlite3.OperationalError("simulated")
            error.sqlite_errorcode = self.code
            raise error
        return self.connection.execute(sql, parameters)


def stocked():
    home = Homestead(hut(5, 6))
    home.disk = home.database._connection = Failing(home.database._connection)
    home.link({"oak_planks": 94, "cobblestone": 25, "dirt": 64, "iron_shovel": 1})
    return home


@pytest.mark.slow
@pytest.mark.parametrize("placed", [0, 100])
@pytest.mark.parametrize("cause", FAULTS)
def test_a_job_stops_with_the_cause_and_is_finished_once_that_is_mended(cause, placed, logged_errors):
    home = stocked()
    home.start()
    home.until(lambda: len(home.server.log.placements) >= placed)

    home.disk.code = FAULTS[cause]
    ending = home.ending(timeout=30)
    # The records of drops that it has just picked up are cleared once, within ten seconds.
    home.wait(11)
    reached, failures = len(home.server.log.placements), home.disk.failures
    home.wait(20)

    assert ending.startswith("Stopped") and cause in ending
    assert len(home.server.log.placements) == reached
    # Each try at a locked database holds up the tick.
    assert home.disk.failures == failures
    assert cause in home.ask("resume")
    assert "paused" in home.ask("status")
    assert all(cause in str(error) for error in logged_errors.take())

    home.disk.code = None
    home.ask("resume")
    assert home.ending().startswith("Done")
    assert home.built() == {"oak_planks": 94, "cobblestone": 25}
    assert home.balance() == {}
    assert "my 119 blocks" in home.ask("undo")


def test_a_find_goes_back_though_it_cannot_be_stored(logged_errors):
    home = stocked()
    home.disk.code = sqlite3.SQLITE_FULL
    home.server.drop_item(ItemStack("emerald"), home.player.position.block)
    home.until(lambda: home.server.log.count("pickup"))
    home.wait(30)

    assert (home.player.items()["emerald"], logged_errors.take()) == (0, [])


def test_stop_holds_though_it_cannot_be_stored():
    home = stocked()
    home.start()
    home.wait(0.2)
    home.disk.code = sqlite3.SQLITE_FULL

    assert home.ask("stop").startswith("Stopped")
    home.wait(20)
    assert home.server.log.placements == []

    home.disk.code = None
    home.wait(60)
    home.kill_bot()
    home.start_bot()
    assert "paused" in home.ask("status")


@pytest.mark.parametrize(
    "command", ["load plan", "at 1 64 1", "build", "trust add Guest", "share on", "chest remove all"]
)
def test_a_command_that_cannot_be_stored_says_so_and_changes_nothing(command, tmp_path):
    home = stocked()
    home.database.path = tmp_path / "hodman.db"
    home.tell("load plan", "at 10 64 10")
    questions = ("status", "trust list", "chest list")
    before = [home.ask(question) for question in questions]
    home.disk.code = sqlite3.SQLITE_FULL

    reply = home.ask(command)

    assert "disk is full" in reply and str(tmp_path) not in reply
    assert [home.ask(question) for question in questions] == before
