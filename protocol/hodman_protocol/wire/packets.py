"""A packet before it is decoded. Its name is the one that minecraft-data gives it."""

from enum import StrEnum
from typing import NamedTuple


class State(StrEnum):
    HANDSHAKE = "handshaking"
    STATUS = "status"
    LOGIN = "login"
    CONFIGURATION = "configuration"
    PLAY = "play"


class Direction(StrEnum):
    TO_CLIENT = "toClient"
    TO_SERVER = "toServer"


class Packet(NamedTuple):
    state: State
    direction: Direction
    name: str
    # What follows the id.
    payload: bytes
    # The whole packet as it was compressed, if it was. Clear it when changing the payload.
    deflated: bytes = b""
