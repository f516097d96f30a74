"""What the kinds of job that change blocks get from the feature."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Protocol

from hodman import BlockPos, BlockState, Bot, Box, Feature
from hodman.jobs import JobRun
from hodman_features.builder import Build, BuildOptions
from hodman_features.jobs.selection import Selection
from hodman_features.jobs.selection_store import SelectionStore
from hodman_features.supplies import Supplies


class Helpers(Protocol):
    def take_on(self, build: Build) -> Build: ...

    def describe(self) -> str: ...


class Builds(Feature):
    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self.selections = SelectionStore(bot, self.store, self.selection_changed)
        self.crew: Helpers | None = None
        # That of the job whose turn it is.
        self.at_work: Build | None = None
        self.scope.on_close(self.selections.close)

    def selection_changed(self) -> None:
        """For a subclass."""

    def come_back_to(self, number: int, cells: list[BlockPos]) -> None:
        """For a subclass: that job is ending, and somebody stood in these cells."""

    def left_by(self, number: int, box: Box) -> Mapping[BlockPos, BlockState]:
        """For a subclass: what that job left in each cell of the box that it touched."""
        return {}

    def agreed_for(self, run: JobRun) -> Mapping[BlockPos, BlockState]:
        """What the job may still break."""
        return run.ledger.agreed

    def linked_cells(self) -> frozenset[BlockPos]:
        supplies = self.bot.feature(Supplies)
        return supplies.linked_cells if supplies else frozenset()

    def options(self, selection: Selection | None) -> BuildOptions:
        options = BuildOptions.from_settings(self.bot.settings.build, self.bot.world.registry, wait=None)
        allowed = selection.allowed if selection else frozenset()
        return replace(options, allowed=allowed, protected=self.linked_cells())
