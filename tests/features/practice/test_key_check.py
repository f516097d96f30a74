"""The figures are the game's: a key adds 0.098 a tick on the ground, of which 0.546 is kept."""

import pytest

from hodman_protocol import messages as m
from hodman_protocol.geometry import Look, Vec3
from tests.features.practice.scripted import Scene

FORWARD = m.Input(forward=True)
NEW, OLD = "1.21.11", "1.20.1"


def settled(version=NEW, **rules):
    scene = Scene(version, game_mode=Scene.SURVIVAL, **rules)
    scene.tick(30)
    # The answer to the teleport, a tick without any downward speed, and one that finds the ground.
    for _ in range(3):
        step(scene, 0, 0)
    return scene


def step(scene, x, z, keys=None, yaw=0.0, y=0.0):
    """One tick of a client. An old one reports only its sneak and sprint."""
    reports = scene.player.game.quirks.reports_keys
    if keys:
        scene.send(keys if reports else m.Input(sneak=keys.sneak, sprint=keys.sprint))
    scene.send(m.Move(scene.player.position.offset(x, y, z), Look(yaw, 0), not y))
    if reports:
        scene.send(m.TickEnd())
    scene.tick()
    return not scene.log.setbacks


@pytest.mark.parametrize("version", [NEW, OLD])
@pytest.mark.parametrize(
    ("keys", "yaw", "x", "z", "is_allowed"),
    [
        (FORWARD, 0, 0, 0.098, True),
        (FORWARD, 0, 0, 0.0989, True),
        (FORWARD, 0, 0, 0.0992, False),
        (FORWARD, 0, 0, 0.05, False),
        (FORWARD, 90, -0.098, 0, True),
        (FORWARD, 20, 0, 0.098, False),
        (m.Input(left=True), 0, 0.098, 0, True),
        (m.Input(forward=True, right=True), 0, -0.0707, 0.0707, True),
        (m.Input(forward=True, sprint=True), 0, 0, 0.1274, True),
        (FORWARD, 0, 0, 0.1274, False),
        (m.Input(back=True, sprint=True), 0, 0, -0.1274, False),
    ],
)
def test_the_first_step(version, keys, yaw, x, z, is_allowed):
    assert step(settled(version), x, z, keys, yaw) == is_allowed


@pytest.mark.parametrize(("version", "is_allowed"), [(NEW, False), (OLD, True)])
def test_the_keys_must_be_the_reported_ones_where_there_are_reports(version, is_allowed):
    assert step(settled(version), 0.098, 0, FORWARD) == is_allowed


@pytest.mark.parametrize("version", [NEW, OLD])
@pytest.mark.parametrize(("push", "is_allowed"), [(0.098, True), (0.0294, False)])
def test_a_sneak_slows_a_tick_after_its_key(version, push, is_allowed):
    scene, second = settled(version), 0.098 * 0.546 + push
    assert step(scene, 0, 0.098, FORWARD)
    assert step(scene, 0, second, m.Input(forward=True, sneak=True)) == is_allowed
    if is_allowed:
        assert step(scene, 0, second * 0.546 + 0.0294)


@pytest.mark.parametrize(("rise", "is_allowed"), [(0.42, True), (0.45, False)])
def test_a_jump(rise, is_allowed):
    assert step(settled(), 0, 0, m.Input(jump=True), y=rise) == is_allowed


@pytest.mark.parametrize(("x", "is_allowed"), [(0.4, True), (0.2, False)])
def test_a_blow_must_be_taken_whole(x, is_allowed):
    scene = settled()
    scene.player.hurt(1, knockback=Vec3(0.4, 0.36, 0))
    assert step(scene, 0, 0)
    assert step(scene, x, 0, y=0.36) == is_allowed


@pytest.mark.parametrize(("x", "ticks", "is_allowed"), [(0, 2, True), (0, 30, False), (4, 2, False)])
def test_only_a_fresh_change_at_the_body_excuses_a_step(x, ticks, is_allowed):
    scene = settled()
    scene[x, -1, 0] = "stone"
    scene.tick(ticks)
    assert step(scene, 0, 0.05, FORWARD) == is_allowed


@pytest.mark.parametrize(("x", "is_allowed"), [(0.014, True), (0, False), (0.03, False)])
def test_a_current_carries_a_player_by_just_so_much(x, is_allowed):
    scene = settled()
    for east, level in enumerate((1, 2, 3), 4):
        scene[east, 0, 0] = f"water[level={level}]"
    scene.tick(30)
    scene.stand(5.5, 0, 0.5)
    assert step(scene, 0, 0)
    assert step(scene, x, 0) == is_allowed


def test_flight_and_a_lenient_server_are_not_checked():
    flier = Scene()
    flier.send(m.SetFlying(True))
    for scene in (flier, settled(anti_cheat=False)):
        scene.tick(30)
        assert all(step(scene, 0.01 * n, 0.05) for n in range(10))


@pytest.mark.parametrize("mode", [m.GameMode.SURVIVAL, m.GameMode.CREATIVE])
@pytest.mark.parametrize(("kind", "border"), [("oak_boat", None), ("shulker", None), ("cow", 1.5)])
def test_a_move_into_a_boat_a_shulker_or_the_border_is_set_back(mode, kind, border):
    scene = Scene(game_mode=mode, anti_cheat=False, border=border)
    scene.server.spawn_mob(kind, Vec3(0.5, 64, 1.5))
    assert not step(scene, 0, 0.25)


def test_a_cow_is_not_solid():
    scene = Scene(anti_cheat=False)
    scene.server.spawn_mob("cow", Vec3(0.5, 64, 1.5))
    assert step(scene, 0, 0.5)


@pytest.mark.parametrize(("food", "ticks", "is_allowed"), [(7, 30, True), (6, 2, True), (6, 30, False)])
def test_a_player_who_has_heard_of_their_hunger_cannot_sprint(food, ticks, is_allowed):
    scene = settled(hunger=True)
    scene.player.food = food
    scene.tick(ticks)
    assert step(scene, 0, 0.1274, m.Input(forward=True, sprint=True)) == is_allowed


@pytest.mark.parametrize(
    ("version", "click", "still_sneaks"),
    [
        (NEW, m.Attack(999), False),
        (NEW, m.Attack(999, sneaking=True), True),
        ("26.1", m.Attack(999), True),
        ("26.1", m.UseEntity(999, Vec3(0, 0, 0)), False),
    ],
)
def test_a_click_on_an_entity_overwrites_the_sneak(version, click, still_sneaks):
    scene = settled(version)
    scene.send(m.Input(sneak=True), click)
    assert scene.player.sneaking == still_sneaks
