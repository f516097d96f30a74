"""Jobs as they are stored: what was asked for, never how far it got. Resuming is a survey."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum

import msgspec

from hodman.storage import Database
from hodman_features.jobs.draft import Draft
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos

_MIGRATIONS = (
    """
    CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, server TEXT NOT NULL, details TEXT NOT NULL);
    CREATE TABLE job_consents (
        job INTEGER NOT NULL REFERENCES jobs, x INTEGER NOT NULL, y INTEGER NOT NULL, z INTEGER NOT NULL,
        block TEXT NOT NULL, PRIMARY KEY (job, x, y, z)
    ) WITHOUT ROWID
    """,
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


class Job(msgspec.Struct):
    """It is stored as JSON, so fields may be added, with defaults, but never renamed."""

    draft: Draft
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
    def ledger_key(self) -> str:
        return f"job {self.id}"


class JobRecords:
    def __init__(self, database: Database, server: str) -> None:
        database.migrate("jobs", _MIGRATIONS)
        self._database = database
        self._server = server

    def latest(self) -> Job | None:
        sql = "SELECT id, details FROM jobs WHERE server = ? ORDER BY id DESC LIMIT 1"
        for job_id, details in self._database.query(sql, (self._server,)):
            return msgspec.structs.replace(msgspec.json.decode(details, type=Job), id=job_id)
        return None

    def save(self, job: Job) -> None:
        details = msgspec.json.encode(job).decode()
        if job.id:
            self._database.execute("UPDATE jobs SET details = ? WHERE id = ?", (details, job.id))
        else:
            job.id = self._database.execute("INSERT INTO jobs VALUES (NULL, ?, ?)", (self._server, details))

    def save_with_consent(self, job: Job, to_break: Mapping[BlockPos, BlockState]) -> None:
        with self._database.transaction():
            job.clears = bool(to_break)
            self.save(job)
            self._database.execute("DELETE FROM job_consents WHERE job = ?", (job.id,))
            rows = ((job.id, *position, str(block)) for position, block in to_break.items())
            self._database.execute_many("INSERT INTO job_consents VALUES (?, ?, ?, ?, ?)", rows)

    def consent(self, job: Job) -> dict[BlockPos, BlockState]:
        """The blocks that an owner agreed to have broken. One that was put there later is not among them."""
        rows = self._database.query("SELECT x, y, z, block FROM job_consents WHERE job = ?", (job.id,))
        states = {text: BlockState.parse(text) for text in {row[3] for row in rows}}
        return {BlockPos(x, y, z): states[text] for x, y, z, text in rows}
