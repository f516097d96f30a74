"""The two ways that a player's account can show a particle."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Protocol

from hodman import Bot
from hodman.chat import PLAYER_NAME
from hodman_features.render.budget import within_budget
from hodman_features.render.renderable import Particle, Stroke
from hodman_protocol.geometry import Vec3
from hodman_protocol.messages import Message, Particles

# About how long dust lasts at scale 1. The game draws each lifetime from 8 to 40 ticks, mostly the shorter.
DUST_TICKS = 16

# Each /particle is a line in the server's log, and in operators' chat.
OPERATOR_COMMANDS_A_TICK = 2.0
# Without the operator's exemption it is chat, of which one line a second is safe.
PERMITTED_COMMANDS_A_TICK = 0.04


class Screen(Protocol):
    """A game that is connected through hodman, so that packets can be added for it."""

    @property
    def name(self) -> str: ...

    @property
    def position(self) -> Vec3 | None: ...

    @property
    def dimension(self) -> str: ...

    def send(self, message: Message) -> None: ...


class ScreenSink:
    # Small enough to tell a stair from a block.
    dust_scale = 1.25

    def __init__(self, screen: Screen, bot: Bot) -> None:
        self.screen = screen
        self._bot = bot

    @property
    def rate(self) -> float:
        """Particles a tick."""
        return self._bot.settings.effects.particles / (DUST_TICKS * self.dust_scale)

    def show(self, strokes: Sequence[Stroke]) -> None:
        for stroke in within_budget(strokes, int(self.rate), self._bot.runtime.tick):
            name, colour, scale = stroke.particle.name, stroke.particle.colour, stroke.particle.scale
            for point in stroke.points.tolist():
                self.screen.send(Particles(name, Vec3(*point), colour, scale))


class CommandSink:
    """One for all viewers, as they share the bot's commands."""

    # Larger dust lasts longer, so that few commands keep more of it in the air.
    dust_scale = 2.5

    def __init__(self, bot: Bot, before_use: Callable[[], None]) -> None:
        self._bot = bot
        self._before_use = before_use
        self._used_at = 0
        self._turn = 0

    @property
    def is_usable(self) -> bool:
        return self._bot.settings.effects.commands and self._bot.chat.has_command("particle")

    @property
    def rate(self) -> float:
        return OPERATOR_COMMANDS_A_TICK if self._bot.me.op_level else PERMITTED_COMMANDS_A_TICK

    def show(self, strokes: Sequence[Stroke]) -> None:
        bot, outbox = self._bot, self._bot.chat.outbox
        # Other commands, and replies that share the spam limit, come first.
        is_busy = outbox.queued_commands > self.rate or (outbox.queued_replies and not bot.me.op_level)
        allowance = int(min((bot.runtime.tick - self._used_at) * self.rate, max(self.rate, 1)))
        named = [stroke for stroke in strokes if re.fullmatch(PLAYER_NAME, stroke.viewer.name)]
        if is_busy or not (allowance and named and self.is_usable):
            return
        self._before_use()
        self._used_at, self._turn = bot.runtime.tick, self._turn + allowance
        for stroke in within_budget(named, allowance, self._turn):
            kind = self._describe(stroke.particle)
            for x, y, z in stroke.points.tolist():
                bot.chat.command(
                    f"particle {kind} {x:.2f} {y:.2f} {z:.2f} 0 0 0 0 1 force {stroke.viewer.name}"
                )

    def _describe(self, particle: Particle) -> str:
        if particle.name != "dust":
            return f"minecraft:{particle.name}"
        colour = [f"{channel / 255:.2f}" for channel in (particle.colour & 0xFFFFFF).to_bytes(3, "big")]
        if self._bot.context.quirks.particle_options_are_snbt:
            return f"minecraft:dust{{color:[{','.join(colour)}],scale:{particle.scale:.2f}}}"
        return f"minecraft:dust {' '.join(colour)} {particle.scale:.2f}"
