"""A job with contents and entities, rehearsed and judged on the practice server."""

from dataclasses import replace

from hodman import Ledger
from hodman.config import Settings
from hodman_features.builder import Build, BuildOptions, plan_undo, supply_for
from hodman_features.cli.demo_chests import link_chests
from hodman_features.cli.demo_run import DemoRun
from hodman_features.schematics import Contents, Furnishings, Schematic, hung
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.versions import version_named


def hanging(kind, cell, facing, canvas=(1, 1), **more):
    return replace(hung(kind, BlockPos(*cell), Face.named(facing), canvas), **more)


class Furnished(DemoRun):
    """Positions count from the build's corner, which must be among `blocks`."""

    def __init__(
        self, blocks, contents=(), figures=(), *, survival=False, release="1.21.11", signs=None, **more
    ):
        options = BuildOptions(wait=0, **more.pop("options", {}))
        held = {
            BlockPos(*at): each if isinstance(each, Contents) else Contents(tuple(each))
            for at, each in dict(contents).items()
        }
        furnishings = Furnishings(held, tuple(figures), **{key: _by_cell(each) for key, each in more.items()})
        states = _by_cell({at: BlockState.parse(text) for at, text in blocks.items()})
        schematic = Schematic.from_blocks(states, signs=_by_cell(signs or {}), furnishings=furnishings)
        super().__init__(schematic, version_named(release), Settings(), survival=survival, options=options)
        self.options, self.world, self.ledger = options, self.server.world, Ledger(self.database, "test")
        self.bot = self.arrive()
        if survival:
            link_chests(self.bot, self.chests)

    def cell(self, *at):
        return self.site.origin.offset(*at)

    def slots(self, *at):
        return self.world.slots(self.cell(*at))

    def job(self):
        return Build(self.bot, self.site, self.options, self.ledger, supply=supply_for(self.bot))

    def go(self):
        """The bot's own report, which the server must bear out."""
        report = self.run(self.job().run(), 3600)
        assert self.judged(report, self.options.contents).furnished == report.furnished
        assert self.server.log.kicks == []
        return report

    def undo(self):
        undo = self.run(plan_undo(self.bot, self.ledger))
        return self.run(undo.build(self.options, supply=supply_for(self.bot)).run(), 3600)

    def entity(self, kind):
        (found,) = (each for each in self.server.entities if each.kind == kind)
        return found


def _by_cell(mapping):
    return {BlockPos(*at): each for at, each in mapping.items()}
