"""Tells a job's world from another that has the same address and dimension, such as a network's lobby."""

from __future__ import annotations

from collections.abc import Iterator

import msgspec

from hodman.client.bot import Bot
from hodman.tasks.ledger import Ledger, Purpose
from hodman.world import World
from hodman_protocol.geometry import BlockPos, Box

_COLUMNS_A_SIDE = 4
_DEEPEST_SEARCH = 64
# Fewer than this could all have been dug up by a player.
_FEWEST_TO_JUDGE = 4
_FIRST_BLOCKS = 16
_SOILS = frozenset({"grass_block", "mycelium", "podzol", "dirt_path", "farmland"})


class WorldMarks(msgspec.Struct):
    """What a job's world is known by. It is stored, so fields are never renamed."""

    dimension: str
    hashed_seed: int
    # The top solid block below the site, in some columns round it.
    ground: list[tuple[BlockPos, str]] = []
    # A lobby may have the same flat ground, but not the half-built house.
    first_blocks: list[tuple[BlockPos, str]] = []

    @classmethod
    def of(cls, world: World, site: Box | None) -> WorldMarks:
        marks = cls(world.dimension.name, world.dimension.hashed_seed)
        marks.note_ground(world, site)
        return marks

    def why_not_here(self, bot: Bot, *, by_ground: bool, by_own_blocks: bool) -> str | None:
        if why := why_another_world(bot, self.dimension, self.hashed_seed):
            return why
        # A crash may roll a server back past the job's first blocks, and on_join knows its way there.
        own = self.first_blocks if by_own_blocks and not bot.front_door.was_led_here else []
        if _is_mostly_gone(bot.world, self.ground if by_ground else []) or _is_mostly_gone(bot.world, own):
            return "the site looks different, so this may be a lobby. If it is the right place, say: resume"
        return None

    def note_ground(self, world: World, site: Box | None) -> bool:
        """Whether any column has been loaded since it last looked."""
        if site is None:
            return False
        sampled = {(position.x, position.z) for position, _ in self.ground}
        known = len(self.ground)
        for x, z in dict.fromkeys(_columns(site.grown(2))):
            if (x, z) not in sampled and world.is_loaded(BlockPos(x, 0, z)):
                below = (BlockPos(x, site.low.y - depth, z) for depth in range(1, _DEEPEST_SEARCH))
                ground = next((at for at in below if world.registry.collision(world.state_id(*at))), None)
                if ground is not None and (block := world.block_at(ground)):
                    self.ground.append((ground, block.name))
        return len(self.ground) > known

    def note_own_blocks(self, world: World, ledger: Ledger) -> bool:
        """Whether there are more of them."""
        known = len(self.first_blocks)
        if known >= min(_FIRST_BLOCKS, ledger.recorded[Purpose.BUILD]):
            return False
        standing = [
            (at, left.name) for at, (_, left) in ledger.changes().items() if world.block_at(at) == left
        ]
        self.first_blocks = [(at, name) for at, name in standing if name != "air"][:_FIRST_BLOCKS]
        return len(self.first_blocks) > known


def why_another_world(bot: Bot, dimension: str, hashed_seed: int) -> str | None:
    """As far as the server says. It is quick enough to ask at every change of a block."""
    if why := bot.front_door.waiting_for:
        return why
    here = bot.world.dimension
    if here.name != dimension:
        return f"the job is in {dimension}, and I am in {here.name}."
    if here.hashed_seed != hashed_seed:
        return "this is not the job's world; it may be a lobby. Bring me back and I carry on."
    return None


def _is_mostly_gone(world: World, blocks: list[tuple[BlockPos, str]]) -> bool:
    """Whether over half of those that are loaded are now something else."""
    same = [
        _lasting(block.name) == _lasting(name)
        for position, name in blocks
        if (block := world.block_at(position)) is not None
    ]
    return len(same) >= _FEWEST_TO_JUDGE and sum(same) * 2 < len(same)


def _columns(box: Box) -> Iterator[tuple[int, int]]:
    (x0, _, z0), (x1, _, z1) = box.low, box.high
    for step in range(_COLUMNS_A_SIDE):
        dx, dz = (x1 - x0) * step // _COLUMNS_A_SIDE, (z1 - z0) * step // _COLUMNS_A_SIDE
        yield from ((x0 + dx, z0), (x1, z0 + dz), (x1 - dx, z1), (x0, z1 - dz))


def _lasting(name: str) -> str:
    return "dirt" if name in _SOILS else name
