"""Seeded tests of jobs, from where the default run stops."""

import pytest

from tests.features.jobs import test_lasting, test_scenarios


@pytest.mark.parametrize("seed", range(6, 20))
def test_a_job_killed_at_any_moment(seed):
    test_lasting.test_a_job_killed_at_any_moment_finishes_with_no_correct_block_broken(seed)


@pytest.mark.parametrize("seed", range(3, 10))
def test_thirteen_fussy_blocks(seed):
    test_scenarios.test_thirteen_fussy_blocks_are_right_first_time_in_every_lagging_run(seed)
