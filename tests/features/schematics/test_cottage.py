import pytest

from hodman_features.schematics import cottage, left_out_reason
from hodman_protocol.geometry import FACES, Face
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import SUPPORTED

BLOCKS = dict(cottage().blocks())


@pytest.mark.parametrize("version", SUPPORTED, ids=str)
def test_every_state_is_complete_and_buildable(version):
    registry = registry_for(version)
    for state in cottage().counts:
        assert (registry.complete(state), left_out_reason(state, registry)) == (state, None)


def test_it_shows_each_kind_of_placement():
    assert len(BLOCKS) >= 300
    for ending in ("_stairs", "_slab", "_log", "_door", "_pane", "lantern", "poppy"):
        assert any(state.name.endswith(ending) for state in BLOCKS.values())


def test_every_block_is_joined_to_the_ground():
    reached = frontier = {at for at in BLOCKS if at.y == 0}
    while frontier := {at.step(face) for at in frontier for face in FACES} & BLOCKS.keys() - reached:
        reached = reached | frontier

    assert reached == BLOCKS.keys()


def test_what_needs_support_has_it_and_connections_are_the_games():
    registry = registry_for(SUPPORTED[0])

    def holds(at, face, support="full"):
        beside = BLOCKS.get(at.step(face))
        return beside is not None and registry.is_sturdy(registry.state_id(beside), face.opposite, support)

    for at, state in BLOCKS.items():
        if state.name in registry.block_tag("small_flowers"):
            assert at.y == 0
        elif state.name == "lantern":
            assert holds(at, Face.UP if state["hanging"] == "true" else Face.DOWN, "centre")
        elif state.get("half") == "lower":
            assert holds(at, Face.DOWN)
            assert BLOCKS[at.step(Face.UP)] == state.with_properties(half="upper")
        elif state.name.endswith(("_pane", "_fence")):
            for face in FACES[2:]:
                joined = holds(at, face) or BLOCKS.get(at.step(face)) == state
                assert state[face.label] == str(joined).lower()
