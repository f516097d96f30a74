import random
import threading

import numpy as np
import pytest

from hodman import Vec3
from hodman.runtime import Runtime, Scope
from hodman_features.render import Particle, Place, Renderable, RenderLoop, Viewer
from hodman_features.render.budget import fair_shares, within_budget
from hodman_features.render.renderable import Stroke
from hodman_protocol.simulation import SimulatedClock

HERE = Vec3(0, 64, 0)


class Dot(Renderable):
    def __init__(self, owner="Owner", key="default", **options):
        super().__init__(owner, **options)
        self.key, self.frames, self.cleaned_on = key, [], []

    def render(self, context):
        self.frames.append(context)
        context.draw(Particle(), [context.anchor])

    def clean_up(self):
        self.cleaned_on.append(threading.get_ident())


class Scene:
    def __init__(self, **options):
        self.runtime = Runtime(SimulatedClock())
        self.runtime.start()
        self.players = [Viewer("Owner", "overworld", HERE)]
        self.snapshots = 0
        self.loop = RenderLoop(self.runtime, Scope(), self.snapshot, lambda _: None, **options)
        self.loop.start()

    def snapshot(self):
        self.snapshots += 1
        return self.players

    def tick(self, count=1):
        due = self.runtime.tick + count
        self.runtime.clock.run_until(lambda: self.runtime.tick >= due, 1000)


@pytest.fixture
def scene():
    return Scene()


def test_viewers_are_culled_by_dimension_and_distance(scene):
    scene.players += [
        Viewer("Near", "overworld", HERE.offset(48, 0, 0)),
        Viewer("Far", "overworld", HERE.offset(34, 34, 0)),
        Viewer("Below", "the_nether", HERE),
    ]
    usual, wide = Dot(), Dot(key="wide")
    wide.view_distance = 60
    scene.loop.add(usual)
    scene.loop.add(wide)

    scene.tick()

    assert [viewer.name for viewer in usual.frames[0].viewers] == ["Owner", "Near"]
    assert [viewer.name for viewer in wide.frames[0].viewers] == ["Owner", "Near", "Far"]


def test_a_frame_that_nobody_sees_is_skipped(scene):
    effects = [Dot("Absent"), Dot("", "far", place=Place("overworld", HERE.offset(49, 0, 0))), Dot(key="off")]
    effects[2].active = lambda: False
    near = Dot("Absent", "near", place=Place("overworld", HERE.offset(-47.9, 0, 0)))
    for effect in [*effects, near]:
        scene.loop.add(effect)

    scene.tick(3)

    assert [len(effect.frames) for effect in [*effects, near]] == [0, 0, 0, 3]
    assert (near.frames[0].owner, near.frames[0].anchor) == (None, near.place.position)


def test_the_period_sets_the_frames_and_the_seconds():
    scene, dot = Scene(period=4), Dot()
    scene.loop.add(dot)

    scene.tick(40)

    assert [(frame.tick, round(frame.seconds, 2)) for frame in dot.frames[::9]] == [(1, 0.2), (10, 2.0)]


def test_an_owner_has_one_effect_a_key_and_each_is_cleaned_up_once(scene):
    first, second, hat = Dot(key="trail"), Dot("OWNER", "trail"), Dot(key="hat")
    for effect in (first, second, second, hat):
        scene.loop.add(effect)
    assert (scene.loop.size(), scene.loop.get("owner", "trail")) == (2, second)
    assert [len(each.cleaned_on) for each in (first, second, hat)] == [1, 0, 0]

    assert [scene.loop.remove("Owner"), scene.loop.remove("Owner")] == [2, 0]

    assert [len(each.cleaned_on) for each in (first, second, hat)] == [1, 1, 1]


def test_stop_cancels_and_a_restart_does_not_double(scene):
    old, new = Dot(), Dot()
    scene.loop.add(old)
    scene.loop.stop()
    scene.loop.add(new)
    scene.tick(5)
    assert (scene.snapshots, len(old.cleaned_on)) == (0, 1)

    scene.loop.start()
    scene.loop.start()
    scene.tick(5)

    assert (len(old.frames), len(new.frames)) == (0, 5)


def test_an_effect_that_keeps_failing_is_logged_once_and_suspended(scene, logged_errors):
    broken, sound = Dot(key="broken"), Dot()
    broken.render = lambda context: context.draw(Particle(), [(0, np.nan, 0)])
    tries = []
    broken.active = lambda: tries.append(1) is None
    scene.loop.add(broken)
    scene.loop.add(sound)

    scene.tick(400)

    assert (len(tries), len(sound.frames), len(logged_errors.take())) == (5, 400, 1)


def test_other_threads_may_add_and_remove_and_clean_up_stays_on_the_loops_own(scene):
    made = []

    def churn(seed):
        rng = random.Random(seed)
        for _ in range(400):
            place = Place("overworld", HERE.offset(rng.randrange(3), 0, 0)) if rng.random() < 0.5 else None
            made.append(effect := Dot(key=str(rng.randrange(8)), place=place))
            scene.loop.add(effect)
            scene.loop.remove("Owner", str(rng.randrange(8)))

    threads = [threading.Thread(target=churn, args=(seed,)) for seed in range(4)]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        scene.tick()
    scene.loop.stop()

    assert scene.loop.size() == 0
    assert all(effect.cleaned_on == [threading.get_ident()] for effect in made)


@pytest.mark.parametrize("seed", range(30))
def test_shares_are_fair_and_use_the_whole_budget(seed):
    rng = random.Random(seed)
    wants, allowance = [rng.choice([0, 1, 3, 50, 400]) for _ in range(rng.randint(1, 9))], rng.randrange(300)

    shares = fair_shares(wants, allowance, rng.randrange(99))

    assert sum(shares) == min(allowance, sum(wants))
    assert all(
        share == want or want > share >= max(shares) - 1 for share, want in zip(shares, wants, strict=True)
    )


def test_a_share_goes_to_the_nearest_points_and_a_tiny_budget_goes_round():
    viewer = Viewer("Owner", "overworld", Vec3(10, 0, 0))
    row = np.array([(x, 0, 0) for x in range(20)], float)
    strokes = [Stroke(Dot(key=key), viewer, Particle(), row) for key in "abc"]

    assert [each.points[:, 0].tolist() for each in within_budget(strokes, 9, 0)] == [[9, 10, 11]] * 3
    assert [within_budget(strokes, 1, turn)[0].effect.key for turn in range(3)] == ["a", "b", "c"]
