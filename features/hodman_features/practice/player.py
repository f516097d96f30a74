"""A player's state, which outlasts their connection."""

from __future__ import annotations

import math
from collections import Counter, deque
from dataclasses import replace
from typing import TYPE_CHECKING

from hodman_features.practice import vitals
from hodman_features.practice.chat import Heard
from hodman_features.practice.commands.tree import command_tree
from hodman_features.practice.contents import Slots, count_items, insert, shrunk
from hodman_features.practice.entities import Drop, Entity
from hodman_features.practice.shapes import distance_to_cell
from hodman_features.practice.windows.stations import OwnWindow
from hodman_features.practice.windows.window import HOTBAR, MAIN, OFF_HAND, Window
from hodman_features.practice.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Look, Vec3
from hodman_protocol.identity import offline_uuid
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import (
    Abilities,
    Attribute,
    Attributes,
    Component,
    EntityStatus,
    GameMode,
    GameModeChanged,
    Hand,
    Message,
    PlayerEntry,
    PlayersUpdated,
)

if TYPE_CHECKING:
    from hodman_features.practice.game import Game
    from hodman_features.practice.session import Session

STANDING, CROUCHING, SWIMMING = 1.8, 1.5, 0.6
EYE_HEIGHTS = {STANDING: 1.62, CROUCHING: 1.27, SWIMMING: 0.4}


class Player(Entity):
    """`inventory` is numbered as window 0 and may be changed in place: the client hears at the next tick."""

    def __init__(self, game: Game, name: str) -> None:
        super().__init__(game.home, "player", game.spawn)
        self.game = game
        self.name = name
        self.uuid = offline_uuid(name)
        self.width, self.height = 0.6, STANDING
        self.session: Session | None = None
        self.online = False
        # What a chat plugin puts before the name, such as "[VIP] ".
        self.rank = ""
        self.heard: deque[Heard] = deque(maxlen=100_000)

        self.head_yaw = 0.0
        self.sneaking = self.sprinting = self.flying = False
        self.vitals = vitals.Vitals(self)

        self.inventory: Slots = [None] * (OFF_HAND + 1)
        self.ender_chest: Slots = [None] * 27
        self.cursor: ItemStack | None = None
        self.held_slot = 0
        self.own_window = OwnWindow(self)
        self.window: Window = self.own_window
        self.last_window_id = 0
        self._game_mode = game.rules.game_mode
        self._op = name.lower() in map(str.lower, game.rules.ops)

    def __repr__(self) -> str:
        return f"<Player {self.name} at {self.position.block}>"

    @property
    def world(self) -> World:
        return self.level.world

    @property
    def game_mode(self) -> GameMode:
        return self._game_mode

    @game_mode.setter
    def game_mode(self, mode: GameMode) -> None:
        self._game_mode = mode
        self.flying = mode is GameMode.SPECTATOR or (self.flying and self.may_fly)
        self.send(GameModeChanged(mode))
        self.send_abilities()
        if self.online:
            self.game.broadcast(PlayersUpdated((PlayerEntry(self.uuid, game_mode=mode),)))

    @property
    def op(self) -> bool:
        return self._op

    @op.setter
    def op(self, granted: bool) -> None:
        self._op = granted
        self.send_permissions()

    @property
    def health(self) -> float:
        return self.vitals.health

    @health.setter
    def health(self, value: float) -> None:
        self.vitals.health = value

    @property
    def food(self) -> int:
        return self.vitals.food

    @food.setter
    def food(self, value: int) -> None:
        self.vitals.food, self.vitals.saturation = value, 0.0

    @property
    def is_creative(self) -> bool:
        return self._game_mode is GameMode.CREATIVE

    @property
    def may_fly(self) -> bool:
        return self._game_mode in (GameMode.CREATIVE, GameMode.SPECTATOR)

    @property
    def obstructs(self) -> bool:
        return self._game_mode is not GameMode.SPECTATOR and self.health > 0

    @property
    def eye(self) -> Vec3:
        return self.position.offset(0, EYE_HEIGHTS[self.height], 0)

    @property
    def reach(self) -> float:
        return 5.0 if self.is_creative else 4.5

    @property
    def held(self) -> ItemStack | None:
        return self.inventory[self.slot_of(Hand.MAIN)]

    def items(self) -> Counter[str]:
        """All that the player carries, by name, with the cursor and an open crafting grid."""
        grid = [] if self.window is self.own_window else [self.window[at] for at in self.window.loose()]
        return count_items([*self.inventory[1:], self.cursor, *grid])

    def give(self, item: str | ItemStack, count: int = 1) -> ItemStack | None:
        """Add to the hotbar, then to the main slots. Returns what did not fit."""
        stack = ItemStack(item, count) if isinstance(item, str) else item
        first = [self.slot_of(Hand.MAIN), OFF_HAND]
        order = [*(slot for slot in first if self.inventory[slot]), *HOTBAR, *MAIN]
        return insert(self.inventory, order, stack, self.world.stack_size(stack))

    def teleport(self, position: Vec3, look: Look | None = None) -> None:
        super().teleport(Vec3(*position), look)
        self.head_yaw = self.look.yaw
        self.vitals.fallen = 0.0
        if self.session:
            self.session.motion.send_teleport()

    def kick(self, reason: Component = "Kicked by an operator.") -> None:
        if self.session:
            self.session.kick(reason)

    def disconnect(self) -> None:
        """Close the connection without a word, as a failing network does."""
        if session := self.session:
            session.end()
            session.link.close()

    def hurt(self, amount: float, *, cause: str = "generic", knockback: Vec3 | None = None) -> None:
        """Creative players take no damage, but are still knocked back."""
        if knockback is not None and self.session:
            self.session.motion.push(knockback)
        self.vitals.hurt(amount, cause)

    def kill(self) -> None:
        self.vitals.die("genericKill")

    def send(self, message: Message) -> None:
        if self.session:
            self.session.motion.overhear(message)
            self.session.link.send(message)

    def send_abilities(self) -> None:
        self.send(Abilities(self.may_fly, self.flying, self.may_fly, self.is_creative))
        if self.game.quirks.reach_is_attribute:
            self.send(Attributes(self.entity_id, {"block_interaction_range": Attribute(self.reach)}))

    def send_permissions(self) -> None:
        self.send(EntityStatus(self.entity_id, 28 if self._op else 24))
        if self.game.rules.command_tree:
            self.send(command_tree(op=self._op, whispers=self.game.rules.whispers))

    def note(
        self, kind: str, position: BlockPos | None = None, block: BlockState | None = None, reason: str = ""
    ) -> None:
        self.game.log.add(kind, self.name, position, block, reason)

    def slot_of(self, hand: Hand) -> int:
        return OFF_HAND if hand is Hand.OFF else HOTBAR[self.held_slot]

    def can_reach(self, position: BlockPos, *, slack: float = 1) -> bool:
        if self.game.quirks.reach_is_attribute:
            return distance_to_cell(self.eye, position) < self.reach + slack
        from_feet = self.position.distance_to(position.centre) < 8
        return from_feet and (slack > 1 or self.eye.distance_to(position.centre) <= 6)

    def keep(self, stack: ItemStack) -> None:
        if left := self.give(stack):
            self.throw(left)

    def throw(self, stack: ItemStack) -> None:
        self.note("throw", self.position.block, reason=f"{stack.count} {stack.name}")
        x, y, z = self.look.direction
        velocity = Vec3(x * 0.3, y * 0.3 + 0.1, z * 0.3)
        self.level.add(Drop(self.level, self.eye.offset(0, -0.3, 0), stack, velocity, delay=40))

    def spend(self, hand: Hand, *, leaving: str | None = None) -> None:
        """Use up one of the item in a hand, as a bucket of water leaves a bucket."""
        slot = self.slot_of(hand)
        stack = self.inventory[slot]
        if stack is None:
            return
        if self.is_creative:
            if leaving and leaving != "bucket" and not self.items()[leaving]:
                self.give(leaving)
        elif leaving and stack.count == 1:
            self.inventory[slot] = ItemStack(leaving)
        else:
            self.inventory[slot] = shrunk(stack)
            if leaving:
                self.keep(ItemStack(leaving))

    def wear(self, hand: Hand, amount: int = 1) -> None:
        slot = self.slot_of(hand)
        tool = self.inventory[slot]
        durability = self.world.registry.items[tool.name].durability if tool else 0
        if tool is None or not durability or self.is_creative:
            return
        if self.game.random.random() * (dict(tool.enchantments).get("unbreaking", 0) + 1) >= 1:
            return
        if tool.damage + amount < durability:
            self.inventory[slot] = replace(tool, damage=tool.damage + amount)
        else:
            self.inventory[slot] = None
            self.note("loss", self.position.block, reason=f"1 {tool.name} worn out")

    def turn(self, look: Look) -> None:
        self.look = Look(math.remainder(look.yaw, 360), max(-90.0, min(90.0, look.pitch)))
        if not self.game.rules.head_yaw_lag:
            self.head_yaw = self.look.yaw
        self.level.unsent_entities[self] = None
