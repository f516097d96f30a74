"""A job's status as floating text and a boss bar: by packets for a screen, or by an operator's commands."""

from __future__ import annotations

import json
import re
from collections.abc import MutableMapping
from typing import Any, NamedTuple, NotRequired, TypedDict
from uuid import NAMESPACE_OID, uuid5

from hodman import Bot, Vec3
from hodman.chat import PLAYER_NAME
from hodman.storage import stored
from hodman_features.holograms.notices import Notice
from hodman_features.render import Screen
from hodman_protocol.messages import (
    BossBarRemoved,
    BossBarShown,
    DisplayText,
    EntitiesRemoved,
    EntitySpawned,
)

# Servers count entities up from zero, and plugins that add their own count down from the top.
_ENTITY_ID = 1_900_000_000
_UUID = uuid5(NAMESPACE_OID, "hodman status")
_TRACKING_RANGE = 96.0
_COMMAND_SECONDS = 5.0
_CONFIRM_SECONDS = 2.0


class _Standing(TypedDict):
    dimension: str
    seed: int
    at: tuple[float, float, float]
    bar_is_gone: NotRequired[bool]


class _Shown(NamedTuple):
    text: Notice | None = None
    bar: Notice | None = None


class ScreenBoards:
    def __init__(self) -> None:
        self._shown: list[tuple[Screen, _Shown]] = []

    def show(self, screens: list[Screen], notice: Notice | None) -> None:
        before, self._shown = self._shown, []
        for screen in screens:
            old = next((shown for each, shown in before if each is screen), _Shown())
            new = _Shown(
                text=notice if notice and _is_near(screen, notice) else None,
                bar=notice if notice and notice.percent is not None else None,
            )
            _change_text(screen, old.text, new.text)
            _change_bar(screen, old.bar, new.bar)
            self._shown.append((screen, new))


def _change_text(screen: Screen, old: Notice | None, new: Notice | None) -> None:
    stays = old is not None and new is not None and old.position == new.position
    if old is not None and not stays:
        screen.send(EntitiesRemoved((_ENTITY_ID,)))
    if new is not None and not stays:
        screen.send(EntitySpawned(_ENTITY_ID, _UUID, "text_display", new.position))
    if new is not None and new != old:
        screen.send(DisplayText(_ENTITY_ID, {"text": f"{new.text}\n{new.detail}".rstrip()}))


def _change_bar(screen: Screen, old: Notice | None, new: Notice | None) -> None:
    if new is not None and new != old:
        screen.send(BossBarShown(_UUID, {"text": new.title}, (new.percent or 0) / 100))
    elif new is None and old is not None:
        screen.send(BossBarRemoved(_UUID))


class CommandBoard:
    """Both outlast the bot, so each is written down before it is made, and removed when it next can be."""

    def __init__(self, bot: Bot, store: MutableMapping[str, Any]) -> None:
        self._bot = bot
        self._store = store
        self._standing: _Standing | None = stored(store, "board", _Standing, None)
        self._shown: tuple[Notice, str] | None = None
        self._shown_at = 0.0
        self._removed_at: float | None = None

    def forget(self) -> None:
        """The world was left, so commands may have been lost on the way."""
        self._shown = self._removed_at = None

    def show(self, notice: Notice | None, viewer: str) -> None:
        bot = self._bot
        if not (bot.me.in_world and bot.me.op_level and bot.chat.has_command("bossbar")):
            return
        is_wanted = notice is not None and bot.settings.effects.commands and self._can_reach(notice)
        if self._standing is not None and not (is_wanted and self._shown):
            self._remove()
        elif notice is not None and is_wanted:
            self._update(notice, viewer)

    def remove_now(self) -> None:
        """The note stays, as nothing says that the server heard."""
        self._removed_at = None
        self.show(None, "")

    @property
    def _name(self) -> str:
        return "hodman_" + re.sub(r"\W", "_", self._bot.me.name.lower(), flags=re.ASCII)

    def _can_reach(self, notice: Notice) -> bool:
        world = self._bot.world
        is_same_place = self._shown is None or self._shown[0].position == notice.position
        return is_same_place and world.dimension.name == notice.dimension

    def _update(self, notice: Notice, viewer: str) -> None:
        send, now, world = self._bot.chat.command, self._bot.runtime.now, self._bot.world
        title, text = json.dumps(notice.title), json.dumps(notice.text)
        if not self._bot.context.quirks.text_is_snbt:
            text = json.dumps(text)
        if self._shown is None:
            if not world.is_loaded(notice.position.block):
                return
            where: _Standing = {
                "dimension": notice.dimension,
                "seed": world.dimension.hashed_seed,
                "at": notice.position,
            }
            self._standing = self._store["board"] = where
            x, y, z = notice.position
            send(f"bossbar add {self._name} {title}")
            data = f'{{text:{text},billboard:"center",Tags:["{self._name}"]}}'
            send(f"summon text_display {x:.1f} {y:.1f} {z:.1f} {data}")
        elif (notice, viewer) == self._shown or now - self._shown_at < _COMMAND_SECONDS:
            return
        elif notice != self._shown[0]:
            send(f"bossbar set {self._name} name {title}")
            send(f"data merge entity @e[type=text_display,tag={self._name},limit=1] {{text:{text}}}")
        if notice.percent != (self._shown[0].percent if self._shown else 0):
            send(f"bossbar set {self._name} value {notice.percent}")
        if viewer != (self._shown[1] if self._shown else "") and re.fullmatch(f"({PLAYER_NAME})?", viewer):
            send(f"bossbar set {self._name} players {viewer}")
        self._shown, self._shown_at = (notice, viewer), now

    def _remove(self) -> None:
        bot, world, where = self._bot, self._bot.world, self._standing
        if where is None or (where["dimension"], where["seed"]) != (
            world.dimension.name,
            world.dimension.hashed_seed,
        ):
            return
        # The text can be found only while its chunk is loaded.
        is_in_reach = world.is_loaded(Vec3(*where["at"]).block)
        if self._removed_at is None:
            if is_in_reach or self._shown or not where.get("bar_is_gone"):
                bot.chat.command(f"bossbar remove {self._name}")
                where["bar_is_gone"] = True
            if is_in_reach:
                # EssentialsX takes over the short name, and kills only players.
                kill = "minecraft:kill" if bot.chat.has_command("minecraft:kill") else "kill"
                bot.chat.command(f"{kill} @e[type=text_display,tag={self._name}]")
                self._removed_at = bot.runtime.now
            self._shown = None
        elif bot.runtime.now - self._removed_at >= _CONFIRM_SECONDS and not bot.chat.outbox.queued_commands:
            self._standing = self._removed_at = None
            del self._store["board"]


def _is_near(screen: Screen, notice: Notice) -> bool:
    """A client forgets an entity whose chunk it unloads."""
    position = screen.position
    if position is None or screen.dimension != notice.dimension:
        return False
    return position._replace(y=notice.position.y).distance_to(notice.position) < _TRACKING_RANGE
