"""`find`, `watch`, `unwatch` and `multiblocks`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import PurePosixPath

from hodman import BlockPos, Bot, Caller, CommandError, HodmanError, Role, Text, command, on
from hodman.chat import CONSOLES
from hodman.runtime import Phase
from hodman.storage import stored
from hodman_features.multiblock import wording
from hodman_features.multiblock.builtin import built_in, other_name
from hodman_features.multiblock.core import MultiblocksCore
from hodman_features.multiblock.definition import Definition
from hodman_features.multiblock.events import MultiblockChanged
from hodman_features.multiblock.folder import Folder
from hodman_features.multiblock.manager import Instance
from hodman_features.multiblock.matches import Match
from hodman_features.multiblock.news import NewsQueue
from hodman_features.schematics import Entry, Library, Limits, read_schematic
from hodman_protocol.wording import counted, quoted, suggestion

_USUAL_RADIUS = 64
_LARGEST_RADIUS = 1024
_MOST_LISTED = 200
_FOUND_IN_ONE_LINE = 2
_PREPARING_SECONDS = 120.0


class Multiblocks(MultiblocksCore):
    """Reach it with `bot.feature(Multiblocks)`."""

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._library = Library.of(bot)
        self._folder = Folder(bot.home.multiblocks)
        self._watches: dict[str, list[str]] = stored(self.store, "watches", dict[str, list[str]], {})
        # The file of each watched schematic.
        self._schematics: dict[str, str] = stored(self.store, "schematics", dict[str, str], {})
        self._news: dict[str, NewsQueue] = {}
        self._read_folder()

    def start(self) -> None:
        super().start()
        self.scope.on_close(self.bot.runtime.every_tick(Phase.TASKS, self._send_news))
        for name, file in self._schematics.items():
            self.spawn(self._restore(name, file))
        for name, problem in self._folder.problems.items():
            self._give_up(name, problem)

    def watchers(self, name: str) -> tuple[str, ...]:
        """The owners who are told when it forms or breaks."""
        roster = self.bot.chat.roster
        return tuple(
            player
            for player in self._watches.get(name, ())
            if player in CONSOLES or roster.role_of(player, roster.pinned(player)) is Role.OWNER
        )

    @command("find")
    async def _find(self, caller: Caller, name: Text) -> list[str]:
        """List a multiblock or schematic nearby, and what near misses lack. A radius may follow the name."""
        self._read_folder()
        first, _, last = name.rpartition(" ")
        radius = _USUAL_RADIUS
        if first and last.removeprefix("-").isdecimal() and name.lower() not in self._definitions:
            name, radius = first, int(last)
        if not 0 < radius <= _LARGEST_RADIUS:
            raise CommandError(f"The radius is 1 to {_LARGEST_RADIUS}.")
        definitions, _ = await self._resolve(name)
        matches = await self.search(*definitions, around=self._centre(caller), radius=radius)
        matches = _best_tiers(matches) if len(definitions) > 1 else matches
        if not matches:
            return [f"No {_title(definitions)} within {radius} blocks, in the chunks that I can see."]
        lines = [wording.describe(each, with_name=len(definitions) > 1) for each in matches[:_MOST_LISTED]]
        heading = f"{counted(len(matches), 'match', 'matches')} for {_title(definitions)}:"
        return [f"{heading} {'; '.join(lines)}."] if len(lines) <= _FOUND_IN_ONE_LINE else [heading, *lines]

    @command("watch")
    async def _watch(self, caller: Caller, name: Text) -> str:
        """Tell you when a multiblock, or a build of a schematic, is completed or damaged."""
        self._read_folder()
        definitions, entry = await self._resolve(name)
        names = [definition.name for definition in definitions]
        if entry is not None:
            self.define(definitions[0])
        try:
            await self._survey(names)
        except HodmanError:
            if entry is not None:
                self._undefine(names[0])
                self._forget_instances(names[0])
            raise
        if entry is not None:
            self._schematics[names[0]] = entry.name
        for each in names:
            self._watches[each] = sorted({*self._watches.get(each, ()), caller.name})
        self._save()
        places = {each.position for name in names for each in self.manager().named(name) if each.formed}
        if not places:
            return f"Watching {_title(definitions)}. I know of none that is complete yet."
        nearest = min(places, key=lambda place: math.dist(place, self._centre(caller)))
        where = f"the nearest at {nearest}" if len(places) > 1 else f"at {nearest}"
        return f"Watching {_title(definitions)}: {len(places)} complete, {where}."

    @command("unwatch")
    def _unwatch(self, caller: Caller, name: Text) -> str:
        """Stop telling you about a multiblock."""
        mine = [each for each, players in self._watches.items() if caller.name in players]
        wanted = _folded(name)
        names = _named(wanted, mine) or [
            each for each in mine if self._schematics.get(each, "").lower() == wanted
        ]
        names = names or [each for each in mine if wanted in each] or _named(other_name(wanted), mine)
        if len({wording.family_of(each) for each in names}) != 1:
            listed = f"You watch: {', '.join(mine)}." if mine else "You watch nothing."
            raise CommandError(f"{quoted(name)} does not name one of your watches. {listed}")
        for each in names:
            self._watches[each].remove(caller.name)
            if not self._watches[each]:
                del self._watches[each]
                if self._schematics.pop(each, None):
                    self._undefine(each)
                    self._forget_instances(each)
        self._save()
        return f"No longer watching {', '.join(names)}."

    @command("multiblocks")
    def _list(self, caller: Caller) -> list[str]:
        """List the multiblocks that I can recognise, and those that I know of in this dimension."""
        self._read_folder()
        names = [f"{name} (watched)" if name in self._watches else name for name in sorted(self._definitions)]
        centre = self._centre(caller)
        known = [each for each in self.manager() if each.has_ever_formed and each.name in self._definitions]
        known.sort(key=lambda e: (e.name not in self._watches, e.formed, math.dist(e.position, centre)))
        whole = sum(each.formed for each in known)
        return [
            f"{whole} complete and {len(known) - whole} damaged here. I recognise: {', '.join(names)}.",
            *(f"Not loaded: {why}" for why in (*self._folder.problems.values(), *self._unusable.values())),
            *map(self._standing, known[:_MOST_LISTED]),
        ]

    @on(MultiblockChanged)
    def _gather(self, event: MultiblockChanged) -> None:
        for player in event.watchers:
            self._news.setdefault(player, NewsQueue()).add(event, self.bot.runtime.now)

    def _send_news(self) -> None:
        for player, queue in self._news.items():
            for line in queue.take_lines(self.bot.runtime.now):
                self.bot.chat.notify(player, line)

    def _standing(self, instance: Instance) -> str:
        if instance.match.unseen or not self.bot.world.is_loaded(instance.position):
            was = "complete" if instance.formed else "damaged"
            return f"{instance.name} at {instance.position} was {was} when I last saw it"
        return wording.describe(instance.match, with_name=True)

    def _centre(self, caller: Caller) -> BlockPos:
        return (caller.position or self.bot.me.position).block

    def _read_folder(self) -> None:
        before = self._folder.definitions
        self._folder.refresh()
        # A file that is spoilt while it is being edited leaves its last good version at work.
        for name in before.keys() & self._folder.problems.keys():
            self._folder.definitions.setdefault(name, before[name])
        for name in before.keys() - self._folder.definitions.keys():
            self._undefine(name)
            for original in (each for each in built_in() if each.name == name):
                self.define(original)
        for name, definition in self._folder.definitions.items():
            if definition is not before.get(name):
                self.define(definition)

    async def _resolve(self, text: str) -> tuple[list[Definition], Entry | None]:
        """A multiblock, all the tiers of one, or else a schematic with its file."""
        wanted = _folded(text).removesuffix(".json")
        if definitions := self._defined_as(wanted):
            return definitions, None
        files = await self.bot.runtime.in_thread(self._library.entries)
        if any(wanted in _folded(entry.name) for entry in files):
            entry = await self.bot.runtime.in_thread(self._library.find, text)
            name = _folded(entry.name.rpartition(".")[0])
            if name in self._schematics and name in self._definitions:
                return [self._definitions[name]], None
            name = _folded(entry.name) if name in self._definitions else name
            return [await self._from_file(name, entry)], entry
        if other := other_name(wanted):
            return self._defined_as(other), None
        families = sorted({wording.family_of(name) for name in self._definitions if wanted in name})
        if len(families) == 1:
            return self._defined_as(families[0]), None
        near = (
            f" Did you mean {' or '.join(families[:4])}?"
            if families
            else suggestion(wanted, sorted(set(map(wording.family_of, self._definitions))))
        )
        raise CommandError(f"I know no multiblock or schematic {quoted(text)}.{near or ' Say: multiblocks'}")

    def _defined_as(self, name: str) -> list[Definition]:
        if problem := self._folder.problems.get(name):
            raise CommandError(problem)
        return [self._definitions[each] for each in _named(name, list(self._definitions))]

    async def _from_file(self, name: str, entry: Entry) -> Definition:
        limits = Limits.from_settings(self.bot.settings.schematics)
        return await self.bot.runtime.in_thread(
            lambda: Definition.from_schematic(read_schematic(entry.path, limits=limits), name=name)
        )

    async def _restore(self, name: str, file: str) -> None:
        try:
            entry = await self.bot.runtime.in_thread(self._library.find, file)
            # It may have moved to another folder, but a file that only has a like name is another build.
            if PurePosixPath(entry.name.lower()).name != PurePosixPath(file.lower()).name:
                raise CommandError(f"I no longer have {file}.")
            self.define(await self._from_file(name, entry))
        except HodmanError as error:
            self._give_up(name, str(error))

    def _give_up(self, name: str, reason: str) -> None:
        for player in self.watchers(name):
            self.bot.chat.notify(player, f"I cannot watch {name}. {reason}")

    async def _survey(self, names: Sequence[str]) -> None:
        """Take in what already stands, so that it is not news."""
        if self._current() is None:
            return
        await self.bot.runtime.until(
            lambda: all(name in self._matchers or name in self._unusable for name in names),
            _PREPARING_SECONDS,
        )
        for name in self._unusable.keys() & names:
            raise CommandError(self._unusable[name])
        if tracker := self._current():
            await self.bot.runtime.work(
                tracker.survey([self._matchers[n] for n in names if n in self._matchers])
            )
            for name in filter(tracker.is_too_common, names):
                raise CommandError(f"{name} is too common here to watch: it fits in thousands of places.")

    def _save(self) -> None:
        with self.bot.database.transaction():
            self.store["watches"], self.store["schematics"] = self._watches, self._schematics


def _folded(text: str) -> str:
    return " ".join(text.lower().split()).strip("\"'").removeprefix("minecraft:")


def _named(wanted: str, names: Sequence[str]) -> list[str]:
    for spelling in (wanted, wanted.replace(" ", "_")):
        if found := [name for name in names if name == spelling] or [
            name for name in names if wording.family_of(name) == spelling
        ]:
            return sorted(found)
    return []


def _title(definitions: Sequence[Definition]) -> str:
    return wording.family_of(definitions[0].name) if len(definitions) > 1 else definitions[0].name


def _best_tiers(matches: Sequence[Match]) -> list[Match]:
    """At each place, the largest tier that is complete and the smallest that is not."""
    best: dict[tuple[BlockPos, bool], Match] = {}
    for match in matches:
        key, choose = (match.position, match.complete), max if match.complete else min
        best[key] = choose(best.get(key, match), match, key=lambda each: each.box.volume)
    return list(best.values())
