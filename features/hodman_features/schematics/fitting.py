"""Which of a schematic's furnishings a job puts in, and what they cost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

from hodman_features.schematics.furnishings import Contents, Figure, Furnishings, Ink, Patterns
from hodman_features.schematics.schematic import Schematic
from hodman_protocol.adapters.synced import SyncedRegistries
from hodman_protocol.blocks import AIR, BlockState, chest_partner
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.items import COLOURS, ItemStack
from hodman_protocol.registry import Registry, Trait

# It always raises a composter by one level.
COMPOST = "pumpkin_pie"
# The last level comes by itself.
MOST_COMPOST = 7
_MACHINERY = ("hopper", "dropper", "dispenser", "crafter", "lectern")
_BOAT_WIDTH, _CHEST_SLOTS = 1.375, 27


class Filling(StrEnum):
    """Which containers get their contents."""

    WORKING = "working"
    ALL = "all"
    NONE = "none"


@dataclass(frozen=True)
class Fitting:
    """By position in the schematic."""

    contents: Mapping[BlockPos, Contents]
    # Those that a click puts in place, with their loads if those are wanted.
    figures: tuple[Figure, ...]
    # Mobs and the like, and what no click puts where the file has it, each with what the owner is to do.
    for_the_owner: tuple[tuple[Figure, str], ...]
    inks: Mapping[BlockPos, tuple[Ink, Ink]]
    patterns: Mapping[BlockPos, Patterns]
    composters: Mapping[BlockPos, int]
    # The patterned banners whose pattern an item can carry in this version.
    banners: Mapping[BlockPos, ItemStack]
    # Those of `contents` that are storage, and full, with a loaded hopper waiting on them.
    backing: frozenset[BlockPos] = frozenset()
    # The slots in which the file has more than a stack, as of shulker boxes with a mod. They get one stack.
    overfull: int = 0

    @classmethod
    def of(cls, schematic: Schematic, registry: Registry, filling: Filling = Filling.WORKING) -> Fitting:
        """`schematic` is adapted."""
        held, scene = schematic.furnishings, _Scene(schematic, registry)
        figures: list[Figure] = []
        others = []
        taken: set[tuple[BlockPos, Face | None]] = set()
        for figure in held.figures:
            if why := scene.why_no_click(figure) or _why_crowded(figure, figures, taken):
                others.append((figure, why))
                continue
            is_loaded = filling is Filling.ALL or (filling is Filling.WORKING and scene.is_at_work(figure))
            is_vehicle = figure.is_cart or figure.is_boat
            figures.append(replace(figure, slots=()) if is_vehicle and not is_loaded else figure)
            taken.update((cell, figure.facing) for cell in figure.cells)
        contents = {
            at: each
            for at, each in held.contents.items()
            if scene.is_known(at)
            if filling is Filling.ALL or (filling is Filling.WORKING and scene.is_working(at))
        }
        backing = frozenset(scene.backing(contents) - contents.keys())
        contents |= {at: held.contents[at] for at in sorted(backing)}
        filed = Furnishings(contents, tuple(figures))
        possible = filed.with_stacks(partial(_at_most_a_stack, registry))
        pairs = zip(_slots_of(filed), _slots_of(possible), strict=True)
        composters = {} if filling is Filling.NONE else dict(scene.composters())
        return cls(
            possible.contents,
            possible.figures,
            tuple(others),
            dict(scene.inks()),
            held.patterns,
            composters,
            dict(scene.banners()),
            backing,
            sum(given is not kept for given, kept in pairs),
        )

    @property
    def slot_count(self) -> int:
        """Those that hold something, in containers and vehicles."""
        loads = (each.slots for each in self.figures if each.is_cart or each.is_boat)
        everything = (*(each.slots for at, each in self.contents.items() if at not in self.backing), *loads)
        return sum(stack is not None for slots in everything for stack in slots)

    def stacks(self) -> Iterator[ItemStack]:
        """All that it takes. A patterned banner is counted as its block."""
        yield from _slots_of(Furnishings(self.contents, self.figures))
        yield from (ItemStack(figure.kind) for figure in self.figures)
        yield from (ItemStack(item) for sides in self.inks.values() for side in sides for item in dyes(side))
        yield from (ItemStack(COMPOST, level) for level in self.composters.values())

    def bill(self, registry: Registry) -> Counter[str]:
        """The items that need nothing special."""
        bill: Counter[str] = Counter()
        for stack in self.stacks():
            if is_common(stack) and stack.name in registry.items:
                bill[stack.name] += stack.count
        return bill

    def special(self) -> Counter[ItemStack]:
        """The others, each as a stack of one."""
        counts: Counter[ItemStack] = Counter()
        for stack in self.stacks():
            if not is_common(stack):
                counts[stack.with_count(1)] += stack.count
        return counts


def _slots_of(held: Furnishings) -> Iterator[ItemStack]:
    for slots in (*(each.slots for each in held.contents.values()), *(each.slots for each in held.figures)):
        yield from filter(None, slots)


def _at_most_a_stack(registry: Registry, stack: ItemStack) -> ItemStack:
    most = registry.items[stack.name].stack_size if stack.name in registry.items else stack.count
    return stack if stack.count <= most else stack.with_count(most)


def is_common(stack: ItemStack) -> bool:
    """Any of its name will do, however worn the file's is."""
    return (replace(stack, damage=0) if stack.damage else stack).is_plain


def describe_item(stack: ItemStack) -> str:
    """So that an owner can get one, such as `stick named "filter"`."""
    inside = list(filter(None, stack.contents))
    facts = (
        stack.potion and f"of {stack.potion}",
        stack.custom_name and f'named "{stack.custom_name}"',
        stack.enchantments and f"with {', '.join(f'{name} {level}' for name, level in stack.enchantments)}",
        inside and f"holding {sum(each.count for each in inside):,} {inside[0].name}",
        len({each.name for each in inside}) > 1 and "and others",
        stack.patterns and f"with {', '.join(f'{hue} {name}' for name, hue in stack.patterns)}",
        stack.pages and f"with text on {len(stack.pages)} of its pages",
        stack.other_data and "with data of its own",
    )
    return " ".join([stack.name, *(fact for fact in facts if isinstance(fact, str))])


def dyes(ink: Ink) -> list[str]:
    return [f"{ink.colour}_dye"] * (ink.colour != "black") + ["glow_ink_sac"] * ink.glows


def other_half(cell: BlockPos, chest: BlockState) -> BlockPos | None:
    return None if (side := chest_partner(chest)) is None else cell.step(side)


def _why_crowded(figure: Figure, earlier: list[Figure], taken: set[tuple[BlockPos, Face | None]]) -> str:
    """Carts may share a rail. Nothing else is placed where something is."""
    if figure.is_boat:
        is_crowded = any(
            other.is_boat
            and max(abs(a - b) for a, b in zip(other.position, figure.position, strict=True)) < _BOAT_WIDTH
            for other in earlier
        )
    else:
        is_crowded = not figure.is_cart and any((cell, figure.facing) in taken for cell in figure.cells)
    return "push it into place, as it overlaps another" if is_crowded else ""


class _Scene:
    def __init__(self, schematic: Schematic, registry: Registry) -> None:
        self._schematic, self._registry = schematic, registry

    def is_known(self, cell: BlockPos) -> bool:
        return self._at(cell).name in self._registry.blocks

    def is_working(self, cell: BlockPos) -> bool:
        block = self._at(cell)
        halves = filter(None, (cell, other_half(cell, block)))
        return block.name in _MACHINERY or any(map(self._is_read, halves))

    def backing(self, loaded: Iterable[BlockPos]) -> set[BlockPos]:
        held, found = self._schematic.furnishings.contents, set()
        for cell in (cell for cell in loaded if self._at(cell).get("enabled") == "true"):
            block = self._at(ahead := cell.step(Face.named(self._at(cell)["facing"])))
            halves = [half for half in (ahead, other_half(ahead, block)) if half]
            least = 1 if block.name.endswith(("furnace", "smoker", "brewing_stand")) else _CHEST_SLOTS
            if all(half in held and sum(map(bool, held[half].slots)) >= least for half in halves):
                found.update(halves)
        return found

    def is_at_work(self, vehicle: Figure) -> bool:
        is_read = self._at(vehicle.cell).name == "detector_rail" and self._is_read(vehicle.cell)
        return vehicle.kind == "hopper_minecart" or is_read

    def composters(self) -> Iterator[tuple[BlockPos, int]]:
        for index, state in enumerate(self._schematic.palette):
            if state.name == "composter" and (level := min(int(state["level"]), MOST_COMPOST)):
                for cell in self._schematic.cells_of(index):
                    # A hopper would take the bone meal, and empty it.
                    if level < MOST_COMPOST or self._at(cell.step(Face.DOWN)).name != "hopper":
                        yield cell, level

    def inks(self) -> Iterator[tuple[BlockPos, tuple[Ink, Ink]]]:
        """A blank side takes no dye, and nobody can get at the back of a wall sign."""
        for cell, (front, back) in self._schematic.furnishings.inks.items():
            if text := self._schematic.signs.get(cell):
                has_back = any(text.back) and not self._at(cell).name.endswith("_wall_sign")
                yield cell, (front if any(text.front) else Ink(), back if has_back else Ink())

    def banners(self) -> Iterator[tuple[BlockPos, ItemStack]]:
        patterns = self._schematic.furnishings.patterns
        known = SyncedRegistries(self._registry.version).names("banner_pattern") if patterns else ()
        for cell, layers in patterns.items():
            item = self._at(cell).name.replace("_wall", "")
            if item in self._registry.items and all(name in known and hue in COLOURS for name, hue in layers):
                yield cell, ItemStack(item, patterns=layers)

    def why_no_click(self, figure: Figure) -> str:
        if not figure.has_item:
            return "bring it"
        if figure.kind not in self._registry.items:
            return "this version has none"
        cell, here = figure.cell, self._at(figure.cell)
        if figure.is_cart:
            return "" if here.name.endswith("rail") else "push it into place, as it is on no rail"
        if any(self._has(each, Trait.FULL_CUBE) for each in figure.cells):
            return "push it into place, as it is inside a block"
        if figure.facing is not None:
            return ""
        below = self._schematic.block_at(cell.step(Face.DOWN))
        floats = figure.is_boat and "water" in (here.name, below and below.name)
        is_borne = below is None or not self._has(cell.step(Face.DOWN), Trait.NO_COLLISION)
        return "" if floats or is_borne or not self._has(cell, Trait.NO_COLLISION) else "it is in mid-air"

    def _is_read(self, cell: BlockPos) -> bool:
        """By a comparator beside it, or behind a block."""
        for side in HORIZONTAL_FACES:
            near = cell.step(side)
            reader = self._at(near.step(side) if self._has(near, Trait.CONDUCTS_REDSTONE) else near)
            if reader.name == "comparator" and reader["facing"] == side.opposite.label:
                return True
        return False

    def _at(self, cell: BlockPos) -> BlockState:
        """A mod's block comes without its properties, which need not mean what the game's do."""
        state = self._schematic.block_at(cell) or AIR
        return state if state.name in self._registry.blocks else BlockState(state.name)

    def _has(self, cell: BlockPos, trait: Trait) -> bool:
        registry, state = self._registry, self._at(cell)
        return state.name in registry.blocks and bool(registry.traits.item(registry.state_id(state)) & trait)
