"""Packets that others captured from real servers and clients."""

import pytest

from hodman_protocol import messages as m
from hodman_protocol.adapters.base import READERS
from hodman_protocol.adapters.translator import Translator
from hodman_protocol.items import ItemStack
from hodman_protocol.wire.codec import codec_for
from tests.support.real_packets import real_packets

PACKETS = {sample.file: sample for sample in real_packets()}


def message_in(file):
    sample = PACKETS[file]
    translator = Translator(sample.version, sample.direction)
    message = translator.read(sample.name, sample.payload)
    assert not translator.faults
    return message


@pytest.mark.parametrize("file", PACKETS)
def test_it_decodes_to_its_last_byte(file):
    sample = PACKETS[file]
    codec = codec_for(sample.version, sample.state, sample.direction)
    fields = codec.decode(sample.name, sample.payload)
    # Plain values lose NBT's number widths, so a packet with NBT is compared after one round.
    again = codec.encode(sample.name, fields)
    if sample.name in ("login", "registry_data", "map_chunk"):
        assert codec.encode(sample.name, codec.decode(sample.name, again)) == again
    else:
        assert again == sample.payload
    if sample.state == "play" and sample.name in READERS[sample.direction]:
        assert message_in(file) is not None or sample.name in (
            "entity_metadata",
            "entity_equipment",
            "boss_bar",
        )


def test_what_the_captures_are_named_for_is_read():
    assert message_in("26.2/item-entity-metadata-diamond.bin").stack.name == "diamond"
    assert message_in("26.2/tool-component-absent-plain-pickaxe.bin").stack.is_plain
    assert not message_in("26.2/tool-component-explicit.bin").stack.is_plain
    assert (
        m.CommandNode("message", "message", executable=True)
        in message_in("26.2/command-tree-creative.bin").nodes
    )
    assert message_in("1.21.11/s2c-set-player-inventory-emeralds.bin").stack.name == "emerald"
    assert message_in("1.21.11/s2c-open-screen-beacon.bin").menu == "beacon"
    assert message_in("1.21.11/s2c-add-entity-item.bin").kind == "item"
    assert message_in("1.21.11/c2s-container-click-shift-click.bin").mode is m.ClickMode.SHIFT
    assert isinstance(message_in("1.21.11/c2s-set-creative-mode-slot.bin").stack, ItemStack)
