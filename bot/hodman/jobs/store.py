"""Jobs as they are stored: what was asked for, never how far it got. Resuming is a survey."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum
from functools import cache, cached_property
from typing import Any

import msgspec
import numpy as np

from hodman.jobs.job import KINDS, Job
from hodman.jobs.world_check import WorldMarks
from hodman.storage import Database
from hodman.world.blockmap import BlockMap
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box


def _pack_consents(database: Database) -> None:
    """A row for each block took seconds to write and to read."""
    parse = cache(BlockState.parse)

    def parse_row(x: int, y: int, z: int, block: str) -> tuple[BlockPos, BlockState]:
        return BlockPos(int(x), int(y), int(z)), parse(block)

    database.execute(
        "CREATE TABLE job_consent_grids (job INTEGER PRIMARY KEY REFERENCES jobs, blocks BLOB NOT NULL)"
    )
    for (job,) in database.query("SELECT DISTINCT job FROM job_consents"):
        sql = "SELECT x, y, z, block FROM job_consents WHERE job = ?"
        blocks = BlockMap.of(dict(database.read(sql, (job,), parse_row, "what may be broken")))
        database.execute("INSERT INTO job_consent_grids VALUES (?, ?)", (job, _packed(blocks)))
    database.execute("DROP TABLE job_consents")


def _split_into_kinds(database: Database) -> None:
    """There was one job at a time, always of a schematic. Only a server's last could be unfinished."""

    def convert(number: int, details: str, is_last: bool) -> tuple[str, int]:
        old = json.loads(details)
        draft, work = old["draft"], old.get("work", "build")
        size = draft["size"][:: -1 if draft.get("rotation", 0) % 180 else 1]
        site = msgspec.to_builtins(Box.sized(BlockPos(*draft["origin"]), size))
        builds = work in ("build", "override")
        fields = (
            {"clears": old.get("clears", False), "by_command": work == "override"}
            if builds
            else {"of": draft["name"], "area": site}
        )
        marks = {key: old[key] for key in ("hashed_seed", "ground", "first_blocks") if key in old}
        new = {
            "kind": "build" if builds else work,
            "fields": {"selection": draft, **fields},
            "title": draft["name"],
            "site": site,
            "starter": old["starter"],
            "place": number,
            "world": {"dimension": draft["dimension"], **marks},
            "stage": old.get("stage", "running") if is_last else "ended",
            "note": old.get("note", ""),
            "has_begun": True,
            "is_cancelled": work == "tidy",
        }
        return json.dumps(new), number

    sql = "SELECT id, details, id = (SELECT max(id) FROM jobs WHERE server = job.server) FROM jobs AS job"
    database.execute_many("UPDATE jobs SET details = ? WHERE id = ?", database.read(sql, (), convert, "jobs"))


_MIGRATIONS = (
    """
    CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, server TEXT NOT NULL, details TEXT NOT NULL);
    CREATE TABLE job_consents (
        job INTEGER NOT NULL REFERENCES jobs, x INTEGER NOT NULL, y INTEGER NOT NULL, z INTEGER NOT NULL,
        block TEXT NOT NULL, PRIMARY KEY (job, x, y, z)
    ) WITHOUT ROWID
    """,
    _pack_consents,
    _split_into_kinds,
)


class Stage(StrEnum):
    # At work, or in line for it.
    RUNNING = "running"
    PAUSED = "paused"
    ENDED = "ended"


class JobRecord(msgspec.Struct, eq=False, dict=True):
    """It is stored as JSON, so fields may be added, with defaults, but never renamed."""

    kind: str
    fields: dict[str, Any]
    # Kept beside the job's own fields, so that they are known without its plugin.
    title: str
    site: Box | None
    starter: str
    # In the queue's order.
    place: int
    # None for a job that was asked for before the bot had joined.
    world: WorldMarks | None
    stage: Stage = Stage.RUNNING
    # Why it is paused, or how it ended.
    note: str = ""
    has_begun: bool = False
    # Its job is then the one that tidies up.
    is_cancelled: bool = False
    id: int = 0

    @staticmethod
    def facts_of(job: Job) -> dict[str, Any]:
        return {"kind": job.kind, "fields": msgspec.to_builtins(job), "title": job.title, "site": job.site}

    @cached_property
    def job(self) -> Job | None:
        """None if its plugin is missing, or can no longer read it."""
        with suppress(KeyError, msgspec.ValidationError):
            return msgspec.convert(self.fields, KINDS[self.kind])
        return None

    @property
    def is_open(self) -> bool:
        return self.stage is not Stage.ENDED

    def update(self, **changes: Any) -> None:
        for name, value in changes.items():
            setattr(self, name, value)
        if "fields" in changes:
            vars(self).pop("job", None)

    def touches(self, other: JobRecord) -> bool:
        mine, theirs = self.world, other.world
        if mine and theirs and (mine.dimension, mine.hashed_seed) != (theirs.dimension, theirs.hashed_seed):
            return False
        return bool(self.site and other.site and self.site.grown(1).overlap(other.site))


class JobStore:
    def __init__(self, database: Database, server: str) -> None:
        database.migrate("jobs", _MIGRATIONS)
        self._database = database
        self._server = server

    def read(self) -> list[JobRecord]:
        """Those that are not damaged."""

        def parse(number: int, details: str) -> JobRecord:
            return msgspec.convert(json.loads(details) | {"id": number}, JobRecord)

        sql = "SELECT id, details FROM jobs WHERE server = ?"
        return self._database.read(sql, (self._server,), parse, "a job")

    def count_after(self, number: int) -> int:
        """Damaged ones included."""
        sql = "SELECT count(*) FROM jobs WHERE server = ? AND id > ?"
        return int(self._database.query(sql, (self._server, number))[0][0])

    def save(
        self, record: JobRecord, consent: Mapping[BlockPos, BlockState] | None = None, **changes: Any
    ) -> None:
        """`changes` are made to the record only once they are stored."""
        # Unlike msgspec, json can write a file name that is not UTF-8.
        details = json.dumps(msgspec.to_builtins(msgspec.structs.replace(record, **changes)))
        database, number = self._database, record.id
        with database.transaction():
            if number:
                database.execute("UPDATE jobs SET details = ? WHERE id = ?", (details, number))
            else:
                number = database.execute("INSERT INTO jobs VALUES (NULL, ?, ?)", (self._server, details))
            if consent is not None:
                blocks = consent if consent and isinstance(consent, BlockMap) else BlockMap.of(consent)
                row = number, _packed(blocks)
                database.execute("INSERT OR REPLACE INTO job_consent_grids VALUES (?, ?)", row)
        record.update(**changes, id=number)

    def consent(self, record: JobRecord) -> BlockMap:
        """The blocks that an owner agreed to have broken. One that was put there later is not among them."""
        sql = "SELECT blocks FROM job_consent_grids WHERE job = ?"
        for blocks in self._database.read(sql, (record.id,), _unpacked, "what may be broken"):
            return blocks
        return BlockMap.of({})


class _StoredBlocks(msgspec.Struct):
    low: BlockPos
    shape: tuple[int, int, int]
    palette: list[str]
    # Little-endian 16-bit indices into the palette, as [y, z, x], deflated.
    cells: bytes


def _packed(blocks: BlockMap) -> bytes:
    height, length, width = blocks.grid.shape
    cells = zlib.compress(blocks.grid.astype("<u2").tobytes(), 1)
    palette = list(map(str, blocks.palette))
    return msgspec.msgpack.encode(_StoredBlocks(blocks.low, (height, length, width), palette, cells))


def _unpacked(data: bytes) -> BlockMap:
    stored = msgspec.msgpack.decode(data, type=_StoredBlocks)
    grid = np.frombuffer(zlib.decompress(stored.cells), "<u2").reshape(stored.shape).astype(np.uint16)
    return BlockMap(stored.low, grid, list(map(BlockState.parse, stored.palette)))
