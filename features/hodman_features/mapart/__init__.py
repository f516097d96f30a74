"""Map art: a picture as blocks, and blocks as their map. These names serve the built-in features."""

from hodman_features.mapart.converting import MapArt as MapArt, convert as convert
from hodman_features.mapart.from_stock import Shortfall as Shortfall, convert_from_stock as convert_from_stock
from hodman_features.mapart.options import (
    MAP_SIDE as MAP_SIDE,
    MapOptions as MapOptions,
    parse_maps as parse_maps,
)
from hodman_features.mapart.pictures import PictureError as PictureError, read_picture as read_picture
from hodman_features.mapart.shading import (
    Pixels as Pixels,
    Surface as Surface,
    image_of as image_of,
    map_of as map_of,
    rgba as rgba,
    shaded as shaded,
    surface_of as surface_of,
)
