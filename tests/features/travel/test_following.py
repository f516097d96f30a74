from hodman_features.practice import Rules
from hodman_protocol.geometry import Box, Vec3
from hodman_protocol.messages import GameMode
from tests.support.talk import Talk


def test_a_follower_that_is_shut_in_says_so_once_and_comes_when_let_out():
    talk = Talk(rules=Rules(view_distance=2, game_mode=GameMode.SURVIVAL))
    bot = talk.server.player("Hodman")
    feet = bot.position.block
    talk.owner.move(Vec3(12.5, 64, 0.5))
    for cell in Box(feet.offset(-1, 0, -1), feet.offset(1, 2, 1)):
        if cell not in (feet, feet.offset(0, 1, 0)):
            talk.world.set_block(cell, "stone")
    talk.wait(1)

    talk.ask("follow")
    talk.wait(20)
    assert sum("can't get to you" in line for line in talk.owner.whispers) == 1

    talk.world.fill(Box(feet.offset(1, 0, 0), feet.offset(1, 1, 0)), "air")
    talk.until(lambda: bot.position.distance_to(talk.owner.position) < 3.5)
