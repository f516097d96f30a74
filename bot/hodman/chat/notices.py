"""News that players did not ask for. It is stored first, and forgotten only once it has reached them."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from hodman.body.context import Context
from hodman.chat.attendance import Attendance
from hodman.chat.formats import PLAYER_NAME
from hodman.chat.outbox import Line, Outbox
from hodman.events import LeftWorld
from hodman.runtime import Phase
from hodman.storage import StorageError, Store, stored
from hodman_protocol.messages import PlayerChat, SystemChat, WorldTime
from hodman_protocol.text import plain_text

log = logging.getLogger(__name__)

_LASTING = re.compile(r"Done|Finished|Waiting|Stopped|Died|\S+ (?:died|is gone)\b")
_MOST_WHILE_AWAY, _MOST_WHILE_HERE = 3, 100
# A client that is still loading the world would miss a whisper.
_GREETING_DELAY_SECONDS = 2.0
# Where no echo comes, a line has arrived if the server is still ticking this long after it.
_ANSWER_SECONDS = 3.0
# And where the server never tells the time, if the connection outlasts the wait for a dead one.
_SILENCE_SECONDS = 40.0


def is_lasting(news: str) -> bool:
    """Whether it is a job's ending or wait, or a death in the crew. No other news displaces these."""
    return _LASTING.match(news) is not None


@dataclass(eq=False)
class _Notice:
    text: str
    # What the outbox has of it, and has not been seen to deliver. None while it waits for the player.
    lines: list[Line] | None = None


@dataclass
class _Tray:
    notices: list[_Notice] = field(default_factory=list)
    here_since: float | None = None


class Notices:
    def __init__(
        self,
        context: Context,
        store: Store,
        outbox: Outbox,
        attendance: Attendance,
        direct: Mapping[str, Callable[[str], object]],
    ) -> None:
        self._context = context
        self._store = store
        self._outbox = outbox
        self._attendance = attendance
        self._direct = direct
        # The bots of a crew share the store, and each tells its own news.
        self._key = f"news from {context.me.name.lower()}"
        kept: dict[str, list[str]] = stored(store, self._key, dict[str, list[str]], {})
        # By the players' names in lower case.
        self._trays = {
            name: _Tray([_Notice(text) for text in texts])
            for name, texts in kept.items()
            if re.fullmatch(PLAYER_NAME, name)
        }
        context.runtime.every_tick(Phase.EVENTS, self._tick)
        context.runtime.events.subscribe(LeftWorld, self._take_all_back)
        context.on_message(WorldTime, lambda _: self._forget_sent(_ANSWER_SECONDS))
        context.on_message(PlayerChat, self._hear_player)
        context.on_message(SystemChat, self._hear_system)
        outbox.on_leaving = lambda: self._forget_sent(0.0)

    def add(self, player: str, text: str) -> None:
        name = player.lower()
        tray, is_here = self._trays.setdefault(name, _Tray()), self._is_here(name)
        if text.startswith("Waiting"):
            # The same wait again is one piece of news.
            tray.notices = [each for each in tray.notices if each.lines is not None or each.text != text]
        is_next = all(each.lines is not None for each in tray.notices)
        tray.notices.append(_Notice(text))
        passing = [each for each in tray.notices if not is_lasting(each.text)]
        # A night's waits may run to hundreds, and would be read out at one a second.
        waits = [each for each in tray.notices if each.text.startswith("Waiting")]
        most = _MOST_WHILE_HERE if is_here else _MOST_WHILE_AWAY
        for stale in (*passing[:-most], *waits[:-most]):
            self._outbox.withdraw(stale.lines or ())
            tray.notices.remove(stale)
        self._save()
        if not is_here:
            log.info("For %s, who is away: %s", player, text)
        elif is_next:
            self._hand_over(name, tray)

    def _is_here(self, name: str) -> bool:
        return self._screen_of(name) is not None or self._attendance.name_here(name) is not None

    def _screen_of(self, name: str) -> Callable[[str], object] | None:
        return next((show for player, show in self._direct.items() if player.lower() == name), None)

    def _tick(self) -> None:
        now = self._context.runtime.now
        for name, tray in list(self._trays.items()):
            if not self._is_here(name):
                self._take_back(tray)
            elif tray.here_since is None:
                tray.here_since = now
            elif now - tray.here_since >= _GREETING_DELAY_SECONDS:
                self._hand_over(name, tray)
        self._forget_sent(_SILENCE_SECONDS)

    def _hand_over(self, name: str, tray: _Tray) -> None:
        show, player = self._screen_of(name), self._attendance.name_here(name) or name
        for notice in tray.notices:
            if notice.lines is None:
                log.info("To %s: %s", player, notice.text)
                if show is not None:
                    show(notice.text)
                notice.lines = [] if show else self._outbox.whisper(player, notice.text, is_kept=True)
        self._forget_told()

    def _take_back(self, tray: _Tray) -> None:
        tray.here_since = None
        for notice in tray.notices:
            self._outbox.withdraw(notice.lines or ())
            notice.lines = None

    def _take_all_back(self, _left: LeftWorld) -> None:
        for tray in self._trays.values():
            self._take_back(tray)

    def _hear_player(self, chat: PlayerChat) -> None:
        if chat.sender == self._context.me.uuid:
            self._hear_echo(chat.text)

    def _hear_system(self, chat: SystemChat) -> None:
        if self._trays:
            self._hear_echo(plain_text(chat.content))

    def _hear_echo(self, echo: str) -> None:
        # One echo answers for one line: two owners are told the same words, in the order they were sent.
        if echoed := [(at, line) for at, line in self._sent() if echo.endswith(line.text)]:
            self._strike([min(echoed, key=lambda sent: sent[0])[1]])

    def _forget_sent(self, seconds_ago: float) -> None:
        if old := [line for at, line in self._sent() if self._context.runtime.now - at >= seconds_ago]:
            self._strike(old)

    def _sent(self) -> list[tuple[float, Line]]:
        notices = (notice for tray in self._trays.values() for notice in tray.notices)
        lines = (line for notice in notices for line in notice.lines or ())
        return [(line.sent_at, line) for line in lines if line.sent_at is not None]

    def _strike(self, arrived: list[Line]) -> None:
        for name, tray in self._trays.items():
            for notice in tray.notices:
                if notice.lines and self._is_here(name):
                    notice.lines = [line for line in notice.lines if line not in arrived]
        self._forget_told()

    def _forget_told(self) -> None:
        if any(notice.lines == [] for tray in self._trays.values() for notice in tray.notices):
            for tray in self._trays.values():
                tray.notices = [notice for notice in tray.notices if notice.lines != []]
            self._trays = {name: tray for name, tray in self._trays.items() if tray.notices}
            self._save()

    def _save(self) -> None:
        try:
            self._store[self._key] = {
                name: [notice.text for notice in tray.notices] for name, tray in self._trays.items()
            }
        except StorageError as error:
            log.warning("News that has not been heard will not outlast a restart. %s", error)
