"""What may be broken. Every dig of a block that is not the job's own goes through here."""

from __future__ import annotations

from hodman import Ledger
from hodman.placement import Match
from hodman.world import BlockView, Overlay
from hodman_features.builder.model.blueprint import FLUIDS, Blueprint
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.schematics import left_out_reason
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Trait

# Every other block with a block entity may hold something of its owner's: items, text, a pattern, bees.
_HOLD_NOTHING = frozenset({"comparator", "daylight_detector", "bell", "sculk_sensor", "sculk_catalyst"})


class Guard:
    def __init__(self, blueprint: Blueprint, options: BuildOptions, ledger: Ledger, *, undoing: bool) -> None:
        self._blueprint = blueprint
        self._registry = blueprint.registry
        self._book = blueprint.book
        self._options = options
        self._ledger = ledger
        self._undoing = undoing

    def is_own(self, view: BlockView, position: BlockPos) -> bool:
        """Whether the block there is one that this job placed for the schematic's block in that cell."""
        index, actual = self._blueprint.site.index_at(position), view.state_id(*position)
        if position in self._options.protected or not self._blueprint.has_same_item(index, actual):
            return False
        # A dig is logged when it starts, and in survival the block stands for a while after that.
        placed = self._ledger.being_redone(position) or self._ledger.last_placed(position)
        return placed is not None and placed.name == self._registry.block_of(actual).name

    def is_plain(self, state_id: int) -> bool:
        """Whether such a block is never spared for its own sake."""
        return state_id < self._registry.state_count and self._why_kept(state_id, is_allowed=False) is None

    def why_not_cleared(self, view: BlockView, position: BlockPos) -> Why | None:
        """Why this block has to stay, whatever would come of digging it."""
        if self.is_scaffold(view, position) or (not self._undoing and self.is_own(view, position)):
            return None
        if not self._undoing and self._is_needed_support(view, position):
            return Why(Reason.PROTECTED, "the build rests on it")
        return self._why_precious(view, position)

    def is_scaffold(self, view: BlockView, position: BlockPos) -> bool:
        if position not in self._ledger.scaffold:
            return False
        actual, registry = view.state_id(*position), self._registry
        return actual < registry.state_count and self._ledger.is_scaffold(
            position, registry.block_of(actual).name
        )

    def _is_needed_support(self, view: BlockView, position: BlockPos) -> bool:
        """Whether the schematic has air there, yet rests a block on it."""
        above = position.offset(0, 1, 0)
        wanted = self._blueprint.wanted(above)
        if wanted is None or self._blueprint.wants_block(position):
            return False
        return position in self._book.supports(above, wanted) and self._book.has_support(view, above, wanted)

    def takes_support(self, view: BlockView, position: BlockPos) -> bool:
        """Whether the owner's support block may go under this cell, and would hold its block up."""
        block, wanted, below = (
            self._options.support,
            self._blueprint.wanted(position),
            position.offset(0, -1, 0),
        )
        if block is None or wanted is None or self._blueprint.wants_block(below):
            return False
        propped = Overlay(view, {below: self._registry.state_id(block)})
        return bool(self._book.free[view.state_id(*below)]) and self._book.has_support(
            propped, position, wanted
        )

    def _why_precious(self, view: BlockView, position: BlockPos) -> Why | None:
        actual, options = view.state_id(*position), self._options
        if actual >= self._registry.state_count:
            return Why(Reason.NOT_LOADED)
        name = self._registry.block_of(actual).name
        if position in options.protected:
            return Why(Reason.PROTECTED, f"{name} is linked")
        if why := self._why_kept(actual, is_allowed=self._undoing or position in options.allowed):
            return why
        return None if self._is_agreed(position, actual) else Why(Reason.IN_THE_WAY, name)

    def _why_kept(self, actual: int, *, is_allowed: bool) -> Why | None:
        block = self._registry.block_of(actual)
        if block.name in FLUIDS:
            return None
        if block.hardness < 0 or left_out_reason(block.default, self._registry) == Reason.RESTRICTED:
            return Why(Reason.PROTECTED, f"{block.name} is never broken")
        holds_things = (
            self._registry.traits[actual] & int(Trait.BLOCK_ENTITY) and block.name not in _HOLD_NOTHING
        )
        # From 26.2 a bed has no block entity, but it is still where somebody respawns.
        is_spawn_point = block.name.endswith("_bed") or block.name == "respawn_anchor"
        if (holds_things or is_spawn_point) and not is_allowed:
            return Why(Reason.PROTECTED, f"{block.name} is broken only if allowed")
        return None

    def _is_agreed(self, position: BlockPos, actual: int) -> bool:
        is_built_over = self._blueprint.is_weed[actual] and self._blueprint.wants_block(position)
        if self._options.only is None or is_built_over:
            return True
        expected = self._options.only.get(position)
        if expected is None or expected.name not in self._registry.blocks:
            return False
        name = self._registry.block_of(actual).name
        if (
            expected.name == name
            or self._book.compare(self._registry.state_id(expected), actual) is Match.RIGHT
        ):
            return True
        if (
            not self._undoing
            and (kind := self._kind_of_ground(name))
            and kind == self._kind_of_ground(expected.name)
        ):
            return True
        # The water that ice leaves, or the block that a fluid was plugged with.
        return name in FLUIDS or self._ledger.has_put(position, "dirt" if name == "grass_block" else name)

    def _kind_of_ground(self, name: str) -> str | None:
        """Grass spreads and dies during a long dig, and anti-xray shows buried ore as rock."""
        if name.endswith("_ore") or name in self._registry.block_tag("base_stone_overworld"):
            return "rock"
        return "soil" if name in ("dirt", "grass_block", "mycelium") else None
