"""A job run through the builder's own interface, and judged in the practice server's world."""

from hodman.tasks.ledger import Ledger
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.model.site import Site
from hodman_features.builder.run.build import Build
from hodman_features.schematics import Schematic, adapt
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from tests.support.stage import Stage

ORIGIN = BlockPos(10, 64, 10)


def solid(size, block="stone", low=(0, 0, 0)):
    return dict.fromkeys(Box.sized(BlockPos(*low), size), block)


def shell(size, block="stone"):
    inside = Box.sized(BlockPos(1, 1, 1), tuple(side - 2 for side in size))
    return {cell: block for cell in solid(size) if cell not in inside}


class Works(Stage):
    """`blocks` and `there` are by position from `origin`. The lowest corner of `blocks` must be 0 0 0."""

    def __init__(self, blocks, *, there=(), origin=ORIGIN, signs=None, settings=None, **options):
        super().__init__(**options)
        self.origin = origin
        self.blocks = {BlockPos(*at): BlockState.parse(text) for at, text in blocks.items()}
        self.schematic = adapt(Schematic.from_blocks(self.blocks, signs=signs), self.world.registry)
        self.box = Box.sized(origin, self.schematic.size)
        for at, block in dict(there).items():
            self.world.set_block(origin.offset(*at), block)
        self.log = self.server.log
        self.ledger = Ledger(self.database, "test")
        self.bot = self.join(settings=settings)
        self.before = self.world.snapshot()

    def job(self, scope=None, **options):
        """`scope` holds Site's keywords."""
        site = Site(self.schematic, self.origin, **scope or {})
        return Build(self.bot, site, BuildOptions(**options), self.ledger)

    def build(self, scope=None, **options):
        report = self.run(self.job(scope, **options).run())
        assert self.log.kicks == []
        return report

    def at(self, *position):
        return self.world.block_at(self.origin.offset(*position))

    def unlike(self):
        """The cells whose block, or whose properties that the scene names, are not the scene's."""
        found = {at: self.at(*at) for at, wanted in self.blocks.items() if not wanted.is_air}
        return {
            at
            for at, block in found.items()
            if block.name != self.blocks[at].name
            or block.with_properties(**self.blocks[at].properties) != block
        }

    def changed(self):
        return {self.relative(cell) for cell in self.world.changed_since(self.before)}

    def relative(self, cell):
        return cell.offset(-self.origin.x, -self.origin.y, -self.origin.z)

    def reasons(self, report):
        return {self.relative(problem.at): problem.reason.value for problem in report.exceptions}
