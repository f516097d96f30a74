"""Building a schematic."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from hodman import BlockPos, BlockState, Box, NeedItems
from hodman.jobs import JobRun
from hodman_features.builder import Build, Obstacles, foundation_named, supply_for
from hodman_features.jobs.builds import Builds
from hodman_features.jobs.kinds.base import BuilderJob
from hodman_features.jobs.selection import Selection
from hodman_features.jobs.wording import closing_line


class BuildJob(BuilderJob):
    kind = "build"

    selection: Selection
    # Whether it may break the blocks that an owner agreed to.
    clears: bool = False
    by_command: bool = False
    # As they were set when it was asked for.
    tight: bool = False
    foundation: str = ""
    # The earthworks that came before it in the queue, and whose fill the owner agreed to have dug.
    after: tuple[int, ...] = ()

    @property
    def title(self) -> str:
        return self.selection.name

    @property
    def site(self) -> Box | None:
        return self.selection.box

    @property
    def may_break(self) -> bool:
        """Whether it rests on an owner's word that something may be broken."""
        return self.clears or bool(self.selection.allowed)

    @property
    def needs_owner(self) -> bool:
        return self.may_break or self.by_command

    @property
    def resumes_unasked(self) -> bool:
        return not self.by_command

    @property
    def leaves_landmarks(self) -> bool:
        return not self.by_command

    async def plan(self, run: JobRun, builds: Builds) -> Build:
        foundation = foundation_named(self.foundation, run.bot.world.registry)
        options = replace(builds.options(self.selection), foundation=foundation)
        # The setting may have changed since. Only what an owner agreed to is ever broken.
        if self.clears:
            obstacles = Obstacles.TIGHT if self.tight else Obstacles.CLEAR
            options = replace(options, obstacles=obstacles, only=self._agreed(run, builds))
        else:
            options = replace(options, obstacles=Obstacles.AROUND)
        site = await builds.selections.site(self.selection)
        build = Build(run.bot, site, options, run.ledger, supply=supply_for(run.bot))
        if self.clears or foundation:
            await build.prepare()
        return build

    def _agreed(self, run: JobRun, builds: Builds) -> Mapping[BlockPos, BlockState]:
        fill = {
            cell: block
            for number in self.after
            for cell, block in (builds.left_by(number, self.site) if self.site else {}).items()
            if not block.is_air
        }
        agreed = builds.agreed_for(run)
        return {**agreed, **fill} if fill else agreed

    async def finish(self, build: Build) -> str:
        return closing_line(await (build.override() if self.by_command else build.run()))

    def advice(self, run: JobRun, builds: Builds, wait: NeedItems) -> str:
        loaded, most_needed = builds.selections.current, max(wait.items, key=lambda item: wait.items[item])
        first = "" if loaded and loaded.stands_as(self.selection) else f"resume {run.id}, then "
        return f"Fill any linked chest, or say: {first}skip {most_needed}"
