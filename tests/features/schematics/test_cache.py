import pytest
from twisted.internet.defer import Deferred, ensureDeferred, maybeDeferred
from twisted.internet.task import Clock
from twisted.python.failure import Failure

from hodman_features.schematics import SchematicCache, SchematicError
from tests.support import schematic_files as files


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def cache(clock):
    return SchematicCache(clock, maybeDeferred)


def finish(work):
    outcome = []
    ensureDeferred(work).addBoth(outcome.append)
    if isinstance(outcome[0], Failure):
        outcome[0].raiseException()
    return outcome[0]


def save(path, block="stone"):
    path.write_bytes(files.encode(files.sponge((1, 1, 1), [block])))
    return path


def test_a_copy_shares_the_grid_and_a_changed_file_is_read_anew(cache, tmp_path):
    first = finish(cache.load(save(tmp_path / "a.schem")))
    copy = finish(cache.load(save(tmp_path / "b.schem")))
    changed = finish(cache.load(save(tmp_path / "a.schem", "dirt")))

    assert copy.grid is first.grid
    assert (first.name, copy.name, changed.palette[0].name) == ("a", "b", "dirt")


def test_a_schematic_is_dropped_after_five_idle_minutes(clock, cache, tmp_path):
    schematic = finish(cache.load(save(tmp_path / "a.schem")))
    for _ in range(3):
        clock.advance(299)
        assert cache.get(schematic.sha256) is schematic

    clock.advance(301)

    assert cache.get(schematic.sha256) is None


def test_a_refusal_leaves_the_earlier_schematic_loaded(clock, cache, tmp_path):
    path = save(tmp_path / "a.schem")
    schematic = finish(cache.load(path))
    path.write_text("<html>")

    with pytest.raises(SchematicError, match=r"a\.schem: This is a web page"):
        finish(cache.load(path))

    assert cache.get(schematic.sha256) is schematic
    cache.clear()
    assert (cache.get(schematic.sha256), clock.getDelayedCalls()) == (None, [])


def test_the_file_is_touched_only_on_the_other_thread(clock, tmp_path):
    thread = Deferred()
    cache = SchematicCache(clock, lambda work: thread.addCallback(lambda _: work()))
    loading = Deferred.fromCoroutine(cache.load(tmp_path / "late.schem"))

    save(tmp_path / "late.schem")
    thread.callback(None)

    assert finish(loading).block_count == 1
