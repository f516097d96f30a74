"""Players joining and leaving."""

from hodman_features.practice.rules import chat
from hodman_features.practice.state.game import PlayerState
from hodman_protocol.messages import PlayerEntry, PlayersRemoved, PlayersUpdated


def admit(player: PlayerState) -> None:
    game = player.game
    for other in game.online:
        chat.tell(other, chat.translated("multiplayer.player.joined", player.name))
    game.broadcast(PlayersUpdated((_entry(player),)))
    game.online.append(player)
    player.online = True
    player.send(PlayersUpdated(tuple(map(_entry, game.online))))
    player.level.add(player)
    player.note("join")


def dismiss(player: PlayerState) -> None:
    game = player.game
    if not player.online:
        return
    game.online.remove(player)
    player.online = False
    player.remove()
    player.note("leave")
    game.broadcast(PlayersRemoved((player.uuid,)))
    for other in game.online:
        chat.tell(other, chat.translated("multiplayer.player.left", player.name))


def _entry(player: PlayerState) -> PlayerEntry:
    return PlayerEntry(player.uuid, player.name, player.game_mode)
