from collections import Counter
from itertools import product

from twisted.internet.defer import Deferred

from hodman import BlockPos
from hodman.config import Settings
from hodman_features.multiblock import Controller, Instance
from hodman_features.multiblock.shaped import ShapedMatcher
from hodman_protocol.wire.palettes import PackedSection
from tests.support.multiblocks import Scene, beacon

TOP = BlockPos(0, 6, 5)


class HeldThreads:
    """Work that ends only when it is released."""

    def __init__(self):
        self.is_holding, self.held = False, []

    def __call__(self, function):
        self.held.append((function, waiter := Deferred()))
        if not self.is_holding:
            self.release()
        return waiter

    def release(self):
        held, self.held = self.held, []
        for function, waiter in held:
            waiter.callback(function())


def count_checks(monkeypatch):
    checks, judge = [], ShapedMatcher.judge

    def counting(self, view, known):
        checks.append((known.name, known.position))
        return judge(self, view, known)

    monkeypatch.setattr(ShapedMatcher, "judge", counting)
    return checks


def sections_of(scene, chunk):
    return [PackedSection.of(scene.world.section(chunk[0], y, chunk[1]).copy()) for y in range(-4, 20)]


def test_controllers_hear_once_a_change_and_a_broken_controller_removes():
    scene, calls = Scene(), []

    class Listener(Controller):
        def on_formed(self, instance):
            calls.append(("formed", instance.position))

        def on_unformed(self, instance):
            calls.append(("unformed", instance.position))

    scene.feature.add_controller("beacon_1", Listener())
    scene.put({TOP: "beacon"})
    assert scene.manager.contains_at(TOP) and not scene.manager.get_at(TOP).formed
    scene.put(beacon(TOP), 1)
    assert calls == [("formed", TOP)]
    scene.put({(1, 5, 5): "air"}, 50)
    scene.put({(1, 5, 6): "air"}, 50)
    assert scene.manager.contains_at(TOP, name="beacon_1")
    assert [(each.position, each.before.name) for each in scene.events[-1].changes] == [
        ((1, 5, 5), "iron_block")
    ]
    scene.put(beacon(TOP), 50)
    scene.put({TOP: "air"}, 50)
    assert [word for word, _ in calls] == ["formed", "unformed"] * 2
    assert len(scene.events) == 4 and len(scene.manager) == 0


def test_a_failing_controller_harms_nothing(logged_errors):
    class Failing(Controller):
        def on_formed(self, instance):
            raise ValueError("oops")

    scene = Scene()
    scene.feature.add_controller("beacon_1", Failing())
    assert scene.put(beacon(TOP)) == [("Formed", "beacon_1")]
    assert "oops" in logged_errors.take()[0]


def test_what_is_changed_by_hand_is_checked_later():
    scene = Scene()
    scene.put(beacon(TOP))
    assert scene.manager.remove_at(TOP).name == "beacon_1"
    scene.manager.add(instance := Instance.at("beacon_1", TOP))
    assert scene.put({}, 13) == [("Formed", "beacon_1")]
    scene.manager.update_formed(instance, True)
    scene.manager.update_formed(instance, False)
    assert scene.put({}, 25) == [("Broken", "beacon_1"), ("Formed", "beacon_1")]
    assert scene.feature.manager("the_nether").get_at(TOP) is None


def test_an_unloaded_part_is_unknown():
    scene = Scene()
    scene.put(beacon(TOP))
    west = sections_of(scene, (-1, 0))
    scene.unload((-1, 0))
    assert scene.put({}, 50) == []
    scene.load((-1, 0), west)
    assert scene.put({}, 50) == []
    scene.load((-1, 0))
    assert scene.put({}, 4) == [("Broken", "beacon_1")]


def test_a_structure_is_found_when_its_last_chunk_arrives():
    source, scene = Scene(), Scene()
    source.put(beacon(TOP))
    scene.unload((-1, 0))
    scene.load((0, 0), sections_of(source, (0, 0)))
    assert scene.put({}, 20) == []
    scene.load((-1, 0), sections_of(source, (-1, 0)))
    assert scene.put({}, 4) == [("Formed", "beacon_1")]


def test_the_intervals(monkeypatch):
    scene = Scene()
    scene.put(beacon(TOP), 30)
    checks = count_checks(monkeypatch)
    scene.tick(200)
    assert Counter(name for name, _ in checks) == {
        "beacon_1": 10,
        "beacon_2": 20,
        "beacon_3": 20,
        "beacon_4": 20,
    }


def test_checks_are_rationed_fairly(monkeypatch):
    settings = Settings()
    settings.multiblocks.checks_a_tick = 3
    scene = Scene(settings=settings)
    scene.put({(x, 6, z): "beacon" for x, z in product(range(5), repeat=2)}, 30)
    checks = count_checks(monkeypatch)
    for ticks in range(1, 101):
        scene.tick()
        assert len(checks) == 3 * ticks
    assert len(set(checks)) == 100 and set(Counter(checks).values()) == {3}


def test_one_check_at_a_time_and_a_stale_result_is_dropped(monkeypatch):
    threads = HeldThreads()
    scene = Scene(workers=threads)
    scene.put(beacon(TOP))
    checks = count_checks(monkeypatch)
    threads.is_holding = True
    scene.tick(100)
    assert 0 < len(threads.held) <= 4
    assert scene.put({(1, 5, 5): "air"}) == [("Broken", "beacon_1")]
    checks.clear()

    threads.release()

    assert sorted(name for name, _ in checks) == ["beacon_1", "beacon_2", "beacon_3", "beacon_4"]
    assert scene.put({}, 30) == []


def test_stopping_abandons_checks(monkeypatch):
    threads = HeldThreads()
    scene = Scene(workers=threads)
    scene.put(beacon(TOP))
    threads.is_holding = True
    scene.tick(30)
    checks = count_checks(monkeypatch)
    scene.bot.stop()
    assert threads.held
    threads.release()
    assert checks == [] and scene.clock.getDelayedCalls() == []
