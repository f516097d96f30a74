"""`home-1/` is a home folder as the first release left it. Every later one must open all of it."""

import shutil
from pathlib import Path

import pytest

from hodman import BlockPos
from hodman.config import ConfigFile
from hodman.home import Home
from hodman.storage import Database, Store
from hodman.tasks.ledger import Ledger
from hodman.testing import Replay
from hodman_features.multiblock import Multiblocks
from hodman_features.practice import ChatStyle, Rules
from hodman_protocol.auth.store import TokenStore
from hodman_protocol.messages import GameMode
from tests.support.talk import Talk


@pytest.fixture
def old(home):
    shutil.copytree(Path(__file__).with_name("home-1"), home)
    return Home(home)


class Reopened(Talk):
    def start_bot(self):
        self.database = Database(Home.locate().database)
        self.world.stock(BlockPos(3, 64, -3), {"bricks": 40})
        self.world.set_block(BlockPos(12, 65, 10), "dirt")
        super().start_bot()


def test_the_settings(old):
    settings = ConfigFile(old.config_file).load()

    assert (settings.chat.owners, settings.build.pace) == (("Owner",), "careful")
    assert settings.plugins == {"greeter": {"word": "Hello"}}


def test_the_tokens(old):
    (account,) = TokenStore(old.tokens).read()

    assert (account.name, account.renewal_token, account.game_token) == (
        "Hodman",
        "not-a-refresh",
        "not-a-token",
    )


def test_the_recording(old):
    with Replay(old.root / "join.hodman") as replay:
        replay.play_to_end()

        assert replay.bot.me.in_world and replay.bot.world.chunks


def test_the_action_log_and_a_plugins_values(old):
    database = Database(old.database)

    assert len(Ledger(database, "job 1").actions()) == 7
    assert dict(Store(database, "greeter", "127.0.0.1:25565")) == {"greeted": ["Guest"]}


def test_the_job_the_chests_the_watches_and_who_is_trusted(old):
    talk = Reopened(features=[Multiblocks], rules=Rules(view_distance=2))

    assert talk.ask("trust list") == "Owners: Owner. Trusted: Guest."
    assert "3 64 -3" in talk.ask("chest list")
    assert "kiln" in talk.ask("multiblocks")
    assert talk.ask("status").startswith("wall is paused")
    talk.ask("resume")

    assert talk.ending() == "Done. 15/15 verified."
    assert talk.world.block_at(BlockPos(12, 65, 10)).name == "bricks"


def test_consent_that_is_kept_as_a_grid(old):
    shutil.copy(Path(__file__).with_name("jobs-2.db"), old.database)
    talk = Reopened(rules=Rules(view_distance=2))
    talk.ask("resume")

    assert talk.ending() == "Done. 15/15 verified."
    assert talk.world.block_at(BlockPos(12, 65, 10)).name == "bricks"


def test_a_queue_of_a_paused_job_and_one_that_is_in_line(old):
    shutil.copy(Path(__file__).with_name("jobs-3.db"), old.database)
    talk = Reopened(rules=Rules(view_distance=2))

    assert talk.ending() == "Done (job 2, wall). 15/15 verified."
    talk.ask("resume")

    assert talk.ending() == "Done (job 1, wall). 15/15 verified."
    assert {talk.world.block_at(BlockPos(x, 65, 10)).name for x in (12, 22)} == {"bricks"}


def test_each_kind_of_job_with_a_bed_a_chosen_box_and_a_place_to_gather(old):
    shutil.copy(Path(__file__).with_name("kinds-3.db"), old.database)
    talk = Reopened(rules=Rules(view_distance=2, game_mode=GameMode.SURVIVAL))
    talk.world.stock(BlockPos(3, 64, -3), {"bricks": 3, "torch": 1, "oak_planks": 2, "iron_shovel": 1})

    assert talk.ask("area").startswith("Box -8 64 -8 to -7 64 -7")
    assert talk.ask("gather list").startswith("1: 20 60 20 to 24 75 24")
    assert talk.ask("bed remove") == "Unlinked my bed."
    talk.tell("chest add 3 64 -3", "resume")
    talk.until(lambda: sum(line.startswith("Done") for line in talk.owner.whispers) == 4, 300)

    assert {talk.world.block_at(BlockPos(*at)).name for at in ((6, 63, 6), (7, 63, 6), (0, 64, 9))} == {
        "bricks"
    }
    assert talk.server.census()["stick"] == 4


@pytest.mark.parametrize(
    ("work", "ending"), [("undo", "Done. wall is undone"), ("tidy", "Stopped: wall is canc")]
)
def test_an_undo_or_a_tidying_that_was_cut_off(old, work, ending):
    sql = "UPDATE jobs SET details = json_set(details, '$.work', ?, '$.stage', 'running')"
    Database(old.database).execute(sql, (work,))

    talk = Reopened(rules=Rules(view_distance=2))
    talk.wait(20)

    assert [line for line in talk.owner.whispers if line.startswith(ending)]


def test_an_earlier_job_that_was_left_unfinished_is_not_taken_up(old):
    database = Database(old.database)
    database.execute("INSERT INTO jobs SELECT NULL, server, details FROM jobs")
    database.execute("UPDATE jobs SET details = json_set(details, '$.stage', 'running') WHERE id = 1")
    talk = Reopened(rules=Rules(view_distance=2))
    talk.wait(10)

    assert talk.server.log.placements == []


def test_a_paired_chat_format(old):
    talk = Reopened(rules=Rules(view_distance=2, chat_style=ChatStyle()))

    talk.owner.whisper("Hodman", "where")
    talk.wait(2)

    assert "Box 10 64 10 to 14 66 10" in talk.owner.heard[-1].text
