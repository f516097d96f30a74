import math

import pytest

from hodman_features.practice import Faults
from hodman_protocol import messages as m
from hodman_protocol.geometry import Box, Face, Look, Vec3
from hodman_protocol.items import ItemStack
from tests.features.practice.scripted import Scene, at

GROUND, SPOT = (0, -1, 3), (0, 0, 3)


def test_the_clicked_cells_come_at_once_then_the_other_half_then_the_ack(scene):
    scene.hold("oak_door")
    cursor = scene.aim(GROUND)
    scene.link.received.clear()
    scene.raw_click(GROUND, cursor=cursor)
    scene.tick()
    news = scene.got((m.BlockUpdates, m.BlockAck))
    assert [[cell.y for cell, _ in update.changes] for update in news[:-1]] == [[63], [64], [64, 65]]
    assert news[-1] == m.BlockAck(1)


@pytest.mark.parametrize(
    ("version", "mode", "z", "refusals"),
    [
        ("1.21.11", m.GameMode.CREATIVE, 6, []),
        ("1.21.11", m.GameMode.SURVIVAL, 6, ["reach"]),
        ("1.21.11", m.GameMode.CREATIVE, 7, ["reach"]),
        ("1.20.1", m.GameMode.CREATIVE, 6, ["reach"]),
        ("1.20.1", m.GameMode.SURVIVAL, 5, []),
    ],
)
def test_reach(version, mode, z, refusals):
    scene = Scene(version, game_mode=mode)
    scene.click((0, -1, z), item="stone")
    assert scene.refusals == refusals
    assert scene.got(m.BlockAck)


@pytest.mark.parametrize(("anti_cheat", "refusals"), [(True, ["sight", "air", "aim", "sight"]), (False, [])])
def test_a_click_must_be_one_that_a_mouse_could_make(anti_cheat, refusals):
    scene = Scene(anti_cheat=anti_cheat)
    scene[0, 0, 2] = scene[2, 0, 0] = "stone"
    scene.click(GROUND, item="stone")
    scene.click((-2, 1, 0))
    scene.raw_click((0, -1, -2))
    scene.click((2, 0, 0), Face.EAST)
    assert scene.refusals == refusals
    assert len(scene.log.placements) == 4 - len(refusals)


def test_papers_limit_drops_the_tenth_click_without_an_ack(scene):
    scene[SPOT] = "note_block"
    cursor = scene.aim(SPOT)
    for _ in range(10):
        scene.raw_click(SPOT, cursor=cursor)
    scene.tick(7)
    assert scene.got(m.BlockAck) == [m.BlockAck(9)]
    scene.raw_click(SPOT, cursor=cursor)
    assert scene.holds(SPOT, "note_block[note=10]")


def test_nothing_counts_until_the_client_has_loaded():
    scene = Scene(loaded=False, anti_cheat=False)
    scene.click(GROUND, item="stone")
    assert (scene.refusals, scene.got(m.BlockAck)) == (["not loaded"], [])
    scene.tick(60)
    scene.click(GROUND)
    assert scene.holds(SPOT, "stone")


def test_a_pending_teleport_stops_clicks_and_is_sent_again(scene):
    scene.player.teleport(Vec3(0.5, 64, 0.5))
    scene.click(GROUND, item="stone")
    scene.tick(21)
    scene.move(0.1, 0, 0)
    assert scene.refusals == ["teleport pending"]
    assert [teleport.teleport_id for teleport in scene.got(m.Teleport)] == [1, 2, 3]


def test_confirming_a_teleport_twice_kicks(scene):
    scene.confirm()
    assert scene.got(m.Disconnect)


def test_mobs_and_the_placer_obstruct_but_not_a_torch(scene):
    cow = scene.server.spawn_mob("cow", at(*SPOT))
    scene.click(GROUND, item="stone")
    scene.click((0, -1, 0))
    scene.click(GROUND, item="torch")
    assert scene.refusals == ["obstructed by cow", "obstructed by itself"]
    cow.remove()
    scene.tick()
    assert scene.got(m.EntitiesRemoved) == [m.EntitiesRemoved((cow.entity_id,))]


def test_a_claim_stops_placing_and_digging():
    scene = Scene(protected=(Box(at(0, -1, 3), at(0, 0, 3)),))
    scene.click(GROUND, item="stone")
    scene.dig(GROUND)
    scene.click((0, -1, 2))
    assert scene.refusals == ["protected", "protected"]


@pytest.mark.parametrize(("ops", "refusals"), [((), ["protected"]), (("hodman",), [])])
def test_spawn_protection_spares_operators(ops, refusals):
    scene = Scene(spawn_protection=16, ops=ops)
    scene.click(GROUND, item="stone")
    assert scene.refusals == refusals


@pytest.mark.parametrize(("side", "refusals"), [(8, []), (6, ["protected"])])
def test_a_block_beyond_the_world_border_cannot_be_clicked(side, refusals):
    scene = Scene(border=side)
    scene.click(GROUND, item="stone")
    assert scene.refusals == refusals


def test_a_minecart_closes_once_it_is_out_of_reach(scene):
    scene[SPOT] = "rail"
    scene.click(SPOT, item="chest_minecart")
    (cart,) = scene.server.entities
    scene.look(Look.towards(scene.player.eye, cart.position.offset(0, 0.3, 0)))
    scene.send(m.UseEntity(cart.entity_id, Vec3(0, 0.3, 0)))
    scene.tick()
    assert scene.got(m.WindowOpened) and not scene.got(m.WindowClosed)
    scene.stand(0, 0, 20)
    scene.tick()
    assert scene.got(m.WindowClosed)


@pytest.mark.parametrize(("version", "echoes"), [("1.21.1", 1), ("1.21.2", 0)])
def test_a_creative_slot_is_echoed_on_old_versions_only(version, echoes):
    scene = Scene(version)
    scene.send(m.SetCreativeSlot(36, ItemStack("stone")), m.SetCreativeSlot(37, ItemStack("red_bed", 2)))
    scene.tick()
    assert scene.player.items() == {"stone": 1}
    assert len(scene.got(m.WindowSlot)) == echoes


def test_no_creative_slots_in_survival(survival):
    survival.send(m.SetCreativeSlot(36, ItemStack("stone")))
    assert not survival.player.items()


@pytest.mark.parametrize(
    ("block", "step", "reason"),
    [
        ("air", (0, 0, 11), "moved too quickly"),
        ("air", (0, 0, 2), "faster than a player"),
        ("stone", (0, 0, 0.21), "inside a block"),
        ("stone", (0, 0, 0.2), None),
        ("oak_slab", (0, 0.5, 0.3), None),
        ("oak_trapdoor[open=true,facing=south]", (0, 0, 0.99), "moved wrongly"),
        ("scaffolding", (0, 0, 0.5), None),
    ],
)
def test_moves(survival, block, step, reason):
    survival[0, 0, 1] = block
    survival.move(*step)
    assert [entry.reason for entry in survival.log.setbacks] == ([reason] if reason else [])
    assert survival.player.position == Vec3(0.5, 64, 0.5).offset(*((0, 0, 0) if reason else step))


def test_a_position_that_is_no_number_kicks(scene):
    scene.send(m.Move(Vec3(math.nan, 0, 0), Look(0, 0), True))
    assert scene.log.kicks


@pytest.mark.parametrize(("mode", "kicks"), [(m.GameMode.SURVIVAL, 1), (m.GameMode.CREATIVE, 0)])
def test_hovering_kicks_after_80_ticks(mode, kicks):
    scene = Scene(game_mode=mode)
    scene.move(0, 1, 0)
    scene.tick(80)
    assert not scene.log.kicks
    scene.tick()
    assert len(scene.log.kicks) == kicks


def test_chunks_follow_the_player(scene):
    assert len(scene.got(m.ChunkData)) == 25
    scene.stand(16.5, 0, 0.5)
    scene.tick()
    assert {message.position.x for message in scene.got(m.ChunkUnloaded)} == {-2}
    assert {message.position.x for message in scene.got(m.ChunkData)[25:]} == {3}


def test_a_stall_holds_clicks_back(scene):
    scene.server.stall(1)
    scene.click(GROUND, item="stone")
    assert scene[SPOT].is_air
    scene.tick(20)
    assert scene.holds(SPOT, "stone")


def test_faults_repeat_with_the_seed():
    def run(seed):
        faults = Faults(refusals=0.2, dropped_clicks=0.2, lost_acks=0.2, lag_spikes=0.3)
        scene = Scene(seed=seed, faults=faults)
        scene[SPOT] = "note_block"
        for _ in range(60):
            scene.click(SPOT)
        return list(scene.log), scene.got(m.BlockAck)

    assert run(1) == run(1) != run(2)
    assert {"fault", "dropped"} <= {entry.reason for entry in run(1)[0]}
