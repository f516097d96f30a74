"""Time, fibers and events. Nothing here knows the game."""

from hodman.runtime.bus import EventBus, Undo
from hodman.runtime.faults import FaultLog
from hodman.runtime.fibers import Cancelled, Fiber, Interrupted, LeaseLost, current_fiber
from hodman.runtime.loop import TICK_SECONDS, Phase, Runtime
from hodman.runtime.scope import Scope
from hodman.runtime.workers import Workers, inline_workers, thread_workers

__all__ = [
    "TICK_SECONDS",
    "Cancelled",
    "EventBus",
    "FaultLog",
    "Fiber",
    "Interrupted",
    "LeaseLost",
    "Phase",
    "Runtime",
    "Scope",
    "Undo",
    "Workers",
    "current_fiber",
    "inline_workers",
    "thread_workers",
]
