import litemapy
import numpy as np
import pytest

from hodman_features.schematics import (
    OUTSIDE,
    Schematic,
    SchematicError,
    cottage,
    read_schematic,
    write_litematic,
)
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.messages.display import SignText
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST


def random_build(states):
    rng = np.random.default_rng(states)
    registry = registry_for(NEWEST)
    palette = [registry.state(int(n)) for n in rng.integers(1, registry.state_count, states)]
    return Schematic.from_grid(palette, rng.integers(0, states, (5, 11, 13)), name="Hütte")


@pytest.mark.parametrize("make", [cottage, *(lambda n=n: random_build(n) for n in (1, 3, 4, 40, 500))])
def test_litemapy_reads_what_is_written(make, tmp_path):
    schematic = make()
    write_litematic(schematic, tmp_path / "out.litematic")

    theirs = litemapy.Schematic.load(str(tmp_path / "out.litematic"))

    (region,) = theirs.regions.values()
    assert (theirs.name, (region.width, region.height, region.length)) == (schematic.name, schematic.size)
    for at in Box.sized(BlockPos(0, 0, 0), schematic.size):
        block = region[tuple(at)]
        assert BlockState(block.id, dict(block.properties())) == schematic.block_at(at)


@pytest.mark.parametrize("data_version", [0, 2586, 3465, 4671])
def test_signs_and_cells_outside_the_build_survive(data_version, tmp_path):
    signs = {BlockPos(1, 0, 0): SignText(('"a"', "{b}", "🏠", "null"))}
    grid = np.array([[[OUTSIDE, 1, 0]]])
    palette = [BlockState("air"), BlockState("oak_sign")]
    write_litematic(
        Schematic.from_grid(palette, grid, signs=signs, data_version=data_version), tmp_path / "a"
    )

    again = read_schematic(tmp_path / "a")

    assert [again.block_at(BlockPos(x, 0, 0)) for x in range(3)] == [None, palette[1], palette[0]]
    assert again.signs == signs


def test_an_existing_file_can_be_spared(tmp_path):
    path = tmp_path / "saved" / "house.litematic"
    write_litematic(cottage(), path, overwrite=False)

    with pytest.raises(SchematicError, match="already exists"):
        write_litematic(random_build(3), path, overwrite=False)

    assert read_schematic(path).counts == cottage().counts
    assert list(path.parent.iterdir()) == [path]


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(SchematicError, match="is a folder"):
        write_litematic(cottage(), tmp_path)
    with pytest.raises(SchematicError, match="house cannot be written"):
        write_litematic(cottage(), tmp_path / "file" / "house")


def test_a_grid_is_copied_checked_and_cleared_of_repeats():
    stone, grid = BlockState("stone"), np.array([[[2, 0]]], np.uint16)

    schematic = Schematic.from_grid([stone, BlockState("dirt"), stone], grid)

    assert (schematic.palette, schematic.grid.tolist(), grid.tolist()) == ((stone,), [[[0, 0]]], [[[2, 0]]])
    with pytest.raises(ValueError, match="entry 2"):
        Schematic.from_grid([stone], grid)
