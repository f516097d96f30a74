import pytest

from tests.support.ordeal import survive_a_small_job


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_items_are_conserved_and_the_run_ends_through_deaths_disconnects_and_full_pockets(seed):
    survive_a_small_job(seed, height=2)
