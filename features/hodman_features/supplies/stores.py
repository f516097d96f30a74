"""All that one bot knows of where things can be had."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping, MutableMapping
from typing import Any

from hodman import BlockPos, Bot, Box
from hodman.inventory import tool_like, usable
from hodman.storage import stored
from hodman.tasks import Cells, Station
from hodman_features.supplies.availability import WATER, Availability
from hodman_features.supplies.gathering.land import Land
from hodman_features.supplies.prospect import PICKAXE, Prospect, prospect
from hodman_features.supplies.raw import raw_bill
from hodman_features.supplies.sources.offers import Source
from hodman_features.supplies.sources.own_workshop import OwnWorkshop
from hodman_features.supplies.sources.smelting import furnaces_of, smelting
from hodman_features.supplies.sources.water import find_wells
from hodman_features.supplies.stock import Stock
from hodman_protocol.wording import counted

NEAR = 8
_WORKSTATIONS = (Station.TABLE, Station.STONECUTTER)
_EQUIPMENT = {Station.TABLE: ("crafting_table",), Station.FURNACE: ("furnace", PICKAXE)}
_RETRY_SECONDS = 10.0


class Stores:
    def __init__(self, bot: Bot, notes: MutableMapping[str, Any]) -> None:
        self.bot = bot
        self.notes = notes
        # By dimension.
        self.stocks: dict[str, Stock] = {}
        # Recipes, workstations and wells that have just failed.
        self.refused: set[tuple[str, Cells]] = set()
        self.unusable: set[BlockPos] = set()
        # Gathering, handiwork, and those that plugins add.
        self.sources: list[Source] = []
        # A weapon, and food to heal by. No trip stores them.
        self.gear: Counter[str] = Counter()
        # Why a source has just failed, by its place among them and the item.
        self.letdowns: dict[tuple[int, str], str] = {}
        self.land, self.workshop = Land(bot, notes), OwnWorkshop(bot, notes)
        # Of a crew.
        self.leader = bot
        # Why gathering or the workshop has just failed.
        self.hitch = ""
        self._forgiven_at = bot.runtime.now
        self._last_prospect: tuple[object, Prospect] = None, Prospect()
        self._well_seen = -math.inf, False

    @property
    def forages(self) -> bool:
        """Of a crew only the leader does, or each would fetch the whole shortfall."""
        return self.leader is self.bot

    @property
    def has_well(self) -> bool:
        if self._well_seen[0] != (tick := self.bot.runtime.tick):
            self._well_seen = tick, bool(self.wells())
        return self._well_seen[1]

    @property
    def stock(self) -> Stock:
        dimension = self.bot.world.dimension.name
        if dimension not in self.stocks:
            keeper = self.leader.me
            self.stocks[dimension] = Stock(
                self.bot.database, self.bot.server_key, dimension, lambda: keeper.name
            )
        return self.stocks[dimension]

    def forgive(self) -> None:
        """Let what failed be tried again, if that was a while ago."""
        if self.bot.runtime.now - self._forgiven_at >= _RETRY_SECONDS:
            self.refused.clear()
            self.unusable.clear()
            self.letdowns.clear()
            self.hitch = ""

    def note_failures(self, refused: Collection[tuple[str, Cells]], unusable: Collection[BlockPos]) -> None:
        if refused or unusable:
            self.refused.update(refused)
            self.unusable.update(unusable)
            self._forgiven_at = self.bot.runtime.now

    def note_letdown(self, source: Source, item: str, why: str) -> None:
        self.letdowns[self.sources.index(source), item] = why
        self._forgiven_at = self.bot.runtime.now

    def note_hitch(self, why: str) -> None:
        self.hitch, self._forgiven_at = why, self.bot.runtime.now

    def prospect(self, now: Availability) -> Prospect:
        """One reply may ask several times."""
        if self.hitch or not self.forages:
            return Prospect()
        facts = (
            self.bot.runtime.tick,
            list(now.bill.items()),
            now.have,
            now.stations,
            now.skipped,
            len(self.letdowns),
        )
        if self._last_prospect[0] != facts:
            self._last_prospect = facts, prospect(now, self.sources_of)
        return self._last_prospect[1]

    def to_bring(self, bill: Mapping[str, int], skipped: Collection[str] = ()) -> Counter[str]:
        """In raw materials and tools. What is spare or on the land is not asked for."""
        found = self.prospect(now := self.availability(bill, skipped))
        if not (short := now.shortfall - found.made):
            return short
        at_hand = (now.have - now.bill - now.eventually.raw) + (self.land.yields() - found.gathered)
        equipment = {
            station: [
                item
                for item in items
                if not (found.equipment[item] or tool_like(now.registry, item, now.have))
            ]
            for station, items in _EQUIPMENT.items()
            if station not in now.stations
        }
        return raw_bill(now.registry, short, at_hand, equipment) + Counter(found.tools_lacking) or short

    def loose_ends(self) -> list[str]:
        """Of gathering and the workshop, as sentences."""
        stumps = [stump for plot in self.land.plots for stump in plot.stumps]
        bare = [stump.roots[0] for stump in stumps if not stump.trunk]
        half_felled = [
            f"The tree at {stump.roots[0]} is not all down yet." for stump in stumps if stump.trunk
        ]
        standing = [f"My {name} still stands at {cell}." for cell, name in self.workshop.standing.items()]
        unplanted = (
            f"I have no sapling yet for {counted(len(bare), 'tree')}, as at {min(bare)}." if bare else ""
        )
        remarks = [*self.letdowns.values(), self.hitch, *half_felled[:1], unplanted, *standing[:1]]
        return list(filter(None, remarks))

    def place_for(self, block: str) -> BlockPos:
        """By the rest of the workshop, by the chests, or else here, unless that is down a quarry."""
        here = self.bot.me.position.block
        quarries = (quarry for plot in self.land.plots for quarry in plot.quarries)
        entrances = [quarry[0] for quarry in quarries if here in quarry]
        chests = sorted((each.position for each in self.stock.containers), key=lambda at: math.dist(at, here))
        near = [*chests, *self.workshop.standing] if block == "chest" else [*self.workshop.standing, *chests]
        return next(iter([*near, *entrances, here]))

    def sources_of(self, item: str) -> list[Source]:
        return [each for index, each in enumerate(self.sources) if (index, item) not in self.letdowns]

    def have(self) -> Counter[str]:
        registry = self.bot.world.registry
        return self.stock.counts(registry, self.bot.me.name) + usable(registry, self.bot.inventory.own)

    def availability(self, bill: Mapping[str, int], skipped: Collection[str] = ()) -> Availability:
        registry, furnaces = self.bot.world.registry, furnaces_of(self.stock)
        stations = {station for station, cells in self.workstations().items() if cells}
        if working := sum(not furnace.trouble for furnace in furnaces):
            stations.add(Station.FURNACE)
        return Availability(
            registry,
            +Counter(bill),
            self.have(),
            smelting(registry, furnaces),
            stations,
            has_well=bill.get(WATER, 0) > 0 and bool(self.wells()),
            skipped=skipped,
            refused=frozenset(self.refused),
            furnaces=working,
        )

    def workstations(self) -> dict[Station, list[BlockPos]]:
        """Those near the chests, as last seen, or near the bot if there are no chests."""
        world, key = self.bot.world, f"workstations in {self.bot.world.dimension.name}"
        remembered = stored(
            self.notes, key, list[tuple[str, int, int, int]], list[tuple[str, int, int, int]]()
        )
        areas = [Box(cell, cell).grown(NEAR) for cell in self._centres()]
        found = {
            (station, x, y, z)
            for station, x, y, z in remembered
            if not world.is_loaded(cell := BlockPos(x, y, z)) and any(cell in area for area in areas)
        }
        for area in areas:
            for cell in world.find_in(area, _WORKSTATIONS):
                found.add((world.registry.state(world.state_id(*cell)).name, *cell))
        found |= {(name, *cell) for cell, name in self.workshop.standing.items() if name in _WORKSTATIONS}
        if (rows := sorted(found)) != remembered:
            self.notes[key] = rows
        cells = [(station, BlockPos(x, y, z)) for station, x, y, z in rows]
        return {
            wanted: [cell for station, cell in cells if station == wanted and cell not in self.unusable]
            for wanted in _WORKSTATIONS
        }

    def nearby(self, names: Collection[str]) -> list[BlockPos]:
        """Such blocks as are in view where a workstation may be."""
        areas = (Box(cell, cell).grown(NEAR) for cell in self._centres())
        return sorted({cell for area in areas for cell in self.bot.world.find_in(area, names)})

    def wells(self) -> list[BlockPos]:
        centres = dict.fromkeys([self.bot.me.position.block, *self._centres()[:1]])
        found = dict.fromkeys(well for centre in centres for well in find_wells(self.bot.world, centre))
        return [well for well in found if well not in self.unusable]

    def _centres(self) -> list[BlockPos]:
        """One container of each cluster."""
        cells = [container.position for container in self.stock.containers]
        clusters = {(cell.x >> 2, cell.y >> 2, cell.z >> 2): cell for cell in cells}
        return list(clusters.values()) or [self.bot.me.position.block]
