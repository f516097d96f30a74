"""Trees as the game grows them."""

from hodman_protocol.geometry import Box


def plant_oak(world, root, height=5):
    """Two layers of leaves of radius 2 under two of radius 1, without their corners. Gives its cells."""
    top = root.offset(0, height - 1, 0)
    blocks = dict.fromkeys(Box(root, top), "oak_log")
    for dy, radius in ((-2, 2), (-1, 2), (0, 1), (1, 1)):
        for cell in Box(top.offset(-radius, dy, -radius), top.offset(radius, dy, radius)):
            dx, dz = abs(cell.x - root.x), abs(cell.z - root.z)
            if cell not in blocks and (dx, dz) != (radius, radius):
                blocks[cell] = f"oak_leaves[distance={dx + dz + max(dy, 0)},persistent=false]"
    for cell, block in blocks.items():
        world.set_block(cell, block)
    return set(blocks)
