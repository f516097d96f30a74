import asyncio

import pytest
from twisted.internet.defer import Deferred

from hodman.runtime import Cancelled, Phase, Runtime, Scope, current_fiber
from hodman.runtime.budget import SLICES_A_TICK
from hodman_protocol.simulation import SimulatedClock


@pytest.fixture
def runtime():
    runtime = Runtime(SimulatedClock())
    runtime.start()
    return runtime


def test_cancelling_a_fiber_that_the_collector_has_closed_is_no_fault():
    async def wait():
        await Deferred()

    coroutine, errors = wait(), []
    fiber = Scope().spawn(coroutine, on_error=errors.append)
    coroutine.close()
    fiber.cancel()

    assert errors == []


def test_a_retry_loop_cannot_swallow_cancellation(runtime):
    tries = []

    async def stubborn():
        while True:
            try:
                await runtime.sleep(1)
            except Exception:
                tries.append("swallowed")

    task = Scope().spawn(stubborn())
    task.cancel("enough")

    assert isinstance(task.error, Cancelled)
    assert (task.error.reason, tries) == ("enough", [])


def test_a_task_that_cancels_itself_ends_at_its_next_wait(runtime):
    steps = []

    async def quitter():
        current_fiber().cancel()
        steps.append("still running")
        await runtime.ticks()
        steps.append("too far")

    assert Scope().spawn(quitter()).done
    assert steps == ["still running"]


def test_clean_up_may_wait_after_a_cancel(runtime):
    steps = []

    async def tidy():
        try:
            await Deferred()
        finally:
            await runtime.ticks(2)
            steps.append(runtime.tick)

    task = Scope().spawn(tidy())
    task.cancel()
    runtime.clock.advance(1)

    assert steps == [2]
    assert isinstance(task.error, Cancelled)


def test_cancelling_one_waiter_leaves_the_task_and_its_other_waiters(runtime):
    async def answer():
        await runtime.sleep(1)
        return 42

    async def wait_for(task):
        return await task

    scope = Scope()
    shared = scope.spawn(answer())
    first, second = scope.spawn(wait_for(shared)), scope.spawn(wait_for(shared))
    first.cancel()
    runtime.clock.advance(2)

    assert second.result == 42


def test_closing_a_scope_ends_its_children_and_survives_a_failing_clean_up(runtime, logged_errors):
    scope, ended = Scope(), []
    scope.on_close(lambda: ended.append("first"))
    scope.on_close(lambda: 1 / 0)
    task = scope.child().spawn(runtime.sleep(10))

    scope.close()

    assert (ended, task.done) == (["first"], True)
    assert "ZeroDivisionError" in logged_errors.take()[0]


def test_awaiting_asyncio_is_explained(logged_errors):
    async def mistaken():
        await asyncio.sleep(0)

    Scope().spawn(mistaken())

    assert "bot.sleep" in logged_errors.take()[0]


def test_a_failing_phase_stops_nothing_and_is_logged_every_ten_seconds(runtime, logged_errors):
    order = []
    runtime.every_tick(Phase.RENDER, lambda: order.append("render"))
    runtime.every_tick(Phase.PHYSICS, lambda: 1 / 0)
    runtime.every_tick(Phase.HANDS, lambda: order.append("hands"))

    runtime.clock.advance(25.01)

    assert order == ["hands", "render"] * 500
    assert len(logged_errors.take()) == 3


def test_a_late_tick_is_not_made_up_for():
    from twisted.internet.task import Clock

    runtime = Runtime(Clock())
    runtime.start()

    runtime.clock.advance(3)

    assert runtime.tick == 1


def test_until_gives_up_on_time(runtime):
    task = Scope().spawn(runtime.until(lambda: False, 2))

    runtime.clock.advance(1.9)
    assert not task.done
    runtime.clock.advance(0.2)
    assert task.result is False


def test_long_work_is_shared_fairly_within_the_budget(runtime):
    done = []

    def slices(name, count):
        for _ in range(count):
            done.append((runtime.tick, name))
            yield
        return name

    scope = Scope()
    long, short = (
        scope.spawn(runtime.work(slices("long", 500))),
        scope.spawn(runtime.work(slices("short", 5))),
    )
    runtime.clock.advance(0.11)
    assert short.done and not long.done
    runtime.clock.advance(2)

    assert long.result == "long"
    assert max(sum(tick == at for at, _ in done) for tick in range(40)) == SLICES_A_TICK
