"""Item components and their hashes, as Minestom encodes them."""

import subprocess
from pathlib import Path

import pytest

from hodman_protocol.adapters.base import Context
from hodman_protocol.adapters.hashed import write_hashed
from hodman_protocol.adapters.items import read_stack
from hodman_protocol.versions import version_named
from tests.live.rigs.servers import SMALL_JVM, Minestom
from tests.live.rigs.tools import MINESTOM, program

# Minestom writes these in the form of a neighbouring version. The tables follow ViaVersion.
DISPUTED = {
    "1.21.11": ("chicken/variant", "damage_type"),
    "26.2": ("jukebox_playable", "provides_banner_patterns"),
}


@pytest.mark.parametrize("version", Minestom.versions)
def test_every_default_component_is_read_and_common_ones_are_hashed_alike(version):
    source = Path(__file__).with_name("Items.java")
    command = [program("java"), *SMALL_JVM, "-cp", MINESTOM / version / "jars" / "*", source]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=120).stdout
    rows = [line.split() for line in output.splitlines()]
    context = Context(version_named(version))

    def read(kind, text):
        value, end = context.to_client.read(kind, bytes.fromhex(text))
        assert end == len(text) // 2, value
        return value

    agreed = (row for row in rows if row[0] == "stack" and row[1] not in DISPUTED[version])
    stacks = [(name, read("Slot", text)) for _, name, text in agreed]
    assert all([part.name for part in stack.components] == [name] for name, stack in stacks)
    assert len({name for name, _ in stacks}) > 50

    entries = [{"id": int(row[1]), "name": row[2], "element": {}} for row in rows if row[0] == "enchantment"]
    context.synced.read_all({"enchantment": {"value": entries}})
    _, encoded, hashed = next(row for row in rows if row[0] == "tool")
    tool = read_stack(context, read("Slot", encoded))
    assert (tool.damage, tool.custom_name, dict(tool.enchantments)) == (
        17,
        "Pick",
        {"efficiency": 4, "mending": 1},
    )
    ours, theirs = (
        {row["type"]: row["hash"] for row in stack["components"]}
        for stack in (write_hashed(context, tool), read("HashedSlot", hashed[2:]))
    )
    assert ours == theirs
