import itertools
import json
from collections import Counter

import litemapy
import numpy as np
import pytest
from PIL import Image, ImageFilter

from hodman_features.cli.main import run
from hodman_features.mapart import MapOptions, convert, convert_from_stock, image_of, shaded, surface_of
from hodman_features.mapart.blocks import carpets, solids
from hodman_features.mapart.stacking import lowest_heights
from hodman_features.practice.rules.blocks.fire import odds_at
from hodman_features.schematics import Limits, adapt, bill, read_schematic
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import FACES, BlockPos, Box
from hodman_protocol.registry import Trait, registry_for
from hodman_protocol.versions import NEWEST, SUPPORTED
from tests.support.landscape import landscape
from tests.support.map_item import draw_map, map_of_file, map_of_world
from tests.support.shared import shared_path
from tests.support.stage import Stage

REGISTRY = registry_for(NEWEST)
VIEW = landscape(256, 128).convert("RGBA")
SMALL = VIEW.resize((40, 30))


def art_of(picture, registry=REGISTRY, **options):
    return convert(picture, MapOptions(**options), registry, Limits(), "art")


def preview_of(art):
    return image_of(art.preview, REGISTRY)


def blurred(picture):
    return np.asarray(picture.convert("RGB").filter(ImageFilter.GaussianBlur(2)), float)


@pytest.mark.parametrize("style", ["flat", "staircase"])
@pytest.mark.parametrize("palette", ["carpet", "blocks"])
@pytest.mark.parametrize("dither", [True, False])
def test_the_blocks_give_the_preview_with_the_ground_in_the_gaps(style, palette, dither):
    picture = SMALL.copy()
    is_opaque = np.random.default_rng(1).random((30, 40)) > 0.1
    picture.putalpha(Image.fromarray(is_opaque))

    art = art_of(picture, style=style, palette=palette, dither=dither)

    assert map_of_file(art.schematic, REGISTRY).tobytes() == preview_of(art).tobytes()
    blocks = dict(art.schematic.blocks())
    assert {(x, z - 1) for x, _, z in blocks if z} == {(x, z) for z, x in np.argwhere(is_opaque).tolist()}
    assert all(at.offset(0, -1, 0) in blocks for at, state in blocks.items() if "carpet" in state.name)


@pytest.mark.parametrize("palette", ["carpet", "blocks"])
def test_every_block_of_a_staircase_is_joined_to_the_ground_by_faces(palette):
    loose = dict(art_of(SMALL, style="staircase", palette=palette).schematic.blocks()).keys() | set()
    joined = {at for at in loose if at.y == 0}
    while joined:
        loose -= joined
        joined = {at.step(face) for at in joined for face in FACES} & loose
    assert not loose


def test_no_column_could_be_lower():
    """Against every way of stacking five blocks."""
    lowest = {}
    for heights in itertools.product(range(5), repeat=5):
        shades = tuple(np.sign(np.diff(heights)) + 1)
        lowest[shades] = np.minimum(lowest.get(shades, heights), heights)
    pixels = 4 + np.array([(1, *shades) for shades in lowest], np.uint8).T
    assert (list(lowest.values()) == lowest_heights(pixels).T).all()


@pytest.mark.parametrize("colour", ["white", "black"])
@pytest.mark.parametrize("palette", ["carpet", "blocks"])
@pytest.mark.parametrize("layers", [3, 12])
def test_a_plain_picture_keeps_under_the_height_and_still_gives_its_preview(colour, palette, layers):
    art = art_of(Image.new("RGBA", (6, 60), colour), style="staircase", palette=palette, max_height=layers)
    assert layers - 4 <= art.schematic.size[1] <= layers
    assert map_of_file(art.schematic, REGISTRY).tobytes() == preview_of(art).tobytes()


def test_the_maps_own_colours_come_out_as_they_are():
    colours = [(153, 51, 51), (132, 44, 44), (108, 36, 36), (255, 255, 255), (17, 17, 17), (88, 132, 186)]
    picture = Image.fromarray(np.random.default_rng(0).choice(np.array(colours, np.uint8), (20, 20)))
    art = art_of(picture.convert("RGBA"), style="staircase")
    assert preview_of(art).convert("RGB").tobytes() == picture.tobytes()


def test_dithering_and_steps_each_bring_it_nearer_from_a_distance():
    choices = ({"dither": False}, {}, {"style": "staircase"})
    plain, dithered, stepped = (
        abs(blurred(preview_of(art_of(VIEW, **c))) - blurred(VIEW)).mean() for c in choices
    )
    assert stepped < dithered < plain
    assert stepped < 5


@pytest.mark.parametrize("version", SUPPORTED[::4], ids=str)
def test_no_block_falls_or_burns_or_is_unknown_to_the_release(version):
    registry, world = registry_for(version), Stage(version.name).world
    for name in solids(registry, precious=True):
        traits = Trait(int(registry.traits[registry.state_id(registry.blocks[name].default)]))
        assert Trait.FULL_CUBE in traits and not traits & (Trait.GRAVITY | Trait.BLOCK_ENTITY), name
        assert registry.blocks[name].friction == 0.6 and registry.blocks[name].item == name
        world.set_block(BlockPos(0, 70, 0), name)
        assert not odds_at(world, BlockPos(0, 70, 0)).burns, name
    assert len(carpets(registry)) == 17
    assert art_of(SMALL, registry).schematic.data_version == version.data_version


def test_precious_blocks_are_used_only_when_asked_for():
    green = Image.new("RGBA", (4, 4), (0, 187, 50))
    assert "emerald_block" not in bill(art_of(green, palette="blocks").schematic, REGISTRY)
    assert set(bill(art_of(green, palette="blocks", precious=True).schematic, REGISTRY)) == {"emerald_block"}


@pytest.mark.parametrize("seed", range(6))
def test_a_picture_from_stock_takes_no_more_than_there_is(seed):
    random = np.random.default_rng(seed)
    kinds = random.choice([*carpets(REGISTRY), *solids(REGISTRY)[14:]], 7, replace=False).tolist()
    stock = Counter(dict(zip(kinds, random.multinomial(40 * 31, [1 / 7] * 7).tolist(), strict=True)))
    stock["cobblestone"] = 1300 * (seed % 2)
    options = MapOptions(style="staircase" if seed % 2 else "flat")

    def remake():
        return convert_from_stock(
            SMALL, options, REGISTRY, Limits(), "art", lambda items: Counter(items) - stock
        )

    art = remake()
    assert not bill(art.schematic, REGISTRY) - stock
    assert map_of_file(art.schematic, REGISTRY).tobytes() == preview_of(art).tobytes()
    stock -= Counter({kinds[0]: 1, "cobblestone": 1300})
    with pytest.raises(UsageError, match="takes 1,240 blocks, and I have or can make 1,239"):
        remake()


def test_black_and_white_alone_are_mixed_into_greys():
    stock = Counter(white_carpet=9999, black_carpet=9999)
    ramp = Image.linear_gradient("L").resize((64, 64)).point(lambda grey: 40 + grey // 2).convert("RGBA")

    art = convert_from_stock(
        ramp, MapOptions(), REGISTRY, Limits(), "art", lambda bill: Counter(bill) - stock
    )

    assert abs(blurred(preview_of(art)) - blurred(ramp)).mean() < 12


def test_the_bots_own_map_agrees_with_the_games_rule_on_water_and_slopes():
    world, random = Stage(NEWEST.name).world, np.random.default_rng(2)
    tops = ("glass", "oak_log[axis=x]", "kelp", "stone_slab[waterlogged=true]", "water", "water", "torch")
    tops += ("stone_slab[type=top,waterlogged=true]", "lava")
    box = Box.sized(BlockPos(0, 60, -1), (16, 20, 17))
    for x, z in itertools.product(range(16), range(-1, 16)):
        top = BlockPos(x, int(random.integers(64, 78)), z)
        world.fill(Box(top._replace(y=64), top), random.choice(["water", "water", "stone"]))
        world.fill(Box(top, top), random.choice(tops))

    pixels = shaded(surface_of(world.read(box), REGISTRY, 60))

    expected = map_of_world(world, box)
    assert image_of(pixels, REGISTRY).tobytes() == expected.tobytes()


def test_another_converters_staircase_is_a_picture_only_with_the_right_shading():
    lena = adapt(read_schematic(shared_path("schematics", "mapart-staircase-lena.nbt")), REGISTRY)
    shown = np.asarray(map_of_file(lena, REGISTRY), float)
    red, green, blue, alpha = shown.mean(axis=(0, 1))

    def correlation(light):
        return np.corrcoef(light[1:].ravel(), light[:-1].ravel())[0, 1]

    from_the_south = {(x, y, 128 - z): state for (x, y, z), state in lena.blocks()}
    misread = draw_map(from_the_south.get, REGISTRY, 0, 0, (128, 128), range(lena.size[1]))
    assert alpha == 255 and red > 1.4 * max(green, blue)
    assert (
        correlation(shown[..., :3].sum(axis=2))
        > 0.8
        > correlation(np.asarray(misread, float)[..., :3].sum(axis=2))
    )


def test_the_command_writes_the_file_the_preview_and_the_bill(tmp_path, capsys):
    source, out, preview = (tmp_path / name for name in ("view.jpg", "art.litematic", "preview.png"))
    VIEW.convert("RGB").save(source)

    assert run(["mapart", str(source), str(out), "--maps", "2x1", "--picture", str(preview), "--json"]) == 0

    assert map_of_file(read_schematic(out), REGISTRY).tobytes() == Image.open(preview).tobytes()
    (region,) = litemapy.Schematic.load(str(out)).regions.values()
    assert (region.width, region.height, region.length) == (256, 2, 129)
    counts = Counter(region[at].id for at in region.block_positions())
    assert json.loads(capsys.readouterr().out)["materials"] == counts


@pytest.mark.parametrize(
    ("flags", "refusal"),
    [
        ("--maps 2", "not a grid of maps"),
        ("--maps 17x1", "from 1 to 16"),
        ("--support sand", "last as a support"),
        ("--support none --style staircase --palette carpet", "without supports"),
        ("--picture view.png", "the picture itself"),
        ("--picture preview.jpg", "must end in .png"),
    ],
)
def test_a_bad_choice_is_refused_and_nothing_is_written(flags, refusal, tmp_path, capsys, monkeypatch):
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    SMALL.save("view.png")

    assert run(["mapart", "view.png", "art.litematic", *flags.split()]) == 2

    assert refusal in capsys.readouterr().err
    assert [path.name for path in folder.iterdir()] == ["view.png"]
