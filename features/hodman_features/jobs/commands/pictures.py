"""Loading a picture, and `palette stock`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace as with_fields
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from hodman import BlockPos, CommandError, Role, command
from hodman_features.jobs.core import JobsCore
from hodman_features.jobs.map_art import has_floor, is_near_flames
from hodman_features.jobs.pictures import keep, source_of
from hodman_features.jobs.selection import Selection
from hodman_features.jobs.wording import describe_place, lapse_of
from hodman_features.mapart import MapOptions, Shortfall, convert, convert_from_stock, read_picture
from hodman_features.schematics import Schematic, bill
from hodman_features.supplies import Supplies
from hodman_protocol.wording import counted, list_items


class PictureCommands(JobsCore):
    async def load_picture(self, path: Path, options: MapOptions) -> str:
        registry, limits = self.bot.world.registry, self.selections.limits

        def make() -> Path:
            picture = read_picture(path, options.pixels, options.fit, limits)
            art = convert(picture, options, registry, limits, "picture")
            return keep(art, picture, registry, self.bot.home.map_art, path.stem)

        made = await self.bot.runtime.in_thread(make)
        schematic = await self.selections.read(made)
        self.selections.change(
            Selection(schematic.name, str(made), schematic.sha256, schematic.size, picture=options)
        )
        where = "anywhere on its map" if options.maps == (1, 1) else "on its north-west map"
        return f"{self._describe_art(schematic, options, made)} Stand {where} and say: here map"

    @command(role=Role.FRIEND)
    async def palette(self, source: Literal["stock"]) -> str:
        """Remake the loaded picture from only what the linked chests hold or can make."""
        loaded, world, limits = self.selections.loaded(), self.bot.world, self.selections.limits
        if loaded.picture is None:
            raise CommandError(f"{loaded.name} is a schematic. I can remake only a picture that I loaded.")
        self._require_no_job()
        options, registry, shortfall = loaded.picture, world.registry, self._shortfall_now(loaded)
        box = loaded.box if loaded.dimension == world.dimension.name else None
        flammable = not (box and is_near_flames(box, world))
        is_floored = bool(box and options.style == "flat" and box.size[1] == 2 and has_floor(box, world))
        options = replace(options, support=None) if is_floored else options

        def make() -> Path:
            picture = source_of(Path(loaded.path), options, limits)
            art = convert_from_stock(
                picture, options, registry, limits, "picture", shortfall, flammable=flammable
            )
            return keep(art, picture, registry, self.bot.home.map_art, Path(loaded.path).stem)

        made = await self.bot.runtime.in_thread(make)
        schematic = await self.selections.read(made)
        self._require_no_job()
        if self.selections.current != loaded:
            raise CommandError("The build changed while I remade the picture. Ask again.")
        remade = Selection(loaded.name, str(made), schematic.sha256, schematic.size, picture=options)
        if loaded.origin is not None:
            remade = remade.at(loaded.origin, loaded.dimension).moved(BlockPos(0, int(is_floored), 0))
        self.selections.change(remade)
        floor = " It lies on the floor that is there." if is_floored else ""
        described = self._describe_art(schematic, options, made)
        return f"Remade from stock. {described} {describe_place(remade)}{floor}{lapse_of(loaded)}"

    def _require_no_job(self) -> None:
        if (record := self.current_job) and record.is_open:
            raise CommandError(f"Job {record.id} is building this picture as it is. First say: cancel")

    def _shortfall_now(self, loaded: Selection) -> Shortfall:
        """For another thread to ask."""
        supplies = self.bot.feature(Supplies)
        if supplies is None or not supplies.linked_cells:
            raise CommandError("No chests are linked. Look at one and say: chest add")
        if any(each.is_unknown for each in supplies.stores.stock.containers):
            raise CommandError("I have yet to look in some of the linked chests. Ask again in a moment.")
        stock = supplies.stores.availability({}, loaded.skipped)

        def shortfall(items: Mapping[str, int]) -> Mapping[str, int]:
            materials = with_fields(stock, bill=Counter(items)).materials({})
            return {
                each.item: each.needed if each.item in loaded.skipped else each.short for each in materials
            }

        return shortfall

    def _describe_art(self, schematic: Schematic, options: MapOptions, made: Path) -> str:
        self.log.info("The preview of %s is in %s", schematic.name, made.parent)
        items = bill(schematic, self.bot.world.registry)
        return (
            f"{schematic.name}: {options.maps[0]}x{options.maps[1]} {options.style} map art, "
            f"{'x'.join(map(str, schematic.size))} with the shading row, "
            f"{counted(schematic.block_count, 'block')}: {list_items(items, 3)}."
        )
