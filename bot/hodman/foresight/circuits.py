"""What a change of power sets off. The order within a tick is not the game's."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from hodman.foresight import pistons
from hodman.foresight.effects import Fate
from hodman.foresight.gauges import input_from, output_of
from hodman.foresight.holding import other_half
from hodman.foresight.ripple import Ripple, Rule
from hodman.placement.families import names_like
from hodman.placement.rails import ends_of
from hodman.placement.signals import WIRE, arms_of, joined_wires, mount_of, power_at, wire_power
from hodman.world import UNKNOWN, BlockView
from hodman.world.views import state_in
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Registry, Trait

_DEVICES = names_like(
    "*_door *_trapdoor *_fence_gate redstone_lamp *copper_bulb note_block bell dispenser dropper crafter "
    "hopper *command_block"
)
_FIRING = ("dispenser", "dropper", "crafter")
_RAILS_REACHED = 8
# A clock has shown all that it does by then.
_MOST_SWITCHES = 4
_CONDUCTS, _SENSES_ABOVE, _DUST = 1, 2, 4
_STEPS = tuple(face.vector for face in FACES)
_HERE_AND_ROUND = ((0, 0, 0), *_STEPS)
_SLOPES = tuple(side.vector._replace(y=up) for side in HORIZONTAL_FACES for up in (1, -1))


def rules_for(registry: Registry, state_id: int) -> list[Rule]:
    state = registry.state(state_id)
    match state.name:
        case "redstone_wire":
            return [Rule(_wire)]
        case "redstone_torch" | "redstone_wall_torch":
            return [Rule(_torch, 2)]
        case "repeater":
            return [Rule(_hear), Rule(_repeater, 2 * int(state["delay"]))]
        case "comparator":
            return [Rule(_comparator, 2)]
        case "powered_rail" | "activator_rail":
            return [Rule(_rail)]
        case "observer" if state["powered"] == "true":
            return [Rule(_end_pulse, 2)]
        case "observer":
            return [Rule(_pulse, 2, Face.named(state["facing"]))]
        case "piston" | "sticky_piston":
            return [Rule(_piston, 1)]
        case "tnt":
            return [Rule(_tnt)]
    return [Rule(_device)] if _DEVICES.match(state.name) else []


def wake_beyond(ripple: Ripple, cell: BlockPos) -> None:
    """Power reaches through a block, and dust climbs round one.

    A piston under a powered cell fires at its next update, whenever that comes, so it counts as firing now.
    """
    kinds, state_id, (x0, y0, z0) = _kinds(ripple.registry), ripple.state_id, cell
    for dx, dy, dz in _STEPS:
        x1, y1, z1 = x0 + dx, y0 + dy, z0 + dz
        for step in _HERE_AND_ROUND if kinds[state_id(x1, y1, z1)] & _CONDUCTS else _HERE_AND_ROUND[:1]:
            x, y, z = powered = x1 + step[0], y1 + step[1], z1 + step[2]
            if any(step) and powered != cell and powered not in ripple.primed:
                ripple.wake(powered)
            if kinds[state_id(x, y - 1, z)] & _SENSES_ABOVE and (x, y - 1, z) not in ripple.primed:
                ripple.wake((x, y - 1, z))
    for dx, dy, dz in _SLOPES:
        if kinds[state_id(x0 + dx, y0 + dy, z0 + dz)] & _DUST:
            ripple.wake((x0 + dx, y0 + dy, z0 + dz))


@functools.cache
def _kinds(registry: Registry) -> bytes:
    """By state id."""
    kinds = (registry.traits & int(Trait.CONDUCTS_REDSTONE) > 0) * _CONDUCTS
    kinds[registry.blocks[WIRE].state_ids] |= _DUST
    for name in registry.blocks.keys() & {"piston", "sticky_piston", *_FIRING}:
        kinds[registry.blocks[name].state_ids] |= _SENSES_ABOVE
    return bytes(kinds.tolist()).ljust(UNKNOWN + 1, b"\0")


def _switch(ripple: Ripple, cell: BlockPos, key: str, is_on: bool) -> None:
    if ripple.at(cell)[key] != str(is_on).lower() and ripple.switches[cell] < _MOST_SWITCHES:
        ripple.switches[cell] += 1
        ripple.change(cell, **{key: str(is_on).lower()})
        wake_beyond(ripple, cell)


def _wire(ripple: Ripple, cell: BlockPos) -> None:
    power = int(ripple.at(cell)["power"])
    if wire_power(ripple, cell) != power:
        _power_dust(ripple, cell)
    elif power and not ripple.switches[cell] and arms_of(ripple, cell) != arms_of(ripple.before, cell):
        ripple.switches[cell] += 1
        wake_beyond(ripple, cell)


def _power_dust(ripple: Ripple, start: BlockPos) -> None:
    """All that is joined to it at once, as dust that is left to itself counts down step by step."""
    joins, network = {}, [start]
    for wire in network:
        if wire not in joins:
            joins[wire] = [other for _, other in joined_wires(ripple, wire)]
            network += joins[wire]
    levels = {wire: power_at(ripple, wire, by_wire=False) for wire in joins}
    for level in range(max(levels.values()), 1, -1):
        givers = {wire for wire in joins if levels[wire] == level}
        for wire in [wire for wire, others in joins.items() if not givers.isdisjoint(others)]:
            levels[wire] = max(levels[wire], level - 1)
    for wire, level in levels.items():
        if level != int(ripple.at(wire)["power"]):
            ripple.tell(Fate.POWERED, wire, WIRE)
            ripple.change(wire, power=str(level))
            wake_beyond(ripple, wire)


def _torch(ripple: Ripple, cell: BlockPos) -> None:
    _follow(ripple, cell, "lit", not power_at(ripple, cell, [mount_of(ripple.at(cell))]))


def _hear(ripple: Ripple, cell: BlockPos) -> None:
    """A repeater passes on a pulse that is over before its delay is."""
    state = ripple.at(cell)
    if state["powered"] == state["locked"] == "false" and input_from(
        ripple, cell, Face.named(state["facing"])
    ):
        ripple.began[cell] = ripple.tick


def _repeater(ripple: Ripple, cell: BlockPos) -> None:
    state = ripple.at(cell)
    if state["locked"] != "true":
        was_fed = ripple.began.pop(cell, None) is not None
        _follow(ripple, cell, "powered", was_fed or input_from(ripple, cell, Face.named(state["facing"])) > 0)


def _comparator(ripple: Ripple, cell: BlockPos) -> None:
    """Not all that one reads is known, so only a change of its input tells."""
    rest, is_new = ripple.at_rest, state_in(ripple.before, cell).name != "comparator"
    first = rest.strength_of(cell)
    strength = output_of(ripple, ripple.readings, cell, first)
    if not is_new and state_in(rest, cell)["mode"] == ripple.at(cell)["mode"]:
        strength = first if strength == output_of(rest, rest.readings, cell, first) else strength
    if strength != ripple.strength_of(cell) and ripple.switches[cell] < _MOST_SWITCHES:
        ripple.strengths[cell] = strength
        ripple.notes.clear()
        if (ripple.at(cell)["powered"] == "true") == (strength > 0):
            ripple.switches[cell] += 1
            ripple.wake(cell.step(Face.named(ripple.at(cell)["facing"]).opposite))
            wake_beyond(ripple, cell)
        else:
            _follow(ripple, cell, "powered", strength > 0)


def wake_readers(ripple: Ripple, cell: BlockPos) -> None:
    """The comparators beside a block, or behind the next."""
    for side in HORIZONTAL_FACES:
        for reader in (cell.step(side), cell.step(side, 2)):
            if ripple.at(reader).name == "comparator":
                ripple.wake(reader)


def _rail(ripple: Ripple, cell: BlockPos) -> None:
    state = ripple.at(cell)

    def has_power(rail: BlockPos) -> bool:
        if (rail, _rail) not in ripple.notes:
            ripple.notes[rail, _rail] = power_at(ripple, rail) > 0
        return bool(ripple.notes[rail, _rail])

    is_on = any(map(has_power, _track(ripple, cell)))
    if is_on != (state["powered"] == "true") and ripple.switches[cell] < _MOST_SWITCHES:
        if state_in(ripple.before, cell).name == state.name:
            ripple.tell(Fate.POWERED, cell, state.name)
        ripple.switches[cell] += 1
        # A rail gives no power, so what is known of the others still holds.
        switched = state.with_properties(powered=str(is_on).lower())
        ripple.put(cell, ripple.registry.state_id(switched), keeps_notes=True)
        for each in _track(ripple, cell, reach=1):
            ripple.wake(each)


def _track(view: BlockView, cell: BlockPos, reach: int = _RAILS_REACHED) -> Iterator[BlockPos]:
    """A rail, and those of its kind in line with it."""
    yield cell
    rail = state_in(view, cell)
    for way in sorted(ends_of(rail["shape"])):
        here = cell
        for _ in range(reach):
            ahead = (here.step(way).step(Face.UP, up) for up in (0, 1, -1))
            found = next((each for each in ahead if state_in(view, each).name == rail.name), None)
            if found is None or way not in ends_of(state_in(view, found)["shape"]):
                break
            yield (here := found)


def _follow(ripple: Ripple, cell: BlockPos, key: str, is_on: bool) -> None:
    if ripple.at(cell)[key] != str(is_on).lower():
        ripple.tell(Fate.POWERED, cell, ripple.at(cell).name)
        _switch(ripple, cell, key, is_on)


def _pulse(ripple: Ripple, cell: BlockPos) -> None:
    ripple.tell(Fate.PULSED, cell, "observer")
    _switch(ripple, cell, "powered", True)


def _end_pulse(ripple: Ripple, cell: BlockPos) -> None:
    _switch(ripple, cell, "powered", False)


def _piston(ripple: Ripple, cell: BlockPos) -> None:
    state = ripple.at(cell)
    front = Face.named(state["facing"])
    is_on = _senses_power(ripple, cell, but=front)
    if is_on != (state["extended"] == "true") and ripple.switches[cell] < _MOST_SWITCHES:
        ripple.switches[cell] += 1
        for moved in (pistons.extend if is_on else pistons.retract)(ripple, cell, front):
            if ripple.at(moved).name == "observer":
                _pulse(ripple, moved)
            elif ripple.has(moved, Trait.SIGNAL_SOURCE):
                wake_beyond(ripple, moved)


def _tnt(ripple: Ripple, cell: BlockPos) -> None:
    if power_at(ripple, cell):
        ripple.tell(Fate.EXPLODED, cell, "tnt")
        ripple.remove(cell)


def _device(ripple: Ripple, cell: BlockPos) -> None:
    name = ripple.at(cell).name

    def is_on(view: BlockView) -> bool:
        return _senses_power(view, cell) if name in ("dispenser", "dropper") else power_at(view, cell) > 0

    if cell not in ripple.was_powered:
        ripple.was_powered[cell] = is_on(ripple.before)
    was_on, is_now_on = ripple.switches[cell] % 2 != ripple.was_powered[cell], is_on(ripple)
    if was_on == is_now_on or ripple.switches[cell] >= _MOST_SWITCHES:
        return
    if is_now_on or name not in _FIRING:
        ripple.tell(Fate.POWERED, cell, name)
    ripple.switches[cell] += 1
    state, flag = ripple.at(cell), str(is_now_on).lower()
    shown = {"powered": flag, "triggered": flag, "open": flag, "enabled": str(not is_now_on).lower()}
    shown["lit"] = str(is_now_on != (state.get("lit") == "true")).lower() if "bulb" in name else flag
    for half in (cell, *([cell.step(side)] if (side := other_half(state)) else ())):
        if ripple.at(half).name == name:
            ripple.change(half, **{key: value for key, value in shown.items() if key in state.properties})


def _senses_power(view: BlockView, cell: BlockPos, but: Face | None = None) -> bool:
    """Pistons and dispensers also sense it round the cell above them."""
    sides = [face for face in FACES if face is not but]
    return bool(
        power_at(view, cell, sides) or power_at(view, cell.step(Face.UP), (Face.UP, *HORIZONTAL_FACES))
    )
