"""Real files against other people's readers, and cut short at every length."""

import gzip
import json
import random

import litemapy
import pytest

from hodman_features.schematics import SchematicError, adapt, read_schematic, write_litematic
from hodman_features.schematics.report import Report
from hodman_protocol.blocks import BlockState
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST, version_named
from tests.support.shared import shared_path

SAMPLES = {
    sample["file"]: sample
    for sample in json.loads(shared_path("schematics", "manifest.json").read_text("utf-8"))
}


@pytest.mark.parametrize("name", SAMPLES)
def test_nothing_is_unknown_and_litemapy_reads_a_copy(name, tmp_path):
    schematic = read_schematic(shared_path("schematics", name))
    assert Report.of(schematic, registry_for(NEWEST)).as_json()["unknown"] == {}

    write_litematic(schematic, tmp_path / "copy")

    again = read_schematic(tmp_path / "copy")
    assert (again.counts, again.signs) == (schematic.counts, schematic.signs)
    if schematic.grid.size <= 100_000:
        (region,) = litemapy.Schematic.load(str(tmp_path / "copy")).regions.values()
        for at, state in schematic.blocks():
            assert BlockState(region[tuple(at)].id, dict(region[tuple(at)].properties())) == state


@pytest.mark.parametrize("name", SAMPLES)
def test_truncations_are_refused(name):
    packed = shared_path("schematics", name).read_bytes()
    plain = gzip.decompress(packed) if packed.startswith(b"\x1f\x8b") else packed
    rng = random.Random(name)
    for data in (packed, plain):
        lengths = range(1, len(data))
        for length in lengths if len(data) < 6000 else [*rng.sample(lengths, 5), len(data) - 1]:
            with pytest.raises(SchematicError, match="cut short"):
                read_schematic(data[:length])


def settled_by_neighbours(state):
    """nucleation does as the game's upgrader, which forgets these and works them out from the world again."""
    if state.get("half") == "upper" or state.name.endswith("_door"):
        return True
    # It also leaves out what lies in block entities, and the step that makes leaves persistent.
    return state.name.endswith(("_banner", "_skull", "_leaves"))


FORGOTTEN = {"in_wall", "short", "occupied", "up", "north", "east", "south", "west"}


@pytest.mark.parametrize(
    ("name", "data_version"),
    [("1-12.litematic", 1343), ("1-13.schem", 1631), ("1-14.litematic", 1976), ("1-20-2.litematic", 3578)],
)
def test_upgrades_agree_with_nucleation(name, data_version):
    nucleation = pytest.importorskip("nucleation")
    path, version = shared_path("schematics", f"all-states-{name}"), version_named("1.21.11")
    registry, is_legacy = registry_for(version), data_version == 1343
    theirs = nucleation.Schematic.open(str(path))
    theirs.set_source_data_version(data_version)
    theirs.convert_to_version(version.data_version)

    compared = 0
    for at, state in adapt(read_schematic(path), registry).blocks():
        if is_legacy and settled_by_neighbours(state):
            continue
        expected = registry.complete(BlockState.parse(theirs.get_block_string(*at)))
        differing = {key for key in state.properties if state[key] != expected.get(key)}
        assert (state.name, differing - FORGOTTEN if is_legacy else differing) == (expected.name, set())
        compared += 1
    assert compared > 4000
    print(f"{name}: {compared} cells agree")
