"""Known multiblocks, in the database."""

from __future__ import annotations

import json

from hodman import BlockPos, Box
from hodman.storage import Database
from hodman_features.multiblock.manager import Instance, Manager
from hodman_features.multiblock.matches import Match
from hodman_features.multiblock.orientation import Orientation

_MIGRATIONS = (
    """CREATE TABLE multiblocks (
        server TEXT NOT NULL, dimension TEXT NOT NULL, hashed_seed INTEGER NOT NULL, name TEXT NOT NULL,
        x INTEGER NOT NULL, y INTEGER NOT NULL, z INTEGER NOT NULL,
        formed INTEGER NOT NULL, has_ever_formed INTEGER NOT NULL, layout TEXT NOT NULL,
        PRIMARY KEY (server, dimension, hashed_seed, name, x, y, z)
    );
    CREATE TABLE multiblock_definitions (
        server TEXT NOT NULL, name TEXT NOT NULL, fingerprint TEXT NOT NULL, PRIMARY KEY (server, name)
    )""",
)
_WORLD = "server = ? AND dimension = ? AND hashed_seed = ?"


class Records:
    def __init__(self, database: Database, server: str) -> None:
        database.migrate("multiblocks", _MIGRATIONS)
        self._database = database
        self._server = server
        self._dirty: dict[tuple[Manager, str, BlockPos], None] = {}

    def load(self, dimension: str, hashed_seed: int) -> list[Instance]:
        sql = f"SELECT name, x, y, z, formed, has_ever_formed, layout FROM multiblocks WHERE {_WORLD}"
        return self._database.read(sql, (self._server, dimension, hashed_seed), _instance, "multiblocks")

    def mark(self, manager: Manager, instance: Instance) -> None:
        self._dirty[manager, instance.name, instance.position] = None

    def flush(self) -> None:
        """What could not be written stays marked."""
        if not self._dirty:
            return
        with self._database.transaction():
            for manager, name, position in self._dirty:
                key = (self._server, manager.dimension, manager.hashed_seed, name, *position)
                if (instance := manager.get_at(position, name=name)) is None:
                    sql = f"DELETE FROM multiblocks WHERE {_WORLD} AND name = ? AND x = ? AND y = ? AND z = ?"
                    self._database.execute(sql, key)
                else:
                    row = (*key, instance.formed, instance.has_ever_formed, _layout(instance.match))
                    self._database.execute(f"INSERT OR REPLACE INTO multiblocks VALUES (?{', ?' * 9})", row)
        self._dirty.clear()

    def redefine(self, name: str, fingerprint: str) -> bool:
        """Whether the name meant something else before. If so, its instances are deleted."""
        key = (self._server, name)
        sql = "SELECT fingerprint FROM multiblock_definitions WHERE server = ? AND name = ?"
        before = [stored for (stored,) in self._database.query(sql, key)]
        if before == [fingerprint]:
            return False
        with self._database.transaction():
            if before:
                self._database.execute("DELETE FROM multiblocks WHERE server = ? AND name = ?", key)
            sql = "INSERT OR REPLACE INTO multiblock_definitions VALUES (?, ?, ?)"
            self._database.execute(sql, (*key, fingerprint))
        return bool(before)


def _layout(match: Match) -> str:
    lie = match.orientation
    return json.dumps([match.origin, match.box.low, match.box.high, lie.axis, lie.rotation, lie.mirrored])


def _instance(name: str, x: int, y: int, z: int, formed: int, has_ever_formed: int, layout: str) -> Instance:
    return Instance(
        _match(name, BlockPos(int(x), int(y), int(z)), layout), bool(formed), bool(has_ever_formed)
    )


def _match(name: str, position: BlockPos, layout: str) -> Match:
    origin, low, high, *lie = json.loads(layout)
    box = Box(BlockPos(*low), BlockPos(*high))
    return Match(name, position, BlockPos(*origin), box, Orientation(*lie), unseen=True)
