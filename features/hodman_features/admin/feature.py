"""The commands that concern the bot itself."""

import itertools
import math
import re
import textwrap

from hodman import Caller, CommandError, Feature, Role, Spawned, Text, command, on
from hodman.chat import PLAYER_NAME
from hodman.config import KEYS, Key, Settings, name_of
from hodman.storage import stored
from hodman_features.builder import BuildOptions
from hodman_protocol.errors import HodmanError
from hodman_protocol.identity import offline_uuid
from hodman_protocol.wording import quoted, suggestion

_EVERYDAY = {key.name: key for key in KEYS.values() if key.is_everyday}
_BLOCK_KEYS = ("scaffold", "support", "foundation")
# For the player list and the command tree to arrive.
_SETTLE_SECONDS = 1.0
# The spam limit may hold the goodbye back.
_GOODBYE_SECONDS = 3.0
_HELP_LINE = 200


class Admin(Feature):
    _has_greeted = False

    def start(self) -> None:
        chat = self.bot.settings.chat
        chat.share = stored(self.store, "share", bool, chat.share)

    @on(Spawned)
    async def greet(self, spawned: Spawned) -> None:
        me, chat = self.bot.me, self.bot.chat
        self.log.info("%s is in %s at %s.", me.name, spawned.dimension, spawned.position.block)
        if self._has_greeted:
            return
        self._has_greeted = True
        if me.uuid == offline_uuid(me.name):
            self.log.warning(
                "This server is in offline mode, where names prove nothing: anyone can join as an owner."
            )
        # A login plugin would swallow the whisper.
        await self.bot.runtime.until(lambda: self.bot.front_door.waiting_for is None, math.inf)
        await self.bot.sleep(_SETTLE_SECONDS)
        standing = f"{me.game_mode.name.lower()}, {'op' if me.op_level else 'not op'}"
        obeyed = (
            "everyone"
            if self.bot.settings.chat.share
            else ", ".join((*chat.roster.owners, *chat.roster.trusted))
        )
        online = {name.lower(): name for name in self.bot.world.players.values()}
        for owner in chat.roster.owners:
            if owner.lower() in online and chat.can_whisper:
                greeting = f"{me.name} here: {standing}. I obey {obeyed}. Try: list, load <name>, help"
                chat.whisper(online[owner.lower()], greeting)

    @command(role=Role.FRIEND)
    def help(self, caller: Caller, command: Text | None = None) -> list[str]:
        """List the commands, or explain one."""
        allowed = [each for each in self.bot.chat.dispatcher.commands if each.role <= caller.role]
        if command is None:
            groups = itertools.groupby(allowed, lambda each: each.source)
            listed = [
                f"{source}: {', '.join(dict.fromkeys(each.name.split()[0] for each in group))}"
                for source, group in groups
            ]
            return [
                "To build: list, load <name>, here, check, build. To halt: stop. For details: help <command>",
                *textwrap.wrap("; ".join(listed), _HELP_LINE),
            ]
        wanted = command.lower().removeprefix(self.bot.settings.chat.prefix)
        found = [each for each in allowed if wanted in (each.name, each.name.split()[0], *each.aliases)]
        if not found:
            near = suggestion(wanted, [each.name for each in allowed])
            raise CommandError(f"You have no command {quoted(command)}.{near}")
        return [f"{each.usage}: {each.summary}" for each in found]

    @command(role=Role.FRIEND)
    def more(self, caller: Caller) -> list[str]:
        """Show the rest of the last long reply."""
        return self.bot.chat.dispatcher.take_unread(caller) or ["That was all."]

    @command("set")
    def set_(self, key: str | None = None, value: Text | None = None) -> str:
        """Change an everyday setting and remember it. Alone, show them."""
        if key is None:
            return ", ".join(map(self._describe, _EVERYDAY.values()))
        setting = _EVERYDAY.get(key.lower().rpartition(".")[2])
        if setting is None:
            near = suggestion(key, _EVERYDAY) or f" The keys are {', '.join(_EVERYDAY)}."
            raise CommandError(f"I can't set {quoted(key)}.{near}")
        if value is None:
            choices = f" It can be {setting.allowed}." if setting.choices else ""
            return f"{self._describe(setting)}. {setting.description}{choices}"
        parsed = self._parse(setting, value)
        setting.set(self.bot.settings, parsed)
        try:
            if self.bot.config_file is not None:
                self.bot.config_file.remember(setting, parsed)
        except HodmanError as error:
            self.log.warning("%s", error)
            return f"Set {self._describe(setting)}, but only until I stop: my terminal says why."
        asks = (
            " Before breaking anything I say how many blocks, and ask."
            if parsed in ("tight", "clear")
            else ""
        )
        return f"Set {self._describe(setting)}.{asks}"

    @command
    async def cmd(self, text: Text) -> list[str]:
        """Run one server command as me, and show the server's answer."""
        if not self.bot.me.in_world:
            raise CommandError("I am not in a world at the moment.")
        answer = await self.bot.front_door.run_for_owner(text)
        return [f"Sent {name_of(text)}.", *(f"The server says: {line}" for line in answer if line)]

    @command
    def trust_add(self, player: str) -> str:
        """Let a player place, build and pause. They can never make me break anything."""
        if not re.fullmatch(PLAYER_NAME, player):
            raise CommandError(f"{quoted(player)} is not a player's name.")
        self.bot.chat.trust(player)
        if player.lower() in map(str.lower, self.bot.chat.roster.owners):
            return f"{player} is an owner, and stays one."
        return f"{player} may place, build and pause, but not clear, undo or change trust."

    @command
    def trust_remove(self, player: str) -> str:
        """Stop obeying a trusted player, and forget which account has their name."""
        roster = self.bot.chat.roster
        if not roster.distrust(player):
            raise CommandError(f"{quoted(player)} is not trusted.{suggestion(player, roster.trusted)}")
        if roster.lists(player):
            return f"{player} is an owner, and stays one. The next account with that name counts as theirs."
        if self.bot.settings.chat.share:
            return f"{player} is off the list, but I obey everyone until you say: share off"
        return f"{player} is no longer trusted."

    @command
    def trust_list(self) -> str:
        """Show whom I obey."""
        roster = self.bot.chat.roster
        trusted = "everyone" if self.bot.settings.chat.share else ", ".join(roster.trusted) or "nobody"
        return f"Owners: {', '.join(roster.owners) or 'nobody'}. Trusted: {trusted}."

    @command
    def share(self, shared: bool) -> str:
        """Give everyone on this server a trusted player's rights, or take them back."""
        self.store["share"] = self.bot.settings.chat.share = shared
        return "Everyone may place, build and pause." if shared else "I obey owners and trusted players only."

    @command
    def pair(self, caller: Caller, code: str | None = None) -> str:
        """Teach me this server's chat format, with the code that my terminal shows."""
        if caller.is_player:
            return "No need: I can already tell who you are."
        code, prefix = self.bot.chat.hearing.pairing_code, self.bot.settings.chat.prefix
        return f"In the game, whisper `pair {code}` to me, or say `{prefix}pair {code}` in chat."

    @command(urgent=True)
    async def quit(self, caller: Caller) -> None:
        """Leave the server and stop. A job is kept for next time."""
        caller.reply("Logging off.", urgent=True)
        outbox = self.bot.chat.outbox
        await self.bot.runtime.until(lambda: not outbox.queued_replies, _GOODBYE_SECONDS)
        self.bot.runtime.clock.callLater(0, self.bot.stop)

    def _describe(self, key: Key) -> str:
        value = key.get(self.bot.settings)
        return f"{key.name} {('on' if value else 'off') if isinstance(value, bool) else value or 'none'}"

    def _parse(self, key: Key, text: str) -> object:
        value = key.parse(text)
        if key.name in _BLOCK_KEYS and value:
            registry = self.bot.world.registry
            value = registry.block_named(value).name
            key.set(trial := Settings(), value)
            BuildOptions.from_settings(trial.build, registry, wait=None)
        return value
