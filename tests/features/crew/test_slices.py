from hodman.tasks.ledger import Ledger
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.model.site import Part, Site
from hodman_features.builder.run.build import Build
from hodman_features.practice import Rules
from hodman_features.schematics import adapt
from tests.support.crews import ORIGIN, Judged, sheds
from tests.support.stage import Stage
from tests.support.talk import schematic_of


class Strangers(Stage, Judged):
    """Bots that share nothing but the server."""

    blocks = sheds(15, 7, 4)


def test_slices_built_side_by_side_make_the_whole():
    stage = Strangers(rules=Rules(view_distance=3))
    schematic = adapt(schematic_of(stage.blocks), stage.world.registry)
    bots = [stage.join(name) for name in ("Hodman", "Hodman2", "Hodman3")]
    stage.before, tasks = stage.world.snapshot(), []
    for number, bot in enumerate(bots, 1):
        site = Site(schematic, ORIGIN, part=Part(number, len(bots)))
        tasks.append(bot.spawn(Build(bot, site, BuildOptions(), Ledger(stage.database, bot.me.name)).run()))

    stage.until(lambda: all(task.done for task in tasks))

    assert stage.unlike() == stage.strays() == {}
    assert [task.result.state for task in tasks] == ["done"] * 3
    assert sum(task.result.placed for task in tasks) == len(stage.blocks)
