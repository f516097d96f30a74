"""What a network's switch of servers leaves behind."""

from hodman_features.practice import Rules
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.messages import Action, Dimension, GameMode, PlayerAction
from tests.support.stage import Stage


def test_a_dig_that_was_finished_early_does_not_go_on_in_the_lobby():
    stage, cell = Stage(rules=Rules(game_mode=GameMode.SURVIVAL)), BlockPos(1, 63, 0)
    lobby = stage.server.add_world(Dimension(hashed_seed=7))
    bot, before = stage.join(), lobby.snapshot()
    bot.me.turn(bot.me.look.towards(bot.me.eye, cell.centre.offset(0, 0.5, 0)))
    stage.wait(0.2)
    for action in (Action.START_DIGGING, Action.FINISH_DIGGING):
        bot.context.send(PlayerAction(action, cell, Face.UP, bot.context.next_sequence()))
    stage.wait(0.15)
    assert [each.reason for each in stage.server.log.refusals] == ["finished early"]

    stage.server.send_to("Hodman", lobby, reconfigure=True)
    stage.wait(10)

    assert lobby.changed_since(before) == {}
