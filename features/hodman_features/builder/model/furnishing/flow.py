"""Whether what is put into a container would stay there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from hodman.inventory import stack_size
from hodman.world import BlockView, state_in
from hodman_features.builder.model.furnishing.pieces import Store, is_like
from hodman_features.builder.model.holders import has_window
from hodman_features.builder.model.site import Site
from hodman_features.schematics import Contents, other_half
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.items import ItemStack

_SIZES = {"hopper": 5, "hopper_minecart": 5, "dropper": 9, "dispenser": 9, "crafter": 9, "brewing_stand": 5}
_CHEST_SLOTS = 27
_FURNACES = ("furnace", "smoker")
_SMELTED, _FUEL, _PRODUCT = range(3)
_BOTTLES, _INGREDIENT, _POWDER = range(3), 3, 4
_BOTTLED = ("potion", "glass_bottle")


class Flow:
    """What the schematic has still to bring counts as there and empty, so a row fills from its far end."""

    def __init__(
        self,
        site: Site,
        world: BlockView,
        stores: Mapping[BlockPos, Sequence[Store]],
        carts: Mapping[BlockPos, str],
    ) -> None:
        self._site, self._world, self._stores, self._carts = site, world, stores, carts

    def why_not_staying(self, store: Store) -> str:
        slots, cell = store.wanted.slots, store.cell
        stacks = [stack for stack in slots if stack]
        if store.name == "lectern":
            return ""
        if store.name.endswith(_FURNACES):
            if len(slots) > _PRODUCT or (len(slots) > _FUEL and slots[_SMELTED]):
                return "it was smelting when it was saved"
            return ""
        drained = list(filter(None, slots[:_INGREDIENT])) if store.name == "brewing_stand" else stacks
        for below in (each.step(Face.DOWN) for each in self._halves(cell)):
            if self._pulls(below) and self._has_room(below, drained, Face.UP):
                return f"they would run into the {self._name_at(below)} at {below}"
        if store.name == "hopper" and self._pulls(cell):
            way = Face.named(self._block(cell)["facing"])
            if self._has_room(ahead := cell.step(way), stacks, way.opposite):
                return f"they would run into the {self._name_at(ahead)} at {ahead}"
        return ""

    def is_stopped(self, store: Store) -> bool:
        """Whether it is a dropper whose items the container before it has no room for."""
        if store.name != "dropper":
            return False
        way = Face.named(self._block(store.cell)["facing"])
        ahead = state_in(self._world, store.cell.step(way))
        stacks = [stack for stack in store.wanted.slots if stack]
        return has_window(ahead.name) and not self._has_room(store.cell.step(way), stacks, way.opposite)

    def outlets(self, store: Store) -> list[BlockPos]:
        """The cells that the finished build would pass its items on to, if they had room."""
        block, below = self._block(store.cell), [half.step(Face.DOWN) for half in self._halves(store.cell)]
        cells = [
            cell for cell in below if self._name_at(cell).startswith("hopper") and not self._is_locked(cell)
        ]
        if block.name == "hopper" and not self._is_locked(store.cell):
            cells += self._halves(store.cell.step(Face.named(block["facing"])))
        return cells

    def fed_by(self, cell: BlockPos) -> Iterator[BlockPos]:
        """The cells whose items would move up if this one had room."""
        for half in self._halves(cell):
            if self._pulls(half):
                yield from self._halves(half.step(Face.UP))
            for side in Face:
                feeder = half.step(side)
                if self._block(feeder).get("facing") == side.opposite.label and self._pulls(feeder):
                    yield feeder

    def _block(self, cell: BlockPos) -> BlockState:
        wanted = self._site.block_at(cell)
        if wanted is None or wanted.is_air:
            return state_in(self._world, cell)
        return self._world.registry.complete(wanted) or wanted

    def _name_at(self, cell: BlockPos) -> str:
        return self._carts.get(cell) or self._block(cell).name

    def _halves(self, cell: BlockPos) -> list[BlockPos]:
        return [each for each in (cell, other_half(cell, self._block(cell))) if each]

    def _pulls(self, cell: BlockPos) -> bool:
        """A lock counts once it holds, and only if the finished build has it too."""
        is_locked = self._is_locked(cell) and _locks(state_in(self._world, cell))
        return self._name_at(cell).startswith("hopper") and not is_locked

    def _is_locked(self, cell: BlockPos) -> bool:
        return _locks(self._block(cell))

    def _has_room(self, cell: BlockPos, stacks: Sequence[ItemStack], side: Face) -> bool:
        name, registry = self._name_at(cell), self._world.registry
        if name == "composter":
            return side is Face.UP and bool(stacks)
        if not (has_window(name) or name in ("hopper_minecart", "chest_minecart")):
            return False
        stores = (self._stores.get(half, ()) for half in self._halves(cell))
        held = ([each.known for each in group] or [Contents(())] for group in stores)
        for slots, disabled, _ in chain.from_iterable(held):
            for stack in dict.fromkeys(each.with_count(1) for each in stacks):
                for slot in _inlets(name, stack, side):
                    there = slots[slot] if slot < len(slots) else None
                    is_short = (
                        there and is_like(stack, there) and there.count < stack_size(registry, there.name)
                    )
                    if slot not in disabled and (there is None or is_short):
                        return True
        return False


def size_of(name: str) -> int:
    """The slots of one block or vehicle."""
    return _PRODUCT + 1 if name.endswith(_FURNACES) else _SIZES.get(name, _CHEST_SLOTS)


def _locks(block: BlockState) -> bool:
    return block.get("enabled") == "false" or (block.name == "activator_rail" and block["powered"] == "true")


def _inlets(name: str, stack: ItemStack, side: Face) -> Sequence[int]:
    if name.endswith(_FURNACES):
        return [_SMELTED if side is Face.UP else _FUEL]
    if name == "brewing_stand" and side is Face.UP:
        return [] if stack.name.endswith(_BOTTLED) else [_INGREDIENT]
    if name == "brewing_stand":
        return _BOTTLES if stack.name.endswith(_BOTTLED) else [_POWDER] * (stack.name == "blaze_powder")
    is_nested = name.endswith("shulker_box") and stack.name.endswith("shulker_box")
    return [] if is_nested else range(size_of(name))
