"""A bot account for Minecraft Java servers, and the framework that its features are written in."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hodman.api import *  # noqa: F403

__all__ = [  # noqa: F405
    "BlockChange",
    "BlockPos",
    "BlockState",
    "BlocksChanged",
    "Body",
    "Bot",
    "Box",
    "Caller",
    "CannotPlace",
    "ChatReceived",
    "Check",
    "ChunkDropped",
    "ChunkLoaded",
    "ChunkPos",
    "CommandError",
    "Died",
    "Disconnected",
    "Entity",
    "Event",
    "Face",
    "Feature",
    "HodmanError",
    "Holder",
    "Hurt",
    "ItemStack",
    "Job",
    "JobQueue",
    "JoinError",
    "Joined",
    "LeaseLost",
    "Ledger",
    "LeftWorld",
    "NeedItems",
    "NoPath",
    "Notified",
    "OutOfReach",
    "Packet",
    "PlacementRefused",
    "PlayerJoined",
    "PlayerLeft",
    "Priority",
    "Role",
    "SectionIndex",
    "Spawned",
    "StorageFull",
    "Teleported",
    "Text",
    "Vec3",
    "Wait",
    "WrongWorld",
    "command",
    "on",
    "on_packet",
    "reflex",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # Loaded on first use, so that `hodman --help` imports neither Twisted nor numpy.
        if name not in __all__:
            raise AttributeError(f"module 'hodman' has no attribute {name!r}")
        return getattr(import_module("hodman.api"), name)
