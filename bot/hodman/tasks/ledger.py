"""What a job did to the world, written down before it is done so that a killed process loses nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from hodman.storage import Database
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, ChunkPos

_MIGRATIONS = [
    """
    CREATE TABLE builder_actions (
        id INTEGER PRIMARY KEY, job TEXT NOT NULL, time REAL NOT NULL, purpose TEXT NOT NULL,
        x INTEGER NOT NULL, y INTEGER NOT NULL, z INTEGER NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL
    );
    CREATE INDEX builder_actions_by_cell ON builder_actions (job, x, y, z);
    CREATE TABLE builder_scaffold (
        job TEXT NOT NULL, x INTEGER NOT NULL, y INTEGER NOT NULL, z INTEGER NOT NULL, block TEXT NOT NULL,
        PRIMARY KEY (job, x, y, z)
    );
    CREATE TABLE builder_forced (
        job TEXT NOT NULL, x INTEGER NOT NULL, z INTEGER NOT NULL, PRIMARY KEY (job, x, z)
    )
    """
]
_INSERT = (
    "INSERT INTO builder_actions (job, time, purpose, x, y, z, before, after) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
)
_ACTIONS = "SELECT time, purpose, x, y, z, before, after FROM builder_actions"
_SOIL = {"dirt", "grass_block", "mycelium"}
_LOG = "what a job has done"
_CELL = "job = ? AND x = ? AND y = ? AND z = ?"


class Purpose(StrEnum):
    BUILD = "build"
    CLEAR = "clear"
    SUPPORT = "support"
    SCAFFOLD = "scaffold"
    UNDO = "undo"


class Action(NamedTuple):
    time: float
    purpose: Purpose
    at: BlockPos
    before: BlockState
    after: BlockState


class Ledger:
    """The action log and the standing scaffolding of one job. `job` is any text that names it for good."""

    def __init__(self, database: Database, job: str) -> None:
        database.migrate("builder", _MIGRATIONS)
        # The blocks that an owner agreed to have broken. The queue fills it in.
        self.agreed: Mapping[BlockPos, BlockState] = {}
        # Since this object was made.
        self.recorded: Counter[Purpose] = Counter()
        self._database = database
        self._job = job
        sql = "SELECT x, y, z, block FROM builder_scaffold WHERE job = ?"
        self._scaffold = dict(database.read(sql, (job,), _parse_cell, "scaffolding"))
        # It grows with each cell that is entered or struck off.
        self.scaffold_revision = 0

    def annex(self, name: str) -> Ledger:
        """A second log of this job, for what is not blocks."""
        return Ledger(self._database, f"{self._job}/{name}")

    @property
    def scaffold(self) -> Mapping[BlockPos, BlockState]:
        """Temporary blocks that stand, or that were about to be placed."""
        return self._scaffold

    def is_scaffold(self, position: BlockPos, name: str) -> bool:
        """Whether a block of that name there is the job's temporary one. Grass comes and goes."""
        block = self._scaffold.get(position)
        return block is not None and (block.name == name or {block.name, name} <= _SOIL)

    def add_scaffold(self, position: BlockPos, block: BlockState) -> None:
        """Call this before the click."""
        self._database.execute(
            "INSERT OR REPLACE INTO builder_scaffold VALUES (?, ?, ?, ?, ?)",
            (self._job, *position, str(block)),
        )
        self._scaffold[position] = block
        self.scaffold_revision += 1

    def remove_scaffold(self, position: BlockPos) -> None:
        """Call this once the server shows it gone."""
        if self._scaffold.pop(position, None) is not None:
            self.scaffold_revision += 1
            self._database.execute(f"DELETE FROM builder_scaffold WHERE {_CELL}", (self._job, *position))

    @property
    def forced(self) -> set[ChunkPos]:
        """The chunks that this job has force-loaded and not yet released."""
        rows = self._database.query("SELECT x, z FROM builder_forced WHERE job = ?", (self._job,))
        return {ChunkPos(*row) for row in rows}

    def set_forced(self, chunks: Iterable[ChunkPos]) -> None:
        with self._database.transaction():
            self._database.execute("DELETE FROM builder_forced WHERE job = ?", (self._job,))
            rows = ((self._job, *chunk) for chunk in chunks)
            self._database.execute_many("INSERT INTO builder_forced VALUES (?, ?, ?)", rows)

    def record(self, action: Action) -> int:
        """Log what is about to be done. The number is for `amend`, should it turn out otherwise."""
        self.recorded[action.purpose] += 1
        return self._database.execute(_INSERT, self._row(action))

    def record_all(self, actions: Iterable[Action]) -> None:
        self._database.execute_many(_INSERT, map(self._row, actions))

    def amend(self, entry: int, after: BlockState | None) -> None:
        """Put down what came of it instead. None means that nothing happened."""
        if after is None:
            self._database.execute("DELETE FROM builder_actions WHERE id = ?", (entry,))
        else:
            self._database.execute("UPDATE builder_actions SET after = ? WHERE id = ?", (str(after), entry))

    def actions(self) -> list[Action]:
        """Every block placed or broken, in order."""
        return self._database.read(f"{_ACTIONS} WHERE job = ? ORDER BY id", (self._job,), _parse_action, _LOG)

    def last_placed(self, position: BlockPos) -> BlockState | None:
        """What this job left in that cell, if it touched it."""
        last = self._last_at(position)
        return last.after if last else None

    def left_in(self, box: Box) -> dict[BlockPos, BlockState]:
        """What this job left in each cell of the box that it touched."""
        (x0, y0, z0), (x1, y1, z1) = box.low, box.high
        # Given as lists, the index leads straight to each row of cells.
        sql = (
            "SELECT x, y, z, after FROM builder_actions INDEXED BY builder_actions_by_cell WHERE job = ? "
            "AND x IN (SELECT value FROM json_each(?)) AND y IN (SELECT value FROM json_each(?)) "
            "AND z BETWEEN ? AND ? ORDER BY id"
        )
        parameters = self._job, str([*range(x0, x1 + 1)]), str([*range(y0, y1 + 1)]), z0, z1
        return dict(self._database.read(sql, parameters, _parse_cell, _LOG))

    def has_put(self, position: BlockPos, name: str) -> bool:
        sql = f"SELECT after FROM builder_actions WHERE {_CELL}"
        blocks = self._database.read(sql, (self._job, *position), _parse_block, _LOG)
        return any(block.name == name for block in blocks)

    def being_redone(self, position: BlockPos) -> BlockState | None:
        """The job's own block, if its last act there was to start digging that up."""
        last = self._last_at(position)
        return last.before if last and last.purpose is Purpose.BUILD and last.after.is_air else None

    def changes(self, *, but: Purpose | None = None) -> dict[BlockPos, tuple[BlockState, BlockState]]:
        """For each cell that the job changed for good: what was there first, and what it left there."""
        changes: dict[BlockPos, tuple[BlockState, BlockState]] = {}
        for action in self.actions():
            if action.purpose not in (Purpose.SCAFFOLD, but):
                first = changes[action.at][0] if action.at in changes else action.before
                changes[action.at] = first, action.after
        return {at: (first, last) for at, (first, last) in changes.items() if first != last}

    def _last_at(self, position: BlockPos) -> Action | None:
        sql = f"{_ACTIONS} WHERE {_CELL} ORDER BY id DESC LIMIT 1"
        return next(iter(self._database.read(sql, (self._job, *position), _parse_action, _LOG)), None)

    def _row(self, action: Action) -> tuple[object, ...]:
        time, purpose, at, before, after = action
        return self._job, time, purpose.value, *at, str(before), str(after)


_parse_block = lru_cache(4096)(BlockState.parse)


def _parse_cell(x: int, y: int, z: int, block: str) -> tuple[BlockPos, BlockState]:
    return BlockPos(int(x), int(y), int(z)), _parse_block(block)


def _parse_action(time: float, purpose: str, x: int, y: int, z: int, before: str, after: str) -> Action:
    return Action(time, Purpose(purpose), *_parse_cell(x, y, z, before), _parse_block(after))
