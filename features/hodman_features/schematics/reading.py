"""Open a schematic of any format, told by its content."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hodman_features.schematics import container
from hodman_features.schematics.errors import SchematicError, printable
from hodman_features.schematics.formats import litematic, mcedit, sponge, structure
from hodman_features.schematics.layout import Compound, Layout, optional
from hodman_features.schematics.legacy.completion import upgrade_legacy
from hodman_features.schematics.legacy.flattening import is_legacy
from hodman_features.schematics.limits import Limits
from hodman_features.schematics.merging import Draft, merge
from hodman_features.schematics.outfit import read_furnishings
from hodman_features.schematics.schematic import Schematic
from hodman_features.schematics.selection import Shape, select
from hodman_features.schematics.signs import read_sign
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages.display import SignText
from hodman_protocol.versions import SUPPORTED

DEFAULT_LIMITS = Limits()

# Where formats share a key, the later shape also keeps what the earlier one needs.
_SHAPE: dict[bytes | None, Shape] = {
    **mcedit.SHAPE,
    **litematic.SHAPE,
    **structure.SHAPE,
    **sponge.SHAPE,
}
_SHAPE[b"Schematic"] = dict(_SHAPE)


def read_schematic(source: str | os.PathLike[str] | bytes, *, limits: Limits = DEFAULT_LIMITS) -> Schematic:
    """Read a path or a file's bytes. This blocks, so a bot goes through `SchematicCache`.

    The result is named after the file. Its blocks are spelt as the file's version spells them, until
    `adapt`; those of 1.12 and earlier are already upgraded to the oldest supported version.
    """
    if isinstance(source, bytes):
        return parse(source, "", limits)
    path = Path(source)
    with naming(path):
        return parse(container.read_file(path, limits), path.stem, limits)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Start refusals with the file's name. They may be said in chat, so its folder stays private."""
    try:
        yield
    except SchematicError as error:
        raise SchematicError(f"{printable(path.name or str(path))}: {error}") from None


def parse(raw: bytes, name: str, limits: Limits) -> Schematic:
    container.check_file_size(len(raw), limits)
    try:
        layout = _lay_out(select(container.unpack(raw, limits), _SHAPE, limits), limits)
        draft = merge(layout.regions, limits)
        signs = _signs(draft, layout.data_version)
        data_version = max(layout.data_version, 0)
        is_old = layout.format == "mcedit" or is_legacy(draft.palette, claimed=layout.claims_legacy)
        furnishings = read_furnishings(draft, layout.regions, data_version, is_legacy=is_old)
        if is_old:
            upgrade_legacy(draft)
            data_version = SUPPORTED[0].data_version
    except MemoryError:
        raise SchematicError("The build is too large for the memory that is free.") from None
    return Schematic(
        tuple(draft.palette),
        draft.grid,
        name=printable(name or layout.name) or "schematic",
        format=layout.format,
        regions=len(layout.regions),
        signs=signs,
        data_version=data_version,
        entities=layout.entities,
        filled_containers=sum(any(each.slots) for each in furnishings.contents.values()),
        offset=draft.offset,
        file_sha256=hashlib.sha256(raw).hexdigest(),
        furnishings=furnishings,
    )


def _lay_out(root: Compound, limits: Limits) -> Layout:
    root = optional(root, "Schematic", dict(root))
    if "Regions" in root:
        return litematic.read(root, limits)
    if "Palette" in root or "BlockData" in root or isinstance(root.get("Blocks"), dict):
        return sponge.read(root, limits)
    if isinstance(root.get("Blocks"), np.ndarray):
        return mcedit.read(root, limits)
    if "blocks" in root and "size" in root:
        return structure.read(root, limits)
    raise SchematicError(f"This is a Minecraft data file, but not a schematic. {container.FORMATS}")


def _signs(draft: Draft, data_version: int) -> dict[BlockPos, SignText]:
    return {
        at: text
        for at, entity in draft.block_entities.items()
        if draft.block_at(at).name.endswith("sign") and (text := read_sign(entity, data_version))
    }
