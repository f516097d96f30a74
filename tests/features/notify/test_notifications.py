"""What reaches the owner's phone, here a mock on loopback."""

import logging
import math
import sys
import threading
import time

import pytest

from hodman import BlockPos
from hodman.config import ConfigFile, Settings
from hodman_features.notify import Notify
from hodman_features.practice import Rules
from hodman_protocol.errors import UsageError
from hodman_protocol.messages import GameMode
from tests.support.mock_service import SECRET, MockService
from tests.support.talk import Talk

PAD = {(x, 0, z): "bricks" for x in range(2) for z in range(2)}


@pytest.fixture
def phone():
    with MockService() as service:
        yield service


def talking(*urls, mode=GameMode.CREATIVE, coordinates=False):
    settings = Settings()
    settings.notify.urls, settings.notify.coordinates = urls, coordinates
    rules = Rules(view_distance=2, game_mode=mode)
    return Talk({"pad": PAD}, features=[Notify], settings=settings, rules=rules)


def settle(talk, rounds=4):
    """Sending takes real time, and the bot runs in simulated time."""
    for _ in range(rounds):
        talk.wait(0.2)
        for thread in threading.enumerate():
            if thread.name == "notify":
                thread.join()


def test_a_wait_and_the_ending_arrive_once_each(phone):
    talk = talking(phone.url, mode=GameMode.SURVIVAL)
    talk.tell("load pad", "at 4 64 4", "build")
    assert talk.ending().startswith("Waiting")
    talk.server.player("Hodman").give("bricks", 1)
    talk.until(
        lambda: talk.owner.whispers[-1].startswith("Waiting") and "3 bricks" in talk.owner.whispers[-1]
    )
    talk.server.player("Hodman").give("bricks", 3)
    talk.until(lambda: talk.owner.whispers[-1].startswith("Done"))
    settle(talk)

    waiting, done = phone.messages
    assert waiting.startswith("Waiting") and "4 bricks" in waiting
    assert done.startswith("Done. 4/4 verified.")
    assert phone.posts[0]["title"] == "Hodman"


@pytest.mark.parametrize("coordinates", [False, True])
def test_a_death_arrives_once_for_two_owners_and_says_where_only_if_allowed(phone, coordinates):
    talk = talking(phone.url, mode=GameMode.SURVIVAL, coordinates=coordinates)
    talk.settings.chat.owners = ("Owner", "Other")
    where = talk.server.player("Hodman").position.block
    talk.server.player("Hodman").kill()
    talk.wait(5)
    for owner in talk.settings.chat.owners:
        talk.bot.chat.notify(owner, "Hodman2 died at -120 64 7.")
    settle(talk)

    own, helpers = phone.messages
    assert own.startswith(f"Died at {where}." if coordinates else "Died at (...).")
    assert helpers == f"Hodman2 died at {'-120 64 7' if coordinates else '(...)'}."


def test_an_outage_is_told_once_and_its_reason_mentions_nobody(phone):
    talk = talking(phone.url)
    for _ in range(2):
        talk.server.player("Hodman").kick("Restarting @everyone <@&12> <!channel> [you](tg://user?id=1)")
        talk.wait(1)
        talk.until(lambda: talk.bot.me.in_world)
    settle(talk)

    (lost,) = phone.messages
    assert lost.startswith("Lost the connection") and "everyone" in lost
    assert not set(lost) & set("@<>[]")

    talk.wait(61)
    talk.network.cut()
    settle(talk)
    assert len(phone.messages) == 2


def test_a_ban_has_arrived_by_the_time_the_bot_has_stopped(phone):
    talk = talking(phone.url)
    talk.server.ban("Hodman")
    talk.until(lambda: talk.bot.is_stopped)

    (last,) = phone.messages
    assert last.startswith("Stopped, and I am not coming back") and "banned" in last


def test_a_silent_service_holds_up_neither_the_build_nor_another_service(phone):
    with MockService() as silent:
        silent.may_answer.clear()
        before = set(threading.enumerate())
        talk = talking(silent.url, phone.url)
        for corner in (4, 8):
            talk.tell("load pad", f"at {corner} 64 4", "build")
            assert talk.ending().startswith("Done")
        deadline = time.monotonic() + 30
        talk.until(lambda: len(phone.messages) == 2 or time.monotonic() > deadline, math.inf)

        assert talk.world.block_at(BlockPos(9, 64, 5)).name == "bricks"
        assert (len(phone.messages), silent.messages) == (2, [])
        # The exit would wait for a pool's threads.
        assert not {each for each in threading.enumerate() if "Pool" in each.name} - before
        silent.may_answer.set()
        settle(talk)
        assert silent.messages == phone.messages


def test_a_refused_notification_goes_later_and_no_log_holds_the_address(phone, caplog):
    caplog.set_level(logging.DEBUG)
    talk, phone.status = talking(phone.url), 503
    talk.bot.chat.notify("Owner", "Done. 4/4 verified.")
    settle(talk)
    phone.status = 200
    talk.wait(30)
    settle(talk)

    assert phone.messages == ["Done. 4/4 verified."]
    assert "A notification to address 1 (JSON) failed." in caplog.text
    assert SECRET not in caplog.text


def test_notify_test_says_how_each_address_fared(phone, caplog):
    with MockService() as broken:
        broken.status = 500
        talk = talking(phone.url, broken.url, f"pigeon://{SECRET}")
        replies = []
        talk.bot.chat.to_terminal = replies.append
        talk.bot.chat.type_in("notify test")
        settle(talk)

    assert replies == [
        "Sent to address 1 (JSON).",
        "Not sent to address 2 (JSON): it refused, or did not answer.",
        "Address 3 of notify.urls is not one that Apprise can use.",
    ]
    assert phone.messages == ["This is a test. I can reach you."]
    assert SECRET not in caplog.text


def test_notify_test_without_an_address_says_where_to_put_one():
    assert "Add urls under [notify]" in talking().ask("notify test")


def test_without_the_extra_the_bot_runs_and_says_how_to_get_it(phone, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)

    assert "pip install '.[notify]'" in talking(phone.url).ask("notify test")


@pytest.mark.parametrize(
    "line", [f"urls = [“json://{SECRET}”]", f"urls = [1, 'json://{SECRET}']", f"urls = json://{SECRET}"]
)
def test_a_slip_in_the_settings_does_not_show_the_address(tmp_path, line):
    (tmp_path / "hodman.toml").write_text(f"[notify]\n{line}\n", encoding="utf-8")

    with pytest.raises(UsageError) as refusal:
        ConfigFile(tmp_path / "hodman.toml").load()
    assert SECRET not in str(refusal.value)
