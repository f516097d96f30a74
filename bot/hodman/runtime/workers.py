"""Where work that must not hold up the tick is run."""

from collections.abc import Callable
from typing import Any, TypeAlias

from twisted.internet.defer import Deferred, maybeDeferred
from twisted.internet.threads import deferToThreadPool

Workers: TypeAlias = Callable[[Callable[[], Any]], Deferred[Any]]

_MAX_THREADS = 20


def inline_workers(function: Callable[[], Any]) -> Deferred[Any]:
    """Runs it at once, for simulated time."""
    return maybeDeferred(function)


def thread_workers(reactor: Any) -> Workers:
    reactor.suggestThreadPoolSize(_MAX_THREADS)
    return lambda function: deferToThreadPool(reactor, reactor.getThreadPool(), function)
