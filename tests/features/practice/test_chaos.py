import random

import pytest

from hodman_protocol import messages as m
from hodman_protocol.geometry import FACES, Look, Vec3
from hodman_protocol.versions import NEWEST, SUPPORTED
from tests.features.practice.scripted import Scene, at

TOOLS = (
    "iron_axe",
    "iron_hoe",
    "iron_shovel",
    "shears",
    "bone_meal",
    "flint_and_steel",
    "bucket",
    "honeycomb",
)


def play_at_random(version, seed, steps):
    dice = random.Random(seed)
    mode = dice.choice((m.GameMode.CREATIVE, m.GameMode.SURVIVAL))
    scene = Scene(version.name, game_mode=mode, anti_cheat=False, click_limit=None, random_tick_speed=500)
    registry = scene.world.registry
    blocks = [block for block in registry.blocks.values() if block.properties]
    items = list(registry.items)[1:]
    for _ in range(steps):
        cell = (dice.randrange(3), dice.randrange(-1, 3), dice.randrange(1, 4))
        scene.server.update_block(at(*cell), registry.state(dice.choice(dice.choice(blocks).state_ids)))
        scene.hold(dice.choice((None, dice.choice(TOOLS), dice.choice(items), dice.choice(items))))
        scene.send(m.Input(sneak=dice.random() < 0.3), m.RequestRespawn(), m.PlayerLoaded())
        scene.look(Look(dice.uniform(-180, 180), dice.uniform(-90, 90)))
        scene.raw_click(cell, dice.choice(FACES), Vec3(dice.random(), dice.random(), dice.random()))
        scene.use_item()
        if dice.random() < 0.3:
            scene.act(m.Action.START_DIGGING, cell)
            scene.act(m.Action.FINISH_DIGGING, cell)
        if scene.session.motion.awaits_teleport:
            scene.confirm()
        for drop in scene.server.drops:
            assert drop.stack.name in registry.items
            drop.remove()
    return scene


@pytest.mark.parametrize("version", [SUPPORTED[0], NEWEST], ids=str)
def test_any_click_on_any_block_leaves_a_sound_world(version):
    scene = play_at_random(version, seed=1, steps=200)
    assert all(scene.log.count(kind) > 5 for kind in ("place", "use", "pop", "refusal"))
    assert all(scene.world.block_at(cell).name.endswith("_sign") for cell in scene.world.signs)
