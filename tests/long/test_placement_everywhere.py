import pytest

from hodman_features.probe import probe
from hodman_protocol.versions import SUPPORTED
from tests.support.placing import CORNER, misses_among_clutter, misses_in, random_trials
from tests.support.stage import Stage


@pytest.mark.parametrize("version", SUPPORTED, ids=str)
def test_random_states_are_right_the_first_time_on_every_version(version):
    stage = Stage(version.name, latency=0.075, jitter=0.03, seed=version.protocol)
    bot = stage.join()
    assert misses_in(stage, bot, random_trials(bot.world.registry, version.protocol, each=3)) == []
    assert stage.server.log.refusals == []


@pytest.mark.parametrize("seed", range(1, 5))
def test_random_states_among_random_neighbours_are_right_or_not_attempted(seed):
    stage = Stage(SUPPORTED[-seed * 3].name, latency=0.03)
    tried, misses = misses_among_clutter(stage, stage.join(), seed, count=400)
    assert tried > 150
    assert misses == []


@pytest.mark.parametrize("version", [SUPPORTED[0], SUPPORTED[-1]], ids=str)
def test_the_whole_probe_agrees_with_the_practice_server(version):
    stage = Stage(version.name)
    bot, before = stage.join(), stage.world.snapshot()
    assert stage.run(probe(bot, CORNER)).disagreements == []
    assert stage.world.changed_since(before) == {}
