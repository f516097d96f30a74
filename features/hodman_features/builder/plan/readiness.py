"""Whether a piece of furnishing can go in yet."""

from __future__ import annotations

from hodman.world import BlockView, World, has_trait, state_in
from hodman_features.builder.model.furnishing.pieces import FIRING, Banner, Dye, Fixture, Piece, Portal, Store
from hodman_features.builder.model.holders import has_window
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_features.builder.plan.outlook import bounds_of, floor_of
from hodman_features.schematics import read_sign, trimmed
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import BlockPos, Box, Face, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Trait

_NOT_BUILT = "its block is not built"
_STANDING = (Status.RIGHT, Status.ADJUSTABLE, Status.UNSETTLED)
_HARMFUL = (
    *(
        "bucket",
        "tnt",
        "_charge",
        "flint_and_steel",
        "arrow",
        "_rocket",
        "_egg",
        "minecart",
        "_boat",
        "_raft",
    ),
    *("splash_potion", "lingering_potion", "wither_skeleton_skull", "carved_pumpkin", "armor_stand"),
)
_PORTAL_WIDTHS, _PORTAL_HEIGHTS = range(2, 22), range(3, 22)


def why_not_yet(state: BuildState, world: World, piece: Piece, *, is_creative: bool) -> str:
    """Empty if it can."""
    if isinstance(piece, Fixture):
        return _why_no_place(state, world, piece)
    if isinstance(piece, Portal):
        is_empty = all(state_in(world, cell).is_air for cell in piece.cells)
        is_fit = is_empty and is_framed(world, piece) and world.dimension.kind != "the_end"
        return "" if is_fit else "its frame is not whole, or not empty"
    if isinstance(piece, Store) and piece.vehicle:
        if piece.vehicle.entity is None:
            return "it is missing"
    elif state.survey.status_at(piece.cell) not in _STANDING:
        return _NOT_BUILT
    if isinstance(piece, Store):
        return _why_not_loaded(state, world, piece, is_creative)
    if isinstance(piece, Dye) and world.is_loaded(piece.cell):
        text = read_sign(dict(world.block_entity(piece.cell) or {}), world.registry.version.data_version)
        return "" if text and any(text.front if piece.is_front else text.back) else "it has no text to dye"
    return "it lacks its pattern. Make that at a loom" if isinstance(piece, Banner) else ""


def full_item(state: BuildState, world: World, cell: BlockPos) -> ItemStack | None:
    """In creative: the item that places a container with its contents in it, as it may not open later."""
    store = state.furnishing.store_at(cell)
    if store is None or not store.is_buried or store.vehicle or not has_window(store.name):
        return None
    can_be_made = not any(stack and stack.other_data for stack in store.wanted.slots)
    if not can_be_made or _why_not_loaded(state, world, store, is_creative=True):
        return None
    return ItemStack(store.name, contents=trimmed(store.wanted.slots))


def _why_not_loaded(state: BuildState, world: World, store: Store, is_creative: bool) -> str:
    if store.name in FIRING and not state.furnishing.is_built and _would_be_missed(state, store, is_creative):
        return "it could have fired before the machine was whole, and then I could not get at it"
    return state.furnishing.flow(world).why_not_staying(store)


def _would_be_missed(state: BuildState, store: Store, is_creative: bool) -> bool:
    """Whether a stray pulse could cost an item or do harm."""
    site, cell = state.site, store.cell
    around = (site.block_at(each) for each in Box(cell.offset(-2, -2, -2), cell.offset(2, 3, 2)))
    registry = state.blueprint.registry
    states = (registry.state_id(each) for each in around if each and each.name in registry.blocks)
    if not any(registry.traits.item(each) & Trait.SIGNAL_SOURCE for each in states):
        return False
    block, names = state.blueprint.block_at(cell), {stack.name for stack in store.wanted.slots if stack}
    if block.name == "dispenser" and any(name.endswith(_HARMFUL) for name in names):
        return True
    front = site.block_at(cell.step(Face.named(block["facing"]))) if block.name != "crafter" else None
    if block.name == "dropper" and front and has_window(front.name):
        return (
            not is_creative
            and state.survey.status_at(cell.step(Face.named(block["facing"]))) not in _STANDING
        )
    is_set_down = block.name == "dispenser" and front and all(name.endswith("shulker_box") for name in names)
    return not (is_creative or is_set_down)


def _why_no_place(state: BuildState, world: World, fixture: Fixture) -> str:
    figure = fixture.figure
    if fixture.entity is not None or not world.is_loaded(fixture.cell):
        return ""
    if figure.facing is not None:
        walls = [cell.step(figure.facing.opposite) for cell in figure.cells]
        if not all(
            has_trait(world, wall, Trait.SOLID) and wall not in state.ledger.scaffold for wall in walls
        ):
            return "it has no block to hang on"
        cells = [*walls, *figure.cells]
    elif figure.is_cart:
        rail = world.block_at(fixture.cell) or AIR
        if figure.kind == "tnt_minecart" and rail.name == "activator_rail":
            return "its rail could set it off. Put it there yourself"
        cells = [fixture.cell]
    else:
        floor, box = floor_of(world, figure), bounds_of(figure)
        if has_trait(world, floor, Trait.AIR) or floor in state.ledger.scaffold:
            return "it has nothing to stand on"
        cells = [floor, *Box(Vec3(*box[:3]).block, Vec3(*box[3:]).block)]
    is_waiting = any(
        cell in state.ledger.scaffold
        or (state.blueprint.is_to_place(cell) and state.survey.status_at(cell) != Status.RIGHT)
        for cell in cells
    )
    return "the blocks round it are not built" if is_waiting else ""


def is_framed(view: BlockView, portal: Portal) -> bool:
    """Anywhere else the flint would start a fire."""
    box = Box(portal.cell, max(portal.cells, key=lambda cell: (cell.y, cell)))
    (thickness, width), height = sorted(box.size[::2]), box.size[1]
    is_shaped = thickness == 1 and width in _PORTAL_WIDTHS and height in _PORTAL_HEIGHTS
    if not is_shaped or set(box) != portal.cells:
        return False
    along = Face.EAST if box.size[0] > 1 else Face.SOUTH
    rim = {
        cell.step(way) for cell in box for way in (along, along.opposite, Face.UP, Face.DOWN)
    } - portal.cells
    return all(state_in(view, cell).name == "obsidian" for cell in rim)
