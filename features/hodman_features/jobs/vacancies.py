"""Resumes a job that ended with somebody standing in its cells, once they have stepped out."""

from __future__ import annotations

from collections.abc import MutableMapping
from typing import Any

import msgspec

from hodman import BlockPos, Bot
from hodman.jobs import JobQueue, JobRecord
from hodman.storage import stored
from hodman_features.builder import loiterers

_KEY = "vacancies"
# Later than this, a missing block may be one that the owner has taken out.
_WATCHED_SECONDS = 3600.0
_LOOK_SECONDS, _MOST_RETURNS = 5.0, 5


class _Watch(msgspec.Struct):
    job: int
    # Empty once the job has been resumed.
    cells: list[BlockPos]
    until: float
    returns: int = 0


class Vacancies:
    def __init__(self, bot: Bot, queue: JobQueue, store: MutableMapping[str, Any]) -> None:
        self._bot, self._queue, self._store = bot, queue, store
        self._watches = {each.job: each for each in stored(store, _KEY, list[_Watch], list[_Watch]())}

    def expect(self, number: int, cells: list[BlockPos]) -> None:
        """That job is ending."""
        before = self._watches.pop(number, None)
        returns = before.returns if before else 0
        if cells and returns < _MOST_RETURNS:
            self._watches[number] = _Watch(number, cells, self._bot.runtime.now + _WATCHED_SECONDS, returns)
        if cells or before:
            self._save()

    async def watch(self) -> None:
        while True:
            await self._bot.sleep(_LOOK_SECONDS)
            for number, watch in list(self._watches.items()):
                self._look_at(number, watch)

    def _look_at(self, number: int, watch: _Watch) -> None:
        record = next((each for each in self._queue.records if each.id == number), None)
        if record is None or self._bot.runtime.now > watch.until or self._is_overtaken(record):
            del self._watches[number]
            self._save()
        elif not record.is_open and watch.cells and self._can_go_back(number, watch.cells):
            watch.cells, watch.returns = [], watch.returns + 1
            self._save()
            self._queue.resume(number)

    def _is_overtaken(self, record: JobRecord) -> bool:
        """A later job there, such as an undo, may have had other plans for the site."""
        later = (each.site for each in self._queue.records if each.id > record.id and each.touches(record))
        return record.is_cancelled or any(
            site and record.site and site.overlap(record.site) for site in later
        )

    def _can_go_back(self, number: int, cells: list[BlockPos]) -> bool:
        bot = self._bot
        is_on_an_errand = bot.lease.holder is not None and self._queue.active is None
        is_in_view = all(map(bot.world.is_loaded, cells)) and not self._queue.why_not_here(number)
        return is_in_view and not is_on_an_errand and len(loiterers(bot.world, cells)) < len(cells)

    def _save(self) -> None:
        self._store[_KEY] = msgspec.to_builtins(list(self._watches.values()))
