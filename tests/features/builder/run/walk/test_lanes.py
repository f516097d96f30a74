from statistics import mean

import pytest

from hodman_features.cli.demo_chests import link_chests
from tests.support.survival_job import ORIGIN, SurvivalJob

COLOURS = (
    "white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown green red black"
)


@pytest.mark.slow
def test_a_floor_of_two_loads_is_laid_away_from_the_chests_and_back():
    # Three kinds to a column, so ten columns are the most that 32 slots hold.
    floor = {
        (x, 0, z): f"{colour}_{('wool', 'concrete', 'terracotta')[z % 3]}"
        for x, colour in enumerate(COLOURS.split())
        for z in range(21)
    }
    job = SurvivalJob(floor, stocked=False)
    chests, bill = [ORIGIN.offset(x, 0, -4) for x in (2, 4)], list(job.bill.items())
    for number, chest in enumerate(chests):
        job.world.set_block(chest, "chest")
        job.world.stock(chest, dict(bill[number::2]))
    job.wait(0.5)
    link_chests(job.bot, chests)
    job.remember()

    job.ask("build")
    job.until(lambda: len(job.log.placements) > 6 * 21, 60)
    job.tell("pause", "resume")
    assert job.finish().startswith("Done")

    job.assert_exact()
    cells = [(entry.position.x - ORIGIN.x, entry.position.z - ORIGIN.z) for entry in job.log.placements]
    out, back = cells[: 5 * 21], cells[5 * 21 : 10 * 21]
    assert {x for x, _ in out} == set(range(5))
    assert {x for x, _ in back} == set(range(5, 10))
    assert mean(z for _, z in out[-20:]) > 14
    assert mean(z for _, z in back[-20:]) < 7
