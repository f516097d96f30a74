"""One job on real ground, rehearsed and then done on Minestom, which loads the same save itself."""

import shutil
from collections import Counter

from hodman.config import Settings
from hodman_features.cli.demo_run import DemoRun
from hodman_features.cli.request import Request
from hodman_features.practice import Rules
from hodman_features.schematics import read_schematic
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import version_named
from tests.support.comparing import is_like
from tests.support.real_ground import as_saved, saved
from tests.support.shared import shared_path

SAVE, VERSION = "cold-coast", "1.21.11"
# A spruce stands in it, and the ground falls away from it to the sea.
AT, HOUSE = (-27, 64, 387), "simple-hut.litematic"


def build_on_both(minestom, hodman, folder, *, survival):
    file, version, settings = shared_path("schematics", HOUSE), version_named(VERSION), Settings()
    request, registry = Request(at=AT, obstacles="tight", foundation="cobblestone"), registry_for(version)
    site, options = request.site(read_schematic(file), registry), request.options(settings, registry)
    setting = {"save": saved(SAVE), "rules": Rules(view_distance=3), "survival": survival}
    demo = DemoRun(site, version, settings, options=options, **setting)
    world, area = demo.server.world, site.box.grown(7)

    # Minestom opens region files for writing.
    shutil.copytree(shared_path("worlds", SAVE), folder / SAVE, copy_function=shutil.copyfile)
    mode = "survival" if survival else "creative"
    server = minestom(VERSION, save=folder / SAVE, mode=mode, spawn=demo.server.rules.spawn)
    known = {cell for cell in area if world.is_known(cell.chunk)}

    def solid(blocks):
        return {cell: block for cell, block in blocks.items() if cell in known and not block.is_air}

    loaded = solid(server.blocks(area))
    assert loaded == solid(as_saved(SAVE).blocks_in(area))
    camp = world.changed_since({})
    server.set_blocks(camp)
    chests = []
    for chest in demo.chests:
        server.set_chest(chest, sum((Counter({s.name: s.count}) for s in world.slots(chest) if s), Counter()))
        chests += ["--chest", *chest]

    rehearsed = demo.build(options).as_json()
    choices = "--obstacles", "tight", "--foundation", "cobblestone", "--json"
    built = hodman("build", file, "--server", server.address, "--at", *AT, *choices, *chests).report(600)

    assert built["state"] == "done", built
    for key in ("state", "correct", "placed", "misplaced", "scaffold_left"):
        assert built[key] == rehearsed[key]
    there, here = solid(server.blocks(area)), solid(world.blocks_in(area))
    differences = {cell: (here.get(cell), there.get(cell)) for cell in there.keys() ^ here.keys()}
    assert not differences, differences
    assert [cell for cell in here if not is_like(here[cell], there[cell])] == []
    assert len(here.keys() ^ loaded.keys()) > 100
    return server
