"""A new rail turns towards its neighbours, and they turn towards it."""

from hodman_features.practice.rules.blocks.power import is_powered
from hodman_features.practice.state.kinds import Kind, kind_of
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face

N, S, W, E = Face.NORTH, Face.SOUTH, Face.WEST, Face.EAST
# Of several possible curves an unpowered rail takes the first, and a powered one the last.
_CURVES = {"south_east": {S, E}, "south_west": {S, W}, "north_east": {N, E}, "north_west": {N, W}}


def lay(world: World, position: BlockPos) -> list[tuple[BlockPos, BlockState]]:
    """The new states of a rail that was just placed and of those that join it."""
    state = world.block_at(position)
    open_sides = {
        side for side in (N, S, W, E) if _welcomes(world, rail_near(world, position.step(side)), side)
    }
    shape = _sloped(world, position, _first_shape(state, open_sides, is_powered(world, position)))
    state = state.with_properties(shape=shape)
    changes = [(position, state)]
    for side in ends_of(state):
        other = rail_near(world, position.step(side))
        if other is not None and _welcomes(world, other, side):
            theirs = world.block_at(other)
            joined = _joined_shape(theirs, _links(world, other) | {side.opposite})
            changes.append((other, theirs.with_properties(shape=_sloped(world, other, joined))))
    return changes


def _is_rail(world: World, position: BlockPos) -> bool:
    return kind_of(world.block_at(position).name) is Kind.RAIL


def rail_near(world: World, position: BlockPos) -> BlockPos | None:
    cells = (position, position.step(Face.UP), position.step(Face.DOWN))
    return next((cell for cell in cells if _is_rail(world, cell)), None)


def ends_of(state: BlockState) -> tuple[Face, Face]:
    first, second = state["shape"].split("_")
    end = Face.named(second)
    return (end.opposite if first == "ascending" else Face.named(first)), end


def _links(world: World, position: BlockPos) -> set[Face]:
    """The ends of a rail at which another points back."""
    nearby = {side: rail_near(world, position.step(side)) for side in ends_of(world.block_at(position))}
    return {side for side, rail in nearby.items() if rail and side.opposite in ends_of(world.block_at(rail))}


def _welcomes(world: World, rail: BlockPos | None, side: Face) -> bool:
    if rail is None:
        return False
    links = _links(world, rail)
    return side.opposite in links or len(links) < 2


def _first_shape(state: BlockState, sides: set[Face], powered: bool) -> str:
    along_z, along_x = bool(sides & {N, S}), bool(sides & {W, E})
    if along_z != along_x:
        return "north_south" if along_z else "east_west"
    curves = [shape for shape, ends in _CURVES.items() if ends <= sides and state.name == "rail"]
    return curves[-1 if powered else 0] if curves else state["shape"]


def _joined_shape(state: BlockState, sides: set[Face]) -> str:
    curves = (shape for shape, ends in _CURVES.items() if ends == sides and state.name == "rail")
    return next(curves, "east_west" if sides & {W, E} else "north_south")


def _sloped(world: World, position: BlockPos, shape: str) -> str:
    for side in {"north_south": (S, N), "east_west": (W, E)}.get(shape, ()):
        if _is_rail(world, position.step(side).step(Face.UP)):
            return f"ascending_{side.label}"
    return shape
