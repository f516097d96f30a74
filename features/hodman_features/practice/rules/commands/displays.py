"""/particle, /bossbar, and the commands that make, change and remove text displays."""

from typing import Any

from hodman_features.practice.rules.chat import translated
from hodman_features.practice.rules.commands.arguments import (
    Arguments,
    CommandFailed,
    bad_argument,
    from_json,
)
from hodman_features.practice.state.boss_bars import BossBar
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.level import Entity
from hodman_protocol.blocks import BlockState, qualified_name, short_name
from hodman_protocol.geometry import Vec3
from hodman_protocol.messages import BossBarRemoved, Component, Particles

_COLOURS = ("pink", "blue", "red", "green", "yellow", "purple", "white")


def bossbar(player: PlayerState, arguments: Arguments) -> Component:
    bars, verb = player.game.boss_bars, arguments.choice("add", "set", "remove")
    bar_id = qualified_name(arguments.word())
    if verb == "add":
        if bar_id in bars:
            raise CommandFailed("commands.bossbar.create.failed", bar_id)
        bars[bar_id] = BossBar(bar_id, arguments.component())
        return translated("commands.bossbar.create.success", bar_id)
    if bar_id not in bars:
        raise CommandFailed("commands.bossbar.unknown", bar_id)
    bar = bars[bar_id]
    had = bar.viewers
    if verb == "remove":
        del bars[bar_id]
        bar.viewers = set()
    else:
        verb = f"set.{_change_bar(bar, arguments)}"
    for viewer in player.game.online:
        if viewer.name in bar.viewers:
            viewer.send(bar.shown())
        elif viewer.name in had:
            viewer.send(BossBarRemoved(bar.shown().bar_id))
    return translated(f"commands.bossbar.{verb}.success", bar_id)


def _change_bar(bar: BossBar, arguments: Arguments) -> str:
    key = arguments.choice("players", "max", "value", "name", "color")
    if key == "players":
        bar.viewers = {viewer.name for viewer in arguments.players()} if arguments else set()
    elif key == "name":
        bar.title = arguments.component()
    elif key == "color":
        bar.colour = arguments.choice(*_COLOURS)
    elif (number := arguments.integer()) < (key == "max"):
        raise CommandFailed("argument.integer.low", int(key == "max"), number)
    elif number == (bar.maximum if key == "max" else bar.value):
        raise CommandFailed(f"commands.bossbar.set.{key}.unchanged")
    elif key == "max":
        bar.maximum = number
    else:
        bar.value = number
    return key


def particle(player: PlayerState, arguments: Arguments) -> Component:
    name, brace, options = arguments.word().partition("{")
    name = short_name(name)
    if name not in player.world.registry.names("particle"):
        raise CommandFailed("particle.notFound", name)
    if brace and not player.game.quirks.particle_options_are_snbt:
        raise bad_argument()
    looks = _particle_looks(arguments, name, arguments.snbt(brace + options) if brace else {})
    position = arguments.point() if arguments else player.position
    spread, speed, count = Vec3(0.0, 0.0, 0.0), 0.0, 0
    if arguments:
        spread = Vec3(arguments.number(), arguments.number(), arguments.number())
        speed, count = arguments.number(), arguments.integer()
    force = bool(arguments) and arguments.choice("force", "normal") == "force"
    viewers = arguments.players() if arguments else player.game.online
    arguments.finish()
    near = [
        v
        for v in viewers
        if v.level is player.level and v.position.distance_to(position) < (512 if force else 32)
    ]
    if not near:
        raise CommandFailed("commands.particle.failed")
    for viewer in near:
        viewer.send(Particles(name, position, spread=spread, speed=speed, count=count, force=force, **looks))
    return translated("commands.particle.success", qualified_name(name))


def _particle_looks(arguments: Arguments, name: str, options: dict[str, Any]) -> dict[str, Any]:
    world = arguments.player.world
    if not arguments.player.game.quirks.particle_options_are_snbt:
        if name == "dust":
            options = {"color": [arguments.number() for _ in range(3)], "scale": arguments.number()}
        elif name == "block_marker":
            options = {"block_state": arguments.block()[0].name}
    try:
        if name == "dust":
            colour = options["color"]
            if not isinstance(colour, int):
                colour = int.from_bytes(bytes(round(part * 255) for part in colour), "big")
            return {"colour": colour, "scale": float(options["scale"])}
        if name == "block_marker":
            block = options["block_state"]
            state = (
                BlockState(block)
                if isinstance(block, str)
                else BlockState(block["Name"], block.get("Properties"))
            )
            return {"block_state_id": world.registry.state_id(state)}
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise CommandFailed("particle.invalidOptions", name) from error
    return {}


def summon(player: PlayerState, arguments: Arguments) -> Component:
    kind = short_name(arguments.word())
    if kind not in player.world.registry.entities or kind in ("player", "item", "falling_block"):
        raise CommandFailed("argument.resource.not_found", kind, "entity_type")
    entity = Entity(player.level, kind, arguments.point() if arguments else player.position)
    _merge(player, entity, arguments.snbt(arguments.rest()) if arguments else {})
    player.level.add(entity)
    return translated("commands.summon.success", kind)


def data(player: PlayerState, arguments: Arguments) -> Component:
    arguments.choice("merge")
    arguments.choice("entity")
    found = arguments.entities()
    if len(found) != 1:
        raise CommandFailed("argument.entity.toomany" if found else "argument.entity.notfound.entity")
    _merge(player, found[0], arguments.snbt(arguments.rest()))
    found[0].move(found[0].position)
    return translated("commands.data.entity.modified", found[0].kind)


def _merge(player: PlayerState, entity: Entity, values: object) -> None:
    if not isinstance(values, dict) or not isinstance(values.get("Tags", []), list):
        raise bad_argument()
    if "text" in values and entity.kind == "text_display":
        entity.text = values["text"] if player.game.quirks.text_is_snbt else from_json(values["text"])
    if "Tags" in values:
        entity.tags = frozenset(map(str, values["Tags"]))
