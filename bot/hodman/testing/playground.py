"""A bot with your features on the practice server, in simulated time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, TypeVar

from hodman.config import Settings
from hodman.feature import Feature
from hodman.feature.discovery import built_in_features
from hodman.inventory.goods import item_named
from hodman.runtime import TICK_SECONDS
from hodman.testing.simulation import Simulation
from hodman.world import Entity
from hodman_features.practice import Rules, count_items
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import GameMode
from hodman_protocol.versions import NEWEST, version_named

_Result = TypeVar("_Result")

OWNER = "Owner"


class Playground:
    """Flat grass whose first free layer is y=64, with the bot at 0 64 0 and its owner, `Owner`, nearby.

    Time passes only inside these methods, so a test never sleeps and runs the same way each time.
    """

    def __init__(
        self,
        *features: type[Feature],
        game_version: str = NEWEST.name,
        survival: bool = False,
        built_in: bool = False,
        plugin_settings: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        rules = Rules(game_mode=GameMode.SURVIVAL if survival else GameMode.CREATIVE)
        self._simulation = Simulation(version_named(game_version), rules)
        self._server = self._simulation.server
        self._owner = self._server.add_visitor(OWNER)
        settings = Settings(plugins={name: dict(table) for name, table in (plugin_settings or {}).items()})
        kinds = dict.fromkeys([*(built_in_features() if built_in else ()), *features])
        self.bot = self._simulation.join(owners=[OWNER], features=kinds, settings=settings)

    @property
    def heard(self) -> list[str]:
        """All that the owner has heard from the bot, whispered or aloud."""
        return [line.text for line in self._owner.heard if line.sender == self.bot.me.name]

    def ask(self, command: str, *, timeout: float = 60) -> str:
        """Whisper as the owner, and return the reply, a line for each message."""
        self._owner.whisper(self.bot.me.name, command)
        try:
            return self._simulation.reply_from(self.bot, lambda: self.heard, timeout)
        except TimeoutError:
            raise TimeoutError(f"No reply to {command!r} in {timeout:g} simulated seconds.") from None

    def say(self, text: str) -> None:
        """Speak in public as the owner."""
        self._owner.say(text)

    def move_owner(self, position: Vec3) -> None:
        self._owner.move(Vec3(*position))
        self.wait(4 * TICK_SECONDS)

    def block_at(self, position: BlockPos) -> BlockState:
        """As the server has it, whatever the bot believes."""
        return self._server.world.block_at(BlockPos(*position))

    def set_block(self, position: BlockPos, block: BlockState | str) -> None:
        self._server.update_block(BlockPos(*position), block)
        self.wait(4 * TICK_SECONDS)

    def give(self, item: str, count: int = 1) -> None:
        self._server.player(self.bot.me.name).give(item, count)
        self.wait(4 * TICK_SECONDS)

    def carried(self) -> Counter[str]:
        """The bot's items, as the server has them."""
        return self._server.player(self.bot.me.name).items()

    def stock(self, position: BlockPos, items: Mapping[str, int]) -> None:
        """Add to a container, setting a chest there if the cell is air."""
        stacks = [self._stack(item, count) for item, count in items.items()]
        if left := self._server.world.stock(BlockPos(*position), stacks):
            raise UsageError(f"There is no room at {position} for {left[0].count} {left[0].name}.")
        self.wait(4 * TICK_SECONDS)

    def contents(self, position: BlockPos) -> Counter[str]:
        """A container's items, as the server has them."""
        return count_items(self._server.world.slots(BlockPos(*position)))

    def spawn_mob(self, kind: str, position: Vec3 | BlockPos) -> Entity | None:
        """Gives it as the bot sees it, or None if it is out of the bot's view."""
        mob = self._server.spawn_mob(kind, position)
        self.wait(4 * TICK_SECONDS)
        return self.bot.world.entities.get(mob.entity_id)

    def mobs(self) -> Counter[str]:
        """Those alive on the server, by kind."""
        return Counter(entity.kind for entity in self._server.entities)

    def drop_item(self, item: str, position: Vec3 | BlockPos, count: int = 1) -> None:
        self._server.drop_item(self._stack(item, count), position)
        self.wait(4 * TICK_SECONDS)

    def wait(self, seconds: float) -> None:
        self._simulation.wait(seconds)

    def until(self, predicate: Callable[[], object], *, timeout: float = 60) -> None:
        """Raises TimeoutError if it does not come true."""
        self._simulation.until(predicate, timeout)

    def run(self, coroutine: Coroutine[Any, Any, _Result], *, timeout: float = 600) -> _Result:
        """Run it in the bot's background. Its result is returned, or its error raised."""
        return self._simulation.run(coroutine, timeout, scope=self.bot.scope)

    def _stack(self, item: str, count: int) -> ItemStack:
        return ItemStack(item_named(self.bot.world.registry, item, count), count)
