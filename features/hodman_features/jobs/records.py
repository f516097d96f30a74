"""Jobs as they are stored: what was asked for, never how far it got. Resuming is a survey."""

from __future__ import annotations

import json
import zlib
from enum import StrEnum
from functools import cache

import msgspec
import numpy as np

from hodman.storage import Database
from hodman.world.blockmap import BlockMap
from hodman_features.jobs.selection import Selection
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos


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


_MIGRATIONS = (
    """
    CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, server TEXT NOT NULL, details TEXT NOT NULL);
    CREATE TABLE job_consents (
        job INTEGER NOT NULL REFERENCES jobs, x INTEGER NOT NULL, y INTEGER NOT NULL, z INTEGER NOT NULL,
        block TEXT NOT NULL, PRIMARY KEY (job, x, y, z)
    ) WITHOUT ROWID
    """,
    _pack_consents,
)


class Work(StrEnum):
    BUILD = "build"
    OVERRIDE = "override"
    UNDO = "undo"
    # Taking down the scaffolding of a cancelled job.
    TIDY = "tidy"

    @property
    def builds(self) -> bool:
        return self in (Work.BUILD, Work.OVERRIDE)


class Stage(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    ENDED = "ended"


class Job(msgspec.Struct, rename={"selection": "draft"}):
    """It is stored as JSON, so fields may be added, with defaults, but never renamed."""

    selection: Selection
    starter: str
    hashed_seed: int
    work: Work = Work.BUILD
    stage: Stage = Stage.RUNNING
    # Why it is paused, or how it ended.
    note: str = ""
    # Whether it may break the blocks that an owner agreed to.
    clears: bool = False
    # Blocks round the site, and the first that the job placed, by which its world is known.
    ground: list[tuple[BlockPos, str]] = []
    first_blocks: list[tuple[BlockPos, str]] = []
    id: int = 0

    @property
    def may_break(self) -> bool:
        """Whether it rests on an owner's word that something may be broken."""
        return self.clears or (self.work.builds and bool(self.selection.allowed))

    @property
    def ledger_key(self) -> str:
        return f"job {self.id}"


class JobRecords:
    def __init__(self, database: Database, server: str) -> None:
        database.migrate("jobs", _MIGRATIONS)
        self._database = database
        self._server = server

    def latest(self) -> Job | None:
        """None if its record is damaged: an earlier job must never be taken up in its place."""

        def parse(job_id: int, details: str) -> Job:
            return msgspec.structs.replace(msgspec.convert(json.loads(details), Job), id=job_id)

        sql = "SELECT id, details FROM jobs WHERE server = ? ORDER BY id DESC LIMIT 1"
        return next(iter(self._database.read(sql, (self._server,), parse, "the last job")), None)

    @property
    def is_latest_damaged(self) -> bool:
        sql = "SELECT 1 FROM jobs WHERE server = ? LIMIT 1"
        return bool(self._database.query(sql, (self._server,))) and self.latest() is None

    def save(self, job: Job) -> None:
        # Unlike msgspec, json can write a file name that is not UTF-8.
        details = json.dumps(msgspec.to_builtins(job))
        if job.id:
            self._database.execute("UPDATE jobs SET details = ? WHERE id = ?", (details, job.id))
        else:
            job.id = self._database.execute("INSERT INTO jobs VALUES (NULL, ?, ?)", (self._server, details))

    def save_with_consent(self, job: Job, to_break: BlockMap) -> None:
        with self._database.transaction():
            self.save(job)
            row = job.id, _packed(to_break if to_break else BlockMap.of({}))
            self._database.execute("INSERT OR REPLACE INTO job_consent_grids VALUES (?, ?)", row)

    def consent(self, job: Job) -> BlockMap:
        """The blocks that an owner agreed to have broken. One that was put there later is not among them."""
        sql = "SELECT blocks FROM job_consent_grids WHERE job = ?"
        for blocks in self._database.read(sql, (job.id,), _unpacked, "what may be broken"):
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
