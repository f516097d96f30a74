"""What the sources, and a workshop and tools of the bot's own, would add to what can be had. No I/O."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from hodman.inventory import tool_like
from hodman.tasks import Station, Step, recipes_under
from hodman_features.supplies.availability import SECONDS_AN_ITEM, WATER, Availability, Material
from hodman_features.supplies.kit import tools_to_make
from hodman_features.supplies.sourcing import SourcesOf, Sourcing, Take

_MOST_FURNACES, _A_FURNACE_S_WORK = 4, 24
_ROUNDS = 12
# A furnace and a stonecutter are taken up with it.
PICKAXE = "wooden_pickaxe"


@dataclass(frozen=True)
class Prospect:
    # How much of the shortfall it covers.
    made: Counter[str] = field(default_factory=Counter)
    takes: tuple[Take, ...] = ()
    # The workstations to set down and the tools to make.
    equipment: Counter[str] = field(default_factory=Counter)
    steps: tuple[Step, ...] = ()
    seconds_each: Mapping[str, float] = field(default_factory=dict)
    # Those of `made` that something is gathered for.
    by_gathering: Collection[str] = ()
    furnaces: int = 1
    # The tools that a source would need, and that cannot be had.
    tools_lacking: tuple[str, ...] = ()

    @property
    def gathered(self) -> Counter[str]:
        offers = (offer for _, offer in self.takes if not offer.inputs)
        return sum((Counter({offer.item: offer.count}) for offer in offers), Counter[str]())

    @property
    def seconds(self) -> float:
        at_sources = sum(offer.count * offer.cost for _, offer in self.takes)
        return at_sources + _firings(self.steps) * SECONDS_AN_ITEM / self.furnaces

    def amend(self, material: Material) -> Material:
        """With what it adds to that item."""
        count, is_gathered = min(self.made[material.item], material.short), material.item in self.by_gathering
        return replace(
            material,
            craftable=material.craftable + count * (not is_gathered),
            gatherable=count * is_gathered,
            short=material.short - count,
            lacks=material.lacks
            if material.short > count and material.lacks not in self.seconds_each
            else "",
            seconds=material.seconds + count * self.seconds_each.get(material.item, 0),
        )


def prospect(now: Availability, sources_of: SourcesOf) -> Prospect:
    made_now = (source.offer(item, 1) for item in now.eventually.made for source in sources_of(item))
    if not (now.shortfall or any(made_now)):
        return Prospect()
    wanted = now.bill - now.have - now.smelting
    if now.can_draw_water:
        del wanted[WATER]
    start = Sourcing(now, sources_of, now.have + now.smelting - now.bill, now.stations)
    found = _equipped(start, wanted, Counter())
    if Station.STONECUTTER not in now.stations and _could_be_cut(now):
        cut = _equipped(start, wanted, Counter([Station.STONECUTTER.value]))
        is_used = any(step.station is Station.STONECUTTER for step in cut.steps)
        if is_used and cut.made >= found.made and (cut.made > found.made or cut.seconds < found.seconds):
            return cut
    return found


def _could_be_cut(now: Availability) -> bool:
    return any(recipe.station == "stonecutting" for recipe in recipes_under(now.registry, now.shortfall))


def _equipped(start: Sourcing, wanted: Counter[str], given: Counter[str]) -> Prospect:
    """What takes equipment that cannot be had is left out. Without all of `given` there is no prospect."""
    now, equipment, most_furnaces = start.now, given, _MOST_FURNACES
    out_of_reach, asked_in_vain = set[str](), set[str]()

    def can_have_tool(least: str) -> bool:
        if is_lacking := _tool_for(now, least, out_of_reach) is None:
            asked_in_vain.add(least)
        return not is_lacking

    for _ in range(_ROUNDS):
        plan = replace(start.fork(), can_have_tool=can_have_tool)
        # Equipment never takes what the bill can be made from as things are, unless it is to save some.
        got = Counter[str]() if given else plan.provide_from_stock(wanted)
        heavy = (
            () if _tool_for(now, PICKAXE, out_of_reach) is None else (Station.FURNACE, *map(Station, given))
        )
        plan.stations = {*now.stations, *{Station.TABLE, *heavy}.difference(out_of_reach)}
        if lacking := equipment - plan.provide(equipment):
            if lacking & given:
                break
            if Station.FURNACE in lacking and equipment[Station.FURNACE] > 1:
                most_furnaces = 1
            else:
                out_of_reach.update(lacking)
            equipment = given
            continue
        got += plan.provide(wanted - got)
        if needed := _equipment_for(plan, out_of_reach, most_furnaces) - equipment:
            equipment = equipment + needed
            continue
        return replace(_prospect_of(plan, got, equipment), tools_lacking=tuple(sorted(asked_in_vain)))
    return Prospect()


def _prospect_of(plan: Sourcing, got: Counter[str], equipment: Counter[str]) -> Prospect:
    now = plan.now
    made = now.shortfall - (now.bill - now.have - now.smelting - got)
    if not (made or (plan.takes and not equipment)):
        return Prospect()
    furnaces = max(1, now.furnaces, equipment[Station.FURNACE])
    each = {
        item: plan.seconds[item] + plan.firings[item] * SECONDS_AN_ITEM / furnaces for item in plan.seconds
    }
    return Prospect(made, tuple(plan.takes.values()), equipment, plan.steps, each, plan.gathered, furnaces)


def _equipment_for(plan: Sourcing, out_of_reach: Collection[str], most_furnaces: int) -> Counter[str]:
    now = plan.now
    stations = {step.station for step in plan.steps}.difference(now.stations, [Station.OWN_GRID])
    needed = Counter(sorted(station.value for station in stations))
    if Station.FURNACE in needed:
        needed[Station.FURNACE] = min(most_furnaces, -(-_firings(plan.steps) // _A_FURNACE_S_WORK))
    tools = [tool for _, offer in plan.takes.values() for tool in (*offer.tools, *offer.quicker_with)]
    tools += [PICKAXE] if stations - {Station.TABLE} else []
    return needed | Counter({name: 1 for tool in tools if (name := _tool_for(now, tool, out_of_reach))})


def _tool_for(now: Availability, least: str, out_of_reach: Collection[str]) -> str | None:
    """The one to make. It is empty if one that is had will do, and None if none can be had."""
    if tool_like(now.registry, least, now.have):
        return ""
    return next((name for name in tools_to_make(least, now.have) if name not in out_of_reach), None)


def _firings(steps: tuple[Step, ...]) -> int:
    return sum(step.times for step in steps if step.station is Station.FURNACE)
