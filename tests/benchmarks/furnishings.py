"""Scores a rehearsal's working contents and placeable entities, in the practice server's world.

What a file should give is read with nbtlib, apart from hodman's reader. Only its blocks are hodman's reading.
"""

import json
import math

import nbtlib

from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Trait

MACHINERY = ("hopper", "dropper", "dispenser", "crafter")


def listed(path, offset):
    """A file's block entities and entities, each with its position from the build's corner."""
    root = nbtlib.load(path)
    tiles, entities = [], []
    for region in root.get("Regions", {}).values():
        corner = [int(region["Position"][axis]) - offset[n] for n, axis in enumerate("xyz")]
        low = [corner[n] + min(int(region["Size"][axis]) + 1, 0) for n, axis in enumerate("xyz")]
        tiles += [([low[n] + int(t[a]) for n, a in enumerate("xyz")], t) for t in region["TileEntities"]]
        entities += [([corner[n] + e["Pos"][n] for n in range(3)], e) for e in region.get("Entities", ())]
    if "BlockData" in root:
        tiles = [(each["Pos"].tolist(), each) for each in root.get("BlockEntities", ())]
        entities = [
            ([e["Pos"][n] - root["Offset"][n] for n in range(3)], e) for e in root.get("Entities", ())
        ]
    return (
        [(BlockPos(*(math.floor(part + 1e-3) for part in at)), data) for at, data in group]
        for group in (tiles, entities)
    )


def filed(item):
    """An item's name, count and title, and the names and counts of what it holds."""
    tag = item.get("tag", {})
    title = tag.get("display", {}).get("Name")
    inside = sorted((row["Slot"], *filed(row)[:2]) for row in tag.get("BlockEntityTag", {}).get("Items", ()))
    count = int(item.get("Count", item.get("count", 1)))
    return item["id"].removeprefix("minecraft:"), count, title and json.loads(title)["text"], inside


def held(stack):
    inside = (
        [(slot, each.name, each.count) for slot, each in enumerate(stack.contents) if each] if stack else []
    )
    return stack and (stack.name, stack.count, stack.custom_name, inside)


def judge_furnishings(path, rehearsal):
    """For slots and for entities: how many are wanted, and how many of those the server has."""
    site, server, registry = rehearsal.site, rehearsal.server, rehearsal.registry
    tiles, entities = listed(path, site.schematic.offset)

    def block(cell):
        return site.schematic.block_at(cell) or AIR

    def has(cell, trait):
        return registry.traits[registry.state_id(block(cell))] & trait

    def is_read(cell):
        ways = ((way, 2 if has(cell.step(way), Trait.CONDUCTS_REDSTONE) else 1) for way in HORIZONTAL_FACES)
        readers = ((way, block(cell.step(way, steps))) for way, steps in ways)
        return any(
            each.name == "comparator" and each["facing"] == way.opposite.label for way, each in readers
        )

    def is_working(cell):
        here, halves = block(cell), [cell]
        if here.get("type") in ("left", "right"):
            facing = Face.named(here["facing"])
            halves.append(cell.step(facing.clockwise if here["type"] == "left" else facing.counterclockwise))
        return here.name in MACHINERY or any(map(is_read, halves))

    def slots_right(data, slots):
        return [
            row["Slot"] < len(slots) and held(slots[row["Slot"]]) == filed(row)
            for row in data.get("Items", ())
        ]

    slots, standing = [], []
    for cell, data in tiles:
        container = server.world.containers.get(site.origin.offset(*cell))
        slots += slots_right(data, container.slots if container else ()) if is_working(cell) else []
    spare = list(server.entities)
    for cell, data in entities:
        kind = (data.get("id") or data["Id"]).removeprefix("minecraft:")
        is_hung = kind.endswith("item_frame") and site.origin.offset(*cell) in site.box
        if is_hung or (kind.endswith("minecart") and block(cell).name.endswith("rail")):
            there = (e for e in spare if e.kind == kind and e.position.block == site.origin.offset(*cell))
            found = next((e for e in there if not is_hung or e.facing == data["Facing"]), None)
            spare = [each for each in spare if each is not found]
            if is_hung and found and "Item" in data:
                standing.append((held(found.item), found.turn) == (filed(data["Item"]), data["ItemRotation"]))
            else:
                standing.append(found is not None)
            slots += slots_right(data, found.load.slots if found else ()) if "hopper" in kind else []
    return (len(slots), sum(slots)), (len(standing), sum(standing))
