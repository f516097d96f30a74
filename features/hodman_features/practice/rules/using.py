"""What a right click does to a block that reacts to it, and what tools do to blocks."""

from collections.abc import Callable

from hodman_features.practice.rules import sleeping
from hodman_features.practice.rules.blocks import breaking, portals
from hodman_features.practice.rules.blocks.power import wire_sides
from hodman_features.practice.rules.blocks.support import survives
from hodman_features.practice.rules.checks import check_building, check_claim
from hodman_features.practice.rules.opening import open_block
from hodman_features.practice.rules.spending import spend, wear
from hodman_features.practice.state.entities import Drop
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.kinds import SIGNS, Kind, facing, is_set, kind_of
from hodman_features.practice.state.log import Refused
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face, Look, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Hand, SignEditorOpened, UseItemOn
from hodman_protocol.registry import Trait

_SHOVELLED = ("grass_block", "dirt", "podzol", "coarse_dirt", "mycelium", "rooted_dirt")
_HOED = dict.fromkeys(("grass_block", "dirt_path", "dirt"), "farmland")
_HOED |= dict.fromkeys(("coarse_dirt", "rooted_dirt"), "dirt")
_MUDDIED = ("dirt", "coarse_dirt", "rooted_dirt")
_YOUNGER = {"oxidized": "weathered_", "weathered": "exposed_", "exposed": ""}
_DOUBLED = {
    "seagrass": "tall_seagrass",
    "grass": "tall_grass",
    "short_grass": "tall_grass",
    "fern": "large_fern",
}
_POTTED_AS = {"azalea": "azalea_bush", "flowering_azalea": "flowering_azalea_bush"}
_CYCLED = {Kind.REPEATER: "delay", Kind.COMPARATOR: "mode", Kind.NOTE: "note", Kind.LEVER: "powered"}
_CYCLED |= {Kind.DAYLIGHT: "inverted", Kind.DOOR: "open", Kind.TRAPDOOR: "open", Kind.GATE: "open"}
# These take the click, though what they do with it is not played out here.
_ABSORBING = (Kind.BELL, Kind.CAKE, Kind.POT)
_COMPOSTED = ("leaves", "saplings", "flowers", "villager_plantable_seeds")
_BOOKS = ("writable_book", "written_book")
_LIGHTERS = ("flint_and_steel", "fire_charge")


def use_block(player: PlayerState, click: UseItemOn) -> bool:
    """Run the clicked block's own action. False if it has none."""
    position = click.position
    state = player.world.block_at(position)
    stack = player.inventory[player.slot_of(click.hand)]
    kind, item = kind_of(state.name), stack.name if stack else ""
    if kind in SIGNS:
        return _edit_sign(player, click, state, item)
    if (receiver := _RECEIVERS.get(kind)) and (received := receiver(player, state, item)):
        check_building(player, position)
        spend(player, click.hand, leaving=received[1])
        _change(player, position, received[0])
        # A comparator may read it through a block.
        player.level.signal(position)
        return True
    if state.name.endswith("candle_cake") and item in _LIGHTERS:
        return False
    if state.name == "lectern" and stack and item in _BOOKS and not is_set(state, "has_book"):
        check_building(player, position)
        player.world.slots(position)[0] = stack.with_count(1)
        spend(player, click.hand)
        player.level.signal(position)
        return _change(player, position, state.with_properties(has_book="true"))
    if state.name == "decorated_pot" and stack:
        player.note("loss", position, reason=f"1 {item} put in a pot")
        spend(player, click.hand)
        return _change(player, position, state)
    if click.hand is Hand.OFF or (
        kind is Kind.NOTE and click.face is Face.UP and kind_of(item) is Kind.SKULL
    ):
        return False
    if changed := _toggled(player, position, state):
        check_claim(player, position)
        if kind is Kind.BUTTON:
            player.level.schedule(position, 20 if "stone" in state.name else 30)
        if kind is Kind.POTTED:
            player.keep(ItemStack(player.world.registry.blocks[state.name].drops[-1]))
        return _change(player, position, changed)
    if kind is Kind.BED:
        player.note("use", position, state)
        sleeping.use_bed(player, position)
        return True
    shelved = state.name.endswith(("chiseled_bookshelf", "_shelf")) and click.face is facing(state)
    if shelved or kind in _ABSORBING or state.name in ("dragon_egg", "decorated_pot"):
        return _change(player, position, state)
    if position in player.world.containers:
        check_claim(player, position)
    return open_block(player, position)


def use_tool(player: PlayerState, click: UseItemOn, item: str) -> bool:
    """Till, strip, light and the like. False if this item does nothing to this block."""
    position, world = click.position, player.world
    state = world.block_at(position)
    if item == "bone_meal" and (cells := _fertilised(player, position, state)):
        check_building(player, position)
        spend(player, click.hand)
        player.level.set_together(cells)
        player.note("use", position, cells[0][1])
        return True
    held = player.inventory[player.slot_of(click.hand)]
    if (
        held
        and (item, held.potion) == ("potion", "water")
        and state.name in _MUDDIED
        and click.face is not Face.DOWN
    ):
        check_building(player, position)
        spend(player, click.hand, leaving="glass_bottle")
        return _change(player, position, world.default("mud"))
    lights_tnt = state.name == "tnt" and item in _LIGHTERS
    worked = AIR if lights_tnt else _worked(player, click, state, item)
    if worked is None and item in _LIGHTERS:
        position = position.step(click.face)
        fire = "soul_fire" if world.block_at(position.step(Face.DOWN)).name.startswith("soul_s") else "fire"
        is_free = world.spans(position) and world.has(position, Trait.AIR)
        if is_free and survives(world, position, world.default(fire)):
            worked = world.default(fire)
    if worked is None:
        return False
    check_building(player, position)
    if world.registry.items[item].durability:
        wear(player, click.hand)
    else:
        spend(player, click.hand)
    if worked.name == "carved_pumpkin":
        x, _, z = facing(worked).vector
        start = position.floor_centre.offset(0.65 * x, 0.1, 0.65 * z)
        player.level.add(
            Drop(player.level, start, ItemStack("pumpkin_seeds", 4), Vec3(0.05 * x, 0.05, 0.05 * z), delay=0)
        )
    if lights_tnt:
        breaking.prime(player.level, position)
    elif worked.name == "fire" and portals.kindle(player.level, position):
        worked = world.block_at(position)
    return _change(player, position, worked)


def open_sign(player: PlayerState, position: BlockPos, *, front: bool) -> None:
    player.world.signs[position].editor = player.name
    player.send(SignEditorOpened(position, front))


def _change(player: PlayerState, position: BlockPos, state: BlockState) -> bool:
    player.level.set(position, state)
    player.note("use", position, player.world.block_at(position))
    return True


def _toggled(player: PlayerState, position: BlockPos, state: BlockState) -> BlockState | None:
    world, kind = player.world, kind_of(state.name)
    key = "copper_golem_pose" if state.name.endswith("_statue") else _CYCLED.get(kind)
    if key and not state.name.startswith("iron_"):
        values = world.registry.blocks[state.name].properties[key]
        changed = state.with_properties(**{key: values[(values.index(state[key]) + 1) % len(values)]})
        # A gate swings away from whoever opens it.
        if kind is Kind.GATE and is_set(changed, "open") and facing(state) is player.look.horizontal.opposite:
            return changed.with_properties(facing=player.look.horizontal.label)
        return changed
    if kind is Kind.WIRE:
        sides = {state[side.label] != "none" for side in HORIZONTAL_FACES}
        flipped = dict.fromkeys(
            (side.label for side in HORIZONTAL_FACES), "none" if True in sides else "side"
        )
        changed = wire_sides(world, position, state.with_properties(**flipped))
        return changed if len(sides) == 1 and changed != state else None
    if kind is Kind.BUTTON:
        return state.with_properties(powered="true")
    if kind in (Kind.CANDLE, Kind.CAKE) and is_set(state, "lit") and player.held is None:
        return state.with_properties(lit="false")
    if state.name == "cake" and (player.is_creative or player.food < 20):
        bites = int(state["bites"]) + 1
        return state.with_properties(bites=str(bites)) if bites < 7 else AIR
    return world.default("flower_pot") if kind is Kind.POTTED else None


def _edit_sign(player: PlayerState, click: UseItemOn, state: BlockState, item: str) -> bool:
    position, kind = click.position, kind_of(state.name)
    # A hanging sign in hand chains on instead of opening the editor.
    if kind_of(item) is Kind.HANGING_SIGN:
        if kind is Kind.HANGING_SIGN and click.face is Face.DOWN:
            return False
        if kind is Kind.WALL_HANGING_SIGN and click.face.axis != facing(state).axis:
            return False
    check_claim(player, position)
    sign = player.world.signs[position]
    if sign.waxed:
        raise Refused("waxed")
    side = not _faces_front(player, position, state)
    inked = (item.removesuffix("_dye"), sign.glowing[side]) if item.endswith("_dye") else None
    inked = (sign.colours[side], item == "glow_ink_sac") if item.endswith("ink_sac") else inked
    if (
        inked not in (None, (sign.colours[side], sign.glowing[side]))
        and inked
        and any((sign.text.front, sign.text.back)[side])
    ):
        sign.colours[side], sign.glowing[side] = inked
        spend(player, click.hand)
        player.world.unsent_signs.add(position)
    elif item == "honeycomb":
        sign.waxed = True
        spend(player, click.hand)
        player.world.unsent_signs.add(position)
    else:
        open_sign(player, position, front=not side)
    player.note("use", position, state, "sign")
    return True


def _faces_front(player: PlayerState, position: BlockPos, state: BlockState) -> bool:
    yaw = HORIZONTAL_FACES.index(facing(state)) * 90 if state.get("facing") else int(state["rotation"]) * 22.5
    front = Look(yaw, 0).direction
    # A wall sign's board is at the back of its cell.
    behind = 0.4375 if kind_of(state.name) is Kind.WALL_SIGN else 0.0
    centre = position.centre
    return (player.position.x - centre.x) * front.x + (player.position.z - centre.z) * front.z >= -behind


def _worked(player: PlayerState, click: UseItemOn, state: BlockState, item: str) -> BlockState | None:
    world, kind = player.world, kind_of(state.name)
    uncovered = click.face is not Face.DOWN and world.has(click.position.step(Face.UP), Trait.AIR)
    name = None
    if item.endswith("_shovel"):
        if kind is Kind.CAMPFIRE and is_set(state, "lit") and click.face is not Face.DOWN:
            return state.with_properties(lit="false")
        name = "dirt_path" if uncovered and state.name in _SHOVELLED else None
    elif item.endswith("_hoe") and uncovered:
        name = _HOED.get(state.name)
    elif item.endswith("_axe"):
        name = _axed(state.name)
    elif item == "honeycomb":
        name = f"waxed_{state.name}"
    elif item == "shears" and state.name == "pumpkin":
        front = click.face if click.face.is_horizontal else player.look.horizontal.opposite
        return BlockState("carved_pumpkin", {"facing": front.label})
    elif item in _LIGHTERS and state.name.endswith(("candle", "candle_cake", "campfire")):
        unlit = not is_set(state, "lit") and not is_set(state, "waterlogged")
        return state.with_properties(lit="true") if unlit else None
    elif item == "ender_eye" and state.get("eye") == "false":
        return state.with_properties(eye="true")
    return world.registry.complete(BlockState(name, state.properties)) if name else None


def _axed(name: str) -> str:
    first, _, rest = name.partition("_")
    if first in _YOUNGER:
        return "copper_block" if name == "exposed_copper" else _YOUNGER[first] + rest
    return rest if first == "waxed" else f"stripped_{name}"


def _fertilised(
    player: PlayerState, position: BlockPos, state: BlockState
) -> list[tuple[BlockPos, BlockState]]:
    world, above = player.world, position.step(Face.UP)
    has_room = (
        world.block_at(above).name == "water" if state.name == "seagrass" else world.has(above, Trait.AIR)
    )
    if state.name in _DOUBLED and has_room and world.spans(above):
        tall = world.default(_DOUBLED[state.name])
        return [(position, tall), (above, tall.with_properties(half="upper"))]
    if kind_of(state.name) in (Kind.CROP, Kind.COCOA) and state.get("age") and not state.get("half"):
        oldest = int(world.registry.blocks[state.name].properties["age"][-1])
        age = min(oldest, int(state["age"]) + (player.game.random.randint(2, 5) if oldest == 7 else 1))
        return [(position, state.with_properties(age=str(age)))] if str(age) != state["age"] else []
    return []


# What a block becomes when it takes the held item, and what is left in the hand.
_Received = tuple[BlockState, str | None] | None


def _pot(player: PlayerState, state: BlockState, item: str) -> _Received:
    potted = player.world.registry.complete(BlockState(f"potted_{_POTTED_AS.get(item, item)}"))
    return (potted, None) if potted else None


def _cake(player: PlayerState, state: BlockState, item: str) -> _Received:
    whole = state.get("bites") == "0" and kind_of(item) is Kind.CANDLE
    return (player.world.default(f"{item}_cake"), None) if whole else None


def _cauldron(player: PlayerState, state: BlockState, item: str) -> _Received:
    if item in ("water_bucket", "lava_bucket", "powder_snow_bucket"):
        return BlockState(item.replace("bucket", "cauldron"), {"level": "3"}), "bucket"
    if item == "glass_bottle" and state.name == "water_cauldron":
        lower = state.with_properties(level=str(int(state["level"]) - 1))
        return lower if lower["level"] != "0" else player.world.default("cauldron"), "potion"
    if item == "bucket" and state.name != "cauldron" and state.get("level", "3") == "3":
        return player.world.default("cauldron"), state.name.replace("cauldron", "bucket")
    return None


def _composter(player: PlayerState, state: BlockState, item: str) -> _Received:
    certain = item in ("cake", "pumpkin_pie")
    if not certain and not any(item in player.world.registry.item_tag(tag) for tag in _COMPOSTED):
        return None
    level = int(state["level"])
    rises = level < 7 and (certain or level == 0 or player.game.chance(0.3))
    return state.with_properties(level=str(level + rises)), None


_RECEIVERS: dict[Kind, Callable[[PlayerState, BlockState, str], _Received]] = {
    Kind.POT: _pot,
    Kind.CAKE: _cake,
    Kind.CAULDRON: _cauldron,
    Kind.COMPOSTER: _composter,
}
