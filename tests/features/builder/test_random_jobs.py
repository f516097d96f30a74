import pytest

from tests.support.random_jobs import check_random_job


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_every_run_ends_with_a_true_report_and_nothing_changed_outside(seed):
    check_random_job(seed)
