"""What the bot had before a job is its own. That is written down, as a restart would lose track."""

from __future__ import annotations

from collections import Counter
from typing import TypedDict

from hodman import ItemStack
from hodman.inventory import is_ordinary, usable
from hodman.storage import stored
from hodman_features.builder.run.workplace import Workplace
from hodman_features.supplies import Stores

_DIGGING_TOOLS = ("axe", "_shovel", "_hoe", "shears")


class _Note(TypedDict, total=False):
    job: str
    items: dict[str, int]
    special: dict[str, int]


class Belongings:
    def __init__(self, stores: Stores) -> None:
        self._notes, self._bot = stores.notes, stores.bot
        self._key = f"belongings of {stores.bot.me.name}"

    def at_the_start(self, place: Workplace) -> Counter[str]:
        """The ordinary ones, without what the build can use."""
        job = f"{place.site.schematic.sha256} at {place.site.origin}"
        if self._note().get("job") != job:
            carried = usable(self._bot.world.registry, self._bot.inventory.own)
            materials = {item for cost in place.state.blueprint.costs for item in cost}
            self._notes[self._key] = {
                "job": job,
                "items": {item: carried[item] for item in carried.keys() - materials},
                "special": self._special_items(),
            }
        return Counter(self._note().get("items"))

    def special_strays(self) -> list[ItemStack]:
        """Out of a container, on a trip that was cut short. A special tool was more likely given for use."""
        own = self._note().get("special")
        return [
            stack
            for stack in self._bot.inventory.own
            if stack and own is not None and not is_ordinary(stack)
            if stack.name not in own and not stack.name.endswith(_DIGGING_TOOLS)
        ]

    def close(self) -> Counter[str]:
        """The job is over. Gives the special items that the bot has come by since it began."""
        own = self._note().get("special")
        self._notes.pop(self._key, None)
        return Counter() if own is None else self._special_items() - Counter(own)

    def _note(self) -> _Note:
        return stored(self._notes, self._key, _Note, _Note())

    def _special_items(self) -> Counter[str]:
        carried = self._bot.inventory.own
        return Counter(stack.name for stack in carried if stack and not is_ordinary(stack))
