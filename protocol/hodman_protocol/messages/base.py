"""What every message has in common."""

from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar, dataclass_transform

# A text component as plain values (a string, list or dict), whether it came as JSON or as NBT.
Component: TypeAlias = Any

_Class = TypeVar("_Class")


class Message:
    """One thing that a client or a server says, in the same form on every version."""

    __slots__ = ()


@dataclass_transform(frozen_default=True)
def record(cls: type[_Class]) -> type[_Class]:
    return dataclass(frozen=True, slots=True)(cls)
