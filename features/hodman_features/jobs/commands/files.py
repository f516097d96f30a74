"""`list`, `load` and `save`."""

from collections.abc import Callable
from pathlib import Path

from hodman import BlockPos, Box, CommandError, HodmanError, Role, Text, command
from hodman.world import World
from hodman_features.builder import with_furnishings
from hodman_features.jobs.commands.pictures import PictureCommands
from hodman_features.jobs.pictures import OPTIONS, options_of, split_options
from hodman_features.jobs.selection import Selection
from hodman_features.jobs.wording import describe_file, file_size, packed
from hodman_features.schematics import Entry, Schematic, cottage, read_sign, write_litematic
from hodman_protocol.wording import counted, quoted

_MEGABYTE = 1024 * 1024
_SAMPLE = "cottage"


class FileCommands(PictureCommands):
    @command("list", role=Role.FRIEND)
    async def list_files(self, text: Text = "") -> list[str]:
        """List the schematics and pictures, or those with this text in their name."""
        if shown := await self.bot.runtime.in_thread(self.library.containing, text):
            return packed(map(self._listed, shown))
        if entries := await self.bot.runtime.in_thread(self.library.entries):
            raise CommandError(
                f"I have {counted(len(entries), 'schematic')}, but none with {quoted(text)} in its name."
            )
        self.log.info("Schematics go in %s", " or ".join(map(str, self.library.folders)))
        raise CommandError(
            "I have no schematics. My terminal shows where to put them. For a sample, say: load cottage"
        )

    @command(role=Role.FRIEND)
    async def load(self, name: Text) -> str:
        """Choose a schematic, or a picture as in `load fox 2x1 staircase`. Part of its name is enough."""
        runtime = self.bot.runtime
        entry, words = await runtime.in_thread(self._find_with_words, name)
        try:
            if entry.is_picture:
                return await self.load_picture(entry.path, options_of(words))
            schematic = await self.selections.read(entry.path)
        except HodmanError as error:
            kept = f" {self.selections.current.name} is still loaded." if self.selections.current else ""
            # Other players need not learn where the bot keeps its files.
            raise CommandError(str(error).replace(str(entry.path), entry.name) + kept) from None
        description = await runtime.in_thread(describe_file, schematic, self.bot.world.registry)
        selection = Selection(
            schematic.name, str(entry.path), schematic.sha256, schematic.size, schematic.offset
        )
        self.selections.change(selection)
        if selection.fills_maps:
            return f"{description} Stand anywhere on its map and say: here map"
        return f"{description} Stand at the corner and say: here"

    @command
    async def save(self, name: str, corner: BlockPos, opposite: BlockPos) -> str:
        """Save what is between two corners, with contents and entities. It never overwrites."""
        box, limits = Box.between(corner, opposite), self.bot.settings.schematics
        world = self.bot.world
        if not world.min_y <= box.low.y <= box.high.y <= world.max_y:
            raise CommandError(f"This world reaches from y {world.min_y} to {world.max_y}. Save no more.")
        if max(box.size) > limits.max_side or box.volume > limits.max_cells:
            raise CommandError(
                f"That is too big: {limits.max_side:,} a side and {limits.max_cells:,} cells at most."
            )
        path = await self.bot.runtime.in_thread(self.library.new_path, name)
        if not self.bot.me.in_world or not world.is_all_loaded(box):
            raise CommandError("Some of that is too far away for me to see. Bring me nearer, or save less.")
        blocks = await self.bot.runtime.in_thread(_copier(world, box, path.stem))
        schematic, unseen = await with_furnishings(self.bot, box, blocks)
        await self.bot.runtime.in_thread(_write, schematic, path)
        held = schematic.furnishings
        facts = (
            "x".join(map(str, box.size)),
            counted(schematic.block_count, "block"),
            held.contents and counted(len(held.contents), "filled container"),
            held.figures and counted(len(held.figures), "entity", "entities"),
        )
        missed = f" I could not look into {counted(unseen, 'container')}." if unseen else ""
        return f"Saved {path.name}: {', '.join(fact for fact in facts if isinstance(fact, str))}.{missed}"

    def _find_with_words(self, text: str) -> tuple[Entry, list[str]]:
        """A file's own name may end in such a word."""
        name, words = split_options(text)
        if self.library.containing(text):
            return self._find(text), []
        first, *rest = name.split()
        if rest and not self.library.containing(name) and self._is_a_picture(first):
            raise CommandError(
                f"I have no file like {quoted(name)}. After a picture's name I know: {OPTIONS}"
            )
        if not words:
            return self._find(text), []
        return self.library.find(name, pictures_only=True), words

    def _is_a_picture(self, name: str) -> bool:
        found = self.library.containing(name)
        return bool(found) and all(each.is_picture for each in found)

    def _find(self, name: str) -> Entry:
        """The sample becomes a file when it is first asked for, unless the user has their own cottage."""
        if name.lower() == _SAMPLE and all(each.is_picture for each in self.library.containing(_SAMPLE)):
            _write(cottage(), self.library.new_path(_SAMPLE))
        return self.library.find(name)

    def _listed(self, entry: Entry) -> str:
        limit = self.bot.settings.schematics.max_file_mb
        over = f", over {limit} MB, can't load" if entry.size > limit * _MEGABYTE else ""
        return f"{entry.name} ({file_size(entry.size)}{over})"


def _copier(world: World, box: Box, name: str) -> Callable[[], Schematic]:
    """Copies the box now, for another thread to make a schematic of."""
    registry, grid = world.registry, world.read(box)
    version = registry.version.data_version
    signs = {
        entity.position.offset(-box.low.x, -box.low.y, -box.low.z): text
        for chunk in box.chunks()
        for entity in world.block_entities(chunk)
        if entity.position in box and (text := read_sign(entity.data, version))
    }

    def copy() -> Schematic:
        palette = [registry.state(state_id) for state_id in range(int(grid.max()) + 1)]
        return Schematic.from_grid(palette, grid, name=name, signs=signs, data_version=version)

    return copy


def _write(schematic: Schematic, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_litematic(schematic, path, overwrite=False)
    except OSError as error:
        raise CommandError(f"I can't write {path.name}: {error.strerror}.") from None
