import pytest

from hodman_features.builder.model.order import BuildOrder
from hodman_features.practice import Rules
from tests.support.survival_job import SurvivalJob


@pytest.mark.slow
def test_cells_that_a_trip_to_the_chests_took_out_of_view_are_not_given_up(monkeypatch):
    given_up, park = [], BuildOrder.park

    def note(order, world, position, why, **options):
        given_up.append(position)
        park(order, world, position, why, **options)

    monkeypatch.setattr(BuildOrder, "park", note)
    path = {(x, 0, z): "bricks" for x in range(76) for z in range(2)}
    job = SurvivalJob(path, rules=Rules(view_distance=2), stocked=False)
    chest = job.origin.offset(-3, 0, -6)
    job.world.set_block(chest, "chest")
    job.world.stock(chest, {"bricks": 12})
    job.give({"bricks": len(path) - 12})
    job.wait(1)
    job.ask(f"chest add {chest}")
    assert job.build().startswith("Done")
    assert given_up == []
