"""Crews and slices on Minestom, in real time, and many more seeds of bots dropping out."""

from collections import Counter

import pytest

from hodman_features.schematics import adapt, read_schematic
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import version_named
from tests.live.rigs.fixtures import *  # noqa: F403
from tests.support.comparing import unlike_cells
from tests.support.crews import check_dropping_out
from tests.support.shared import shared_path


@pytest.mark.parametrize("seed", range(100, 140))
def test_creative_crews_finish_whoever_drops_out(seed):
    check_dropping_out(seed)


@pytest.mark.parametrize("seed", range(200, 216))
def test_survival_crews_finish_whoever_drops_out(seed):
    check_dropping_out(seed, survival=True)


def missed(server, path, origin):
    """But for fluids, as Minestom has no buckets."""
    schematic = adapt(read_schematic(path), registry_for(version_named("1.21.11")))
    unlike = unlike_cells(schematic, origin, server.blocks(Box.sized(origin, schematic.size)))
    return Counter(block.name for block in unlike.values() if block.name not in ("water", "lava"))


def test_a_crew_of_four_builds_the_mansion_as_correctly_as_one_bot(minestom, hodman):
    path, server = shared_path("schematics", "mansion.litematic"), minestom("1.21.11")
    sites = {"crew": BlockPos(4, server.ground, 4), "one": BlockPos(-50, server.ground, 4)}
    choices = {"crew": ("--crew", 4), "one": ("--name", "Guest")}
    runs = {
        who: hodman("build", path, "--server", server.address, "--at", *sites[who], *choices[who], "--json")
        for who in sites
    }
    reports, missing = {}, {}
    for who, run in runs.items():
        reports[who] = report = run.report(timeout=1800)
        missing[who] = missed(server, path, sites[who])
        figures = {key: value for key, value in report.items() if key != "exceptions"}
        print(f"\n{who}: {figures}, missed {dict(missing[who])}", flush=True)

    assert len({click.player for click in server.clicks()}) == 5
    assert missing["crew"].total() <= missing["one"].total()
    assert reports["crew"]["scaffold_left"] <= reports["one"]["scaffold_left"]


def test_slices_built_side_by_side_make_the_whole(minestom, hodman):
    path, server = shared_path("schematics", "green-cottage-v3.schem"), minestom("1.21.11")
    sliced, whole = BlockPos(4, server.ground, 4), BlockPos(-30, server.ground, 4)

    def build(origin, name, *options):
        return hodman(
            "build", path, "--server", server.address, "--at", *origin, "--name", name, "--json", *options
        )

    runs = [build(sliced, f"Hodman{number}", "--part", f"{number}/3") for number in (1, 2, 3)]
    alone = build(whole, "Guest").report(timeout=600)
    reports = [run.report(timeout=600) for run in runs]

    print(f"\n{[(each['state'], each['correct'], each['blocks']) for each in (*reports, alone)]}")
    assert sum(report["blocks"] for report in reports) == alone["blocks"]
    assert missed(server, path, sliced) == missed(server, path, whole)
