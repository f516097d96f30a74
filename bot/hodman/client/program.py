"""Runs the reactor for the length of one coroutine."""

import gc
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from twisted.internet.task import LoopingCall

from hodman.runtime import Fiber

_Result = TypeVar("_Result")

# Long enough for a goodbye to leave the socket.
_LINGER_SECONDS = 0.1
_COLLECT_EVERY_SECONDS = 120.0


def run_reactor(reactor: Any, main: Coroutine[Any, Any, _Result], on_signal: Callable[[], object]) -> _Result:
    """`on_signal` is called on Ctrl-C or a request to terminate, and should bring `main` to its end."""
    task = Fiber(main, on_error=lambda _: None)
    task.when_done(lambda: reactor.callLater(_LINGER_SECONDS, reactor.stop))

    def interrupt(*_: object) -> None:
        reactor.callFromThread(on_signal)
        reactor.callFromThread(task.cancel, "interrupted")

    # Twisted installs these as the handlers of SIGINT, SIGTERM and Windows' SIGBREAK.
    reactor.sigInt = reactor.sigTerm = reactor.sigBreak = interrupt
    # A full collection of all that was imported would hold a tick up for tens of milliseconds.
    gc.freeze()
    # Python seldom starts one for the few objects left, though a finished job's cycles hold its grids.
    collecting = LoopingCall(gc.collect)
    collecting.clock = reactor
    collecting.start(_COLLECT_EVERY_SECONDS, now=False)
    reactor.callWhenRunning(task.start)
    reactor.run()
    return task.result
