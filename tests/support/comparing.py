"""Whether a server's block is a schematic's, judged without the builder's own comparison."""

# What a player chooses in placing a block. The world sets the other properties.
CHOSEN = (
    "facing",
    "axis",
    "half",
    "type",
    "hinge",
    "part",
    "face",
    "hanging",
    "rotation",
    "open",
    "delay",
    "mode",
)


def is_like(wanted, found):
    same_block = found.name == wanted.name or {found.name, wanted.name} == {"dirt", "grass_block"}
    return same_block and all(found.get(key) == wanted.get(key) for key in CHOSEN)


def unlike_cells(schematic, origin, standing):
    """The schematic's blocks that `standing`, a mapping of cells to blocks, does not have."""
    placed = ((origin.offset(*at), wanted) for at, wanted in schematic.blocks())
    return {
        cell: wanted for cell, wanted in placed if cell not in standing or not is_like(wanted, standing[cell])
    }
