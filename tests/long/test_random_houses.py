import pytest

from tests.support.random_houses import Trial

OVER_ICE = 41
KNOWN_FAULTS = {
    # It takes eight minutes to find each cell out of reach.
    46: pytest.mark.xfail(run=False, reason="its foundation hangs in a chasm 64 deep"),
    65: pytest.mark.xfail(strict=True, reason="the climb out of a hollow to the chests loses a dirt"),
    85: pytest.mark.xfail(strict=True, reason="a dirt lands on a snowy tree"),
    117: pytest.mark.xfail(strict=True, reason="spoil falls down a ravine, and the climb back loses dirt"),
}
SEEDS = [pytest.param(seed, marks=KNOWN_FAULTS.get(seed, ())) for seed in range(120) if seed != OVER_ICE]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_house_on_real_ground_is_built_with_nothing_lost_or_left(seed):
    assert Trial(seed).faults() == []


def test_a_lamp_that_would_melt_the_ice_under_its_house_is_left_and_named():
    (ending,) = Trial(OVER_ICE).faults()

    assert ending.startswith("Finished with 1 exception: 178/179 verified. Left: 1 unsafe (shroomlight")
    assert "it would spoil the ice" in ending
