"""The windows that make things, the player's own among them."""

from collections.abc import Sequence

from hodman_features.practice.state.contents import Slots, shrunk
from hodman_features.practice.state.windows.furnace import (
    FUEL,
    INPUT,
    OUTPUT,
    burn_ticks,
    cook_ticks,
    smelted,
)
from hodman_features.practice.state.windows.recipes import crafted, left_behind, recipes_using, result_of
from hodman_features.practice.state.windows.window import OFF_HAND, Viewer, Window
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack

_ARMOUR = {5: ("_helmet", "_head", "_skull", "carved_pumpkin"), 6: ("_chestplate", "elytra")}
_ARMOUR |= {7: ("_leggings",), 8: ("_boots",)}
_FIRST_PAGE = 100


class Grid(Window):
    preview = 0
    width = 3
    _last_grid: Slots | None = None

    def loose(self) -> list[int]:
        return list(range(1, 1 + self.width**2))

    def refresh(self) -> None:
        grid = [self[index] for index in self.loose()]
        self[0] = crafted(self.player.world.registry, grid, self.width)
        # The game sends the result after every change to the grid, which also moves the state id on.
        if grid != (self._last_grid or [None] * len(grid)) and self.player.window is self:
            self.send_slot(0)
        self._last_grid = grid

    def consume(self) -> None:
        for index in self.loose():
            if stack := self[index]:
                rest, container = shrunk(stack), left_behind(stack)
                self[index] = rest or container
                if rest and container:
                    self.player.keep(container)

    def shift_targets(self, index: int, stack: ItemStack) -> list[Sequence[int]]:
        if index < self.size:
            return [self.carried[::-1] if index == self.preview else self.carried]
        return [self.loose(), self.across(index)]


class OwnWindow(Grid):
    width = 2

    def __init__(self, player: Viewer) -> None:
        super().__init__(player, "inventory", (), ())
        self.size = 9
        self.cells = [(player.inventory, index) for index in range(OFF_HAND + 1)]

    def stacks(self) -> Slots:
        return self.player.inventory.copy()

    def room(self, index: int, stack: ItemStack) -> int:
        return int(stack.name.endswith(_ARMOUR[index])) if index in _ARMOUR else super().room(index, stack)

    def shift_targets(self, index: int, stack: ItemStack) -> list[Sequence[int]]:
        if index < self.size:
            return super().shift_targets(index, stack)
        return [list(_ARMOUR), self.carried if index == OFF_HAND else self.across(index)]


class Stonecutter(Window):
    preview = 1

    def __init__(self, player: Viewer, position: BlockPos) -> None:
        super().__init__(player, "stonecutter", [[None, None]], [position])
        self._chosen = -1
        self._chosen_for: str | None = None

    def loose(self) -> list[int]:
        return [0]

    def press(self, button: int) -> None:
        if 0 <= button < len(recipes_using(self.player.world.registry, "stonecutting", self[0])):
            self._chosen = button

    def refresh(self) -> None:
        stone = self[0]
        if (name := stone.name if stone else None) != self._chosen_for:
            self._chosen, self._chosen_for = -1, name
        recipes = recipes_using(self.player.world.registry, "stonecutting", stone)
        self[1] = result_of(recipes[self._chosen]) if self._chosen >= 0 else None

    def consume(self) -> None:
        if stone := self[0]:
            self[0] = shrunk(stone)

    def properties(self) -> Sequence[int]:
        return (self._chosen,)

    def shift_targets(self, index: int, stack: ItemStack) -> list[Sequence[int]]:
        if index < self.size:
            return [self.carried[::-1] if index == self.preview else self.carried]
        return [
            [0] if recipes_using(self.player.world.registry, "stonecutting", stack) else self.across(index)
        ]


class Furnace(Window):
    def __init__(self, player: Viewer, position: BlockPos) -> None:
        self._furnace = player.world.furnaces[position]
        super().__init__(player, player.world.block_at(position).name, [self._furnace.slots], [position])

    def room(self, index: int, stack: ItemStack) -> int:
        if index == OUTPUT or (index == FUEL and not burn_ticks(self.player.world.registry, stack)):
            return 0
        return super().room(index, stack)

    def properties(self) -> Sequence[int]:
        furnace = self._furnace
        return furnace.fuel_left, furnace.fuel_total, furnace.cooked, cook_ticks(self.menu)

    def shift_targets(self, index: int, stack: ItemStack) -> list[Sequence[int]]:
        registry = self.player.world.registry
        if index < self.size:
            return [self.carried[::-1] if index == OUTPUT else self.carried]
        if smelted(registry, self.menu, stack):
            return [[INPUT]]
        return [[FUEL] if burn_ticks(registry, stack) else self.across(index)]


class Crafter(Window):
    """It crafts nothing."""

    def __init__(self, player: Viewer, position: BlockPos) -> None:
        self._disabled = player.world.containers[position].disabled
        super().__init__(player, "crafter_3x3", [player.world.slots(position)], [position])

    def room(self, index: int, stack: ItemStack) -> int:
        return 0 if index in self._disabled else super().room(index, stack)

    def properties(self) -> Sequence[int]:
        return [int(index in self._disabled) for index in range(self.size)]

    def toggle(self, index: int, enabled: bool) -> None:
        if 0 <= index < self.size and self[index] is None:
            (self._disabled.discard if enabled else self._disabled.add)(index)


class Lectern(Window):
    """It shows none of the player's slots. Of its buttons only those for a page work."""

    def __init__(self, player: Viewer, position: BlockPos) -> None:
        self._lectern = player.world.containers[position]
        super().__init__(player, "lectern", [self._lectern.slots], [position])
        del self.cells[self.size :]

    def may_take(self, index: int) -> bool:
        return False

    def press(self, button: int) -> None:
        if button >= _FIRST_PAGE and (book := self[0]):
            self._lectern.page = max(0, min(button - _FIRST_PAGE, len(book.pages) - 1))

    def properties(self) -> Sequence[int]:
        return (self._lectern.page,)


class Idle(Window):
    """A grindstone, a beacon or the like: it opens, as on a real server, but does no work."""

    def room(self, index: int, stack: ItemStack) -> int:
        return 0 if index < self.size else super().room(index, stack)
