"""Schematic files: reading, writing, upgrading, turning, costing and drawing them."""

from hodman_features.schematics.adapting import adapt, adapt_state as adapt_state
from hodman_features.schematics.cache import SchematicCache
from hodman_features.schematics.container import check_file_size as check_file_size, read_file as read_file
from hodman_features.schematics.errors import SchematicError
from hodman_features.schematics.fitting import (
    COMPOST as COMPOST,
    Filling as Filling,
    Fitting as Fitting,
    describe_item as describe_item,
    dyes as dyes,
    is_common as is_common,
    other_half as other_half,
)
from hodman_features.schematics.furnishings import (
    FRAMES as FRAMES,
    UNCOPIED as UNCOPIED,
    Contents as Contents,
    Figure as Figure,
    Furnishings as Furnishings,
    Ink as Ink,
    hung as hung,
    span as span,
    trimmed as trimmed,
)
from hodman_features.schematics.layout import read_palette as read_palette
from hodman_features.schematics.library import (
    PICTURE_SUFFIXES as PICTURE_SUFFIXES,
    Entry as Entry,
    Library as Library,
    game_folder as game_folder,
)
from hodman_features.schematics.limits import Limits, check_size as check_size
from hodman_features.schematics.materials import bill, cost, left_out_reason
from hodman_features.schematics.picture import draw, render as render, write_png as write_png
from hodman_features.schematics.reading import naming as naming, read_schematic
from hodman_features.schematics.report import Material as Material, Report as Report
from hodman_features.schematics.samples import cottage
from hodman_features.schematics.schematic import (
    OUTSIDE,
    Grid as Grid,
    Schematic,
    count_indices as count_indices,
    look_up as look_up,
)
from hodman_features.schematics.setting import (
    from_state_ids as from_state_ids,
    render_in_place as render_in_place,
    surroundings_of as surroundings_of,
)
from hodman_features.schematics.signs import read_inks as read_inks, read_sign as read_sign
from hodman_features.schematics.stacks import read_patterns as read_patterns
from hodman_features.schematics.transforms import transform, transform_state
from hodman_features.schematics.writing import write_litematic, write_whole as write_whole

# The other names above are for the built-in features, and may change.
__all__ = [
    "OUTSIDE",
    "Limits",
    "Schematic",
    "SchematicCache",
    "SchematicError",
    "adapt",
    "bill",
    "cost",
    "cottage",
    "draw",
    "left_out_reason",
    "read_schematic",
    "transform",
    "transform_state",
    "write_litematic",
]
