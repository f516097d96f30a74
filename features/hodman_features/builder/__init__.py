"""Builds a schematic block by block, as a player would."""
