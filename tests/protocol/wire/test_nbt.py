import io
import random

import nbtlib
import numpy as np
import pytest

from hodman_protocol.wire.nbt import EncodedNbt, NbtError, read_nbt, skip_nbt, write_nbt
from tests.support.mangling import mangle

EVERY_TAG = nbtlib.parse_nbt(
    '{b:1b,s:-2s,i:3,l:4L,f:0.5f,d:0.25d,t:"é",ba:[B;1b,2b],ia:[I;3,4],la:[L;5L],'
    'list:[{a:1},{}],shorts:[1s,2s],none:[],nested:[["x"],["y"]]}'
)


def by_nbtlib(tag):
    file = io.BytesIO()
    nbtlib.File(tag).write(file)
    return file.getvalue()


def nested_lists(depth):
    return b"\x09" + b"\x09\0\0\0\x01" * (depth - 1) + b"\0\0\0\0\0"


def test_it_reads_what_nbtlib_writes():
    data = by_nbtlib(EVERY_TAG)
    value, end = read_nbt(data, named=True)
    plain = {key: item.tolist() if isinstance(item, np.ndarray) else item for key, item in value.items()}
    assert plain == EVERY_TAG.unpack(json=True)
    assert end == skip_nbt(data, named=True) == len(data)


def test_it_writes_what_nbtlib_writes():
    assert write_nbt(EVERY_TAG, name="") == by_nbtlib(EVERY_TAG)


def test_strings_are_in_javas_form():
    data = b"\x08\x00\x08\xc0\x80\xed\xa0\xbe\xed\xb7\xb1"
    assert write_nbt("\0🧱", name=None) == data
    assert read_nbt(data, named=False)[0] == "\0🧱"


def test_a_mixed_list_comes_back():
    mixed = ["a", {"text": "b"}, 3]
    assert read_nbt(write_nbt(mixed, name=None), named=False)[0] == mixed


def test_encoded_tags_are_written_as_they_are():
    inner = EncodedNbt.compound([write_nbt(nbtlib.Short(7), name="n")])
    assert write_nbt({"tag": inner}, name="") == by_nbtlib(nbtlib.parse_nbt("{tag:{n:7s}}"))


@pytest.mark.parametrize("read", [read_nbt, skip_nbt])
def test_every_truncation_is_refused(read):
    data = by_nbtlib(EVERY_TAG)
    for length in range(len(data)):
        with pytest.raises(NbtError):
            read(data[:length], named=True)


@pytest.mark.parametrize("read", [read_nbt, skip_nbt])
@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"\x0b\x00\x2d\xc6\xc0\0\0\0\1", "3000000 entries"),
        (b"\x07\xff\xff\xff\xff", "-1 entries"),
        (b"\x09\x00\x7f\xff\xff\xff", "entries"),
        (b"\x09\x00\0\0\0\1\0", "not the type"),
        (b"\x0d", "not the type"),
        (nested_lists(513), "too deeply"),
        (b"\x0a" + b"\x0a\0\0" * 100_000, "too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_nbt_is_named(read, data, complaint):
    with pytest.raises(NbtError, match=complaint):
        read(data, named=False)


def test_the_games_depth_is_allowed():
    assert read_nbt(nested_lists(512), named=False)[1] == len(nested_lists(512))


def test_reading_and_skipping_agree_on_mangled_data():
    chance, data = random.Random(0), by_nbtlib(EVERY_TAG)
    accepted = 0
    for _ in range(3000):
        mangled = mangle(data, chance)
        try:
            _, end = read_nbt(mangled, named=True)
        except NbtError:
            continue
        accepted += 1
        assert skip_nbt(mangled, named=True) == end <= len(mangled)
    assert accepted > 100
