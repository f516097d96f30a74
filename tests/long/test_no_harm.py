from tests.support.hazard_scenes import check_seeds


def test_jobs_among_hazards_harm_nothing_and_get_built():
    check_seeds(range(1000))
