"""Where the build stands, and which way round."""

from typing import Literal, TypeAlias

from hodman import BlockPos, Caller, CommandError, Face, HodmanError, Role, command
from hodman.chat import WORLD_EDGE
from hodman_features.builder import Footprint, Status, settle
from hodman_features.jobs.core import JobsCore
from hodman_features.jobs.map_art import floats_over_its_floor
from hodman_features.jobs.selection import Selection
from hodman_features.jobs.wording import describe_place, lapse_of

Direction: TypeAlias = Literal[
    "north", "south", "east", "west", "up", "down", "forward", "back", "left", "right"
]

FARTHEST_ANCHOR_MOVE = 64
_MOST_GLANCED_AT = 500_000


class PositionCommands(JobsCore):
    @command(role=Role.FRIEND)
    async def here(self, caller: Caller, snap: Literal["map", "centre", "center"] | None = None) -> str:
        """Put the build's north-west corner where you stand, or its centre. `map` snaps to the map grid."""
        selection = self.selections.loaded()
        if caller.position is None:
            raise CommandError("I can't see you. Come closer and ask again, or say: at x y z")
        feet, dimension = caller.position.standing_block, self.bot.world.dimension.name
        if snap is None:
            return await self._place(selection.at(feet, dimension))
        if snap != "map":
            return await self._place(selection.centred_on(feet, dimension))
        placed = selection.on_map(feet, dimension)
        notes = " Its northmost row shades the map's first." if selection.has_shading_row else ""
        if floats_over_its_floor(await self.selections.site(placed), self.bot.world):
            placed = placed.moved(BlockPos(0, -1, 0))
            notes += " Its lowest layer is the floor that you stand on."
        if self.selections.current != selection:
            raise CommandError("The build changed while I looked at the ground. Ask again.")
        return f"Snapped to the map grid. {await self._place(placed)}{notes}"

    @command(role=Role.FRIEND)
    async def at(self, corner: BlockPos) -> str:
        """Put the build's lowest north-west corner there. ~ is where you stand."""
        return await self._place(self.selections.loaded().at(corner, self.bot.world.dimension.name))

    @command(role=Role.FRIEND)
    async def ground(self) -> str:
        """Set the build down on the terrain, at the height that takes the least digging and filling."""
        selection, world = self.selections.placed(), self.bot.world
        site = await self.selections.site(selection)
        is_here = selection.dimension == world.dimension.name
        y = await self.bot.runtime.work(settle(site, world)) if is_here else None
        if y is None:
            raise CommandError("I can see no ground there. Bring me nearer, or move the build.")
        if self.selections.current != selection:
            raise CommandError("The build changed while I looked at the ground. Ask again.")
        by = y - site.origin.y
        moved = f"Moved {abs(by)} {'up' if by > 0 else 'down'}." if by else "It is on the ground already."
        is_whole = world.is_all_loaded(site.box)
        unseen = "" if is_whole else " I went by the part of the ground that I can see."
        return f"{moved} {await self._place(selection.moved(BlockPos(0, by, 0)))}{unseen}"

    @command(role=Role.FRIEND)
    async def move(self, caller: Caller, blocks: int | Direction, direction: int | Direction) -> str:
        """Shift the build north, south, east, west, up, down, forward, back, left or right."""
        selection = self.selections.placed()
        if isinstance(blocks, str):
            blocks, direction = direction, blocks
        if isinstance(blocks, str) or isinstance(direction, int):
            raise CommandError("Give a number and a direction, such as: move 3 north")
        return await self._place(selection.moved(BlockPos(0, 0, 0).step(_face_of(direction, caller), blocks)))

    @command(role=Role.FRIEND)
    async def anchor(self, caller: Caller, where: Literal["clear"] | BlockPos | None = None) -> str:
        """Mark the block that you look at. Mark a second, and the build moves from the one to the other."""
        if where == "clear":
            self.anchors.pop(caller.name, None)
            return "Anchor cleared."
        selection, block = self.selections.placed(), where or caller.looking_at
        if block is None:
            raise CommandError("I can't see what you are looking at. Look at a block near me, and ask again.")
        first = self.anchors.get(caller.name)
        if first is None:
            self.anchors[caller.name] = block
            return f"Anchor at {block}. Mark another block, and the build moves by that distance."
        by = block.offset(-first.x, -first.y, -first.z)
        if max(map(abs, by)) > FARTHEST_ANCHOR_MOVE:
            raise CommandError(f"That is over {FARTHEST_ANCHOR_MOVE} blocks from the anchor at {first}.")
        moved = selection.moved(by)
        lapsed = self._put(moved)
        del self.anchors[caller.name]
        return await self._describe(moved) + lapsed

    @command(role=Role.FRIEND)
    async def rotate(self, degrees: int = 90) -> str:
        """Turn the build in place, clockwise as seen from above."""
        if degrees % 90:
            raise CommandError("I can turn it by 90, 180 or 270 degrees.")
        return f"Turned in place. {await self._place(self.selections.loaded().turned(degrees))}"

    @command(role=Role.FRIEND)
    async def mirror(self, axis: Literal["x", "z"]) -> str:
        """Flip the build: x swaps east and west, and z north and south."""
        return f"Mirrored. {await self._place(self.selections.loaded().mirrored(axis))}"

    @command(role=Role.FRIEND)
    async def where(self) -> str:
        """Show the build's box, which way its main door faces, and how to place it so in Litematica."""
        selection = self.selections.loaded()
        text = f"{selection.name}: {describe_place(selection)}{await self._describe_door(selection)}"
        if selection.origin is None:
            return text
        return f"{text} In Litematica: {selection.litematica_values(selection.origin)}."

    async def _describe_door(self, selection: Selection) -> str:
        try:
            site = await self.selections.site(selection)
        except HodmanError:
            return ""
        door = await self.bot.runtime.in_thread(lambda: Footprint(site).main_door())
        return f" The main door faces {door.outwards.label}." if door else ""

    async def _place(self, selection: Selection) -> str:
        lapsed = self._put(selection)
        return await self._describe(selection) + lapsed

    def _put(self, selection: Selection) -> str:
        """Gives an end for the reply. In another place, an allowed cell would do something else."""
        self.require_not_paused()
        box = selection.box
        if box is not None and max(map(abs, (*box.low, *box.high))) > WORLD_EDGE:
            raise CommandError("That would be outside the world.")
        record = self.current_job
        is_moved = not selection.stands_as(self.selections.loaded())
        self.selections.change(selection.without_allowed() if is_moved else selection)
        if not is_moved:
            return ""
        stays = (
            f" Job {record.id} stays where it is: queue this too, or cancel that."
            if record and record.is_open
            else ""
        )
        return lapse_of(selection) + stays

    async def _describe(self, selection: Selection) -> str:
        box, world = selection.box, self.bot.world
        if box is not None and not world.min_y <= box.low.y <= box.high.y <= world.max_y:
            return f"{describe_place(selection)} Only y {world.min_y} to {world.max_y} can be built here."
        in_the_way = await self._count_in_the_way(selection)
        return describe_place(selection) + (f" {in_the_way:,} in the way." if in_the_way else "")

    async def _count_in_the_way(self, selection: Selection) -> int:
        """None are counted unless that is quick, and needs no walk."""
        box, world = selection.box, self.bot.world
        if box is None or box.volume > _MOST_GLANCED_AT or selection.dimension != world.dimension.name:
            return 0
        try:
            site = await self.selections.site(selection)
        except HodmanError:
            return 0
        survey = self.make_build(site, self.options(selection), None).state.survey
        await self.bot.runtime.work(survey.read_all(world))
        return int((survey.status == int(Status.WRONG)).sum())


def _face_of(direction: Direction, caller: Caller) -> Face:
    if direction.upper() in Face.__members__:
        return Face.named(direction)
    if caller.look is None:
        raise CommandError("I can't see which way you face. Say north, south, east or west.")
    ahead = caller.look.horizontal
    sides = {
        "forward": ahead,
        "back": ahead.opposite,
        "right": ahead.clockwise,
        "left": ahead.counterclockwise,
    }
    return sides[direction]
