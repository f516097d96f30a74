"""Shears on a sheep. Here the fleece does not grow back."""

from hodman_features.practice.rules.checks import check_claim
from hodman_features.practice.rules.spending import wear
from hodman_features.practice.state.entities import Drop
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.mobs import Mob
from hodman_protocol.geometry import Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Hand


def shear(player: PlayerState, hand: Hand, sheep: Mob) -> None:
    """A lamb gives nothing."""
    check_claim(player, sheep.position.block)
    if sheep.is_sheared or sheep.scale < 1:
        return
    level, random = player.level, player.game.random
    sheep.is_sheared = True
    sheep.show()
    wear(player, hand)
    for _ in range(random.randint(1, 3)):
        velocity = Vec3(random.uniform(-0.15, 0.15), random.uniform(0.2, 0.25), random.uniform(-0.15, 0.15))
        level.add(
            Drop(level, sheep.position.offset(0, 1, 0), ItemStack(f"{sheep.colour}_wool"), velocity, delay=10)
        )
