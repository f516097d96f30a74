"""An item sorter of two slices. The chest on top feeds it, and what is not sorted ends in the high barrel."""

_SLICE = {
    (3, 1): "hopper[facing=east]",
    (2, 1): "hopper[facing=south]",
    (1, 1): "hopper[facing=north,enabled=false]",
    (1, 0): "barrel",
    (2, 2): "comparator[facing=north,powered=true]",
    (0, 2): "redstone_wall_torch[facing=north]",
    (0, 4): "repeater[facing=south]",
    **dict.fromkeys([(2, 3), (2, 4), (1, 5)], "redstone_wire[north=side,south=side]"),
    **dict.fromkeys([(1, 2), (1, 3), (1, 4), (0, 3), (0, 5)], "stone"),
}
SORTER = {(x, y, z): block for x in (1, 2) for (y, z), block in _SLICE.items()}
SORTER |= {(0, 3, 1): "hopper[facing=east]", (0, 4, 1): "chest", (3, 3, 1): "barrel"}
SORTER |= {(3, y, 1): "stone" for y in range(3)}
