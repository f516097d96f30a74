"""`show` and `hide`, and all else that is drawn for a job."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from hodman import BlockPos, Box, Caller, CommandError, Feature, LeftWorld, NoPath, Role, command, on
from hodman_features.holograms.clouds import GREEN, RED, PointCloud, Quality, Streaks, box_outline
from hodman_features.holograms.notices import Notices
from hodman_features.holograms.projector import Picture, Projector, View
from hodman_features.holograms.signboard import CommandBoard, ScreenBoards
from hodman_features.jobs import JobChanged, Jobs, JobState, Selection
from hodman_features.multiblock import MultiblockChanged, MultiblockFormed
from hodman_features.render import CommandSink, Effects
from hodman_protocol.wording import counted

# How long commands keep a hologram up for someone who has stopped moving it, while nothing is being built.
BY_COMMAND_SECONDS = 60.0
OUTLINE_SECONDS = 4.0
_KEY = "hologram"
_UPKEEP_SECONDS = 0.5


class Holograms(Feature):
    """Whoever is on the proxy or the relay sees a placed build unasked. Commands are spent only on `show`."""

    def start(self) -> None:
        jobs, effects = self.bot.feature(Jobs), self.bot.feature(Effects)
        if jobs is None or effects is None:
            raise LookupError("it needs the features jobs and effects")
        self._jobs, self._effects = jobs, effects
        self._projector = Projector(self.bot, self.scope, jobs)
        self._screen_boards, self._command_board = ScreenBoards(), CommandBoard(self.bot, self.store)
        self._view = View()
        self._notices = Notices(self.bot, jobs)
        # `hide` also takes away the text of a job that is not under way, until something changes.
        self._is_dismissed = False
        self._selection = jobs.selections.current
        self._is_hidden = jobs.state is JobState.DONE
        # What the end of a job put away comes back when it is moved. What `hide` did, does not.
        self._stays_hidden = False
        self._is_job_open = False
        # Until when commands draw it for each player who asked.
        self._asked: dict[str, float] = {}
        self._audience: set[str] = set()
        self._drawn: tuple[Selection, View] | None = None
        self._streaks = Streaks(self.bot.me.name)
        self.scope.on_close(self.bot.world.watch(self._streak_to))
        self.spawn(self._keep_up())

    def stop(self) -> None:
        self._screen_boards.show(self._effects.screens, None)
        self._command_board.remove_now()

    @command(role=Role.FRIEND)
    async def show(
        self,
        caller: Caller,
        what: Literal["outline", "layer", "errors", "corners"] | None = None,
        layer: int | None = None,
    ) -> str:
        """Draw the build in particles: whole, its outline, a layer or its errors. Or walk its corners."""
        selection = self._jobs.selections.placed()
        assert selection.box is not None
        if what == "corners":
            return await self._walk_corners(caller, selection.box)
        height = selection.size[1]
        if layer not in (range(1, height + 1) if what == "layer" else [None]):
            raise CommandError(f"Say: show layer <n>, with n from 1 to {height}")
        names = self._onlookers(caller)
        sink = next((sink for name in names if (sink := self._effects.sink_for(name))), None)
        if sink is None:
            corners = "; ".join(map(str, _corners(selection.box)))
            why = (
                self._effects.why_no_particles() if names else "No particles: no owner is online to see them."
            )
            return (
                f"{why}\nIts corners are {corners}, and it reaches up to y "
                f"{selection.box.high.y}. To have me walk them, say: show corners"
            )
        self._view, self._jobs.is_previewing = View(what or "whole", layer or 0), True
        self._is_hidden = self._is_dismissed = self._stays_hidden = False
        self._asked |= dict.fromkeys(map(str.lower, names), self.bot.runtime.now + BY_COMMAND_SECONDS)
        self._refresh()
        reply = _describe(await self._projector.picture(Quality.of(sink)), self._view)
        if isinstance(sink, CommandSink):
            reply += f" For you only, for {BY_COMMAND_SECONDS:.0f} s or while I build."
            reply += " I can't see you, so come closer to me." if caller.position is None else ""
        return reply + self._effects.caveat(names[0])

    @command(role=Role.FRIEND)
    def hide(self) -> str:
        """Stop drawing the build."""
        self._put_away()
        self._is_dismissed = self._stays_hidden = True
        return "Hidden."

    @on(JobChanged)
    def _follow(self, change: JobChanged) -> None:
        before, self._selection = self._selection, self._jobs.selections.current
        self._is_dismissed = False
        if self._has_just_ended():
            self._put_away()
        elif self._selection is not None and not (before and before.stands_as(self._selection)):
            if before is None or before.sha256 != self._selection.sha256:
                self._view, self._stays_hidden = View(), False
            self._is_hidden = self._stays_hidden
            self._asked = dict.fromkeys(self._asked, self.bot.runtime.now + BY_COMMAND_SECONDS)
        self._refresh()

    @on(MultiblockChanged)
    async def _outline(self, change: MultiblockChanged) -> None:
        if not change.watchers:
            return
        colour, loop = GREEN if isinstance(change, MultiblockFormed) else RED, self._effects.loop
        outline = box_outline(change.dimension, change.box, colour, self._effects)
        outline.audience = {
            name.lower() for name in (*change.watchers, *(s.name for s in self._effects.screens))
        }
        loop.add(outline)
        await self.bot.sleep(OUTLINE_SECONDS)
        if loop.get(outline.owner, outline.key) is outline:
            loop.remove(outline.owner, outline.key)

    @on(LeftWorld)
    def _start_afresh(self, _event: LeftWorld) -> None:
        self._command_board.forget()

    def _has_just_ended(self) -> bool:
        """The state would not tell, as a finished build that is being shown counts as previewing."""
        job, was_open = self._jobs.current_job, self._is_job_open
        self._is_job_open = job is not None and job.is_open
        return self._jobs.state is JobState.DONE or (was_open and not self._is_job_open)

    def _put_away(self) -> None:
        self._is_hidden, self._jobs.is_previewing = True, False
        self._asked.clear()
        self._refresh()

    def _onlookers(self, caller: Caller) -> list[str]:
        if caller.is_player:
            return [caller.name]
        owners = (name for name in self.bot.chat.roster.owners if self.bot.world.player_named(name))
        return [*(screen.name for screen in self._effects.screens), *owners]

    async def _keep_up(self) -> None:
        while True:
            await self.bot.sleep(_UPKEEP_SECONDS)
            self.bot.runtime.faults.guard(self._refresh)
            self.bot.runtime.faults.guard(self._post_notice)
            self._projector.free_if_unused()

    def _refresh(self) -> None:
        loop, selection, now = self._effects.loop, self._jobs.selections.current, self.bot.runtime.now
        if self._jobs.queue.active is None:
            self._asked = {name: until for name, until in self._asked.items() if until > now}
        screens = {screen.name.lower() for screen in self._effects.screens}
        self._audience.clear()
        self._audience.update(() if self._is_hidden else (*screens, *self._asked))
        self._jobs.is_previewing &= bool(self._audience)
        if screens and loop.get(self.bot.me.name, Streaks.key) is None:
            self._streaks = Streaks(self.bot.me.name)
            loop.add(self._streaks)
        self._streaks.audience = screens
        if selection is None or selection.box is None or not self._audience:
            loop.remove("", _KEY)
            self._drawn = None
        elif self._drawn != (selection, self._view):
            self._drawn = (selection, self._view)
            self._projector.aim(selection, self._view)
            hologram = PointCloud(
                _KEY, selection.dimension, selection.box, self._effects, self._projector.cloud
            )
            hologram.audience = self._audience
            loop.add(hologram)

    def _post_notice(self) -> None:
        job, notice = self._jobs.queue.active, self._notices.current()
        screens = self._effects.screens
        if notice is not None and notice.percent is None and self._is_dismissed:
            notice = None
        self._screen_boards.show(screens, notice)
        # Commands are spent only on a job at work, and someone with a screen would see both twice.
        by_command = replace(notice, detail="") if notice and self._jobs.progress and not screens else None
        is_online = job is not None and job.starter in self.bot.world.players.values()
        self._command_board.show(by_command, job.starter if job and is_online else "")

    def _streak_to(self, position: BlockPos, _before: int, after: int) -> None:
        me = self.bot.me
        if self._streaks.audience and after and self._jobs.queue.active and not me.driven:
            box = self._selection.box if self._selection else None
            if box and position in box and me.eye.distance_to(position.centre) < me.reach + 2:
                self._streaks.targets.append(position.centre)

    async def _walk_corners(self, caller: Caller, box: Box) -> str:
        reached = 0
        async with self.bot.control() as body:
            caller.reply("Watch me: I stop at each corner.")
            for corner in _corners(box):
                with suppress(NoPath):
                    await body.walk_to(corner, within=1)
                    reached += 1
                    await self.bot.sleep(2)
        return (
            "That was all four corners."
            if reached == 4
            else f"I could reach only {reached} of the 4 corners."
        )


def _corners(box: Box) -> list[BlockPos]:
    """At its foot, clockwise from the north-west."""
    low, high = box.low, box.high
    return [low, low._replace(x=high.x), high._replace(y=low.y), low._replace(z=high.z)]


def _describe(picture: Picture, view: View) -> str:
    if view.kind == "errors":
        wrong, missing = picture.red_cells, picture.missing_cells
        return f"Showing {wrong:,} wrong or extra in red, and {missing:,} missing in cyan."
    red = f" Red marks {counted(picture.red_cells, 'block')} in the way." if picture.red_cells else ""
    return f"Showing {f'layer {view.layer}: ' if view.kind == 'layer' else ''}{picture.detail}.{red}"
