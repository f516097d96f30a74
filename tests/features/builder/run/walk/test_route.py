from hodman_features.builder.run.walk.route import Move, Route, Step
from hodman_protocol.geometry import Vec3


def route(*steps):
    return Route(tuple(Step(move, Vec3(x + 0.5, y, 0.5)) for move, x, y in steps))


def test_a_route_back_under_its_own_bridge_needs_the_head_room():
    out = (Move.WALK, 0, 4), (Move.BRIDGE, 1, 4)
    assert route(*out, (Move.WALK, 2, 1.5), (Move.WALK, 1, 0)).blocks_itself
    assert not route(*out, (Move.WALK, 2, 1), (Move.WALK, 1, 0)).blocks_itself


def test_pillars_and_bridges_are_not_in_their_own_way():
    up = (Move.WALK, 0, 0), (Move.PILLAR, 0, 1), (Move.PILLAR, 0, 2)
    assert not route(*up, (Move.BRIDGE, 1, 2), (Move.BRIDGE, 2, 2), (Move.PILLAR, 2, 3)).blocks_itself
    assert not route(*up, (Move.DIG_DOWN, 0, 1), (Move.WALK, 1, 0)).blocks_itself


def test_only_a_drop_after_the_first_new_block_cuts_the_way_back_to_it():
    pillar = (Move.WALK, 1, 0), (Move.PILLAR, 1, 1), (Move.PILLAR, 1, 2)
    assert route((Move.WALK, 0, 3), *pillar, (Move.WALK, 2, 3), (Move.WALK, 3, 2)).can_be_retraced
    assert not route(*pillar, (Move.WALK, 2, 3), (Move.WALK, 3, 1)).can_be_retraced
