"""Right clicks: the checks in the game's order, then using, placing and writing on signs."""

import math
import re
from dataclasses import replace

from hodman_features.practice.connection.line import Line
from hodman_features.practice.connection.motion import Motion
from hodman_features.practice.rules import buckets, checks, furniture, vitals
from hodman_features.practice.rules.blocks import rails
from hodman_features.practice.rules.blocks.click import Click
from hodman_features.practice.rules.blocks.placing import placed_state, second_half
from hodman_features.practice.rules.spending import spend
from hodman_features.practice.rules.using import open_sign, use_block, use_tool
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.kinds import SIGNS, Kind, kind_of
from hodman_features.practice.state.log import Refused
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Hand, UpdateSign, UseItem, UseItemOn

_CLICK_WINDOW_SECONDS = 0.3
_LONGEST_SIGN_LINE = 80
_FORMATTING = re.compile("§.?")
# These look at their power once more after an item's `block_state` has been applied.
_SELF_CHECKING = (Kind.PISTON, Kind.REPEATER, Kind.COMPARATOR, Kind.OBSERVER)
_BOATS = ("_boat", "_raft")
_OPERATOR_BLOCKS = ("command_block", "structure_block", "jigsaw", "test_block", "test_instance_block")


class Hands:
    def __init__(self, line: Line, motion: Motion) -> None:
        self._motion = motion
        self._line = line
        self._player = line.player
        self._window_start = -math.inf
        self._clicks_in_window = 0

    def use_on_block(self, click: UseItemOn) -> None:
        line, player, position = self._line, self._player, click.position
        self._admit(click.sequence)
        vitals.stop_meal(player)
        checks.check_range(player, position)
        if not all(abs(part - 0.5) < 1.0000001 for part in click.cursor):
            raise Refused("cursor")
        try:
            if self._motion.awaits_teleport:
                raise Refused("teleport pending")
            checks.check_permission(player, position)
            checks.check_sight(player, position, click.face, click.cursor.offset(*position))
            if player.game.chance(player.game.rules.faults.refusals):
                raise Refused("fault")
            self._act(click)
        finally:
            line.view.send_cells(position, position.step(click.face))

    def use_item(self, message: UseItem) -> None:
        player, hand = self._player, message.hand
        self._admit(message.sequence)
        stack = player.inventory[player.slot_of(hand)]
        if stack is None or player.health <= 0:
            return
        if message.look is not None and all(map(math.isfinite, message.look)):
            player.turn(message.look)
        item = player.world.registry.items[stack.name]
        if stack.name in ("water_bucket", "lava_bucket"):
            buckets.pour(player, hand, stack.name.removesuffix("_bucket"))
        elif stack.name == "bucket":
            buckets.scoop(player, hand)
        elif stack.name == "glass_bottle":
            buckets.fill_bottle(player, hand)
        elif item.block and kind_of(item.block) is Kind.FLOATING:
            hit = buckets.aim(player, at_sources=True)
            _place(
                player,
                hand,
                stack,
                _click(player, item.block, hit.position.step(Face.UP), hit.face, hit.point),
            )
        elif stack.name == "shield":
            player.vitals.shield = player.vitals.shield or (hand, player.game.ticks)
        elif stack.name.endswith(_BOATS):
            furniture.launch(player, hand, stack.name)
        elif item.food:
            vitals.start_meal(player, hand, stack.name)

    def write_sign(self, message: UpdateSign) -> None:
        player, position = self._player, message.position
        sign = player.world.signs.get(position)
        if (
            sign is None
            or sign.waxed
            or sign.editor != player.name
            or not checks.can_reach(player, position, slack=4)
        ):
            raise Refused("sign not open")
        lines = [_FORMATTING.sub("", line)[:_LONGEST_SIGN_LINE] for line in message.lines]
        text = (*lines, "", "", "", "")[:4]
        sign.editor = None
        written = replace(sign.text, front=text) if message.front else replace(sign.text, back=text)
        player.world.set_sign_text(position, written)
        player.note("sign", position, player.world.block_at(position), "\n".join(text))

    def _admit(self, sequence: int) -> None:
        """The checks whose failure leaves a click without an ack."""
        game, arrived = self._player.game, self._line.arrived_at
        # The margin covers rounding in simulated time.
        if arrived - self._window_start >= _CLICK_WINDOW_SECONDS - 1e-9:
            self._window_start, self._clicks_in_window = arrived, 0
        self._clicks_in_window += 1
        if game.rules.click_limit is not None and self._clicks_in_window > game.rules.click_limit:
            raise Refused("click limit")
        if game.chance(game.rules.faults.dropped_clicks):
            raise Refused("dropped")
        self._line.acknowledge(sequence)

    def _act(self, click: UseItemOn) -> None:
        player = self._player
        holds_anything = any(player.inventory[player.slot_of(hand)] for hand in Hand)
        if not (player.sneaking and holds_anything) and use_block(player, click):
            return
        stack = player.inventory[player.slot_of(click.hand)]
        if stack is None:
            raise Refused("empty hand")
        block = player.world.registry.items[stack.name].block
        if block and kind_of(block) is not Kind.FLOATING:
            point = click.cursor.offset(*click.position)
            _place(
                player,
                click.hand,
                stack,
                _click(player, block, click.position, click.face, point, click.inside),
            )
        elif furniture.put_up(player, click, stack):
            return
        # A game client follows a click that did nothing with UseItem, so these are no mistake.
        elif (
            not use_tool(player, click, stack.name)
            and not block
            and not stack.name.endswith(("bucket", *_BOATS))
        ):
            raise Refused("no effect")


def _click(
    player: PlayerState, block: str, position: BlockPos, face: Face, point: Vec3, inside: bool = False
) -> Click:
    world = player.world
    return Click(
        world,
        world.default(block),
        position,
        face,
        point,
        player.look,
        player.head_yaw,
        player.sneaking,
        inside,
    )


def _place(player: PlayerState, hand: Hand, stack: ItemStack, click: Click) -> None:
    if click.block.name.endswith(_OPERATOR_BLOCKS) and not (player.op and player.is_creative):
        raise Refused("operators only")
    click = click.aimed()
    level, position = player.level, click.position
    checks.check_building(player, position)
    state = placed_state(click)
    halves = second_half(click, _with_item_state(player, state, stack))
    for cell, _ in halves:
        checks.check_claim(player, cell)
    if entity := checks.obstructor(level, position, state):
        raise Refused("obstructed by itself" if entity is player else f"obstructed by {entity.kind}")
    kind = kind_of(state.name)
    level.set_together([(position, _with_item_state(player, state, stack) if halves else state), *halves])
    if kind is Kind.RAIL:
        level.set_together(rails.lay(level.world, position))
    if stack.block_state and not halves:
        given = _with_item_state(player, level.world.block_at(position), stack)
        level.set_together([(position, given)], settle=kind in _SELF_CHECKING)
    if container := level.world.containers.get(position):
        contents = stack.contents[: len(container.slots)]
        container.slots[: len(contents)] = contents
        container.custom_name = stack.custom_name
        if contents:
            level.signal(position)
    elif stack.patterns and state.name.endswith("banner"):
        level.world.banners[position] = stack.patterns
        level.world.unsent_signs.add(position)
    spend(player, hand, leaving="bucket" if stack.name.endswith("_bucket") else None)
    player.note("place", position, level.world.block_at(position))
    if kind in SIGNS and position in level.world.signs:
        open_sign(player, position, front=True)


def _with_item_state(player: PlayerState, state: BlockState, stack: ItemStack) -> BlockState:
    allowed = player.world.registry.blocks[state.name].properties
    given = {key: value for key, value in stack.block_state if value in allowed.get(key, ())}
    return state.with_properties(**given)
