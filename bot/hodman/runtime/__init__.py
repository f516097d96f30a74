"""Time, tasks and events. Nothing here knows the game."""

from hodman.runtime.bus import EventBus, Undo
from hodman.runtime.faults import FaultLog
from hodman.runtime.loop import TICK_SECONDS, Phase, Runtime
from hodman.runtime.scope import Scope
from hodman.runtime.tasks import Cancelled, Interrupted, LeaseLost, Task, current_task
from hodman.runtime.workers import Workers, inline_workers, thread_workers

__all__ = [
    "TICK_SECONDS",
    "Cancelled",
    "EventBus",
    "FaultLog",
    "Interrupted",
    "LeaseLost",
    "Phase",
    "Runtime",
    "Scope",
    "Task",
    "Undo",
    "Workers",
    "current_task",
    "inline_workers",
    "thread_workers",
]
