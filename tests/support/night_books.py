"""What the morning shows that it should not, by the server's world, log and census alone."""

import math
import re
from collections import Counter
from functools import cached_property

from hodman import BlockState
from hodman_features.cli.demo_audit import Audit
from hodman_features.practice import count_items
from hodman_features.practice.rules.blocks.loot import loot
from tests.support.ground_audit import GroundAudit

STRANGERS_ITEM = "emerald"
# The rest follows from what a block touches, or from time passing.
_CHOSEN = ("facing", "half", "axis", "type")
# A creeper's crater, and what slides or runs into it.
_BLAST = 8
# Gravel comes down where an enderman has taken a block, and brings its neighbours down as it goes or lands.
_SLIDE, _SLIDE_TICKS = 3, 20


def _sets_off(cause, fall):
    return 0 <= fall.tick - cause.tick <= _SLIDE_TICKS and math.dist(cause.position, fall.position) <= _SLIDE


def _lands_in(entry, cell):
    return entry.kind == "fall" and entry.position[::2] == cell[::2] and cell.y < entry.position.y


class Books:
    """`wanted` has each cell's block, `land` the boxes to gather in, and `questions` what was agreed to."""

    def __init__(self, server, yard, wanted, land):
        self._server, self._world, self._log = server, server.world, server.log
        self._yard, self._wanted, self._land = yard, wanted, land
        self._audit, self._ground = Audit(server), GroundAudit(server, yard)
        self._census = server.census()
        self.questions = []

    def faults(self):
        world, server = self._world, self._server
        held = [player.items() for player in server.players.values()]
        held += [count_items(container.slots) for container in world.containers.values()]
        return {
            "wrong": [f"{world.block_at(at)} at {at}" for at in self._wanted if not self._is_right(at)],
            "yard": [f"{world.block_at(at)} at {at}" for at in self._yard if not self._is_level(at)],
            "changed outside": self._changed_outside(),
            "left standing": [f"{world.block_at(at)} at {at}" for at in self._left_standing()],
            "lost": [
                str(entry)
                for entry in self._log.of("loss")
                if not entry.reason.endswith("worn out")
                and self._is_a_loss(entry.reason.split()[1], entry.position)
            ],
            "lying": [
                f"{drop.stack.count} {drop.stack.name} at {drop.position.block}"
                for drop in server.drops
                if self._is_a_loss(drop.stack.name, drop.position.block)
            ],
            "vanished": dict(self._vanished()),
            "taken": sum(items[STRANGERS_ITEM] for items in held),
            "deaths and kicks": [str(entry) for entry in (*self._log.of("death"), *self._log.kicks)],
        }

    def _is_right(self, cell):
        wanted, found = BlockState.parse(self._wanted[cell]), self._world.block_at(cell)
        keys = wanted.properties.keys() & _CHOSEN
        is_same = found.name == wanted.name and all(found[key] == wanted[key] for key in keys)
        return is_same or (wanted.is_air and (found.is_air or self._was_left_by_an_enderman(cell)))

    def _was_left_by_an_enderman(self, cell):
        return any(entry.position == cell and "enderman" in entry.reason for entry in self._log.of("set"))

    def _is_level(self, cell):
        if cell in self._wanted or self._is_monsters_work(cell):
            return True
        return (
            self._world.is_opaque(cell) or self._world.block_at(cell).name.endswith("ice")
            if cell.y == self._yard.low.y
            else self._world.block_at(cell).is_air
        )

    def _changed_outside(self):
        """Each question counts by name what goes outside its site."""
        agreed = Counter()
        for listed in re.findall(r"That includes ([^.]*)", " ".join(self.questions)):
            for count, name in re.findall(r"(\d[\d,]*) (\w+)", listed):
                agreed[name] += int(count.replace(",", ""))
        boxes, near, found = (self._yard, *self._land), self._yard.grown(16), []
        harm = self._audit.harm(lambda cell: cell in self._wanted or any(cell in box for box in boxes))
        for cell, (was, now) in harm.changed_outside.items():
            if self._is_monsters_work(cell):
                continue
            # A long list ends with "and 2 more".
            is_unnamed = agreed["more"] and was.name not in agreed
            if now.is_air and cell in near and (agreed[was.name] > 0 or is_unnamed):
                agreed.subtract([] if is_unnamed else [was.name])
            else:
                found.append(f"{was.name} to {now.name} at {cell}")
        return found

    def _left_standing(self):
        def wanted(cell):
            is_floor = cell in self._yard and cell.y == self._yard.low.y
            return BlockState.parse(self._wanted.get(cell, "dirt" if is_floor else "air"))

        return [
            cell
            for cell in self._ground.scaffolding(wanted)
            if not self._world.block_at(cell).name.endswith("_sapling")
            and not self._world.registry.blocks[self._audit.was_at(cell).name].drops
        ]

    def _is_a_loss(self, item, cell):
        """Leaves would have shed their saplings anyway, and what a creeper blows out was never the bot's."""
        return not (item == STRANGERS_ITEM or item.endswith("_sapling") or self._is_monsters_work(cell))

    def _is_monsters_work(self, cell):
        return any(math.dist(cell, blast.position) < _BLAST for blast in self._log.of("explosion")) or any(
            math.dist(cell, entry.position) <= _SLIDE or _lands_in(entry, cell)
            for entry in self._moved_by_endermen
        )

    @cached_property
    def _moved_by_endermen(self):
        """Read in the morning."""
        moved = [
            entry for kind in ("pop", "set") for entry in self._log.of(kind) if "enderman" in entry.reason
        ]
        for fall in self._log.of("fall"):
            if any(_sets_off(entry, fall) for entry in moved):
                moved.append(fall)
        return moved

    def _vanished(self):
        """What there was, was dug or was made, and is now neither anywhere, nor built, nor used up."""
        log, registry = self._log, self._world.registry
        dug = count_items(stack for entry in log.breaks for stack in loot(registry, entry.block, None))
        owed = self._census + dug + self._counted("craft") + self._counted("smelt")
        found = self._server.census() + self._counted("loss") + self._counted("spend")
        found.update(entry.reason for entry in log.of("eat"))
        found.update(registry.blocks[entry.block.name].item for entry in log.placements)
        found["water_bucket"] = found["water_bucket"] + found["bucket"]
        return owed - found

    def _counted(self, kind):
        counts = Counter()
        for count, item, *_ in (entry.reason.split() for entry in self._log.of(kind)):
            counts[item] += int(count)
        return counts
