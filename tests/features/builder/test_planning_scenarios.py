"""Faults that users of other builders report, driven by chat and judged in the server's world."""

from collections import Counter

import pytest

from hodman import Ledger
from hodman.home import Home
from hodman_features.builder import BuildOptions, Site
from hodman_features.builder.model.state import BuildState
from hodman_features.practice import Rules
from hodman_features.schematics import Schematic, write_litematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.messages import GameMode
from tests.support.talk import Talk
from tests.support.works import solid

ORIGIN = BlockPos(10, 64, 10)
BOTH_MODES = pytest.mark.parametrize(
    "mode", [GameMode.CREATIVE, GameMode.SURVIVAL], ids=lambda mode: mode.name
)


def give(talk, **items):
    for name, count in items.items():
        talk.server.player("Hodman").give(name, count)
    talk.wait(0.2)


@BOTH_MODES
def test_carpet_and_sand_over_air_wait_for_supports(mode):
    scene = {(x, 0, z): "sand" if x < 2 else "red_carpet" for x in range(4) for z in range(4)}
    talk = Talk({"scene": scene}, rules=Rules(game_mode=mode))
    give(talk, sand=8, red_carpet=8, cobblestone=16, dirt=32, iron_shovel=1)
    before = talk.world.snapshot()
    talk.tell("load scene", "at 10 67 10", "build")
    assert "16 unsupported" in talk.ending()
    assert talk.world.changed_since(before) == {}

    talk.tell("set support cobblestone", "build")
    assert talk.ending().startswith("Done")
    changed = talk.world.changed_since(before)
    assert Counter((cell.y, block.name) for cell, block in changed.items()) == {
        (66, "cobblestone"): 16,
        (67, "sand"): 8,
        (67, "red_carpet"): 8,
    }
    assert talk.server.log.of("fall") == []


@BOTH_MODES
def test_what_the_world_changes_is_not_put_right(mode):
    scene = solid((5, 1, 5), "dirt") | {
        (0, 1, 0): "oak_leaves",
        (4, 1, 4): "oak_fence",
        (4, 1, 3): "oak_fence",
    }
    talk = Talk({"scene": scene}, rules=Rules(game_mode=mode, ground_y=-60, random_tick_speed=500))
    give(talk, dirt=25, oak_leaves=1, oak_fence=2)
    talk.tell("load scene", "at -20 -60 -20", "set obstacles clear", "build")
    assert talk.ending().startswith("Done")
    talk.wait(120)
    site = talk.world.blocks_in(Box.sized(BlockPos(-20, -60, -20), (5, 1, 5)))
    assert "grass_block" in {block.name for block in site.values()}
    assert talk.ask("verify").startswith("28/28 verified")
    assert (len(talk.server.log.placements), talk.server.log.breaks) == (28, [])


@BOTH_MODES
def test_refusals_and_a_cow_are_told_apart(mode):
    rules = Rules(game_mode=mode, ops=("Owner",), spawn_protection=14, spawn=Vec3(0.5, 64.0, 0.5))
    talk = Talk({"line": solid((10, 1, 1))}, rules=rules)
    give(talk, stone=10)
    cow = talk.server.spawn_mob("cow", ORIGIN.offset(7, 0, 0))
    talk.tell("load line", f"at {ORIGIN}", "build")
    ending = talk.ending()
    built = {
        cell.x
        for cell in talk.world.blocks_in(Box.sized(ORIGIN, (10, 1, 1)))
        if talk.world.block_at(cell).name == "stone"
    }
    assert built == {15, 16, 18, 19}
    assert "5 refused" in ending and "1 blocked by a cow" in ending
    assert len(talk.server.log.refusals) <= 15

    cow.remove()
    talk.ask("resume")
    talk.ending()
    assert talk.world.block_at(ORIGIN.offset(7, 0, 0)).name == "stone"


def test_old_and_modded_names_never_vanish_silently():
    blocks = {BlockPos(0, 0, 0): BlockState("grass"), BlockPos(1, 0, 0): BlockState("create:shaft")}
    made = Schematic.from_blocks(blocks)
    talk = Talk()
    old = Schematic.from_grid(made.palette, made.grid, data_version=3465)
    write_litematic(old, Home.locate().schematics / "old.litematic")
    said = talk.ask("load old") + talk.tell(f"at {ORIGIN}", "materials")
    assert "short_grass" in said
    talk.ask("build")
    assert "1 unknown (create:shaft at 11 64 10)" in talk.ending()
    assert talk.world.block_at(ORIGIN).name == "short_grass"


@BOTH_MODES
@pytest.mark.parametrize("part", ["piston", "observer"])
def test_a_substitute_may_have_properties_that_the_old_block_lacks(mode, part):
    scene = {(0, 0, 0): "stone", (0, 1, 0): "redstone_block", (1, 0, 0): "dirt"}
    scene |= {(4, 0, 0): "stone", (5, 0, 0): "piston[facing=west]", (6, 0, 0): "dirt"}
    talk = Talk({"scene": scene}, rules=Rules(game_mode=mode))
    give(talk, stone=2, redstone_block=1, piston=3, observer=2, dirt=16)
    talk.tell("load scene", f"at {ORIGIN}", f"replace dirt {part}", "build")
    assert talk.ending().startswith("Done")
    assert talk.world.block_at(ORIGIN.offset(6, 0, 0)).name == part


def test_tnt_counts_as_such_when_it_is_a_substitute():
    talk, dirt = Talk(), Site.filled(Box(ORIGIN, ORIGIN), "dirt")
    site = Site(dirt.schematic, ORIGIN, replaced={"dirt": BlockState("tnt")})
    assert BuildState(site, BuildOptions(), Ledger(talk.database, "test"), talk.bot.world.registry).has_tnt
