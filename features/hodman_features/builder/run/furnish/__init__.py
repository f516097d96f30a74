"""Fills containers, puts up entities and gives the last touches."""
