import random
from dataclasses import replace

import nbtlib
import pytest

from hodman_protocol.adapters.hashed import crc32c
from hodman_protocol.adapters.items import read_stack, write_stack
from hodman_protocol.adapters.translator import Translator
from hodman_protocol.items import UNREADABLE_ITEM, ItemStack
from hodman_protocol.messages import ClickMode, ClickWindow, CursorItem, InventorySlot, WindowSlot
from hodman_protocol.versions import SUPPORTED, version_named
from hodman_protocol.wire.nbt import write_nbt
from hodman_protocol.wire.packets import Direction
from hodman_protocol.wire.stacks import RawComponent, RawStack
from hodman_protocol.wire.varint import varint
from tests.support.random_values import RandomValues
from tests.support.samples import BOX, PICKAXE, STONE

UNREADABLE = ItemStack(UNREADABLE_ITEM)
DIRT = ItemStack("dirt", 64)


def client(version="1.21.11"):
    return Translator(version_named(version), Direction.TO_CLIENT)


def encoded(translator, stack):
    return translator.context.to_client.write("Slot", write_stack(translator.context, stack))


def odd_item(data):
    """One of item 40, with a component that no version has."""
    return b"\1\x28\1\0" + varint(999) + data


def contents(translator, stacks):
    """Read a chest from ItemStacks and ready-made bytes. The last is the cursor."""
    parts = (stack if isinstance(stack, bytes) else encoded(translator, stack) for stack in stacks)
    window = translator.read("window_items", b"\1\7" + varint(len(stacks) - 1) + b"".join(parts))
    return [*window.slots, window.cursor]


def from_nbt(translator, item, snbt):
    entries = [
        RawComponent(key, None, write_nbt(tag, name=key)) for key, tag in nbtlib.parse_nbt(snbt).items()
    ]
    data = translator.context.to_client.write(
        "Slot", RawStack(translator.context.registry.items[item].id, 1, entries)
    )
    return contents(translator, [data, None])[0], entries


@pytest.mark.parametrize("version", SUPPORTED[3:], ids=str)
def test_no_component_is_lost_or_changed(version):
    context = client(version.name).context
    values = RandomValues(context.to_client, random.Random(version.protocol))
    for name in context.to_client.schema.mapping("SlotComponentType").values():
        component = values.component(name)
        if (name, component.value) != ("damage", 0):
            stack = read_stack(context, RawStack(1, 5, [component], ["rarity"]))
            again = write_stack(context, stack)
            assert [(part.name, part.data) for part in again.components] == [(name, component.data)]
            assert again.removed == ["rarity"]
            assert not stack.is_plain


def test_a_styled_name_reads_as_text_and_keeps_its_style():
    context = client().context
    styled = {"text": "Best ", "color": "gold", "extra": ["pick"]}
    name = RawComponent("custom_name", styled, write_nbt(styled, name=None))
    stack = read_stack(context, RawStack(1, 1, [name]))
    assert stack.custom_name == "Best pick"
    assert write_stack(context, stack).components[0].data == name.data


@pytest.mark.parametrize("version", ["1.20.1", "1.20.4"])
def test_an_nbt_item_is_understood_and_kept(version):
    translator = client(version)
    snbt = """{RepairCost:3,Damage:9,display:{Name:'{"text":"Old"}',Lore:['"a"']},
        Enchantments:[{lvl:2s,id:"minecraft:fortune"}]}"""
    stack, entries = from_nbt(translator, "iron_pickaxe", snbt)
    assert (stack.damage, stack.custom_name, stack.enchantments) == (9, "Old", (("fortune", 2),))
    assert {part.data for part in write_stack(translator.context, stack).components} == {
        part.data for part in entries
    }
    assert contents(translator, [replace(stack, damage=10), None])[0].damage == 10


def test_an_unworn_tool_is_plain():
    assert from_nbt(client("1.20.1"), "iron_pickaxe", "{Damage:0}")[0] == ItemStack("iron_pickaxe")


def test_nbt_of_the_wrong_shape_is_kept_unread():
    stack, _ = from_nbt(
        client("1.20.1"), "stone", '{Damage:"x",display:3,Enchantments:[1],BlockEntityTag:{Items:[{}]}}'
    )
    assert replace(stack, other_data=b"") == ItemStack("stone")
    assert not stack.is_plain


@pytest.mark.parametrize("version", ["1.20.6", "1.21.4", "26.2"])
@pytest.mark.parametrize("data", [b"", b"\1\2\3", b"\0\0\0\0", b"\x0a\x08\0\1a\0\2hi\0", b"\xff" * 300])
@pytest.mark.parametrize("place", [0, 2, 7, 8])
def test_one_odd_item_costs_no_other(version, data, place):
    stacks = [PICKAXE, None, STONE, BOX, None, None, DIRT, None]
    sent, expected = ([*stacks[:place], odd, *stacks[place:]] for odd in (odd_item(data), UNREADABLE))
    assert contents(client(version), sent) == expected


def test_a_component_with_a_changed_layout_costs_no_other_item():
    translator = client()
    longer = encoded(translator, ItemStack("iron_pickaxe", damage=5)) + b"\xf0\xf1\xf2"
    assert contents(translator, [STONE, longer, DIRT, None, None]) == [STONE, UNREADABLE, DIRT, None, None]


def test_between_two_odd_items_nothing_is_guessed():
    odd = odd_item(b"\xf0\0\0")
    slots = contents(client(), [STONE, odd, DIRT, None, odd, DIRT, PICKAXE, None])
    assert slots == [STONE, *[UNREADABLE] * 4, DIRT, PICKAXE, None]


def test_an_item_from_a_mod_is_unreadable():
    assert contents(client(), [b"\3" + varint(9000) + b"\0\0", STONE]) == [UNREADABLE.with_count(3), STONE]


@pytest.mark.parametrize(
    ("name", "head", "expected"),
    [
        ("set_slot", b"\2\7\0\4", WindowSlot(2, 7, 4, UNREADABLE)),
        ("set_player_inventory", b"\0", InventorySlot(36, UNREADABLE)),
        ("set_cursor_item", b"", CursorItem(UNREADABLE)),
    ],
)
def test_an_odd_item_marks_its_slot_unknown(name, head, expected):
    assert client().read(name, head + odd_item(b"?")) == expected


@pytest.mark.parametrize("version", ["1.21.4", "1.21.11"])
def test_a_click_predicts_nothing_for_an_unreadable_item(version):
    ((name, payload),) = client(version).write(ClickWindow(1, 2, 3, 0, ClickMode.PICK_UP, (), UNREADABLE))
    assert Translator(version_named(version), Direction.TO_SERVER).read(name, payload).cursor is None


def test_crc32c_has_its_standard_check_value():
    assert crc32c(b"123456789") == (0xE3069283).to_bytes(4, "little")
