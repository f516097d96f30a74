"""The anvil, which only renames, and the loom."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from hodman_features.practice.state.contents import shrunk
from hodman_features.practice.state.windows.window import Viewer, Window
from hodman_protocol.adapters.synced import SyncedRegistries
from hodman_protocol.data import load_table
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack
from hodman_protocol.lengths import text_units

_LONGEST_NAME, _RENAMING_LEVELS = 50, 1
_MOST_LAYERS = 6
_LOOM_SLOTS = ("_banner", "_dye", "_banner_pattern")


class Anvil(Window):
    preview = 2

    def __init__(self, player: Viewer, position: BlockPos, wear: Callable[[], None]) -> None:
        super().__init__(player, "anvil", [[None] * 3], [position])
        self._wear, self._name = wear, ""

    def loose(self) -> list[int]:
        return [0, 1]

    def type_name(self, name: str) -> None:
        name = "".join(each for each in name if each >= " " and each not in "\x7f§")
        if text_units(name) <= _LONGEST_NAME:
            self._name = name
            self.refresh()

    def refresh(self) -> None:
        stack, name = self[0], self._name if self._name.strip() else None
        is_new = stack is not None and self[1] is None and name != stack.custom_name
        self[2] = replace(stack, custom_name=name) if stack and is_new else None

    def may_take(self, index: int) -> bool:
        return index != self.preview or self.player.is_creative or self.player.levels >= _RENAMING_LEVELS

    def consume(self) -> None:
        self[0] = None
        self.player.levels -= 0 if self.player.is_creative else _RENAMING_LEVELS
        self._wear()

    def properties(self) -> Sequence[int]:
        return (_RENAMING_LEVELS if self[2] else 0,)

    def shift_targets(self, index: int, stack: ItemStack) -> list[Sequence[int]]:
        return [
            self.carried[::-1] if index == self.preview else self.carried if index < self.size else [0, 1]
        ]


class Loom(Window):
    """Its buttons go by the game's tags, which the tables have from 1.21. Their order is not the game's."""

    preview = 3

    def __init__(self, player: Viewer, position: BlockPos) -> None:
        super().__init__(player, "loom", [[None] * 4], [position])
        version = player.world.registry.version
        self._names = SyncedRegistries(version).names("banner_pattern")
        self._tags = load_table(version, "synced")["tags"].get("minecraft:banner_pattern", {})
        self._chosen: str | None = None

    def loose(self) -> list[int]:
        return [0, 1, 2]

    def room(self, index: int, stack: ItemStack) -> int:
        is_misfit = index < len(_LOOM_SLOTS) and not stack.name.endswith(_LOOM_SLOTS[index])
        return 0 if is_misfit else super().room(index, stack)

    def press(self, button: int) -> None:
        if 0 <= button < len(choices := self._choices()):
            self._chosen = choices[button]

    def refresh(self) -> None:
        banner, dye, choices = self[0], self[1], self._choices()
        self._chosen = choices[0] if len(choices) == 1 else self._chosen if self._chosen in choices else None
        self[3] = None
        if banner and dye and self._chosen and len(banner.patterns) < _MOST_LAYERS:
            layer = self._chosen, dye.name.removesuffix("_dye")
            self[3] = replace(banner, count=1, patterns=(*banner.patterns, layer))

    def consume(self) -> None:
        for index in (0, 1):
            if stack := self[index]:
                self[index] = shrunk(stack)

    def properties(self) -> Sequence[int]:
        return (self._choices().index(self._chosen) if self._chosen else -1,)

    def shift_targets(self, index: int, stack: ItemStack) -> list[Sequence[int]]:
        if index < self.size:
            return [self.carried[::-1] if index == self.preview else self.carried]
        return [self.loose(), self.across(index)]

    def _choices(self) -> list[str]:
        if not (self[0] and self[1]):
            return []
        item = self[2]
        tag = f"pattern_item/{item.name.removesuffix('_banner_pattern')}" if item else "no_item_required"
        return [self._names[number] for number in self._tags.get(f"minecraft:{tag}", ())]
