"""Breaking blocks, in the time that the block and the tool demand."""

import math
from typing import NamedTuple

from hodman_features.practice.connection.line import Line
from hodman_features.practice.rules import checks, vitals
from hodman_features.practice.rules.blocks import breaking
from hodman_features.practice.rules.blocks.loot import lucky_loot
from hodman_features.practice.rules.breath import is_under_water
from hodman_features.practice.rules.spending import wear
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.kinds import fluid_state
from hodman_features.practice.state.log import Refused
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.messages import Action, Hand, PlayerAction
from hodman_protocol.registry import Registry, Trait

# A tool's speed, and the hardest ores that it harvests.
_MATERIALS = {
    "wooden": (2, 0),
    "stone": (4, 1),
    "copper": (5, 1),
    "iron": (6, 2),
    "diamond": (8, 3),
    "netherite": (9, 3),
    "golden": (12, 0),
}
_TIERS = {"needs_stone_tool": 1, "needs_iron_tool": 2, "needs_diamond_tool": 3}
# The share of the time at which the server believes a client that says it has finished.
_TOLERATED = 0.7


class _Dig(NamedTuple):
    position: BlockPos
    started_at: int


def tool_effect(registry: Registry, tool: str, block: str) -> tuple[float, bool]:
    """A tool's speed on a block, and whether it is the right one to get its drops."""
    material, _, kind = tool.rpartition("_")
    if block == "cobweb" and kind in ("sword", "shears"):
        return 15, True
    if kind == "shears":
        return 15 if block.endswith("_leaves") else 5 if block.endswith("_wool") else 1, False
    if material not in _MATERIALS or block not in registry.block_tag(f"mineable/{kind}"):
        return 1, False
    speed, tier = _MATERIALS[material]
    return speed, all(tier >= needed for tag, needed in _TIERS.items() if block in registry.block_tag(tag))


def progress_per_tick(player: PlayerState, position: BlockPos, efficiency: int) -> float:
    world, tool = player.world, player.held
    block = world.registry.blocks[world.block_at(position).name]
    if block.hardness <= 0:
        return math.inf if block.hardness == 0 else 0.0
    speed, suits = tool_effect(world.registry, tool.name if tool else "", block.name)
    if speed > 1 and efficiency:
        speed += efficiency**2 + 1
    if is_under_water(player):
        speed /= 5
    if not player.on_ground:
        speed /= 5
    return speed / block.hardness / (30 if suits or not block.needs_tool else 100)


def _efficiency_in_hand(player: PlayerState) -> int:
    return dict(player.held.enchantments).get("efficiency", 0) if player.held else 0


class Digging:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._player = line.player
        self._current: _Dig | None = None
        self._overdue: _Dig | None = None
        # Of the item that was in the hand at the player's last tick.
        self._efficiency = 0

    def act(self, message: PlayerAction) -> None:
        player, position = self._player, message.position
        self._line.acknowledge(message.sequence)
        if message.action is Action.ABORT_DIGGING:
            self._current = None
            return
        checks.check_range(player, position)
        try:
            checks.check_permission(player, position)
            checks.check_building(player, position)
            if message.action is Action.START_DIGGING:
                self._start(position)
            else:
                self._finish(position)
        except Refused:
            self._line.view.send_cells(position)
            raise

    def tick(self) -> None:
        self._efficiency = _efficiency_in_hand(self._player)
        dig = self._overdue
        if dig is None:
            return
        if self._player.world.has(dig.position, Trait.AIR):
            self._overdue = None
        elif self._progress(dig) >= 1:
            self._overdue = None
            self._break(dig.position)

    def _start(self, position: BlockPos) -> None:
        player, game = self._player, self._player.game
        if player.world.has(position, Trait.AIR):
            raise Refused("air")
        checks.check_sight(player, position)
        if game.chance(game.rules.faults.refusals):
            raise Refused("fault")
        if player.is_creative and player.held and player.held.name.endswith(("_sword", "trident", "mace")):
            raise Refused("weapon")
        if player.is_creative or self._speed(position) >= 1:
            self._break(position)
        else:
            self._current = _Dig(position, game.ticks)

    def forget(self) -> None:
        """Another server of a network knows nothing of a dig that was begun on this one."""
        self._current = self._overdue = None

    def _finish(self, position: BlockPos) -> None:
        dig, self._current = self._current, None
        if dig is None or dig.position != position:
            raise Refused("not digging")
        if self._player.world.has(position, Trait.AIR):
            return
        if self._progress(dig) >= _TOLERATED:
            self._break(position)
        else:
            self._overdue = self._overdue or dig
            self._player.note("refusal", position, reason="finished early")

    def _speed(self, position: BlockPos) -> float:
        player = self._player
        lags = player.game.quirks.efficiency_is_attribute
        return progress_per_tick(player, position, self._efficiency if lags else _efficiency_in_hand(player))

    def _progress(self, dig: _Dig) -> float:
        return self._speed(dig.position) * (self._player.game.ticks - dig.started_at + 1)

    def _break(self, position: BlockPos) -> None:
        player, world, tool = self._player, self._player.world, self._player.held
        state = world.block_at(position)
        block = world.registry.blocks[state.name]
        suits = not block.needs_tool or tool_effect(world.registry, tool.name if tool else "", state.name)[1]
        player.note("break", position, state)
        breaking.destroy(player.level, position, tool=tool, drops=suits and not player.is_creative)
        if player.is_creative:
            return
        for stack, chance in lucky_loot(world.registry, state, tool):
            if player.level.game.chance(chance):
                breaking.spill(player.level, position, stack)
        melts = state.name == "ice" and not (tool and "silk_touch" in dict(tool.enchantments))
        has_bed = world.has(position.step(Face.DOWN), Trait.SOLID | Trait.WATER | Trait.LAVA)
        if melts and has_bed and not world.dimension.evaporates_water:
            player.level.set(position, fluid_state("water"))
        vitals.tire(player, 0.005)
        if tool and block.hardness and tool.name.endswith(("axe", "_shovel", "_hoe", "_sword", "shears")):
            wear(player, Hand.MAIN, 2 if tool.name.endswith("_sword") else 1)
