"""The matcher for patterns of a set shape, whether drawn, computed by a provider or read from a schematic."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import zip_longest

import numpy as np

from hodman.world import UNKNOWN, cells_where
from hodman_features.multiblock.definition import Pattern, minus
from hodman_features.multiblock.matches import Match, Matcher, View, mask_of, shifted
from hodman_features.multiblock.orientation import Orientation
from hodman_features.multiblock.pieces import DefinitionError, ids_in_any_state, piece
from hodman_features.multiblock.template import Template
from hodman_features.schematics import count_indices
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box, Face
from hodman_protocol.registry import Registry

_CORNER = BlockPos(0, 0, 0)
_AIR_ID = 0
_MOST_PROBES = 24
_PROBES_A_SLICE = 6
_NEAR_ANCHORS = 3
# A search that began at one of these would begin almost everywhere.
_TERRAIN = (
    "air water lava stone deepslate dirt grass_block sand sandstone gravel bedrock netherrack end_stone tuff "
    "granite diorite andesite basalt blackstone snow short_grass #leaves"
)


class _Way:
    """One orientation, with a few telling cells that rule most places out before the rest are read."""

    def __init__(self, template: Template, terrain: frozenset[int]) -> None:
        self.template = template
        counts: list[int] = count_indices(template.grid)[: len(template.ids)].tolist()
        self.sizes = [
            (n, ids, counts[n]) for n, ids in enumerate(template.ids) if ids is not None and counts[n]
        ]
        rarest = sorted(self.sizes, key=lambda each: (not terrain.isdisjoint(each[1]), each[2]))
        spread = [[(cell, ids) for cell in self._spread(number)] for number, ids, _ in rarest[:_MOST_PROBES]]
        self.probes = [probe for turn in zip_longest(*spread) for probe in turn if probe][:_MOST_PROBES]
        self.parts = sum(count for *_, count in self.sizes) + sum(g.count.at_least for g in template.groups)
        others = [probe for probe in self.probes[1:] if terrain.isdisjoint(probe[1])]
        # Without its rarest block, what is left of a tiny pattern could be anything.
        self.near_anchors = [*self.probes[:1], *others][: _NEAR_ANCHORS if self.parts > 4 else 1]
        # A pattern of nothing but terrain fits all through the ground, so it is looked for standing clear.
        is_natural = bool(self.probes) and not terrain.isdisjoint(self.probes[0][1]) and not template.groups
        self.clearances = self._clearances() if is_natural else []

    def cost(self, state: int) -> int:
        return sum(count for _, ids, count in self.sizes if state in ids) + len(self._free_cells(state))

    def cells_for(self, state: int) -> list[BlockPos]:
        """Each cell that a block in this state could be."""
        grid = self.template.grid
        fixed = [c for n, ids, _ in self.sizes if state in ids for c in cells_where(grid == n, _CORNER)]
        return fixed + self._free_cells(state)

    def _free_cells(self, state: int) -> list[BlockPos]:
        cells: set[BlockPos] = set()
        for group in self.template.groups:
            if state in group.ids or group.count.at_most is not None:
                cells.update(cell for cell, _ in group.cells)
            if state in group.between_ids or group.count.at_most is not None:
                cells.update(gap for _, gap in group.cells if gap)
        return sorted(cells)

    def _clearances(self) -> list[tuple[BlockPos, frozenset[int]]]:
        """Just beyond the top and each side, a cell that must not carry the pattern's block on."""
        template, found = self.template, []
        solid = {number: ids for number, ids, _ in self.sizes if _AIR_ID not in ids}
        y, z, x = np.nonzero(np.isin(template.grid, list(solid)))
        for face in (Face.UP, *HORIZONTAL_FACES) if solid else ():
            along = x * face.vector.x + y * face.vector.y + z * face.vector.z
            highest = np.flatnonzero(along == along.max())[-1]
            cell = BlockPos(int(x[highest]), int(y[highest]), int(z[highest]))
            found.append((cell.step(face), solid[template.grid[cell.y, cell.z, cell.x]]))
        return found

    def _spread(self, number: int) -> list[BlockPos]:
        """Some of a piece's cells, the far ends first."""
        mask = self.template.grid == number
        indices = np.flatnonzero(mask)
        shares = [0.0, 1.0, *(step * 0.618 % 1 for step in range(1, 2 * _MOST_PROBES))]
        chosen = list(dict.fromkeys(indices[round(share * (len(indices) - 1))] for share in shares))
        y, z, x = (along.tolist() for along in np.unravel_index(chosen[:_MOST_PROBES], mask.shape))
        return list(map(BlockPos, x, y, z))


class ShapedMatcher(Matcher):
    def __init__(
        self, name: str, pattern: Pattern, orientations: Sequence[Orientation], registry: Registry
    ) -> None:
        self.name = name
        numbers: dict[Hashable, int] = {}
        distinct: dict[Hashable, Template] = {}
        for orientation in orientations:
            template = Template(name, pattern, orientation, registry)
            distinct.setdefault(template.signature(numbers), template)
        terrain = ids_in_any_state([piece(_TERRAIN.split())], registry)
        self._ways = [_Way(template, terrain) for template in distinct.values()]
        self._check_possible(registry)
        self._templates = {template.orientation: template for template in distinct.values()}
        self._costs: dict[int, int] = {}
        self._cells: dict[int, list[list[BlockPos]]] = {}
        self.anchors = frozenset().union(*(way.probes[0][1] for way in self._ways))
        self.near_anchors = frozenset().union(*(ids for way in self._ways for _, ids in way.near_anchors))
        self.reach = max(pattern.grid.shape)
        self.reads_data = any(each.nbt for each in (*pattern.pieces, *(f.count.piece for f in pattern.free)))
        # The cells that any orientation takes up, counted from the controller.
        self._around: Box | None = None
        if (cell := pattern.controller) is not None:
            self.controllers = ids_in_any_state(
                [pattern.pieces[pattern.grid[cell.y, cell.z, cell.x] - 1]], registry
            )
            boxes = [Box.sized(self._low(each, _CORNER), each.size) for each in distinct.values()]
            corners = np.array([corner for box in boxes for corner in (box.low, box.high)])
            self._around = Box(BlockPos(*corners.min(0).tolist()), BlockPos(*corners.max(0).tolist()))

    def cost(self, state_id: int) -> int:
        if state_id not in self._costs:
            self._costs[state_id] = sum(way.cost(state_id) for way in self._ways)
        return self._costs[state_id]

    def completed_by(self, view: View, position: BlockPos) -> Iterator[Match]:
        state_id, state = view.state_id, view.state_id(*position)
        if state not in self._cells:
            self._cells[state] = [way.cells_for(state) for way in self._ways]
        for way, cells in zip(self._ways, self._cells[state], strict=True):
            for cell in cells:
                x, y, z = position[0] - cell[0], position[1] - cell[1], position[2] - cell[2]
                for (dx, dy, dz), ids in way.probes:
                    if state_id(x + dx, y + dy, z + dz) not in ids:
                        break
                else:
                    low = BlockPos(x, y, z)
                    is_clear = all(state_id(*low.offset(*at)) not in ids for at, ids in way.clearances)
                    if is_clear and (match := way.template.lay(view, low)).complete:
                        yield match

    def scan(self, view: View, section: Box, *, near: bool) -> Iterator[Match | None]:
        states = view.read(section)
        for way in self._ways:
            allowed = (way.parts + 2) // 4 if near else 0
            for anchor, ids in way.near_anchors if near else way.probes[:1]:
                hopeful = mask_of(ids).take(states)
                for cell, own in way.clearances:
                    if hopeful.any():
                        hopeful &= ~mask_of(own | {UNKNOWN}).take(
                            view.read(shifted(section, minus(cell, anchor)))
                        )
                # A sample of a near miss can be worse than the whole.
                slack = np.full(hopeful.shape, min(allowed, len(way.probes) // 3 + 1), np.int8)
                for done, (cell, wanted) in enumerate(way.probes, 1):
                    if not hopeful.any():
                        break
                    slack -= ~mask_of(wanted).take(view.read(shifted(section, minus(cell, anchor))))
                    hopeful &= slack >= 0
                    if done % _PROBES_A_SLICE == 0:
                        yield None
                for low in cells_where(hopeful, minus(section.low, anchor)):
                    match = way.template.lay(view, low)
                    yield match if match.complete or (near and match.missing <= allowed) else None
            yield None

    def judge(self, view: View, known: Match) -> Match | None:
        template = self._templates.get(known.orientation, self._ways[0].template)
        best = template.lay(view, self._low(template, known.position))
        if not best.missing:
            return best
        if self._around is None:
            return best if best.missing * 2 <= self._ways[0].parts else None
        if (state := view.state_id(*known.position)) != UNKNOWN and state not in self.controllers:
            return None
        for way in self._ways:
            low = self._low(way.template, known.position)
            misses = (view.state_id(*low.offset(*cell)) not in ids for cell, ids in way.probes)
            if way.template is not template and sum(misses) < best.missing:
                match = way.template.lay(view, low)
                if match.missing < best.missing and not match.unseen:
                    best = match
        return best

    def region(self, known: Match) -> Box:
        if self._around is not None:
            return shifted(self._around, known.position)
        template = self._templates.get(known.orientation, self._ways[0].template)
        return Box.sized(self._low(template, known.position), template.size)

    def matters(self, known: Match, position: BlockPos, before: int, after: int) -> bool:
        # A farm changes all the time, and checks of it would always be stale if every change counted.
        template = self._templates.get(known.orientation)
        if template is None or self._around is not None or template.groups or self.reads_data:
            return True
        x, y, z = minus(position, self._low(template, known.position))
        ids = template.ids[template.grid[y, z, x]]
        return ids is not None and (before in ids) != (after in ids)

    def _low(self, template: Template, position: BlockPos) -> BlockPos:
        return minus(position, template.controller or template.origin)

    def _check_possible(self, registry: Registry) -> None:
        first = self._ways[0]
        if not first.probes:
            raise DefinitionError(f"{self.name} holds no block that a player could build here.")
        for number, ids, _ in first.sizes:
            if not ids:
                wanted = first.template.pieces[number]
                raise DefinitionError(f"{self.name} needs {wanted}, which {registry.version} does not have.")
