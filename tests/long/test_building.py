"""Large real builds on Minestom, in real time, and many more random jobs."""

from collections import Counter

import pytest

from hodman_features.schematics import adapt, read_schematic
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import version_named
from tests.live.rigs.fixtures import *  # noqa: F403
from tests.support.comparing import unlike_cells
from tests.support.random_jobs import check_random_job
from tests.support.shared import shared_path


@pytest.mark.parametrize("seed", range(100, 300))
def test_random_jobs(seed):
    check_random_job(seed, largest=8)


@pytest.mark.parametrize(
    ("name", "share"),
    [("green-cottage-v3.schem", 0.99), ("tower.litematic", 0.95), ("mansion.litematic", 0.99)],
)
def test_a_real_build_stands_on_minestom(minestom, hodman, name, share):
    path, server = shared_path("schematics", name), minestom("1.21.11")
    schematic = adapt(read_schematic(path), registry_for(version_named("1.21.11")))
    origin = BlockPos(4, server.ground, 4)
    report = hodman("build", path, "--server", server.address, "--at", *origin, "--json").report(timeout=1800)
    unlike = unlike_cells(schematic, origin, server.blocks(Box.sized(origin, schematic.size)))
    # Minestom has no buckets.
    judged = schematic.block_count - sum(
        n for state, n in schematic.counts.items() if state.name in ("water", "lava")
    )
    missed = {cell: block for cell, block in unlike.items() if block.name not in ("water", "lava")}
    print(
        f"\n{name}: {judged - len(missed)} of {judged} in {report['seconds']} s, {report['misplaced']} wrong"
    )
    print(
        Counter(
            (each["block"], each["reason"], each.get("detail")) for each in report["exceptions"]
        ).most_common(12)
    )
    assert missed.keys() <= {tuple(each["at"]) for each in report["exceptions"]}
    assert len(missed) <= (1 - share) * judged
    assert report["scaffold_left"] == 0
