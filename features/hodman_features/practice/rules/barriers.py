"""What stops a player besides blocks: boats, shulkers and the world border."""

import math

from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.shapes import Bounds

_BEYOND = 1e8


def barriers_for(player: PlayerState) -> list[Bounds]:
    found = [entity.bounds for entity in player.level.entities.values() if entity.is_solid]
    if (side := player.game.rules.border) is None:
        return found
    edge, far = math.ceil(side / 2), _BEYOND
    # Whoever is outside it already moves freely.
    if max(abs(player.position.x), abs(player.position.z)) < edge:
        for low, high in ((edge, far), (-far, -edge)):
            found += [(low, -far, -far, high, far, far), (-far, -far, low, far, far, high)]
    return found
