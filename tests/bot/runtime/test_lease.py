import pytest

from hodman.body.lease import Lease, Priority
from hodman.runtime import LeaseLost, Runtime, Scope
from hodman.world import Me
from hodman_protocol.simulation import SimulatedClock


class Scene:
    def __init__(self):
        self.runtime = Runtime(SimulatedClock())
        self.runtime.start()
        self.me = Me(in_world=True)
        self.log = []
        self.lease = Lease(self.runtime, self.me, lambda: None)

    def hold(self, name, priority, seconds, *, asks_again=False):
        async def holder():
            while True:
                try:
                    async with self.lease.hold(priority):
                        self.log.append(f"{name} has it")
                        await self.runtime.sleep(seconds)
                    return
                except LeaseLost:
                    self.log.append(f"{name} lost it")
                    if not asks_again:
                        return

        return Scope().spawn(holder())


@pytest.fixture
def scene():
    return Scene()


def test_a_job_gives_way_to_a_command_and_gets_the_body_back(scene):
    scene.hold("job", Priority.JOB, 5, asks_again=True)
    scene.hold("command", Priority.COMMAND, 1)
    scene.runtime.clock.advance(10)

    assert scene.log == ["job has it", "job lost it", "command has it", "job has it"]


def test_the_newest_command_wins_but_jobs_take_turns(scene):
    scene.hold("come", Priority.COMMAND, 5)
    scene.hold("goto", Priority.COMMAND, 1)
    scene.hold("first", Priority.JOB, 1)
    scene.hold("second", Priority.JOB, 1)
    scene.runtime.clock.advance(10)

    assert scene.log == ["come has it", "come lost it", "goto has it", "first has it", "second has it"]


def test_nobody_gets_the_body_outside_a_world_and_then_the_most_urgent_does(scene):
    scene.me.in_world = False
    scene.hold("job", Priority.JOB, 1)
    scene.hold("reflex", Priority.REFLEX, 1)
    scene.runtime.clock.advance(3)
    assert scene.log == []

    scene.me.in_world = True
    scene.runtime.clock.advance(3)

    assert scene.log == ["reflex has it", "job has it"]


def test_the_holder_may_ask_again_without_waiting_for_itself(scene):
    async def nested():
        async with scene.lease.hold(Priority.JOB) as outer:
            async with scene.lease.hold(Priority.JOB) as inner:
                pass
            return inner is outer is scene.lease.holder

    assert Scope().spawn(nested()).result
    assert scene.lease.holder is None


def test_a_holder_that_awaits_its_own_helper_hears_of_the_loss_and_not_of_the_helpers_end(scene):
    async def holder():
        async with scene.lease.hold(Priority.JOB) as claim:
            await claim.scope.spawn(scene.runtime.sleep(5))

    task = Scope().spawn(holder())

    scene.lease.revoke("a test")

    assert isinstance(task.error, LeaseLost)


def test_a_loss_that_was_not_yet_raised_does_not_follow_the_holder_out(scene):
    async def holder():
        async with scene.lease.hold(Priority.COMMAND):
            scene.lease.revoke("a test")
        await scene.runtime.ticks()
        return "unharmed"

    task = Scope().spawn(holder())
    scene.runtime.clock.advance(1)

    assert task.result == "unharmed"
