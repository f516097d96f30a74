"""Faults that users of other builders report, each as a small job that is judged in the server's world."""

from collections import Counter

import pytest

from hodman_features.practice import Rules
from hodman_features.schematics import Schematic, adapt, bill
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Box
from hodman_protocol.messages import GameMode, SignText
from tests.support.talk import Talk

ORIGIN = BlockPos(10, 64, 10)
SPARES = {"dirt": 64, "iron_shovel": 1}


@pytest.fixture(params=[GameMode.CREATIVE, GameMode.SURVIVAL], ids=["creative", "survival"])
def mode(request):
    return request.param


class Job(Talk):
    """The blocks' lowest corner must be 0 0 0."""

    def __init__(self, mode, blocks, *, signs=None, tick_rate=20, **options):
        self.blocks = {BlockPos(*at): BlockState.parse(text) for at, text in blocks.items()}
        scene = Schematic.from_blocks(self.blocks, signs=signs or {})
        super().__init__({"scene": scene}, rules=Rules(game_mode=mode, tick_rate=tick_rate), **options)
        self.player = self.server.players["Hodman"]
        self.is_survival = mode is GameMode.SURVIVAL
        if self.is_survival:
            registry = self.bot.world.registry
            for item, count in (bill(adapt(scene, registry), registry) + Counter(SPARES)).items():
                self.player.give(item, count)
        self.log = self.server.log
        self._before = self.world.snapshot()
        self.tell("load scene", f"at {ORIGIN}")

    def build(self):
        self.ask("build")
        ending = self.ending(timeout=600)
        self.wait(2)
        assert self.log.kicks == []
        changed = self.world.changed_since(self._before)
        assert {
            _relative(cell) for cell, now in changed.items() if now.get("snowy") != "true"
        } <= self.blocks.keys()
        return ending

    def at(self, position):
        return self.world.block_at(ORIGIN.offset(*position))

    def unlike(self):
        """The cells whose block or named properties are not the scene's."""
        return {
            at: str(self.at(at))
            for at, wanted in self.blocks.items()
            if self.at(at).name != wanted.name
            or self.at(at).with_properties(**wanted.properties) != self.at(at)
        }

    def broken_of_the_scene(self):
        """Temporary supports aside."""
        names = {state.name for state in self.blocks.values()}
        return [str(entry) for entry in self.log.breaks if entry.block.name in names]


def _relative(cell):
    return cell.offset(-ORIGIN.x, -ORIGIN.y, -ORIGIN.z)


@pytest.mark.parametrize("side", HORIZONTAL_FACES, ids=lambda side: side.label)
def test_stairs_are_exact_from_whichever_side_the_bot_comes(mode, side):
    blocks = {}
    for column, facing in enumerate(HORIZONTAL_FACES):
        for row, half in enumerate(("bottom", "top")):
            cell = BlockPos(1 + 4 * column, 0, 4 * row)
            blocks[cell] = f"oak_stairs[facing={facing.label},half={half},shape=straight]"
            blocks[cell.step(facing)] = "stone"
    blocks |= {
        (0, 0, 8): "oak_stairs[facing=south,shape=outer_left]",
        (1, 0, 8): "oak_stairs[facing=south,shape=straight]",
        (2, 0, 8): "oak_stairs[facing=south,shape=outer_right]",
        (0, 0, 9): "oak_stairs[facing=east,shape=straight]",
        (2, 0, 9): "oak_stairs[facing=west,shape=straight]",
        (0, 0, 10): "oak_stairs[facing=north,shape=outer_right]",
        (1, 0, 10): "oak_stairs[facing=north,shape=straight]",
        (2, 0, 10): "oak_stairs[facing=north,shape=outer_left]",
    }
    job = Job(mode, {(x, y, z + 1): block for (x, y, z), block in blocks.items()})
    job.player.teleport(ORIGIN.offset(7, 0, 6).step(side, 12).floor_centre)
    assert job.build().startswith("Done")
    assert job.unlike() == {}
    assert job.log.breaks == []


@pytest.mark.parametrize("seed", range(2))
def test_six_way_facings_and_a_standing_torch_are_right_first_time_under_lag(mode, seed):
    blocks = {(0, 0, 8): "stone", (1, 0, 8): "redstone_torch"}
    for column, facing in enumerate(FACES):
        for row, name in enumerate(("piston", "observer")):
            blocks[3 * column, 4, 4 * row] = f"{name}[facing={facing.label}]"
    job = Job(mode, blocks, latency=0.075, jitter=0.04, seed=seed)
    assert job.build().startswith("Done")
    assert job.unlike() == {}
    assert job.broken_of_the_scene() == []


def test_blocks_of_several_items_or_several_cells(mode):
    job = Job(
        mode,
        {
            (0, 0, 0): "oak_slab[type=double]",
            (2, 0, 0): "stone",
            (2, 1, 0): "stone",
            (3, 1, 0): "oak_slab[type=bottom]",
            (0, 0, 2): "candle[candles=4]",
            (2, 0, 2): "snow[layers=3]",
            (4, 0, 2): "oak_door[facing=east,half=lower,hinge=right]",
            (4, 1, 2): "oak_door[facing=east,half=upper,hinge=right]",
            (0, 0, 4): "red_bed[facing=east,part=foot]",
            (1, 0, 4): "red_bed[facing=east,part=head]",
        },
    )
    materials = job.ask("materials")
    assert all(item in materials for item in ("oak_slab 3", "candle 4", "snow 3", "oak_door 1", "red_bed 1"))
    assert job.build().startswith("Done")
    assert job.unlike() == {}
    assert job.log.breaks == []
    assert not job.is_survival or job.server.census() == SPARES


def test_containers_are_built_on_without_being_opened(mode):
    text = SignText(("Seeds", "and", "saplings", ""))
    job = Job(
        mode,
        {
            (0, 0, 0): "crafter[orientation=north_up]",
            (0, 1, 0): "stone",
            (2, 0, 0): "hopper[facing=east]",
            (3, 0, 0): "chest[facing=south,type=single]",
            (0, 0, 3): "chest[facing=south,type=right]",
            (1, 0, 3): "chest[facing=south,type=left]",
            (3, 0, 3): "chest[facing=south,type=single]",
            (4, 0, 3): "chest[facing=south,type=single]",
            (4, 0, 4): "oak_wall_sign[facing=south]",
        },
        signs={BlockPos(4, 0, 4): text},
    )
    assert job.build().startswith("Done")
    assert job.unlike() == {}
    assert job.world.sign_text(ORIGIN.offset(4, 0, 4)) == text
    assert job.log.of("window") == job.log.breaks == []


def test_adjustments_do_not_overshoot_on_a_slow_server(mode):
    blocks = {(2 * delay - 2, 0, 0): f"repeater[delay={delay}]" for delay in (1, 2, 3)}
    blocks |= {
        (6, 0, 0): "repeater[delay=4,powered=true]",
        (0, 0, 3): "comparator[mode=subtract]",
        (3, 0, 3): "note_block[note=17]",
    }
    job = Job(mode, blocks, tick_rate=10, latency=0.1, jitter=0.05)
    assert job.build().startswith("Done")
    assert job.unlike().keys() == {(6, 0, 0)}
    assert job.at((6, 0, 0))["delay"] == "4"
    assert len(job.log.uses) == 6 + 1 + 17


def pool(mode):
    inside = Box(BlockPos(1, 0, 1), BlockPos(3, 0, 3))
    blocks = {
        cell: "water" if cell in inside else "stone" for cell in Box(BlockPos(0, 0, 0), BlockPos(4, 0, 4))
    }
    cross = "redstone_wire[north=side,south=side,east=side,west=side]"
    return Job(mode, blocks | {BlockPos(2, 0, 2): "oak_slab[waterlogged=true]", BlockPos(5, 0, 2): cross})


def test_water_comes_last_and_stays_in_its_pool(mode):
    job = pool(mode)
    assert job.build().startswith("Done")
    assert job.unlike() == {}
    placed = [entry.block.name for entry in job.log.placements]
    assert "water" in placed
    assert set(placed[placed.index("water") :]) <= {"water", "oak_slab"}
    assert not job.is_survival or job.player.items()["bucket"] + job.player.items()["water_bucket"] == 9


def test_skipping_water_uses_no_bucket(mode):
    job = pool(mode)
    job.tell("skip water")
    assert job.build().startswith("Done")
    assert job.at((2, 0, 2)) == BlockState.parse("oak_slab[type=bottom,waterlogged=false]")
    assert [job.at((x, 0, 1)).name for x in range(5)] == ["stone", "air", "air", "air", "stone"]


def test_states_that_no_click_makes_are_named_and_the_rest_is_built(mode):
    job = Job(
        mode,
        {(x, 0, 0): "stone" for x in range(10)}
        | {
            (0, 0, 2): "redstone_block",
            (1, 0, 2): "piston[facing=east,extended=true]",
            (2, 0, 2): "piston_head[facing=east]",
            (5, 0, 2): "iron_trapdoor[open=true,powered=false]",
            (8, 0, 2): "nether_portal",
        },
    )
    assert "piston_head" not in job.ask("materials")
    check = job.ask("check")
    assert "nether_portal" in check
    assert ("iron_trapdoor" in check) == job.is_survival
    assert f"nether_portal at {ORIGIN.offset(8, 0, 2)}" in job.build()
    assert job.unlike().keys() == {(8, 0, 2), *([(5, 0, 2)] if job.is_survival else [])}
