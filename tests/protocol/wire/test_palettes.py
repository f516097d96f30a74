import numpy as np
import pytest

from hodman_protocol.errors import ProtocolError
from hodman_protocol.wire.palettes import PackedSection, SectionFormat, read_sections

OLD = SectionFormat(30_000, counts_longs=True, counts_fluids=False)
NEW = SectionFormat(30_000, counts_longs=False, counts_fluids=True)
ONE_BIOME = b"\0\x27"


@pytest.mark.parametrize("form", [OLD, NEW], ids=["old", "new"])
@pytest.mark.parametrize("kinds", [1, 2, 16, 17, 33, 65, 129, 256, 257, 4096])
def test_a_section_comes_back(kinds, form):
    chance = np.random.default_rng(kinds)
    states = chance.permutation(np.resize(chance.choice(30_000, kinds, replace=False), 4096))
    states = states.astype(np.uint16).reshape(16, 16, 16)
    first, second = read_sections(PackedSection.of(states).encode(form) * 2 + bytes(9), 2, form)
    assert (first.unpack() == states).all()
    assert (second.unpack() == states).all()
    assert (first.uniform is None) == (kinds > 1)
    assert (first.palette is None) == (kinds > 256)


def test_entries_start_at_the_low_bits_and_never_span_two_longs():
    longs = [1 | 2 << 55, 1] + [0] * 340
    data = b"\0\3\0\0\x05\x03\x00\x07\x09" + b"".join(long.to_bytes(8) for long in longs) + ONE_BIOME
    (section,) = read_sections(data, 1, NEW)
    assert section.unpack()[0, 0].tolist() == [7, *[0] * 10, 9, 7, 0, 0, 0]


def test_a_section_that_was_read_keeps_its_biomes():
    (section,) = read_sections(b"\0\0\0\0\0\0" + ONE_BIOME, 1, NEW)
    assert section.encode(NEW) == b"\0\0\0\0\0\0" + ONE_BIOME


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"\0\0\0\0\x04\x01\x01" + bytes(100), "ends before"),
        (b"\0\0\0\0\x40", "64 bits"),
        (b"\0\0\0\0\x04\xff\x7f", "16383 entries"),
        (b"\0\0\0\0\x00\xff\xff\x01" + ONE_BIOME, "does not have"),
        (b"\0\0\0\0\x0f" + b"\xff" * 8192 + ONE_BIOME, "does not have"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_sections_are_named(data, complaint):
    with pytest.raises(ProtocolError, match=complaint):
        read_sections(data, 1, NEW)
