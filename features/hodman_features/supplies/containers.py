"""The blocks that can be linked."""

from __future__ import annotations

from hodman.tasks import is_storage
from hodman_protocol.registry import Registry

SLOTS = 27
FURNACE = "furnace"


def storage_names(registry: Registry) -> list[str]:
    return list(filter(is_storage, registry.blocks))


def is_linkable(name: str) -> bool:
    return name == FURNACE or is_storage(name)
