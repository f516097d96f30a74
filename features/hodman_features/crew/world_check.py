"""Whether a bot is in the job's world. A network's lobby can have its dimension, its seed and its ground."""

from __future__ import annotations

import math
from contextlib import suppress

from hodman import BlockPos, Bot, NoPath, Priority
from hodman.jobs import why_another_world
from hodman.runtime import LeaseLost
from hodman_features.builder import Status
from hodman_features.crew.member import Member
from hodman_features.crew.state import CrewState

_MOST_MARKS, _FEWEST_MARKS = 32, 4
# Servers show a player to those within 48 blocks, or more.
_IN_SIGHT = 20
_LOOK_AGAIN_SECONDS = 2.0


class CrewWorldCheck:
    """A bot is let in once it sees one of the crew who is there, or blocks that the crew has placed."""

    def __init__(self, state: CrewState[Member], leader: Bot) -> None:
        self._state, self._leader = state, leader
        self._world = leader.world.dimension.name, leader.world.dimension.hashed_seed
        self._clicked: set[BlockPos] = set()

    def note_clicks(self) -> None:
        if len(self._clicked) < _MOST_MARKS and not self._state.build_state.order.clearing:
            self._clicked.update(
                filter(self._state.build_state.blueprint.wants_block, self._state.sent.cells())
            )

    def why_not_here(self, member: Member) -> str | None:
        if why := why_another_world(member.bot, *self._world):
            return why
        member.is_vouched = member.is_vouched or (member.bot.me.in_world and self._has_proof(member))
        if not member.is_vouched:
            return "I see neither the crew nor its work, so this may be a lobby"
        is_creative = member.bot.me.is_creative
        if self._state.foreman.is_here and is_creative != self._state.foreman.bot.me.is_creative:
            return f"I am {'' if is_creative else 'not '}in creative mode, unlike the rest"
        return None

    async def seek_the_others(self, member: Member) -> None:
        """For ever. It only walks or flies, which does no harm in a lobby."""
        bot = member.bot
        while True:
            await bot.sleep(_LOOK_AGAIN_SECONDS)
            if not bot.me.in_world or member.is_vouched or why_another_world(bot, *self._world):
                continue
            target = next((mate.bot.me.position.block for mate in self._here()), None) or min(
                self._marks(), default=None
            )
            if target and math.dist(target, bot.me.position) > _IN_SIGHT and self._sees_marks(bot) is None:
                with suppress(NoPath, LeaseLost):
                    async with bot.control(Priority.JOB) as body:
                        await body.walk_to(target, within=_IN_SIGHT - 2)

    def _has_proof(self, member: Member) -> bool:
        bot, here = member.bot, self._here()
        if any(bot.world.entity_with(mate.bot.me.uuid) for mate in here) or self._sees_marks(bot):
            return True
        # With nothing to judge by, the leader is where the job is.
        return bot is self._leader and not here and len(self._marks()) < _FEWEST_MARKS

    def _here(self) -> list[Member]:
        return [each for each in self._state.members if each.is_here]

    def _marks(self) -> list[BlockPos]:
        build_state = self._state.build_state
        return [
            cell
            for cell in self._clicked
            if build_state.placements(cell) and build_state.survey.status_at(cell) == Status.RIGHT
        ]

    def _sees_marks(self, bot: Bot) -> bool | None:
        """None if too few of them are in view."""
        site = self._state.build_state.site
        pairs = ((bot.world.block_at(cell), site.block_at(cell)) for cell in self._marks())
        same = [found.name == wanted.name for found, wanted in pairs if found and wanted]
        return 2 * sum(same) > len(same) if len(same) >= _FEWEST_MARKS else None
