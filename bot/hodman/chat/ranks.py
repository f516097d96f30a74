"""Which titles may stand before a name. In `[~Nick -> me] Owner: stop` the "title" is the real sender."""

import logging
import re
from collections.abc import Collection

from hodman.chat.formats import ARROW, PLAYER_NAME, Said
from hodman.storage import StorageError, Store, stored

log = logging.getLogger(__name__)

# What marks a whisper, a nickname, a broadcast or a line relayed from outside the game.
_NOT_A_TITLE = re.compile(
    rf"{ARROW}|[~#@]|\b(?:me|you|to|from|server|broadcast|web|irc)\b|discord|telegram|slack|matrix", re.I
)
_MOST_RANKS = 16


def could_be_a_title(said: Said, players: Collection[str]) -> bool:
    others = {name.lower() for name in players} - {said.name.lower()}
    return not _NOT_A_TITLE.search(said.rank) and others.isdisjoint(
        re.findall(PLAYER_NAME, said.rank.lower())
    )


class Ranks:
    """The ranks that each owner and trusted player is known to speak under, in each format."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[str, dict[str, list[str]]] = stored(
            store, "ranks", dict[str, dict[str, list[str]]], {}
        )

    def of(self, name: str, template: str) -> list[str]:
        return self._known.get(template, {}).get(name.lower(), [])

    def learn(self, said: Said, template: str) -> None:
        others = [rank for rank in self.of(said.name, template) if rank != said.rank]
        self._known.setdefault(template, {})[said.name.lower()] = [*others, said.rank][-_MOST_RANKS:]
        try:
            self._store["ranks"] = self._known
        except StorageError as error:
            log.warning("%s", error)
