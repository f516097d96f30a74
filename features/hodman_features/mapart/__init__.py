"""Map art: a picture as blocks, and blocks as the map that the game would draw of them."""

from hodman_features.mapart.converting import MapArt, convert
from hodman_features.mapart.from_stock import Shortfall, convert_from_stock
from hodman_features.mapart.options import MAP_SIDE, MapOptions, parse_maps
from hodman_features.mapart.pictures import PictureError, read_picture
from hodman_features.mapart.shading import Pixels, Surface, image_of, map_of, rgba, shaded, surface_of

__all__ = [
    "MAP_SIDE",
    "MapArt",
    "MapOptions",
    "PictureError",
    "Pixels",
    "Shortfall",
    "Surface",
    "convert",
    "convert_from_stock",
    "image_of",
    "map_of",
    "parse_maps",
    "read_picture",
    "rgba",
    "shaded",
    "surface_of",
]
