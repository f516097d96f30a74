"""/setblock, /fill and /forceload."""

from collections.abc import Iterable
from typing import Any

from hodman_features.practice.rules.blocks import breaking
from hodman_features.practice.rules.blocks.joins import joined
from hodman_features.practice.rules.blocks.neighbours import DELAYED
from hodman_features.practice.rules.blocks.support import survives
from hodman_features.practice.rules.chat import translated
from hodman_features.practice.rules.commands.arguments import (
    Arguments,
    CommandFailed,
    bad_argument,
    from_json,
)
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.kinds import Kind, kind_of
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Box, ChunkPos
from hodman_protocol.messages import Component, SignText
from hodman_protocol.registry import Trait
from hodman_protocol.text import plain_text

_MOST_FORCED_CHUNKS = 256


def setblock(player: PlayerState, arguments: Arguments) -> Component:
    position = arguments.cell()
    state, data = arguments.block()
    mode = arguments.take("replace", "keep", "destroy")
    strict = _is_strict(arguments)
    _check_loaded(player, Box(position, position))
    cells = [] if mode == "keep" and not player.world.has(position, Trait.AIR) else [(position, state)]
    if not _write(player, cells, data, strict=strict, destroy=mode == "destroy"):
        raise CommandFailed("commands.setblock.failed")
    return translated("commands.setblock.success", *position)


def fill(player: PlayerState, arguments: Arguments) -> Component:
    box, world = Box.between(arguments.cell(), arguments.cell()), player.world
    state, data = arguments.block()
    mode = arguments.take("replace", "keep", "destroy", "hollow", "outline")
    strict = arguments.player.game.quirks.has_strict_placement and bool(arguments.take("strict"))
    only = arguments.block()[0] if mode == "replace" and arguments and not strict else None
    strict = _is_strict(arguments) or strict
    _check_loaded(player, box)
    if box.volume > player.game.rules.fill_limit:
        raise CommandFailed("commands.fill.toobig", player.game.rules.fill_limit, box.volume)
    inner = box.grown(-1) if mode in ("hollow", "outline") else None
    cells = [
        (cell, AIR if inner and cell in inner else state)
        for cell in box
        if not (mode == "keep" and not world.has(cell, Trait.AIR))
        and not (mode == "outline" and inner and cell in inner)
        and (only is None or _matches(world.block_at(cell), only))
    ]
    changed = _write(player, cells, data, strict=strict, destroy=mode == "destroy")
    if not changed:
        raise CommandFailed("commands.fill.failed")
    return translated("commands.fill.success", changed)


def forceload(player: PlayerState, arguments: Arguments) -> Component:
    action = arguments.choice("add", "remove", "query")
    forced, name, adding = player.level.forced_chunks, player.world.dimension.name, action == "add"
    if action == "query":
        arguments.finish()
        return _list_forced(forced, name)
    if not adding and arguments.take("all"):
        forced.clear()
        return translated("commands.forceload.removed.all", name)

    def corner() -> BlockPos:
        return BlockPos(
            arguments.coordinate(player.position.x) >> 4, 0, arguments.coordinate(player.position.z) >> 4
        )

    first = corner()
    area = Box.between(first, corner() if arguments else first)
    arguments.finish()
    if area.volume > _MOST_FORCED_CHUNKS:
        raise CommandFailed("commands.forceload.toobig", _MOST_FORCED_CHUNKS, area.volume)
    chunks = {ChunkPos(cell.x, cell.z) for cell in area}
    changed = chunks - forced if adding else chunks & forced
    verb = "added" if adding else "removed"
    if not changed:
        raise CommandFailed(f"commands.forceload.{verb}.failure")
    forced ^= changed
    return translated(
        f"commands.forceload.{verb}.{'single' if len(changed) == 1 else 'multiple'}", len(changed), name
    )


def _list_forced(forced: set[ChunkPos], dimension: str) -> Component:
    if not forced:
        raise CommandFailed("commands.forceload.added.none", dimension)
    listed = ", ".join(f"[{x}, {z}]" for x, z in sorted(forced))
    if len(forced) == 1:
        return translated("commands.forceload.list.single", dimension, listed)
    return translated("commands.forceload.list.multiple", len(forced), dimension, listed)


def _is_strict(arguments: Arguments) -> bool:
    strict = arguments.player.game.quirks.has_strict_placement and bool(arguments.take("strict"))
    arguments.finish()
    return strict


def _matches(state: BlockState, pattern: BlockState) -> bool:
    return state.name == pattern.name and pattern.properties.items() <= state.properties.items()


def _check_loaded(player: PlayerState, box: Box) -> None:
    level, reach = player.level, player.game.rules.view_distance
    centres = [other.position.block.chunk for other in player.game.online if other.level is level]
    for corner in (box.low, box.high):
        chunk = corner.chunk
        near = any(max(abs(chunk.x - x), abs(chunk.z - z)) <= reach for x, z in centres)
        if not near and chunk not in level.forced_chunks:
            raise CommandFailed("argument.pos.unloaded")
        if not level.world.spans(corner):
            raise CommandFailed("argument.pos.outofworld")


def _write(
    player: PlayerState,
    cells: Iterable[tuple[BlockPos, BlockState]],
    data: dict[str, Any],
    *,
    strict: bool,
    destroy: bool,
) -> int:
    world, changed = player.world, 0
    text = _sign_text(player, data)
    for position, given in cells:
        before = world.block_at(position), world.sign_text(position)
        if destroy and not before[0].is_air:
            breaking.destroy(player.level, position)
        if strict:
            world.set_block(position, given)
        else:
            player.level.set(position, _shaped(player, position, given))
        if text and position in world.signs:
            world.set_sign_text(position, text)
        if before != (world.block_at(position), world.sign_text(position)):
            changed += 1
            player.note("set", position, world.block_at(position))
    return changed


def _shaped(player: PlayerState, position: BlockPos, given: BlockState) -> BlockState:
    world = player.world
    state = world.registry.state(world.state_id(given))
    if kind_of(state.name) in (Kind.PLAIN, *DELAYED) or not survives(world, position, state):
        return state
    shaped = joined(world, position, state)
    return (
        shaped.with_properties(**given.properties) if player.game.quirks.commands_keep_given_shape else shaped
    )


def _sign_text(player: PlayerState, data: dict[str, Any]) -> SignText | None:
    def side(key: str) -> tuple[str, ...]:
        written = data.get(key)
        if written is None:
            return ("",) * 4
        lines = written.get("messages") if isinstance(written, dict) else None
        if not isinstance(lines, list) or len(lines) != 4:
            raise bad_argument()
        return tuple(
            plain_text(line if player.game.quirks.text_is_snbt else from_json(line)) for line in lines
        )

    return (
        SignText(side("front_text"), side("back_text")) if {"front_text", "back_text"} & set(data) else None
    )
