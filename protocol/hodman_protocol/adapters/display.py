"""Particles and boss bars."""

from hodman_protocol.adapters.base import TO_CLIENT, Context, Packets, point, reads, writes
from hodman_protocol.adapters.quirks import V1_20_5
from hodman_protocol.geometry import Vec3
from hodman_protocol.messages import BossBarRemoved, BossBarShown, Particles
from hodman_protocol.wire.codec import Fields

_BAR_COLOURS = ("pink", "blue", "red", "green", "yellow", "purple", "white")
_ADD_BAR, _REMOVE_BAR = 0, 1
_CHANNELS = {"red": 16, "green": 8, "blue": 0}
_BLOCK_PARTICLES = ("block", "block_marker", "falling_dust", "dust_pillar", "block_crumble")


@reads(TO_CLIENT, "world_particles", Particles)
def _read_particles(context: Context, fields: Fields) -> Particles:
    if context.protocol >= V1_20_5:
        kind, data = fields["particle"]["type"], fields["particle"]["data"]
        speed, count = fields["velocityOffset"], fields["amount"]
    else:
        kind, data, speed, count = (
            fields[key] for key in ("particleId", "data", "particleData", "particles")
        )
    name = context.name_of("particle", kind)
    colour, scale, state_id = 0xFFFFFF, 1.0, 0
    if name == "dust":
        scale = data["scale"]
        if "color" in data:
            colour = data["color"] & 0xFFFFFF
        else:
            colour = sum((round(data[key] * 255) & 255) << shift for key, shift in _CHANNELS.items())
    elif name in _BLOCK_PARTICLES:
        state_id = data if isinstance(data, int) else data["blockState"]
    spread = Vec3(fields["offsetX"], fields["offsetY"], fields["offsetZ"])
    return Particles(
        name, point(fields), colour, scale, state_id, spread, speed, count, fields["longDistance"]
    )


@writes(TO_CLIENT, Particles)
def _write_particles(context: Context, particles: Particles) -> Packets:
    data: Fields | int = {
        "color": particles.colour & 0xFFFFFF,
        **{key: (particles.colour >> shift & 255) / 255 for key, shift in _CHANNELS.items()},
        "scale": particles.scale,
        "blockState": particles.block_state_id,
    }
    if particles.particle in _BLOCK_PARTICLES and context.protocol >= V1_20_5:
        data = particles.block_state_id
    kind = context.id_of("particle", particles.particle)
    fields = {
        **dict.fromkeys(("longDistance", "alwaysShow"), particles.force),
        **particles.position._asdict(),
        **{f"offset{axis}": part for axis, part in zip("XYZ", particles.spread, strict=True)},
        **dict.fromkeys(("particleData", "velocityOffset"), particles.speed),
        **dict.fromkeys(("particles", "amount"), particles.count),
        "particleId": kind,
        "data": data,
        "particle": {"type": kind, "data": data},
    }
    yield "world_particles", fields


@reads(TO_CLIENT, "boss_bar", BossBarShown, BossBarRemoved)
def _read_bar(context: Context, fields: Fields) -> BossBarShown | BossBarRemoved | None:
    if fields["action"] == _ADD_BAR:
        title = context.read_text(fields["title"])
        return BossBarShown(fields["entityUUID"], title, fields["health"], _BAR_COLOURS[fields["color"]])
    return BossBarRemoved(fields["entityUUID"]) if fields["action"] == _REMOVE_BAR else None


@writes(TO_CLIENT, BossBarShown)
def _write_bar(context: Context, bar: BossBarShown) -> Packets:
    fields = {
        "entityUUID": bar.bar_id,
        "action": _ADD_BAR,
        "title": context.write_text(bar.title),
        "health": bar.progress,
        "color": _BAR_COLOURS.index(bar.colour),
        "dividers": 0,
        "flags": 0,
    }
    yield "boss_bar", fields


@writes(TO_CLIENT, BossBarRemoved)
def _write_bar_removed(context: Context, bar: BossBarRemoved) -> Packets:
    yield "boss_bar", {"entityUUID": bar.bar_id, "action": _REMOVE_BAR}
