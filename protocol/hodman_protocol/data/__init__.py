"""The generated game tables: one archive a protocol, one JSON member a kind. `protocol/tools` writes them."""

from __future__ import annotations

import functools
import zipfile
from importlib import resources
from typing import Any

import msgspec

from hodman_protocol.versions import GameVersion


def read_table(version: GameVersion, kind: str) -> Any:
    """Decode a table afresh, for callers that keep a form of their own."""
    with (
        (resources.files(__name__) / f"{version.protocol}.zip").open("rb") as file,
        zipfile.ZipFile(file) as archive,
    ):
        return msgspec.json.decode(archive.read(f"{kind}.json"))


@functools.cache
def load_table(version: GameVersion, kind: str) -> Any:
    """A table, shared between callers: treat it as read-only."""
    return read_table(version, kind)
