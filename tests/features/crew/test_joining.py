from itertools import pairwise

import pytest

from hodman.config import Settings
from hodman_features.crew.accounts import settings_of_helpers
from hodman_features.practice import PracticeServer, Rules
from hodman_protocol.errors import UsageError
from tests.support.crews import muster
from tests.support.stage import Stage


def throttled(monkeypatch, seconds):
    """A stage that refuses a login too soon after another, and the times of all that were tried."""
    times = []

    def refusal(_server, _profile):
        times.append(stage.clock.seconds())
        is_early = len(times) > 1 and times[-1] - times[-2] < seconds
        return "Connection throttled! Please wait before reconnecting." if is_early else None

    monkeypatch.setattr(PracticeServer, "_refusal", refusal)
    stage = Stage(rules=Rules(view_distance=2))
    return stage, times


def test_logins_are_over_four_seconds_apart_even_after_a_restart(monkeypatch):
    stage, times = throttled(monkeypatch, 4)
    crew = muster(stage, 4)

    stage.network.cut()
    stage.wait(1)
    stage.until(lambda: all(bot.me.in_world for bot in crew.bots))

    assert list(stage.server.players) == ["Hodman", "Hodman2", "Hodman3", "Hodman4"]
    assert len(times) == 8
    assert min(later - earlier for earlier, later in pairwise(times)) > 4


def test_a_stricter_throttle_is_learned(monkeypatch):
    stage, times = throttled(monkeypatch, 8)

    muster(stage, 4)

    assert len(times) == 5


def signed_in(login):
    settings = Settings()
    settings.account.login = login
    return settings


def test_helpers_are_numbered_within_the_length_of_a_name():
    settings = Settings()
    settings.account.name = "SixteenLettersXY"

    helpers = settings_of_helpers(settings, 10)

    assert [each.account.name for each in helpers[::8]] == ["SixteenLettersX2", "SixteenLetters10"]
    assert all(each.build is settings.build for each in helpers)


def test_several_accounts_make_a_crew_without_a_size():
    helpers = settings_of_helpers(signed_in("Owner"), None, ["Guest", "Stranger"])

    assert [each.account.login for each in helpers] == ["Guest", "Stranger"]


@pytest.mark.parametrize(
    ("size", "logins", "cause"),
    [
        (3, ["Guest"], "takes 3 signed-in"),
        (1, ["Guest"], "not 2"),
        (2, ["owner"], "kick"),
        (99, [], "at most"),
    ],
)
def test_a_crew_that_cannot_be_is_refused(size, logins, cause):
    with pytest.raises(UsageError, match=cause):
        settings_of_helpers(signed_in("Owner"), size, logins)
