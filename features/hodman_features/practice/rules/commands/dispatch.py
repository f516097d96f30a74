"""Runs a command line, and holds the commands that act on players."""

from collections.abc import Callable

from hodman_features.practice.rules import chat
from hodman_features.practice.rules.chat import translated
from hodman_features.practice.rules.commands import blocks, displays
from hodman_features.practice.rules.commands.arguments import Arguments, CommandFailed
from hodman_features.practice.state.command_tree import FOR_OPERATORS, WHISPERS
from hodman_features.practice.state.game import PlayerState
from hodman_protocol.blocks import short_name
from hodman_protocol.geometry import Look
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Component, GameMode

# Each game rule's old and new name, and the rule of ours that it sets.
_GAME_RULES = (
    ("commandModificationBlockLimit", "max_block_modifications", "fill_limit"),
    ("randomTickSpeed", "random_tick_speed", "random_tick_speed"),
    ("keepInventory", "keep_inventory", "keep_inventory"),
    ("sendCommandFeedback", "send_command_feedback", "command_feedback"),
)


def message_argument(player: PlayerState, line: str) -> str | None:
    """The part of a command that a client signs."""
    name, *arguments = line.split(" ", 2)
    is_whisper = name in WHISPERS and player.game.rules.whispers
    return arguments[1] if is_whisper and len(arguments) == 2 else None


def run_command(player: PlayerState, line: str, signature: bytes | None = None) -> None:
    game = player.game
    name, _, rest = line.partition(" ")
    name = short_name(name)
    try:
        if name in WHISPERS and game.rules.whispers:
            _whisper(player, Arguments(player, rest), signature)
            return
        player.note("command", reason=line)
        if name not in _COMMANDS or (name in FOR_OPERATORS and not player.op):
            raise CommandFailed("command.unknown.command")
        feedback = _COMMANDS[name](player, Arguments(player, rest))
    except CommandFailed as failure:
        player.note("command failed", reason=f"{failure}: {line}")
        chat.tell(player, {"text": "", "color": "red", "extra": [failure.component]})
        return
    if game.rules.command_feedback:
        chat.tell(player, feedback)
        for other in game.online:
            if other.op and other is not player and name in FOR_OPERATORS:
                chat.tell(other, {"translate": "chat.type.admin", "with": [{"text": player.name}, feedback]})


def _whisper(player: PlayerState, arguments: Arguments, signature: bytes | None) -> None:
    listeners, text = arguments.players(), arguments.rest()
    for listener in listeners:
        chat.whisper(player, listener, text, signature)


def _list(player: PlayerState, arguments: Arguments) -> Component:
    online = player.game.online
    return translated("commands.list.players", len(online), 20, ", ".join(other.name for other in online))


def _teleport(player: PlayerState, arguments: Arguments) -> Component:
    moved = [player] if arguments.starts_with_number() else arguments.entities()
    look = None
    if arguments.starts_with_number():
        position = arguments.point()
        if arguments:
            look = Look(arguments.number(player.look.yaw), arguments.number(player.look.pitch))
    else:
        moved, targets = (moved, arguments.entities()) if arguments else ([player], moved)
        if len(targets) != 1:
            raise CommandFailed("argument.entity.notfound.entity")
        position = targets[0].position
    arguments.finish()
    if not moved:
        raise CommandFailed("argument.entity.notfound.entity")
    for entity in moved:
        entity.teleport(position, look)
    return translated("commands.teleport.success.location.single", moved[0].kind, *position)


def _gamemode(player: PlayerState, arguments: Arguments) -> Component:
    name = arguments.choice(*(mode.name.lower() for mode in GameMode))
    for target in arguments.players() if arguments else [player]:
        target.game_mode = GameMode[name.upper()]
    return translated("commands.gamemode.success.self", name)


def _give(player: PlayerState, arguments: Arguments) -> Component:
    targets, name = arguments.players(), short_name(arguments.word())
    count = arguments.integer() if arguments else 1
    if name not in player.world.registry.items or name == "air":
        raise CommandFailed("argument.item.id.invalid", name)
    if not 1 <= count <= 6400:
        raise CommandFailed("commands.give.failed.toomanyitems", 6400, name)
    for target in targets:
        target.give(ItemStack(name, count))
    return translated("commands.give.success.single", count, name, targets[0].name)


def _kill(player: PlayerState, arguments: Arguments) -> Component:
    victims = arguments.entities() if arguments else [player]
    if not victims:
        raise CommandFailed("argument.entity.notfound.entity")
    for victim in victims:
        victim.kill()
    return translated("commands.kill.success.multiple", len(victims))


def _gamerule(player: PlayerState, arguments: Arguments) -> Component:
    game = player.game
    fields = {names[game.quirks.gamerules_are_snake_case]: names[2] for names in _GAME_RULES}
    name = arguments.choice(*fields)
    value = getattr(game.rules, fields[name])
    if not arguments:
        return translated("commands.gamerule.query", name, str(value).lower())
    value = arguments.choice("true", "false") == "true" if isinstance(value, bool) else arguments.integer()
    game.change_rules({fields[name]: value})
    return translated("commands.gamerule.set", name, str(value).lower())


_COMMANDS: dict[str, Callable[[PlayerState, Arguments], Component]] = {
    "bossbar": displays.bossbar,
    "data": displays.data,
    "fill": blocks.fill,
    "forceload": blocks.forceload,
    "gamemode": _gamemode,
    "gamerule": _gamerule,
    "give": _give,
    "kill": _kill,
    "list": _list,
    "particle": displays.particle,
    "setblock": blocks.setblock,
    "summon": displays.summon,
    "teleport": _teleport,
    "tp": _teleport,
}
