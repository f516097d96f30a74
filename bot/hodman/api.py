"""Gathers what `hodman` exports."""

# mypy: implicit-reexport
# ruff: noqa: F401

from hodman.body.lease import Priority
from hodman.body.orders import CannotPlace, OutOfReach, PlacementRefused
from hodman.body.status import NeedItems, StorageFull, Wait, WrongWorld
from hodman.chat.arguments import Text
from hodman.chat.caller import Caller, CommandError
from hodman.chat.commands import command
from hodman.chat.roles import Role
from hodman.client.bot import Bot
from hodman.events import (
    BlockChange,
    BlocksChanged,
    ChatReceived,
    ChunkDropped,
    ChunkLoaded,
    Died,
    Disconnected,
    Event,
    Hurt,
    Joined,
    LeftWorld,
    Notified,
    PlayerJoined,
    PlayerLeft,
    Spawned,
    Teleported,
)
from hodman.feature import Feature, on, reflex
from hodman.feature.packets import Packet, on_packet
from hodman.jobs import Check, Job, JobQueue
from hodman.paths.path import NoPath
from hodman.runtime import LeaseLost
from hodman.tasks.body import Body
from hodman.tasks.ledger import Ledger
from hodman.world import Entity
from hodman.world.index import Holder, SectionIndex
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import HodmanError, JoinError
from hodman_protocol.geometry import BlockPos, Box, ChunkPos, Face, Vec3
from hodman_protocol.items import ItemStack
