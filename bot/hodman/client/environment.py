"""What a bot needs from outside itself, so that a simulation can stand in for all of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from random import Random
from typing import Any, cast

from twisted.internet.interfaces import IReactorTime

from hodman.runtime import Workers, inline_workers, thread_workers
from hodman_protocol.transport import Connector, tcp_connector


@dataclass(frozen=True)
class Environment:
    clock: IReactorTime
    connector: Connector
    workers: Workers = inline_workers
    random: Random = field(default_factory=Random)

    @classmethod
    def real(cls) -> Environment:
        # Importing the reactor installs it, which only a program that really connects should do.
        from twisted.internet import reactor

        from hodman_protocol.resolver import with_srv

        clock, random = cast(Any, reactor), Random()
        connector = with_srv(tcp_connector(clock), clock=clock, random=random)
        return cls(clock, connector, thread_workers(clock), random)
