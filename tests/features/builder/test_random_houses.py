import pytest

from tests.support.random_houses import Trial


@pytest.mark.slow
@pytest.mark.parametrize("seed", [17, 21, 53, 64, 67, 79])
def test_a_house_on_real_ground_is_built_with_nothing_lost_or_left(seed):
    assert Trial(seed).faults() == []
