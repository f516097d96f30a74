"""Multiblocks: defining them, finding them, and hearing when they form and break."""

from hodman_features.multiblock.defining import DefinitionBuilder
from hodman_features.multiblock.definition import Definition
from hodman_features.multiblock.events import (
    Controller,
    MultiblockBroken,
    MultiblockChanged,
    MultiblockFormed,
)
from hodman_features.multiblock.feature import Multiblocks
from hodman_features.multiblock.manager import Instance, Manager
from hodman_features.multiblock.matches import Lack, Match
from hodman_features.multiblock.orientation import Orientation
from hodman_features.multiblock.pieces import DefinitionError, Piece, piece
from hodman_features.multiblock.reading import read_definition

__all__ = [
    "Controller",
    "Definition",
    "DefinitionBuilder",
    "DefinitionError",
    "Instance",
    "Lack",
    "Manager",
    "Match",
    "MultiblockBroken",
    "MultiblockChanged",
    "MultiblockFormed",
    "Multiblocks",
    "Orientation",
    "Piece",
    "piece",
    "read_definition",
]
