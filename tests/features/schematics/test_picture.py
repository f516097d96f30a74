import numpy as np
import pytest
from PIL import Image

from hodman_features.schematics import Schematic, cottage, draw, picture
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST


def pixels(blocks):
    schematic = Schematic.from_blocks({BlockPos(*at): BlockState.parse(text) for at, text in blocks.items()})
    return np.asarray(picture.render(schematic, registry_for(NEWEST)))


def area(image, colour):
    return int((image == colour).all(axis=2).sum())


def test_a_slab_is_smaller_than_stairs_and_stairs_than_a_block():
    images = [pixels({(0, 0, 0): name}) for name in ("oak_slab", "oak_stairs[facing=south]", "oak_planks")]
    slab, stairs, block = (image[..., 0].size - area(image, image[0, 0]) for image in images)

    assert 0 < slab < stairs < block


@pytest.mark.parametrize(("nearer", "shows"), [("stone", False), ("stone_slab", True), ("air", True)])
def test_a_nearer_block_hides_only_what_it_covers(nearer, shows):
    image = pixels({(0, 0, 0): "create:shaft", (1, 1, 1): nearer})

    assert (area(image, (255, 0, 255)) > 0) == shows


def test_east_is_to_the_right_and_tops_are_in_the_map_colour():
    image = pixels({(3, 0, 0): "gold_block", (0, 0, 3): "lapis_block"})
    gold, lapis = (np.nonzero((image == c).all(axis=2))[1] for c in ((250, 238, 77), (74, 128, 255)))

    assert lapis.max() < gold.min()


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 1, 4096), (4096, 1, 1), (3, 200, 200)])
@pytest.mark.parametrize("name", ["air", "glass"])
def test_any_size_makes_a_picture_of_bounded_size(shape, name):
    schematic = Schematic.from_grid([BlockState(name)], np.zeros(shape, np.uint16))

    assert 0 < max(picture.render(schematic, registry_for(NEWEST)).size) <= 1650


def test_the_file_is_a_png(tmp_path):
    draw(cottage(), registry_for(NEWEST), tmp_path / "cottage.png")

    with Image.open(tmp_path / "cottage.png") as image:
        assert (image.format, min(image.size) > 400) == ("PNG", True)
