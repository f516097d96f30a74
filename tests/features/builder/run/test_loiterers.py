"""Whoever stands in a cell that will be closed in."""

from itertools import product

import pytest

from hodman import Priority
from hodman.tasks.ledger import Ledger
from hodman_features.builder import BuildPhase, supply_for
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.site import Site
from hodman_features.builder.plan.overhangs import will_be_closed_in
from hodman_features.builder.run.build import Build
from hodman_features.builder.run.loiterers import Cornered
from tests.support.homestead import ORIGIN, Homestead
from tests.support.talk import schematic_of


def test_the_wait_for_somebody_who_paces_between_two_such_cells_ends():
    home, cells = Homestead(), [ORIGIN.offset(x, 0, 1) for x in (1, 2)]
    bot, block = home.bot, dict.fromkeys(product(range(4), range(2), range(3)), "stone")
    site = Site(schematic_of(block), ORIGIN)
    build = Build(bot, site, BuildOptions(), Ledger(bot.database, "job"), supply=supply_for(bot))
    pig = home.server.spawn_mob("pig", cells[0])

    async def let_out():
        async with build._working(Priority.JOB) as worker:
            cornered = Cornered(worker.place, worker.rest)
            for cell in cells:
                cornered.note(cell, Why(Reason.BLOCKED))
            return await cornered.let_out()

    home.wait(0.5)
    task = bot.spawn(let_out())
    for second in range(0, 200, 2):
        assert second > 90 or not task.done
        pig.move(cells[second // 2 % 2].floor_centre)
        home.wait(2)

    assert task.done and task.result


@pytest.mark.parametrize(("headroom", "is_closed_in"), [(1, True), (2, False)])
def test_a_gap_under_a_ceiling_is_no_way_out_of_a_wall(headroom, is_closed_in):
    home, blocks = Homestead(), dict.fromkeys(product(range(3), range(3), range(3)), "stone")
    site = Site(schematic_of(blocks | {(0, y, 1): "air" for y in range(headroom)}), ORIGIN)
    build = Build(home.bot, site, BuildOptions(), Ledger(home.bot.database, "job"))

    assert will_be_closed_in(build.state, home.bot.world, ORIGIN.offset(1, 0, 1)) == is_closed_in


def test_a_cell_that_an_animal_leaves_during_the_packing_up_is_filled():
    home = Homestead()
    bot, site = home.bot, Site(schematic_of(dict.fromkeys(product(range(3), [0], [0]), "stone")), ORIGIN)
    home.player.give("stone", 3)
    pig = home.server.spawn_mob("pig", ORIGIN)
    home.wait(0.5)
    build = Build(bot, site, BuildOptions(), Ledger(bot.database, "job"), supply=supply_for(bot))

    task = bot.spawn(build.run())
    while build.progress.phase is not BuildPhase.TIDYING:
        pig.move(ORIGIN.floor_centre)
        home.wait(0.05)
    pig.move(ORIGIN.offset(0, 0, 9).floor_centre)
    home.until(lambda: task.done, 30)

    assert task.result.summary() == "Done. 3/3 verified."
    assert home.world.block_at(ORIGIN).name == "stone"
