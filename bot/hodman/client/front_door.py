"""Runs `on_join`: after joining, and whenever a network has put the bot back in a lobby."""

from __future__ import annotations

import logging
import math
from collections import deque
from collections.abc import Callable, Sequence

from hodman.body.context import Context
from hodman.chat.outbox import Outbox
from hodman.client import door_signs
from hodman.client.retry import STEADY_SECONDS, may_retry, retry_delay
from hodman.config.passwords import Passwords, name_of, takes_a_password
from hodman.runtime import Fiber, Scope
from hodman_protocol.connection.ending import Ending, EndingKind, one_line
from hodman_protocol.errors import JoinError
from hodman_protocol.messages import JoinGame, Respawn, SystemChat
from hodman_protocol.text import plain_text

log = logging.getLogger(__name__)

# Plugins greet a player, and act on a password, a moment late.
_SETTLE_SECONDS = 1.0
# As long as a network's proxy waits for one of its servers.
_ANSWER_SECONDS = 5.0
# A move within this time of a command may be that command's doing.
_LATE_SECONDS = 15.0
# Login plugins ban an address for more.
_MOST_FAILED_LOGINS = 3
_LINES_KEPT = 64
_ON_MY_WAY = "I am running the commands of on_join."


class FrontDoor:
    """A move is a switch of servers, or a respawn into a world of another seed. A portal is neither."""

    def __init__(
        self, context: Context, outbox: Outbox, scope: Scope, give_up: Callable[[Exception], None]
    ) -> None:
        self._commands = context.settings.server.on_join
        self.passwords = Passwords(self._commands)
        self._context, self._runtime, self._outbox = context, context.runtime, outbox
        self._scope, self._give_up = scope, give_up
        # Whether its own commands brought the bot to this world, which is then no lobby.
        self.was_led_here = False
        self._task: Fiber[None] | None = None
        self._why = _ON_MY_WAY
        self._heard: deque[tuple[float, str]] = deque(maxlen=_LINES_KEPT)
        self._has_moved = False
        self._moved_at = self._asked_until = self._commanded_at = self._through_at = -math.inf
        # Hashed seeds: of this world, of the one that the commands lead to, and of those they led out of.
        self._seed: int | None = None
        self._goal: int | None = None
        self._lobbies: set[int | None] = set()
        self._tries = self._failed_logins = 0
        context.on_message(JoinGame, lambda join: self._note_move(join.dimension.hashed_seed))
        context.on_message(Respawn, self._note_respawn)
        context.on_message(SystemChat, self._hear)

    @property
    def waiting_for(self) -> str | None:
        """Why the bot is not yet where it may work."""
        if not self._commands:
            return None
        return self.passwords.hide(self._why) or (_ON_MY_WAY if self._has_moved else None)

    def approach(self) -> None:
        """A new connection is about to be made."""
        self._why, self._has_moved, self._tries = _ON_MY_WAY, False, 0
        if self._commands:
            self._task = self._scope.spawn(self._stay_inside(), on_error=self._give_up)

    def why_give_up(self, ending: Ending) -> str | None:
        """Note how a connection ended. Gives the last words if logging in has now failed too often."""
        if self._task is not None:
            self._task.cancel()
        if door_signs.is_for_not_logging_in(ending):
            return self._count_failed_login(ending.text)
        if self.waiting_for is None and ending.kind is not EndingKind.REFUSED:
            self._failed_logins = 0
        return None

    async def run_for_owner(self, command: str) -> list[str]:
        """Gives the server's answer. If the command moves the bot, it stays where that leads."""
        self.passwords.note(command)
        sent_at = self._runtime.now
        self._outbox.command(command)
        self._asked_until = sent_at + (_LATE_SECONDS if name_of(command) == "/server" else _ANSWER_SECONDS)
        await self._runtime.until(lambda: not self._outbox.queued_commands, _ANSWER_SECONDS)
        await self._runtime.sleep(_SETTLE_SECONDS)
        # The game's echo of a command that it cannot read may hold just the end of a password.
        return [self.passwords.hide(line) for line in self._heard_since(sent_at) if "<--[HERE]" not in line]

    async def _stay_inside(self) -> None:
        await self._runtime.until(lambda: self._has_moved, math.inf)
        await self._settle()
        await self._go_in(self._commands, is_displaced=False)
        while True:
            await self._runtime.until(lambda: self._has_moved, math.inf)
            if self._context.me.driven or self._moved_at < self._asked_until:
                self._has_moved, self._why, self._asked_until = False, "", -math.inf
            else:
                await self._go_back()

    async def _go_back(self) -> None:
        self._why = _ON_MY_WAY
        is_late = self._moved_at - self._commanded_at < _LATE_SECONDS
        since = self._moved_at - _SETTLE_SECONDS
        await self._settle()
        kick = door_signs.kick(self._heard_since(since))
        if kick and not kick.may_reconnect:
            return self._stay_out(f"I was kicked to the lobby ({kick.text})")
        if kick and door_signs.is_for_not_logging_in(kick):
            self._fail_login(kick.text)
        else:
            self._failed_logins = 0
        if is_late:
            # The commands may only now have taken effect.
            self._goal = None
        if self._runtime.now - self._through_at > STEADY_SECONDS:
            self._tries = 0
        log.info("The server moved me, so I run on_join again.")
        if self._tries > 1:
            # Thrown back time after time. Only logging in cannot wait.
            await self._run([each for each in self._commands if takes_a_password(each)])
            if await self._wait_to_retry("the server keeps sending me back"):
                return None
        self._tries += 1
        return await self._go_in(self._commands, is_displaced=True)

    async def _go_in(self, commands: Sequence[str], *, is_displaced: bool) -> None:
        """Ends once the bot is through, is turned away for good, or is moved by someone else."""
        onward = [each for each in self._commands if not takes_a_password(each)]
        while True:
            was_led_on, lines = await self._run(commands)
            refusal = door_signs.refusal(lines)
            if wrong := door_signs.wrong_password(lines):
                self._fail_login(wrong)
                why, commands = wrong, self._commands
            elif refusal and not may_retry(refusal, self._tries):
                return self._stay_out(f"I am not let out of the lobby ({refusal.text})", refusal.advice)
            elif refusal:
                why, commands = refusal.text, onward
            elif (
                onward
                and not was_led_on
                and not door_signs.is_already_there(lines)
                and (self._goal not in (None, self._seed) or (is_displaced and self._seed in self._lobbies))
            ):
                why, commands = "this seems to be a lobby", onward
            else:
                self.was_led_here = was_led_on or door_signs.is_already_there(lines)
                self._why, self._goal, self._through_at = "", self._seed, self._runtime.now
                return None
            if await self._wait_to_retry(why):
                return None

    async def _run(self, commands: Sequence[str]) -> tuple[bool, list[str]]:
        """Whether a command other than a login moved the bot, and the answers since it last moved."""
        was_led_on, lines = False, list[str]()
        for command in commands:
            if self._has_moved or self._moved_at >= self._commanded_at:
                await self._settle()
            log.info("Running %s", name_of(command))
            seed = self._seed
            lines += await self._send(command)
            if self._has_moved:
                await self._runtime.until(lambda: self._context.me.in_world, math.inf)
                self._has_moved, lines = False, []
                if not takes_a_password(command):
                    was_led_on = True
                    self._lobbies.add(seed)
            elif door_signs.wrong_password(lines) or door_signs.refusal(lines):
                break
        return was_led_on, lines

    async def _send(self, command: str) -> list[str]:
        runtime, queued_at = self._runtime, self._runtime.now
        self._outbox.command(command)
        await runtime.until(lambda: not self._outbox.queued_commands, math.inf)
        sent_at = self._commanded_at = runtime.now

        def is_answered() -> bool:
            lines = self._heard_since(queued_at)
            if takes_a_password(command):
                return bool(lines) and runtime.now - sent_at > _SETTLE_SECONDS
            return door_signs.is_already_there(lines) or door_signs.refusal(lines) is not None

        await runtime.until(lambda: self._has_moved or is_answered(), _ANSWER_SECONDS)
        # A switch of servers may spend a while on registries and resource packs.
        await runtime.until(lambda: self._has_moved or self._context.me.in_world, math.inf)
        return self._heard_since(queued_at)

    async def _settle(self) -> None:
        """Wait until the bot has stood in one world for a moment."""
        now, me = self._runtime.clock.seconds, self._context.me
        await self._runtime.until(lambda: me.in_world and now() - self._moved_at > _SETTLE_SECONDS, math.inf)
        self._has_moved = False

    async def _wait_to_retry(self, why: str) -> bool:
        """True if the bot was moved meanwhile."""
        delay = retry_delay(self._tries, self._runtime.random)
        self._tries += 1
        self._why = f"on_join has not got me in ({why.rstrip('.')})."
        log.warning("Not in yet: %s. Running on_join again in %.0f s.", why.rstrip(".!"), delay)
        return await self._runtime.until(lambda: self._has_moved, delay)

    def _stay_out(self, why: str, advice: str = "") -> None:
        advice = advice or "Once that is settled, send me back with: cmd server <name>"
        self._why = f"{why}, so I stay here. {advice}"
        log.warning("%s", self._why)

    def _fail_login(self, said: str) -> None:
        if last_words := self._count_failed_login(said):
            raise JoinError(last_words)

    def _count_failed_login(self, said: str) -> str | None:
        self._failed_logins += 1
        if self._failed_logins < _MOST_FAILED_LOGINS:
            return None
        remedy = (
            "Check the password in on_join, under [server] in hodman.toml."
            if any(map(takes_a_password, self._commands))
            else "Put the command that logs in under [server] in hodman.toml, as on_join."
        )
        said = self.passwords.hide(said)
        return f"I failed to log in {_MOST_FAILED_LOGINS} times running. The server says: {said} {remedy}"

    def _note_move(self, seed: int) -> None:
        self._has_moved, self._moved_at, self._seed = True, self._runtime.now, seed
        self.was_led_here = False

    def _note_respawn(self, respawn: Respawn) -> None:
        if respawn.dimension.hashed_seed != self._seed:
            self._note_move(respawn.dimension.hashed_seed)

    def _hear(self, chat: SystemChat) -> None:
        if not chat.action_bar:
            line = plain_text(chat.content)
            self._heard.append((self._runtime.now, one_line(line)))

    def _heard_since(self, moment: float) -> list[str]:
        return [line for heard_at, line in self._heard if heard_at >= moment]
