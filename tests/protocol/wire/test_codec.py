import contextlib
import random

import pytest

from hodman_protocol.errors import ProtocolError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.versions import NEWEST, SUPPORTED
from hodman_protocol.wire.codec import COMPONENT, codec_for
from hodman_protocol.wire.limits import LimitError
from hodman_protocol.wire.packets import Direction, State
from hodman_protocol.wire.varint import varint
from tests.support.mangling import mangle
from tests.support.random_values import RandomValues

PLAY = codec_for(NEWEST, State.PLAY, Direction.TO_CLIENT)


@pytest.mark.slow
@pytest.mark.parametrize("version", SUPPORTED, ids=str)
def test_every_packet_comes_back_and_survives_mangling(version):
    chance = random.Random(version.protocol)
    for codec in (codec_for(version, state, direction) for state in State for direction in Direction):
        values = RandomValues(codec, chance)
        for name in [*codec.prefixes] * 3:
            fields = values.of(f"packet:{name}") or {}
            payload = codec.encode(name, fields)
            assert codec.decode(name, payload) == fields, name
            for _ in range(3):
                with contextlib.suppress(ProtocolError):
                    codec.decode(name, mangle(payload, chance))


@pytest.mark.parametrize("version", SUPPORTED[3:], ids=str)
def test_every_item_component_has_a_layout_that_comes_back(version):
    codec = codec_for(version, State.PLAY, Direction.TO_CLIENT)
    values = RandomValues(codec, random.Random(version.protocol))
    for name in codec.schema.mapping("SlotComponentType").values():
        component = values.component(name)
        assert codec.read(COMPONENT + name, component.data) == (component.value, len(component.data)), name


def test_a_position_packs_x_then_z_then_y():
    packed = (18357644 << 38 | (-20882616 & 0x3FFFFFF) << 12 | 831).to_bytes(8)
    assert PLAY.read("position", packed) == (BlockPos(18357644, 831, -20882616), 8)


def test_a_position_outside_every_world_is_not_wrapped_round():
    with pytest.raises(OverflowError):
        PLAY.write("position", BlockPos(0, 5000, 0))


def test_bytes_left_over_are_a_fault():
    with pytest.raises(ProtocolError, match="2 bytes left over"):
        PLAY.decode("keep_alive", bytes(10))


def test_a_packet_of_countless_small_values_is_refused():
    with pytest.raises(LimitError, match="too many values"):
        PLAY.decode("entity_destroy", varint(4_000_000) + bytes(4_000_000))


def test_items_nested_without_end_are_refused():
    ids = {name: number for number, name in PLAY.schema.mapping("SlotComponentType").items()}
    holding_another = b"\1\1\1\0" + varint(ids["use_remainder"])
    with pytest.raises(LimitError, match="nested too deeply"):
        PLAY.decode("set_cursor_item", holding_another * 5000)
