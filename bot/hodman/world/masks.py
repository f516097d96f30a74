"""From a [y, z, x] array back to positions."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.geometry import BlockPos


def cells_where(mask: NDArray[np.bool_], low: BlockPos, limit: int | None = None) -> Iterator[BlockPos]:
    """The true cells of a mask whose corner is at `low`, from the bottom up."""
    y, z, x = np.unravel_index(np.flatnonzero(mask)[:limit], mask.shape)
    return map(BlockPos, (x + low.x).tolist(), (y + low.y).tolist(), (z + low.z).tolist())
