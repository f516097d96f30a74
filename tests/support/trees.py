"""Trees as the game grows them."""

import math

from hodman_protocol.geometry import FACES, BlockPos, Box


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


def _crown(centre, radius):
    """One layer, without its corners."""
    square = Box(centre.offset(-radius, 0, -radius), centre.offset(radius, 0, radius))
    return {cell for cell in square if math.dist(cell, centre) <= radius + 0.5}


def _ball(centre, radii):
    return set().union(*(_crown(centre.offset(0, up, 0), radius) for up, radius in enumerate(radii)))


def _line(start, end):
    steps = max(abs(to - at) for at, to in zip(start, end, strict=True))
    shares = (number / steps for number in range(steps + 1))
    return {
        BlockPos(*(round(at + (to - at) * share) for at, to in zip(start, end, strict=True)))
        for share in shares
    }


def _trunk(root, height, thickness=1):
    return set(Box(root, root.offset(thickness - 1, height - 1, thickness - 1)))


def _large_oak(root):
    ends = [root.offset(*end) for end in ((0, 10, 0), (4, 7, 1), (-3, 8, -3), (-1, 6, 4))]
    logs = _trunk(root, 9).union(*(_line(root._replace(y=end.y - 3), end) for end in ends))
    return "oak", logs, set().union(*(_ball(end, (1, 2, 2, 2, 1)) for end in ends))


def _acacia(root):
    high, low = root.offset(3, 7, 0), root.offset(0, 5, -3)
    logs = _trunk(root, 5) | _line(root.offset(0, 4, 0), high) | _line(root.offset(0, 2, 0), low)
    return "acacia", logs, _ball(high, (3, 1)) | _ball(low, (2, 1))


def _spruce(root):
    """Its lowest leaves leave no room to walk under them."""
    return "spruce", _trunk(root, 9), _ball(root.offset(0, 1, 0), (3, 2, 1, 2, 1, 2, 1, 0, 1, 0))


def _dark_oak(root):
    stubs = _trunk(root.offset(-1, 4, 0), 3) | _trunk(root.offset(1, 3, 2), 4)
    logs = _trunk(root, 6, 2) | _trunk(root.offset(1, 6, 0), 2, 2) | stubs
    return (
        "dark_oak",
        logs,
        set().union(*(_ball(top, (2, 3, 2)) for top in _trunk(root.offset(1, 6, 0), 1, 2))),
    )


def _giant_spruce(root):
    tiers = (4, 3, 4, 3, 3, 2, 3, 2, 2, 1, 1, 0)
    crown = set().union(*(_ball(each, tiers) for each in _trunk(root.offset(0, 7, 0), 1, 2)))
    return "spruce", _trunk(root, 18, 2), crown


def _giant_jungle(root):
    ends = [root.offset(5, 12, 2), root.offset(-3, 15, -2)]
    logs = _trunk(root, 20, 2).union(*(_line(root._replace(y=end.y - 2), end) for end in ends))
    top = set().union(*(_ball(each, (4, 3, 2)) for each in _trunk(root.offset(0, 18, 0), 1, 2)))
    return "jungle", logs, top.union(*(_ball(end, (3, 2)) for end in ends))


def _cherry(root):
    ends = [root.offset(4, 7, 0), root.offset(-4, 6, 0)]
    arms = (
        _line(root.offset(0, 3, 0), end._replace(y=root.y + 4))
        | _trunk(end._replace(y=root.y + 4), end.y - root.y - 3)
        for end in ends
    )
    return (
        "cherry",
        _trunk(root, 4).union(*arms),
        set().union(*(_ball(end.offset(0, -1, 0), (3, 3, 3, 2, 1)) for end in ends)),
    )


BIG_TREES = {
    shape.__name__[1:]: shape
    for shape in (_large_oak, _acacia, _spruce, _dark_oak, _giant_spruce, _giant_jungle, _cherry)
}


def plant_big_tree(world, root, shape):
    """Gives its wood and the cells of its logs."""
    wood, logs, leaves = BIG_TREES[shape](root)
    edge, leaves = logs, leaves - logs
    for cell in logs:
        world.set_block(cell, f"{wood}_log")
    for distance in range(1, 7):
        edge = {cell.step(face) for cell in edge for face in FACES} & leaves
        leaves -= edge
        for cell in edge:
            world.set_block(cell, f"{wood}_leaves[distance={distance},persistent=false]")
    return wood, logs
