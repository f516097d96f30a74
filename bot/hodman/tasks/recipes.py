"""Plans how to make what is short, down the recipe tree."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from hodman_protocol.registry import Recipe, Registry

# How many items each one smelts. Wood is left out, as it is likelier to be wanted for something else.
FUELS = {"coal": 8, "charcoal": 8, "dried_kelp_block": 20, "coal_block": 80}
# Planks are burnt only to make charcoal.
_A_PLANK = 1.5
_DEEPEST = 6
_MOST_VARIANTS = 12
_MOST_ATTEMPTS = 3000

# The item in each of a recipe's cells.
Cells = tuple[str | None, ...]


class Station(StrEnum):
    """Named after its block."""

    OWN_GRID = ""
    TABLE = "crafting_table"
    STONECUTTER = "stonecutter"
    FURNACE = "furnace"


@dataclass(frozen=True, slots=True)
class Step:
    recipe: Recipe
    cells: Cells
    times: int
    fuel: str | None = None

    @property
    def station(self) -> Station:
        return station_for(self.recipe)

    @property
    def key(self) -> tuple[str, Cells]:
        return self.recipe.result, self.cells

    def inputs(self, times: int) -> Counter[str]:
        inputs = Counter({item: each * times for item, each in Counter(filter(None, self.cells)).items()})
        if self.fuel:
            inputs[self.fuel] += math.ceil(times / smelts(self.fuel))
        return inputs


@dataclass(frozen=True, slots=True)
class CraftingPlan:
    steps: tuple[Step, ...]
    made: Counter[str]
    # For each item that has a recipe and is still short: the ingredient or the workstation that is lacking.
    lacks: Mapping[str, str]

    @property
    def raw(self) -> Counter[str]:
        """What the steps take that earlier steps do not make."""
        raw: Counter[str] = Counter()
        spare: Counter[str] = Counter()
        for step in self.steps:
            inputs = step.inputs(step.times)
            raw, spare = raw + (inputs - spare), spare - inputs
            spare[step.recipe.result] += step.times * step.recipe.count
        return raw


def smelts(fuel: str) -> float:
    return _A_PLANK if fuel.endswith("_planks") else FUELS.get(fuel, 0)


def station_for(recipe: Recipe) -> Station:
    if recipe.station != "crafting":
        return Station.FURNACE if recipe.station == "smelting" else Station.STONECUTTER
    cells, width = len(recipe.ingredients), recipe.width or 2
    return Station.OWN_GRID if width <= 2 and cells <= 2 * width else Station.TABLE


def recipes_under(registry: Registry, items: Iterable[str]) -> Iterator[Recipe]:
    """Those of the items, of their ingredients, and so on down."""
    seen, layer = set(items), set(items)
    for _ in range(_DEEPEST):
        found = [recipe for item in sorted(layer) for recipe in registry.recipes.get(item, ())]
        yield from found
        layer = {item for recipe in found for choices in _kinds(recipe) for item in choices} - seen
        seen |= layer


def plan_crafting(
    registry: Registry,
    short: Mapping[str, int],
    spare: Mapping[str, int],
    stations: Collection[Station],
    *,
    never: Collection[str] = (),
    refused: Collection[tuple[str, Cells]] = (),
) -> CraftingPlan:
    """Make as much of `short` as `spare` allows, in its order. `never` are not made, even on the way."""
    planner = _Planner(registry, spare, {Station.OWN_GRID, *stations}, never, refused)
    planner.survey(short)
    made = Counter({item: planner.provide(item, count) for item, count in short.items()})
    lacks = {item: planner.explain(item) for item, count in short.items() if made[item] < count}
    return CraftingPlan(tuple(planner.steps), +made, {item: why for item, why in lacks.items() if why})


class _Planner:
    def __init__(
        self,
        registry: Registry,
        spare: Mapping[str, int],
        stations: Collection[Station],
        never: Collection[str],
        refused: Collection[tuple[str, Cells]],
    ) -> None:
        self.steps: list[Step] = []
        self._registry, self._stations, self._never, self._refused = registry, stations, never, refused
        self._pool = +Counter(spare)
        # How many steps away each item is that could be had at all. Nothing else is searched.
        self._depth = dict.fromkeys(self._pool, 0)
        self._attempts = 0

    def survey(self, items: Iterable[str]) -> None:
        fuels = ["charcoal", *_burning_planks(self._registry)] if Station.FURNACE in self._stations else []
        recipes = list(filter(self._may_use, recipes_under(self._registry, [*items, *fuels])))
        for depth in range(1, _DEEPEST + 1):
            for result in {recipe.result for recipe in recipes if self._is_possible(recipe)}:
                self._depth.setdefault(result, depth)

    def provide(self, item: str, count: int) -> int:
        self._attempts = 0
        self._stock_up(item, count, ())
        given = min(count, self._pool[item])
        self._pool[item] -= given
        return given

    def explain(self, item: str) -> str:
        recipes = () if item in self._never else self._registry.recipes.get(item, ())
        if not recipes:
            return ""
        recipe = min(recipes, key=lambda each: (not self._is_possible(each), each.station != "crafting"))
        needed, station = Counter(filter(None, recipe.ingredients)), station_for(recipe)
        for choices, count in needed.items():
            if not any(self._could_have(one, count, (item,)) for one in self._handiest(choices, (item,))):
                return min(choices, key=lambda name: (name not in self._depth, len(name), name))
        if station not in self._stations:
            return "a linked furnace" if station is Station.FURNACE else f"a {station} near the chests"
        if any(result == item for result, _ in self._refused):
            return "a recipe that this server accepts"
        # Each ingredient can be had by itself, so they compete for something.
        return (
            "coal" if station is Station.FURNACE else f"more {self._handiest(next(iter(needed)), (item,))[0]}"
        )

    def _could_have(self, item: str, count: int, path: tuple[str, ...]) -> bool:
        self._attempts = 0
        pool, done = self._pool.copy(), len(self.steps)
        is_enough = self._take(item, count, path)
        self._pool = pool
        del self.steps[done:]
        return is_enough

    def _may_use(self, recipe: Recipe) -> bool:
        return recipe.result not in self._never and station_for(recipe) in self._stations

    def _is_possible(self, recipe: Recipe) -> bool:
        return all(not self._depth.keys().isdisjoint(choices) for choices in _kinds(recipe))

    def _stock_up(self, item: str, count: int, path: tuple[str, ...]) -> None:
        """Bring the pool as near to `count` of it as can be done without using anything in `path`."""
        if self._pool[item] >= count or len(path) >= _DEEPEST:
            return
        path = (*path, item)
        for step in sorted(self._variants(item, path), key=self._cost):
            if (short := count - self._pool[item]) > 0:
                self._make_most(step, -(-short // step.recipe.count), path)

    def _variants(self, item: str, path: tuple[str, ...]) -> Iterator[Step]:
        for recipe in filter(self._may_use, self._registry.recipes.get(item, ())):
            kinds = _kinds(recipe)
            options = [self._handiest(choices, path) for choices in kinds]
            fuels = self._fuels(item, path) if recipe.station == "smelting" else [None]
            for *picks, fuel in itertools.islice(itertools.product(*options, fuels), _MOST_VARIANTS):
                cells = tuple(choices and picks[kinds.index(choices)] for choices in recipe.ingredients)
                if (item, cells) not in self._refused:
                    yield Step(recipe, cells, 0, fuel)  # type: ignore[arg-type]

    def _fuels(self, item: str, path: tuple[str, ...]) -> list[str]:
        fuels = self._handiest(FUELS, path)
        if item == "charcoal":
            fuels += self._handiest(_burning_planks(self._registry), path)
        return fuels

    def _handiest(self, choices: Iterable[str], path: tuple[str, ...]) -> list[str]:
        possible = (item for item in choices if item in self._depth and item not in path)
        return sorted(possible, key=lambda item: (self._depth[item], -self._pool[item], item))

    def _cost(self, step: Step) -> tuple[bool, int, float, int]:
        """Waiting for a furnace is the last resort. Then fewer steps, and then less waste."""
        inputs = step.inputs(1)
        deepest = max(self._depth[item] for item in inputs)
        return step.station is Station.FURNACE, deepest, inputs.total() / step.recipe.count, step.recipe.count

    def _make_most(self, step: Step, times: int, path: tuple[str, ...]) -> None:
        if self._attempt(step, times, path, keep=True) or not self._attempt(step, 1, path, keep=False):
            return
        enough, too_many = 1, times
        while too_many - enough > 1:
            middle = (enough + too_many) // 2
            fits = self._attempt(step, middle, path, keep=False)
            enough, too_many = (middle, too_many) if fits else (enough, middle)
        self._attempts = min(self._attempts, _MOST_ATTEMPTS // 2) if len(path) == 1 else self._attempts
        self._attempt(step, enough, path, keep=True)

    def _attempt(self, step: Step, times: int, path: tuple[str, ...], *, keep: bool) -> bool:
        self._attempts += 1
        pool, done = self._pool.copy(), len(self.steps)
        fits = self._attempts <= _MOST_ATTEMPTS and all(
            self._take(item, count, path) for item, count in step.inputs(times).items()
        )
        if fits and keep:
            self._pool[step.recipe.result] += times * step.recipe.count
            self.steps.append(Step(step.recipe, step.cells, times, step.fuel))
        else:
            self._pool = pool
            del self.steps[done:]
        return fits

    def _take(self, item: str, count: int, path: tuple[str, ...]) -> bool:
        self._stock_up(item, count, path)
        self._pool[item] -= count
        return self._pool[item] >= 0


def _burning_planks(registry: Registry) -> frozenset[str]:
    return registry.item_tag("planks") - registry.item_tag("non_flammable_wood")


def _kinds(recipe: Recipe) -> list[frozenset[str]]:
    return list(dict.fromkeys(filter(None, recipe.ingredients)))
