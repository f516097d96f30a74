"""Bytes and facts worked out from the game's own classes, so that our two ends cannot agree on a mistake."""

import struct

import pytest

from hodman_protocol import messages as m
from hodman_protocol.adapters.translator import Translator
from hodman_protocol.data import read_table
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import SUPPORTED, version_named
from hodman_protocol.wire.packets import Direction
from tests.support.samples import OWNER, POINT


def ends(release):
    return (Translator(version_named(release), way) for way in (Direction.TO_CLIENT, Direction.TO_SERVER))


@pytest.mark.parametrize(
    ("release", "kind", "entry", "side"),
    [
        # Each entry is a key, a type (0 byte, 1 int, 8 boolean) and a value.
        ("1.20.1", "armor_stand", (15, 0, 16 | 1), 0),
        ("26.1", "armor_stand", (15, 0, 1 | 4), 0.25),
        ("26.1", "armor_stand", (15, 0, 4), 0.5),
        ("1.20.1", "slime", (16, 1, 1), 2.04 * 0.255),
        ("1.20.4", "magma_cube", (16, 1, 4), 2.04 * 0.255 * 4),
        ("26.1", "slime", (16, 1, 2), 1.04),
        ("26.2", "slime", (18, 1, 4), 2.08),
        ("1.21.4", "cow", (16, 8, 1), 0.45),
        ("1.21.4", "piglin", (17, 8, 1), 0.3),
    ],
)
def test_metadata_gives_an_entity_its_width(release, kind, entry, side):
    client, server = ends(release)
    client.read(*server.write(m.EntitySpawned(5, OWNER, kind, POINT))[0])

    scaled = client.read("entity_metadata", bytes((5, *entry, 0xFF)))

    assert client.context.registry.entities[kind].width * scaled.scale == pytest.approx(side)


@pytest.mark.parametrize(("kind", "entry"), [("phantom", (16, 1, 3)), ("piglin", (16, 8, 1))])
def test_the_same_key_means_something_else_for_another_kind(kind, entry):
    client, server = ends("1.21.4")
    client.read(*server.write(m.EntitySpawned(5, OWNER, kind, POINT))[0])

    assert client.read("entity_metadata", bytes((5, *entry, 0xFF))) is None


@pytest.mark.parametrize(("release", "ticks"), [("1.20.1", 2**35 // 50), ("26.1", 2**35)])
def test_a_borders_move_may_take_longer_than_an_int_can_say(release, ticks):
    client, _ = ends(release)
    payload = struct.pack(">dd", 100, 900) + b"\x80\x80\x80\x80\x80\x01"

    assert client.read("world_border_lerp_size", payload) == m.WorldBorder(None, 100, 900, ticks)


@pytest.mark.parametrize(("rate", "later"), [(1.0, 140), (0.25, 110), (0.0, 100)])
def test_from_26_1_the_time_of_day_runs_on_between_clocks(rate, later):
    client, _ = ends("26.1")
    clock = bytes((1, client.context.synced.overworld_clock, 100)) + struct.pack(">ff", 0, rate)
    client.read("update_time", struct.pack(">q", 5000) + clock)

    times = [client.read("update_time", struct.pack(">qb", age, 0)) for age in (5020, 5040)]

    assert times[-1].time_of_day == later


def test_from_26_1_a_server_sends_its_clock_only_on_entering_a_world_and_on_a_change():
    _, server = ends("26.1")

    def has_clock(*time):
        return server.write(m.WorldTime(*time))[0][1][8] == 1

    assert [has_clock(0, 100, 1), has_clock(20, 120, 1), has_clock(40, 0, 1)] == [True, False, True]
    server.write(m.Respawn(m.Dimension(), m.GameMode.SURVIVAL))
    assert has_clock(60, 20, 1)


@pytest.mark.parametrize("release", ["1.21.6", "26.1", "26.2"])
def test_a_dialogs_answer_has_its_length_before_it(release):
    client, _ = ends(release)
    nbt = b"\x08\x00\xc8" + b"x" * 200
    payload = b"\x03a:b" + b"\xcb\x01" + nbt

    assert client.context.to_server.decode("custom_click_action", payload) == {"id": "a:b", "nbt": nbt}


@pytest.mark.parametrize("version", SUPPORTED, ids=str)
def test_lanterns_and_their_like_need_a_pickaxe_until_1_21_4(version):
    plates = ("stone", "polished_blackstone", "light_weighted", "heavy_weighted")
    names = ["lantern", "soul_lantern", "iron_door", "bell", "brewing_stand", "ender_chest"]
    names += [f"{plate}_pressure_plate" for plate in plates]

    assert {registry_for(version).blocks[name].needs_tool for name in names} == {version.protocol < 769}


@pytest.mark.parametrize(("release", "has_it"), [("1.21.6", False), ("1.21.7", True)])
def test_a_game_is_sent_no_song_whose_sound_it_lacks(release, has_it):
    songs = dict(read_table(version_named(release), "synced")["registries"]["minecraft:jukebox_song"])

    assert ("minecraft:lava_chicken" in songs) == has_it


@pytest.mark.parametrize(
    ("release", "entry", "size"),
    [
        # Each entry is a key, the type of a painting's variant, and its id: from 1.21, one more than that.
        ("1.20.1", (8, 24, 6), (1, 1, "wasteland")),
        ("1.20.4", (8, 24, 20), (4, 2, "fighters")),
        ("1.20.6", (8, 26, 7), (2, 1, "pool")),
        ("1.20.6", (8, 26, 29), (4, 3, "donkey_kong")),
        ("1.21.1", (8, 26, 1), (1, 1, "alban")),
        ("1.21.8", (9, 30, 4), (3, 4, "backyard")),
        # With no id, the variant itself follows: its size and its picture's name.
        ("1.21.1", (8, 26, 0, 7, 5, 1, 97), (7, 5)),
        ("1.20.1", (8, 24, 99), None),
    ],
)
def test_a_paintings_size_is_its_variants(release, entry, size):
    client, server = ends(release)
    client.read(*server.write(m.EntitySpawned(5, OWNER, "painting", POINT))[0])

    assert client.read("entity_metadata", bytes((5, *entry, 255))) == (size and m.PaintingSized(5, *size))
