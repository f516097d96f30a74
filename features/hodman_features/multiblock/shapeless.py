"""The matcher for structures of no set shape: a bounded flood fill, then the shell, interior and counts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hodman.world import UNKNOWN, cells_where
from hodman_features.multiblock.definition import Blob, minus
from hodman_features.multiblock.matches import MOST_LACKS_LISTED, Lack, Match, Matcher, View, mask_of
from hodman_features.multiblock.orientation import Orientation
from hodman_features.multiblock.pieces import Piece, ids_in_any_state, ids_of
from hodman_features.multiblock.template import has_data
from hodman_protocol.geometry import FACES, BlockPos, Box, Face
from hodman_protocol.registry import Registry

MOST_BLOCKS = 4096
_STEPS = tuple(face.vector for face in FACES)
_SHAPELESS = Orientation("NONE")
_USUAL_COST = 1500
_MOST_MISSING = 4


class ShapelessMatcher(Matcher):
    def __init__(self, name: str, blob: Blob, registry: Registry) -> None:
        self.name = name
        self._blob = blob
        self._registry = registry
        joining = [*blob.members, *filter(None, (blob.shell, *(count.piece for count in blob.counts)))]
        pieces = [*joining, *filter(None, (blob.interior, blob.controller))]
        self._ids = {each: ids_of(each, registry) or frozenset() for each in pieces}
        self.controllers = ids_in_any_state([blob.controller] if blob.controller else [], registry)
        # A fill that went through air would leave by any gap.
        air = ids_in_any_state([Piece((registry.state(0),))], registry)
        self._members = self.controllers.union(*(self._ids[each] for each in joining)) - air
        self.anchors = self.near_anchors = self.controllers or self._members
        self.reach = max(blob.max_size)
        self.reads_data = any(each.nbt for each in pieces)

    def cost(self, state_id: int) -> int:
        # Taking a block away can also complete one: by emptying it, or by bringing it within its limits.
        return _USUAL_COST if state_id in self._members else self.reach

    def completed_by(self, view: View, position: BlockPos) -> Iterator[Match]:
        starts = [position, *(position.step(face) for face in FACES)]
        if self._blob.interior is not None and view.state_id(*position) in self._ids[self._blob.interior]:
            starts += [position.step(Face.DOWN, depth) for depth in range(2, self._blob.max_size[1])]
        seen: set[BlockPos] = set()
        for start in starts:
            is_new = start not in seen and view.state_id(*start) in self._members
            if is_new and (match := self._match(view, start, seen)).complete:
                yield match

    def scan(self, view: View, section: Box, *, near: bool) -> Iterator[Match | None]:
        seen: set[BlockPos] = set()
        for start in cells_where(mask_of(self.anchors)[view.read(section)], section.low):
            if start not in seen:
                match = self._match(view, start, seen)
                is_near = match.missing <= _MOST_MISSING and all(lack.position for lack in match.lacking)
                yield match if match.complete or (near and is_near) else None
        yield None

    def judge(self, view: View, known: Match) -> Match | None:
        states = view.read(known.box)
        starts = [known.position]
        if not self.controllers:
            starts = list(cells_where(mask_of(self._members)[states], known.box.low))
        seen: set[BlockPos] = set()
        matches = [
            self._match(view, start, seen)
            for start in starts
            if start not in seen and view.state_id(*start) in self.anchors
        ]
        if not matches:
            is_unseen = view.state_id(*starts[0]) == UNKNOWN if starts else UNKNOWN in states
            return replace(known, missing=0, lacking=(), unseen=True) if is_unseen else None
        best = min(matches, key=lambda match: (not match.complete, match.missing))
        return replace(best, position=known.position, box=best.box if best.complete else known.box)

    def region(self, known: Match) -> Box:
        return known.box.grown(1)

    def _match(self, view: View, start: BlockPos, seen: set[BlockPos]) -> Match:
        cells, box, is_too_big, unseen = self._fill(view, start)
        seen.update(cells)
        position = next((cell for cell in sorted(cells) if view.state_id(*cell) in self.anchors), start)
        match = Match(self.name, position, box.low, box, _SHAPELESS)
        if is_too_big:
            limit = f"a size of at most {_text(self._blob.max_size)} and {MOST_BLOCKS} blocks"
            return replace(match, missing=1, lacking=(Lack(limit),))
        states = view.read(box)
        if unseen or UNKNOWN in states:
            return replace(match, unseen=True)
        if any(side < least for side, least in zip(box.size, self._blob.min_size, strict=True)):
            return replace(match, missing=1, lacking=(Lack(f"a size of {_text(self._blob.min_size)}"),))
        missing, lacking = self._faults(view, cells, box, states)
        return replace(match, missing=missing, lacking=tuple(lacking[:MOST_LACKS_LISTED]))

    def _fill(self, view: View, start: BlockPos) -> tuple[set[BlockPos], Box, bool, bool]:
        """The connected cells, their box, whether it is too big, and whether they meet the unknown."""
        cells, stack, unseen = {start}, [start], False
        low, high = list(start), list(start)
        is_too_big = False
        while stack and not is_too_big:
            x, y, z = at = stack.pop()
            for axis, along in enumerate(at):
                if not low[axis] <= along <= high[axis]:
                    low[axis], high[axis] = min(low[axis], along), max(high[axis], along)
                    is_too_big |= high[axis] - low[axis] >= self._blob.max_size[axis]
            for dx, dy, dz in _STEPS:
                if (cell := (x + dx, y + dy, z + dz)) not in cells:
                    if (state := view.state_id(*cell)) in self._members:
                        stack.append(BlockPos(*cell))
                        cells.add(stack[-1])
                    unseen |= state == UNKNOWN
            is_too_big |= len(cells) > MOST_BLOCKS
        return cells, Box(BlockPos(*low), BlockPos(*high)), is_too_big, unseen

    def _faults(
        self, view: View, cells: set[BlockPos], box: Box, states: NDArray[np.uint16]
    ) -> tuple[int, list[Lack]]:
        blob = self._blob

        def holding(wanted: Piece) -> NDArray[np.bool_]:
            mask = mask_of(self._ids[wanted])[states]
            for cell in cells_where(mask, box.low) if wanted.nbt else ():
                x, y, z = minus(cell, box.low)
                mask[y, z, x] = has_data(view, wanted, cell)
            return mask

        inside, own = np.zeros(states.shape, np.bool_), np.full(states.shape, blob.shell is not None)
        inside[1:-1, 1:-1, 1:-1] = True
        x, y, z = (np.array(list(cells)) - box.low).T
        own[y, z, x] = True
        missing, lacking = 0, []
        for wanted, part in ((blob.shell, ~inside), (blob.interior, inside)):
            if wanted is not None:
                wrong = part & ~holding(wanted) & ~mask_of(self.controllers)[states]
                missing += int(np.count_nonzero(wrong))
                for cell in cells_where(wrong, box.low, MOST_LACKS_LISTED):
                    lacking.append(Lack(str(wanted), cell, self._registry.state(view.state_id(*cell))))
        limits = [(count.piece, count.at_least, count.at_most) for count in blob.counts]
        for wanted, at_least, at_most in limits + ([(blob.controller, 1, 1)] if blob.controller else []):
            held = int(np.count_nonzero(holding(wanted) & own))
            if held < at_least:
                missing += at_least - held
                lacking.append(Lack(f"{at_least - held} more {wanted}"))
            elif at_most is not None and held > at_most:
                missing += held - at_most
                lacking.append(Lack(f"{held - at_most} fewer {wanted}"))
        return missing, lacking


def _text(size: tuple[int, int, int]) -> str:
    return "x".join(map(str, size))
