import io
import struct
import zlib
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageCms

from hodman_features.mapart import PictureError, read_picture
from hodman_features.schematics import Limits

RED, BLUE, WHITE = (200, 30, 30), (30, 30, 200), (255, 255, 255)


def encoded(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def read(data, size=(32, 32), fit="crop"):
    return read_picture(data, size, fit, Limits())


def flag(size=(64, 64)):
    """White, with a red top left quarter and a blue bottom half."""
    picture = Image.new("RGB", size, WHITE)
    picture.paste(RED, (0, 0, size[0] // 2, size[1] // 2))
    picture.paste(BLUE, (0, size[1] // 2, *size))
    return picture


def assert_is_the_flag(picture):
    corners = [picture.getpixel(at) for at in ((4, 4), (27, 4), (4, 27), (27, 27))]
    assert np.allclose(corners, [(*colour, 255) for colour in (RED, WHITE, BLUE, BLUE)], atol=8), corners


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"])
def test_the_usual_formats(kind):
    assert_is_the_flag(read(encoded(flag(), kind)))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (5, "TRANSPOSE"), (6, "ROTATE_90"), (8, "ROTATE_270")],
)
def test_a_photo_is_turned_as_its_exif_says(kind, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    assert_is_the_flag(read(encoded(flag((400, 300)).transpose(Image.Transpose[stored]), kind, exif=exif)))


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk(kind):
    assert_is_the_flag(read(encoded(flag().convert("CMYK"), kind)))


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled_and_not_clipped(kind):
    grey = Image.fromarray(np.full((8, 8), 100 * 257, np.uint16))
    assert read(encoded(grey, kind)).getpixel((0, 0)) == (100, 100, 100, 255)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_colour_profile_is_applied_and_a_damaged_one_ignored(mode):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = srgb.replace(b"rXYZ", b"_XYZ").replace(b"bXYZ", b"rXYZ").replace(b"_XYZ", b"bXYZ")
    swapped = Image.merge("RGB", flag().split()[::-1]).quantize().convert(mode)
    assert_is_the_flag(read(encoded(swapped, icc_profile=red_for_blue)))
    assert_is_the_flag(read(encoded(flag(), icc_profile=srgb[:200])))


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "MPO"])
def test_an_animation_gives_its_first_frame(kind):
    assert_is_the_flag(read(encoded(flag(), kind, save_all=True, append_images=[Image.new("RGB", (64, 64))])))


def test_a_hidden_colour_does_not_bleed_into_the_edge():
    picture = Image.new("RGBA", (101, 101), (0, 255, 0, 0))
    picture.paste((*RED, 255), (0, 0, 50, 101))
    row = np.asarray(read(encoded(picture)))[16]
    assert np.allclose(row[row[:, 3] >= 128, :3], RED, atol=16) and row[-1, 3] == 0
    assert read(encoded(flag().quantize(), "GIF", transparency=0)).getchannel("A").getextrema() == (0, 255)


def test_crop_fit_and_stretch():
    wide = Image.new("RGB", (96, 32), RED)
    wide.paste(BLUE, (32, 0, 64, 32))
    assert read(encoded(wide)).getcolors() == [(32 * 32, (*BLUE, 255))]
    assert read(encoded(wide), (48, 48), "fit").getbbox() == (0, 16, 48, 32)
    assert read(encoded(wide), fit="stretch").getpixel((0, 0)) == (*RED, 255)
    assert len(read(encoded(flag((8, 8)))).getcolors()) == 3


@pytest.mark.parametrize("size", [(1, 1), (1, 5000), (5000, 1), (333, 77)])
@pytest.mark.parametrize("fit", ["crop", "fit", "stretch"])
def test_any_shape_fills_the_grid(size, fit):
    picture = read(encoded(Image.new("RGB", size, RED)), (256, 128), fit)
    assert picture.size == (256, 128) and picture.getpixel((127, 63)) == (*RED, 255)


def png_that_claims(side):
    data = bytearray(encoded(flag()))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "refusal"),
    [
        (b"", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
        (encoded(flag(), "JPEG")[:-60], "damaged or cut short"),
        *((png_that_claims(side), "80 megapixels") for side in (9_000, 10_000, 100_000)),
    ],
    ids=range(7),
)
def test_refusals(data, refusal):
    with pytest.raises(PictureError, match=refusal):
        read(data)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_a_mangled_file_is_read_or_refused(kind):
    random, whole = Random(kind), encoded(flag(), kind)
    for _ in range(40):
        data = bytearray(whole)
        data[random.randrange(len(data))] = random.randrange(256)
        try:
            assert read(bytes(data)).size == (32, 32)
        except PictureError as error:
            assert "picture" in str(error)
