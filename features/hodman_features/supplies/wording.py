"""Containers and their contents, in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable

from hodman.inventory import Inventory, boxed, is_box, is_ordinary, tool_kind, usable
from hodman.tasks import halves
from hodman.world import World
from hodman_features.supplies.kit import choose_scaffold
from hodman_features.supplies.stock import Container
from hodman_features.survival import best_food
from hodman_protocol.items import UNREADABLE_ITEM, ItemStack
from hodman_protocol.registry import Registry
from hodman_protocol.wording import counted, list_items

_ITEMS_A_LINE = 8


def summarise(world: World, containers: Collection[Container], *, with_contents: bool = True) -> str:
    """Such as "4 chests and 1 barrel: 2,930 items, food, axe, 190 dirt for scaffolding"."""
    wholes = {tuple(halves(world, each.position)): _kind(each.block) for each in containers}
    kinds = Counter(f"double {kind}" if len(cells) > 1 else kind for cells, kind in wholes.items())
    text = _joined(
        [
            counted(count, kind, "shulker boxes" if kind == "shulker box" else None)
            for kind, count in kinds.most_common()
        ]
    )
    stacks = [stack for each in containers for stack in each.on_offer if stack]
    if not with_contents:
        return text
    if boxes := sum(is_box(stack) and any(stack.contents) for stack in stacks):
        text += f", {counted(boxes, 'shulker box', 'shulker boxes')} inside"
    if any(each.on_offer for each in containers):
        text += f": {', '.join(_highlights(world.registry, stacks))}"
    return ". ".join([text, *(trouble.removesuffix(".") for trouble in troubles(containers))])


def troubles(containers: Iterable[Container]) -> list[str]:
    found = list(dict.fromkeys(each.trouble for each in containers if each.trouble))
    return [*found[:2], f"{len(found) - 2} more are no better."] if len(found) > 3 else found


def describe(registry: Registry, cells: list[Container]) -> str:
    name = f"{'double ' * (len(cells) > 1)}{_kind(cells[0].block)} {min(each.position for each in cells)}"
    if cells[0].trouble or cells[0].slots is None:
        return cells[0].trouble or f"{name}: not opened yet"
    stacks = [stack for each in cells for stack in each.slots or ()]
    counts = usable(registry, stacks) + boxed(registry, stacks)
    contents = list_items(counts, 4) or ("nothing that I can use" if any(stacks) else "empty")
    return f"{name}: {contents}; {counted(stacks.count(None), 'slot')} free"


def describe_carried(registry: Registry, inventory: Inventory) -> list[str]:
    counts: Counter[str] = Counter()
    for stack in filter(None, inventory.slots[1:]):
        counts[_label(registry, stack)] += stack.count
    if not counts:
        return ["I carry nothing."]
    entries = [f"{count:,} {label}" for label, count in counts.most_common()]
    lines = [", ".join(entries[at : at + _ITEMS_A_LINE]) for at in range(0, len(entries), _ITEMS_A_LINE)]
    return [*lines[:-1], f"{lines[-1]}. {counted(inventory.free_slots, 'slot')} free."]


def _label(registry: Registry, stack: ItemStack) -> str:
    # A custom name is anybody's text, so it is not repeated.
    if stack.name == UNREADABLE_ITEM:
        return "unreadable item"
    if not is_ordinary(stack):
        return f"{stack.name} (special)"
    if stack.damage and stack.name in registry.items:
        return f"{stack.name} ({registry.items[stack.name].durability - stack.damage} uses left)"
    return stack.name


def _highlights(registry: Registry, stacks: list[ItemStack]) -> list[str]:
    counts = usable(registry, stacks) + boxed(registry, stacks)
    tools = {tool_kind(item) for item in counts} & {"pickaxe", "axe", "shovel", "hoe", "shears"}
    scaffold = choose_scaffold({}, counts, 64)
    return [
        counted(counts.total(), "item"),
        *(["food"] if best_food(registry, counts) else []),
        *sorted(tools),
        *([f"{counts[scaffold]:,} {scaffold} for scaffolding"] if scaffold else []),
    ]


def _kind(block: str) -> str:
    return (
        "shulker box"
        if block.endswith("shulker_box")
        else block.replace("_", " ")
        if block in ("barrel", "furnace", "ender_chest")
        else "chest"
    )


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
