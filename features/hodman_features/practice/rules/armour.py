"""What armour and a raised shield take off a blow, and how they wear."""

from hodman_features.practice.rules.spending import wear, wear_slot
from hodman_features.practice.state.game import PlayerState
from hodman_protocol.geometry import Vec3

_SLOTS = range(5, 9)
# Points from head to foot, and each piece's toughness.
_SETS = {
    "leather": ((1, 3, 2, 1), 0),
    "copper": ((2, 4, 3, 1), 0),
    "golden": ((2, 5, 3, 1), 0),
    "chainmail": ((2, 5, 4, 1), 0),
    "iron": ((2, 6, 5, 2), 0),
    "turtle": ((2, 0, 0, 0), 0),
    "diamond": ((3, 8, 6, 3), 2),
    "netherite": ((3, 8, 6, 3), 3),
}
_PIERCING = ("fall", "drown", "onFire", "starve", "inWall", "freeze", "outOfWorld", "generic", "magic")
_RAISING_TICKS = 5


def softened(damage: float, points: float, toughness: float = 0) -> float:
    return damage * (1 - 0.04 * min(max(points - damage / (2 + toughness / 4), points / 5), 20))


def absorb(player: PlayerState, damage: float, cause: str) -> float:
    """What is left of the damage."""
    if cause in _PIERCING:
        return damage
    points = toughness = 0
    for slot in _SLOTS:
        if (worn := player.inventory[slot]) and (figures := _SETS.get(worn.name.partition("_")[0])):
            points, toughness = points + figures[0][slot - _SLOTS.start], toughness + figures[1]
            wear_slot(player, slot, max(1, int(damage / 4)))
    return softened(damage, points, toughness)


def blocks(player: PlayerState, damage: float, source: Vec3) -> bool:
    """Whether a shield stops what comes from there."""
    if player.vitals.shield is None:
        return False
    (hand, since), look, here = player.vitals.shield, player.look.direction, player.position
    held = player.inventory[player.slot_of(hand)]
    is_in_front = (source.x - here.x) * look.x + (source.z - here.z) * look.z > 0
    if not (held and held.name == "shield" and is_in_front and player.game.ticks - since >= _RAISING_TICKS):
        return False
    player.note("block", here.block, reason=f"{damage:.3g}")
    if damage >= 3:
        wear(player, hand, 1 + int(damage))
    return True
