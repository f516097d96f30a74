"""Linked chests, and the fetching, crafting and storing that keep a survival build going."""

from hodman_features.supplies.availability import (
    BUCKET as BUCKET,
    SECONDS_AN_ITEM as SECONDS_AN_ITEM,
    WATER as WATER,
    Availability as Availability,
    Material,
)
from hodman_features.supplies.drops import Drops as Drops, is_scaffolding as is_scaffolding
from hodman_features.supplies.feature import Supplies
from hodman_features.supplies.gathering.land import MOST_CELLS as MOST_CELLS, Plot as Plot
from hodman_features.supplies.kit import (
    SCAFFOLDS as SCAFFOLDS,
    SLOTS_TO_CRAFT as SLOTS_TO_CRAFT,
    choose_scaffold as choose_scaffold,
    ration as ration,
    tools_for as tools_for,
)
from hodman_features.supplies.raw import raw_bill as raw_bill
from hodman_features.supplies.sources.chests import (
    Storeroom as Storeroom,
    has_room as has_room,
    shelve as shelve,
)
from hodman_features.supplies.sources.offers import Offer, Source
from hodman_features.supplies.sources.smelting import (
    wait_for_furnaces as wait_for_furnaces,
)
from hodman_features.supplies.stores import Stores as Stores
from hodman_features.supplies.trip import Trip as Trip
from hodman_features.supplies.wording import troubles as troubles

# The other names above are for the built-in features, and may change.
__all__ = ["Material", "Offer", "Source", "Supplies"]
