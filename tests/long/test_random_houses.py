import pytest

from tests.support.random_houses import Trial

OVER_ICE = 41
# It takes eight minutes to find each cell out of reach.
OVER_A_CHASM = pytest.param(46, marks=pytest.mark.xfail(run=False, reason="its foundation is 64 deep"))
SEEDS = [OVER_A_CHASM if seed == 46 else seed for seed in range(120) if seed != OVER_ICE]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_house_on_real_ground_is_built_with_nothing_lost_or_left(seed):
    assert Trial(seed).faults() == []


def test_a_lamp_that_would_melt_the_ice_under_its_house_is_left_and_named():
    (ending,) = Trial(OVER_ICE).faults()

    assert ending.startswith("Finished with 1 exception: 178/179 verified. Left: 1 unsafe (shroomlight")
    assert "it would spoil the ice" in ending
