import random

import pytest
from nbtlib import ByteArray, Compound

from hodman_features.practice import Rules, World
from hodman_features.saves import Save, SaveError
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, ChunkPos, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST, version_named
from tests.support.file_fuzzing import check_region, chunk_root, region_of, spoil
from tests.support.real_ground import PLACES, as_saved, on_ground, saved
from tests.support.save_files import as_bytes, chunk, slope, write_save
from tests.support.stage import Stage

FIRST_CHUNK = Box.sized(BlockPos(0, 64, 0), (16, 1, 16))


def world_of(folder, version=NEWEST):
    save = Save(folder)
    return World(registry_for(version), save.dimension, 64, save)


def only(block, **options):
    return {(0, 0): chunk(0, 0, lambda *_: block, sections=[4], **options)}


@pytest.mark.parametrize(("kinds", "method"), [(1, 1), (2, 2), (17, 3), (70, 4), (300, 130)])
def test_every_cell_is_read_as_it_was_written(tmp_path, kinds, method):
    registry, draw = registry_for(NEWEST), random.Random(kinds)
    palette = [registry.state(each) for each in draw.sample(range(1, registry.state_count), kinds)]
    box = Box.sized(BlockPos(-528, -16, 16), (16, 16, 16))
    blocks = {cell: draw.choice(palette) for cell in box}
    made = chunk(-33, 1, lambda *cell: str(blocks[cell]), sections=[-1])

    world = world_of(write_save(tmp_path, {(-33, 1): made}, method=method))

    assert world.blocks_in(box) == blocks
    assert (world.packed_column(ChunkPos(-33, 1))[3].unpack() == world.read(box)).all()
    assert world.block_at(box.high.offset(0, 1, 0)).is_air


@pytest.mark.parametrize(
    ("stored", "version", "read"),
    [
        ("grass", "1.21.11", "short_grass"),
        ("short_grass", "1.20.1", "grass"),
        ("leaf_litter", "1.20.1", "air"),
        ("create:shaft", "1.21.11", "stone"),
    ],
)
def test_blocks_are_spelt_as_the_version_does(tmp_path, stored, version, read):
    world = world_of(write_save(tmp_path, only(stored, version=2860, status="full")), version_named(version))
    assert world.block_at(BlockPos(3, 64, 3)) == BlockState(read)


def test_chests_signs_and_light_are_read(tmp_path):
    entities = (
        '{x:1,y:64,z:1,Items:[{Slot:2b,id:"minecraft:dirt",Count:9b},{Slot:3b,id:"minecraft:egg",count:4}]}',
        """{x:2,y:64,z:1,Text1:'{"text":"Home"}'}""",
    )
    blocks = {(1, 64, 1): "chest", (2, 64, 1): "oak_sign", (3, 64, 1): "barrel"}
    made = chunk(0, 0, lambda *cell: blocks.get(cell, "air"), entities=entities, version=2975)
    made["sections"][1]["BlockLight"] = ByteArray([0xE3 - 256] + [0] * 2047)
    world = world_of(write_save(tmp_path, {(0, 0): made}))

    assert world.slots(BlockPos(1, 64, 1))[1:4] == [None, ItemStack("dirt", 9), ItemStack("egg", 4)]
    assert world.slots(BlockPos(3, 64, 1)) == [None] * 27
    assert world.sign_text(BlockPos(2, 64, 1)).front[0] == "Home"
    assert Save(tmp_path).chunk(ChunkPos(0, 0)).light("block", 4)[0, 0, :3].tolist() == [3, 14, 0]


@pytest.mark.parametrize(
    ("under", "name"),
    [
        ("dimensions/minecraft/overworld/region", "overworld"),
        (".", "overworld"),
        ("DIM-1/region", "the_nether"),
    ],
)
def test_each_layout_of_folders_is_found(tmp_path, under, name):
    save = Save(write_save(tmp_path, only("stone"), under=under))
    assert (save.dimension.name, save.chunk(ChunkPos(0, 0)).data_version) == (name, 3955)


def test_an_unfinished_chunk_is_unknown_to_the_bot_and_holds_water_back(tmp_path):
    chunks = {(0, 0): chunk(0, 0, slope), (-1, 0): chunk(-1, 0, slope, status="minecraft:carvers")}
    write_save(tmp_path, chunks)
    files = {path: path.read_bytes() for path in tmp_path.rglob("*.mca")}
    stage = Stage(rules=Rules(terrain=Save(tmp_path), spawn=Vec3(9.5, 66, 8.5)))
    bot, before = stage.join(), stage.world.snapshot()

    stage.server.update_block(BlockPos(0, 64, 8), "water")
    stage.wait(2)

    assert bot.world.block_at(BlockPos(9, 65, 8)).name == "grass_block"
    assert not bot.world.is_loaded(BlockPos(-1, 64, 8))
    assert {cell.x for cell in stage.world.changed_since(before)} == {0, 1, 2, 3}
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == files
    with pytest.raises(SaveError, match=r"x -2, z 0 is outside the save.*nearest is at x 8, z 8"):
        Save(tmp_path).require(Box.sized(BlockPos(-2, 64, 0), (5, 5, 5)))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:5000], "cut short"),
        (lambda data: data[:8250], "cut short"),
        (lambda data: data[:8210] + b"\xff" * 9 + data[8219:], "compressed data"),
        (lambda data: data[:8196] + b"\x7f" + data[8197:], "unknown way"),
        (lambda _: b"<html>" * 9000, "no region file"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, spoil, cause):
    file = write_save(tmp_path, only("stone")) / "region" / "r.0.0.mca"
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(SaveError, match=rf"r\.0\.0\.mca is damaged: .*{cause}"):
        Save(tmp_path).require(FIRST_CHUNK)


def test_what_is_no_java_save_of_today_is_named(tmp_path):
    (tmp_path / "bedrock" / "db").mkdir(parents=True)
    write_save(tmp_path / "old", {(0, 0): Compound(Level=Compound())})
    for name, cause in {
        "bedrock": "Bedrock",
        "old": "before 1.18",
        "gone": "no save",
        ".": "no region",
    }.items():
        with pytest.raises(SaveError, match=cause):
            Save(tmp_path / name).require(FIRST_CHUNK)


def test_any_value_anywhere_in_a_chunk_is_read_or_refused(tmp_path):
    chance = random.Random(1)
    spoilt = (region_of(as_bytes(spoil(chunk_root(), chance))) for _ in range(150))

    assert 20 < sum(check_region(data, tmp_path) for data in spoilt) < 150


def test_a_slot_holds_no_more_than_a_stack(tmp_path):
    chest = '{x:0,y:64,z:0,Items:[{Slot:0b,id:"egg",count:2147483647}]}'
    world = world_of(write_save(tmp_path, only("barrel", entities=[chest])))

    assert world.slots(BlockPos(0, 64, 0))[0] == ItemStack("egg", 16)


def test_mangled_chunks_are_read_or_refused(tmp_path):
    sign = '{x:1,y:64,z:1,Items:[{Slot:2b,id:"dirt",count:9}],front_text:{messages:["a"]}}'
    made = chunk(0, 0, lambda x, y, z: "chest" if (x, y, z) == (1, 64, 1) else "air", entities=[sign])
    plain, refused = as_bytes(made), 0
    # Most of a chunk is packed cells, in which any bytes will do.
    spots = [at for at in range(len(plain)) if any(plain[max(at - 8, 0) : at + 8])]
    for seed in range(400):
        draw, data = random.Random(seed), bytearray(plain)
        for at in draw.sample(spots, draw.randint(1, 3)):
            data[at] = draw.choice([0, 1, 3, 8, 9, 10, 12, 127, 255, draw.randrange(256)])
        save = Save(write_save(tmp_path, {(0, 0): bytes(data)}, method=draw.randint(2, 4)))
        if seed % 4 == 0:
            with (tmp_path / "region" / "r.0.0.mca").open("r+b") as file:
                file.seek(draw.choice([0, 8192]) + draw.randrange(30))
                file.write(draw.randbytes(1))
        try:
            save.require(FIRST_CHUNK)
        except SaveError:
            refused += 1
            continue
        assert World(registry_for(NEWEST), save.dimension, 64, save).read(FIRST_CHUNK).shape == (1, 16, 16)
    assert 100 < refused < 400


def test_the_games_own_light_fits_the_blocks_that_are_read():
    """Packed apart from the blocks, it shows that each is in its cell: none gets into an opaque one."""
    world, saved_chunk = as_saved("forest-river"), saved("forest-river").chunk(ChunkPos(2, 2))
    is_opaque = world.opaque_states[world.read(Box.sized(BlockPos(32, 64, 32), (16, 16, 16)))]
    assert is_opaque.any()
    assert ((saved_chunk.light("sky", 4) == 0) == is_opaque).all()


def test_a_bot_walks_through_a_real_forest():
    stage = Stage(rules=on_ground(*PLACES["forest"]))
    bot = stage.join()
    stage.drive(bot, lambda body: body.walk_to(BlockPos(29, 63, 36), within=1))
    assert stage.server.players["Hodman"].position.distance_to(Vec3(29.5, 63, 36.5)) < 2
