"""Twelve real sites, each for three game days on Normal. It takes about a quarter of an hour."""

from tests.support.three_days import ThreeDays

SEEDS = range(12)


def test_with_iron_and_a_bed_nothing_is_lost_and_the_work_is_hardly_slower():
    peace, iron = ([ThreeDays(seed, mode).live() for seed in SEEDS] for mode in ("peace", "iron"))

    assert [run.story for run in iron if run.deaths or run.items_lost or not run.is_done] == []
    assert sum(run.seconds for run in iron) <= 1.3 * sum(run.seconds for run in peace)


def test_with_no_gear_and_no_bed_it_mostly_survives_and_always_finishes():
    runs = [ThreeDays(seed, "bare").live() for seed in SEEDS]

    assert [run.story for run in runs if not run.is_done] == []
    assert sum(not run.deaths for run in runs) >= 9
