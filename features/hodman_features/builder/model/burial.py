"""Cells with no open face, where a server's anti-xray may show one block in place of another."""

import numpy as np
from numpy.typing import NDArray

from hodman_features.builder.model.sifting import Mask, beside
from hodman_protocol.registry import Registry, Trait


def buried(registry: Registry, around: NDArray[np.uint16]) -> Mask:
    """`around` holds the state ids of a box grown by one. A neighbour that is out of view may well cover."""
    is_known = around < registry.state_count
    is_solid = registry.traits.take(around, mode="clip") & int(Trait.CONDUCTS_REDSTONE) > 0
    return ~beside(is_known & ~is_solid)
