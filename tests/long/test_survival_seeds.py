import pytest

from tests.support.ordeal import survive_a_small_job


@pytest.mark.parametrize("seed", range(100, 140))
def test_items_are_conserved_and_the_run_ends(seed):
    survive_a_small_job(seed, height=2 + seed % 2 * 4)
