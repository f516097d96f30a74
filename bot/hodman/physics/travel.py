"""Turns the keys into a move: on land, in the air, in flight, on a ladder and in a fluid."""

from __future__ import annotations

import math

from hodman.physics.collision import bounds_at, footing_at, held_at_edge, is_free, is_supported, slide
from hodman.physics.motion import CROUCHED_HEIGHT, HEIGHT, Keys, Motion, Stats
from hodman.physics.surroundings import SHALLOW, Immersion, block_under, immersion, is_on_ladder
from hodman.world import BlockView
from hodman_protocol.geometry import Vec3

KEY_STRENGTH = 0.98
NEGLIGIBLE = 0.003
_AIR_DRAG, _FALL_DRAG, _LIFT_DRAG = 0.91, 0.98, 0.6
_SWIMMING = 0.02
_CURRENT, _LEAST_CURRENT = 0.014, 0.0045
_LADDER_SPEED = 0.15
_DRY = Immersion()
_USUAL = Stats()


def step(view: BlockView, motion: Motion, keys: Keys, stats: Stats = _USUAL) -> Motion:
    if motion.flying:
        after = _fly(view, motion._replace(velocity=_stilled(motion.velocity, stats)), keys, stats)
        return after._replace(crouched=False, sprinting=keys.sprint, fallen=0.0)
    fluid = immersion(view, bounds_at(motion.position, _height(motion)))
    velocity = motion.velocity
    if fluid.water:
        velocity = _carried(velocity, fluid).offset(0, -0.04 if keys.sneak else 0.0, 0)
    motion = motion._replace(velocity=_stilled(velocity, stats))
    motion = _jump(view, motion, keys, stats, max(fluid.water, fluid.lava))
    after = (_swim if fluid.water or fluid.lava else _walk)(view, motion, keys, stats, fluid)
    fallen = motion.fallen + max(0.0, motion.position.y - after.position.y)
    return after._replace(
        crouched=keys.sneak or (motion.crouched and not is_free(view, bounds_at(after.position))),
        sprinting=keys.sprint,
        fallen=0.0 if after.on_ground or fluid.water else fallen,
    )


def drag(view: BlockView, motion: Motion) -> float:
    """The share of its speed that a body on the ground keeps from one tick to the next."""
    return _AIR_DRAG * block_under(view, motion).friction * _speed_factor(view, motion, 0.0)


def grip(view: BlockView, motion: Motion, keys: Keys, stats: Stats, *, swimming: bool = False) -> float:
    """How much a held key adds to the velocity in this tick."""
    if motion.flying:
        return KEY_STRENGTH * stats.flying_speed * (2 if keys.sprint else 1)
    strength = _pressure(motion, stats)
    if swimming:
        return strength * _SWIMMING
    strength *= 1.3 if keys.sprint else 1
    if not motion.on_ground:
        return strength * 0.02
    return strength * stats.speed * 0.21600002 / block_under(view, motion).friction ** 3


def _height(motion: Motion) -> float:
    return CROUCHED_HEIGHT if motion.crouched else HEIGHT


def _stilled(velocity: Vec3, stats: Stats) -> Vec3:
    x, y, z = (0.0 if abs(part) < NEGLIGIBLE else part for part in velocity)
    if stats.stops_both_axes_together and math.hypot(velocity.x, velocity.z) >= NEGLIGIBLE:
        return Vec3(velocity.x, y, velocity.z)
    return Vec3(x, y, z)


def _carried(velocity: Vec3, fluid: Immersion) -> Vec3:
    length, strength = math.hypot(*fluid.current), _CURRENT
    if length * strength < 1e-5:
        return velocity
    if max(abs(velocity.x), abs(velocity.z)) < NEGLIGIBLE:
        strength = max(strength, _LEAST_CURRENT / length)
    return velocity.offset(*(part * strength for part in fluid.current))


def _pressure(motion: Motion, stats: Stats) -> float:
    return KEY_STRENGTH * (stats.sneaking_speed if motion.crouched and not motion.flying else 1)


def _pushed(motion: Motion, keys: Keys, stats: Stats, strength: float) -> Vec3:
    # Two keys add up only as far as full strength, so they gain little unless the body is sneaking.
    strength /= max(1.0, math.hypot(keys.x, keys.z) * _pressure(motion, stats))
    return motion.velocity.offset(keys.x * strength, 0, keys.z * strength)


def _jump(view: BlockView, motion: Motion, keys: Keys, stats: Stats, depth: float) -> Motion:
    if not keys.jump:
        return motion._replace(jump_delay=0) if motion.jump_delay else motion
    delay, (x, y, z) = max(0, motion.jump_delay - 1), motion.velocity
    if depth > (SHALLOW if motion.on_ground else 0):
        y += 0.04
    elif motion.on_ground and not delay:
        factor = min(block_under(view, motion, down).jump_factor for down in (0, 0.500001))
        y, delay = max(y, stats.jump_strength * factor + 0.1 * stats.jump_boost), 10
        if keys.sprint and (length := math.hypot(keys.x, keys.z)):
            x, z = x + 0.2 * keys.x / length, z + 0.2 * keys.z / length
    return motion._replace(velocity=Vec3(x, y, z), jump_delay=delay)


def _fly(view: BlockView, motion: Motion, keys: Keys, stats: Stats) -> Motion:
    lift = max(-1.0, min(1.0, keys.lift)) * stats.flying_speed * 3
    wanted = _pushed(motion, keys, stats, grip(view, motion, keys, stats)).offset(0, lift, 0)
    motion = _move(view, motion, wanted, keys, stats, _DRY)
    x, y, z = motion.velocity
    return motion._replace(velocity=Vec3(x * _AIR_DRAG, y * _LIFT_DRAG, z * _AIR_DRAG))


def _walk(view: BlockView, motion: Motion, keys: Keys, stats: Stats, fluid: Immersion) -> Motion:
    drag = _AIR_DRAG * (block_under(view, motion).friction if motion.on_ground else 1)
    wanted = _pushed(motion, keys, stats, grip(view, motion, keys, stats))
    if is_on_ladder(view, motion.position):
        x, z = (max(-_LADDER_SPEED, min(_LADDER_SPEED, part)) for part in (wanted.x, wanted.z))
        wanted = Vec3(x, max(wanted.y, 0.0 if keys.sneak else -_LADDER_SPEED), z)
    motion = _move(view, motion, wanted, keys, stats, fluid)
    x, y, z = motion.velocity
    if (motion.against_wall or keys.jump) and is_on_ladder(view, motion.position):
        y = 0.2
    y += (0.05 * stats.levitation - y) * 0.2 if stats.levitation else -_gravity(stats, y)
    return motion._replace(velocity=Vec3(x * drag, y * _FALL_DRAG, z * drag))


def _swim(view: BlockView, motion: Motion, keys: Keys, stats: Stats, fluid: Immersion) -> Motion:
    start, gravity = motion.position, _gravity(stats, motion.velocity.y)
    wanted = _pushed(motion, keys, stats, grip(view, motion, keys, stats, swimming=True))
    motion = _move(view, motion, wanted, keys, stats, fluid)
    x, y, z = motion.velocity
    if fluid.water:
        if motion.against_wall and is_on_ladder(view, motion.position):
            y = 0.2
        x, y, z = x * 0.8, y * 0.8 - gravity / 16, z * 0.8
    else:
        x, y, z = (
            x * 0.5,
            (y * 0.8 - gravity / 16 if fluid.lava <= SHALLOW else y * 0.5) - gravity / 4,
            z * 0.5,
        )
    if motion.against_wall:
        # This is how a swimmer gets out on to a bank.
        raised = bounds_at(motion.position._replace(y=start.y).offset(x, y + 0.6, z), _height(motion))
        there = immersion(view, raised)
        if is_free(view, raised) and not (there.water or there.lava):
            y = 0.3
    return motion._replace(velocity=Vec3(x, y, z))


def _gravity(stats: Stats, rising: float) -> float:
    return min(stats.gravity, 0.01) if stats.slow_falling and rising <= 0 else stats.gravity


def _move(
    view: BlockView, motion: Motion, velocity: Vec3, keys: Keys, stats: Stats, fluid: Immersion
) -> Motion:
    wanted, feet = velocity, motion.position
    if fluid.snare:
        wanted = Vec3(*(part * share for part, share in zip(velocity, fluid.snare, strict=True)))
        velocity = Vec3(0.0, 0.0, 0.0)
    if keys.sneak and not motion.flying and wanted.y <= 0 and _is_above_ground(view, motion, stats):
        x, z = held_at_edge(view, feet, wanted.x, wanted.z, stats.step_height)
        wanted = Vec3(x, wanted.y, z)
    body = bounds_at(feet, _height(motion))
    moved = slide(view, body, wanted, on_ground=motion.on_ground, step_height=stats.step_height)
    # Rounding keeps feet that rest on a block from ending a hair under its top, in the cell below.
    feet = Vec3(feet.x + moved.x, round(feet.y + moved.y, 9), feet.z + moved.z)
    if not (fluid.water or motion.flying):
        # A current takes hold in the very move that enters it.
        velocity = _carried(velocity, immersion(view, bounds_at(feet, _height(motion))))
    stopped_x, stopped_z = abs(moved.x - wanted.x) > 1e-5, abs(moved.z - wanted.z) > 1e-5
    x, y, z = 0.0 if stopped_x else velocity.x, velocity.y, 0.0 if stopped_z else velocity.z
    on_ground = moved.y != wanted.y and wanted.y < 0
    footing = (
        (footing_at(view, feet) or footing_at(view, motion.position._replace(y=feet.y)))
        if on_ground
        else None
    )
    motion = motion._replace(
        position=feet, on_ground=on_ground, against_wall=stopped_x or stopped_z, footing=footing
    )
    if moved.y != wanted.y:
        y = -y * _bounce(view, motion) if on_ground and not keys.sneak and not motion.flying else 0.0
    factor = 1.0 if motion.flying else _speed_factor(view, motion, y if on_ground and not keys.sneak else 1.0)
    return motion._replace(velocity=Vec3(x * factor, y, z * factor))


def _is_above_ground(view: BlockView, motion: Motion, stats: Stats) -> bool:
    left = stats.step_height - motion.fallen
    return motion.on_ground or (left > 0 and is_supported(view, motion.position, left))


def _bounce(view: BlockView, motion: Motion) -> float:
    name = block_under(view, motion, 0.2).name
    return 1.0 if name == "slime_block" else 0.66 if name.endswith("_bed") else 0.0


def _speed_factor(view: BlockView, motion: Motion, rising: float) -> float:
    under = block_under(view, motion)
    if under.name == "slime_block" and abs(rising) < 0.1:
        return 0.4 + abs(rising) * 0.2
    return min(under.speed_factor, block_under(view, motion, 0).speed_factor)
