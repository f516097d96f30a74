"""Armour stands, minecarts and boats. They stay where they are put."""

from hodman_features.practice.state.contents import Container
from hodman_features.practice.state.level import Entity, Level
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.items import ItemStack


class Stand(Entity):
    def __init__(self, level: Level, position: Vec3) -> None:
        super().__init__(level, "armor_stand", position)
        # The hands, and then from the feet up.
        self.worn: list[ItemStack | None] = [None] * 6


class Vehicle(Entity):
    """`item` is what placed it, which for a boat says more than an older version's kind."""

    is_ticked = True

    def __init__(self, level: Level, kind: str, position: Vec3, item: str) -> None:
        super().__init__(level, kind, position)
        self.item = item
        self.load = Container([None] * (5 if kind == "hopper_minecart" else 27 if "chest" in kind else 0))


def carts_at(level: Level, cell: BlockPos) -> list[Vehicle]:
    return [each for each in level.carts.get(cell, ()) if isinstance(each, Vehicle) and each in level.ticking]
