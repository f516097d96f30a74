import pytest

from hodman.paths.profiles import BAD_FLOOR, profiles_for
from hodman_protocol.registry import Trait, registry_for
from hodman_protocol.versions import SUPPORTED


@pytest.mark.parametrize("version", [SUPPORTED[0], SUPPORTED[-1]], ids=str)
def test_paths_keep_off_every_block_whose_shape_depends_on_where_it_stands(version):
    registry = registry_for(version)
    shifted = [each for each in range(registry.state_count) if registry.traits[each] & int(Trait.OFFSET)]
    solid = [each for each in shifted if registry.collision(each)]

    assert solid
    assert all(profiles_for(registry).of(each).flags & BAD_FLOOR for each in solid)
