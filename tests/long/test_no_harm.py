from tests.support.hazard_scenes import check_seeds


def test_jobs_among_hazards_harm_nothing_and_get_built():
    check_seeds(range(1000))


def test_what_lay_on_a_block_is_not_taken_for_its_drop_just_after_a_restart():
    check_seeds([3303])
