"""What gathering and a workshop of the bot's own would add to what can be had. No I/O."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from hodman import ItemStack
from hodman.inventory import tool_lacking
from hodman.tasks import Station, Step, plan_crafting
from hodman_features.supplies.availability import Availability
from hodman_features.supplies.sources.handiwork import handiwork_for
from hodman_features.supplies.sources.smelting import SECONDS_AN_ITEM
from hodman_protocol.registry import Registry

_MOST_FURNACES, _A_FURNACE_S_WORK = 4, 24
_ROUNDS = 8
_TOOL_HEAD = 3
# For each item, with the walking and the picking up.
_GATHERING_SECONDS = {"_log": 7.0, "": 2.5}


@dataclass(frozen=True)
class Prospect:
    # How much of the shortfall it covers.
    made: Counter[str] = field(default_factory=Counter)
    gathered: Counter[str] = field(default_factory=Counter)
    # The workstations to set down and the tools to make.
    equipment: Counter[str] = field(default_factory=Counter)
    # What is made by using a tool on a block.
    worked: Counter[str] = field(default_factory=Counter)
    steps: tuple[Step, ...] = ()

    @property
    def seconds(self) -> float:
        smelting = sum(step.times for step in self.steps if step.station is Station.FURNACE)
        gathering = sum(
            count * next(seconds for end, seconds in _GATHERING_SECONDS.items() if item.endswith(end))
            for item, count in (self.gathered + self.worked).items()
        )
        return gathering + smelting * SECONDS_AN_ITEM / max(1, self.equipment[Station.FURNACE])


def prospect(now: Availability, land: Counter[str]) -> Prospect:
    """The equipment comes first. What takes equipment that cannot be had is left out."""
    short, spare = now.shortfall, now.have + now.smelting - now.bill - now.eventually.raw
    equipment, out_of_reach = Counter[str](), set[str]()
    for _ in range(_ROUNDS if short else 0):
        found = _plan(now, equipment, short, spare, land, out_of_reach)
        if lacking := equipment - spare - found.made:
            if Station.FURNACE in lacking and equipment[Station.FURNACE] > 1:
                return _only(short, _plan(now, _one_of_each(equipment), short, spare, land, out_of_reach))
            out_of_reach.update(lacking)
            equipment = Counter()
        elif needed := _equipment_for(now, found) - equipment:
            equipment += needed
        else:
            return _only(short, found)
    return Prospect()


def tool_to_gather(now: Availability, item: str) -> str | None:
    """If none that is had will do. Of stone once there is some, as wood wears out at once."""
    block = block_giving(now.registry, item)
    tools = [ItemStack(name) for name in now.have if now.registry.items[name].durability]
    tool = tool_lacking(now.registry, now.registry.blocks[block], tools) if block else None
    return "stone_pickaxe" if tool == "wooden_pickaxe" and now.have["cobblestone"] >= _TOOL_HEAD else tool


def _plan(
    now: Availability,
    equipment: Counter[str],
    short: Counter[str],
    spare: Counter[str],
    land: Counter[str],
    out_of_reach: Collection[str],
) -> Prospect:
    """From what is spare as far as that goes, and the rest from the land."""
    stations = {*now.stations, Station.TABLE, Station.FURNACE}.difference(out_of_reach)
    land = Counter({item: n for item, n in land.items() if tool_to_gather(now, item) not in out_of_reach})
    wanted, spare = (equipment - spare) + short, spare - equipment
    works = {item: work for item in short if (work := handiwork_for(now.registry, item))}
    works = {
        item: work
        for item, work in works.items()
        if _tool_for(now, work.tool) not in out_of_reach and (now.has_well or not work.is_soaked)
    }
    made, gathered, steps = Counter[str](), Counter[str](), list[Step]()

    def provide(wanted: Counter[str], source: Counter[str]) -> Counter[str]:
        nonlocal spare, land
        direct = wanted & (spare + source)
        plan = plan_crafting(
            now.registry,
            wanted - direct,
            spare + source - direct,
            stations,
            never=now.skipped,
            refused=now.refused,
        )
        taken = plan.raw + direct - spare
        spare, land = spare - plan.raw - direct, land - taken
        gathered.update(taken)
        steps.extend(plan.steps)
        return plan.made + direct

    for part in (equipment, short):
        made += provide((wanted - made) & part, Counter())
        made += provide((wanted - made) & part, land)
    worked = Counter[str]()
    for item, work in works.items():
        worked[item] = provide(Counter({work.block: (wanted - made)[item]}), land)[work.block]
    return Prospect(made + worked, gathered, equipment, +worked, tuple(steps))


def _equipment_for(now: Availability, found: Prospect) -> Counter[str]:
    needed = Counter[str]()
    smelting = sum(step.times for step in found.steps if step.station is Station.FURNACE)
    if Station.TABLE not in now.stations and any(step.station is Station.TABLE for step in found.steps):
        needed[Station.TABLE.value] = 1
    if Station.FURNACE not in now.stations and smelting:
        needed[Station.FURNACE.value] = min(_MOST_FURNACES, -(-smelting // _A_FURNACE_S_WORK))
    # A furnace is taken up with a pickaxe.
    items = [*found.gathered, *["cobblestone"] * (Station.FURNACE in needed)]
    works = filter(None, (handiwork_for(now.registry, item) for item in found.worked))
    tools = [*(tool_to_gather(now, item) for item in items), *(_tool_for(now, work.tool) for work in works)]
    return needed | Counter(set(filter(None, tools)))


def _tool_for(now: Availability, kind: str) -> str | None:
    """The one to make, if none of that kind is had."""
    if any(name.rpartition("_")[2] == kind for name in now.have):
        return None
    return kind if kind in now.registry.items else f"wooden_{kind}"


def block_giving(registry: Registry, item: str) -> str | None:
    if item == "cobblestone":
        return "stone"
    ores = (block for name, block in registry.blocks.items() if name.endswith("_ore"))
    return next((block.name for block in ores if item in block.drops), None)


def _one_of_each(equipment: Counter[str]) -> Counter[str]:
    return Counter(equipment.keys())


def _only(short: Counter[str], found: Prospect) -> Prospect:
    """Nothing is set down or gathered for equipment alone."""
    made = found.made & short
    return replace(found, made=made) if made else Prospect()
