from random import Random

import numpy as np
import pytest

from hodman_features.builder.model.options import Obstacles
from hodman_features.builder.plan.cuboids import merge
from hodman_features.builder.run.undo import plan_undo
from hodman_features.practice import Rules
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import SignText
from tests.support.works import ORIGIN, Works, shell, solid

OPERATOR = Rules(ops=("Hodman",), command_length=256)


def commands(works, word):
    return [entry for entry in works.log.of("command") if entry.reason.lstrip("/").startswith(word)]


@pytest.mark.parametrize("version", ["1.20.1", "1.21.4", "1.21.11"])
def test_commands_build_what_hands_cannot(version):
    scene = shell((9, 6, 9)) | {
        (1, 1, 1): "oak_door[half=lower]",
        (1, 2, 1): "oak_door[half=upper]",
        (4, 4, 4): "lantern[hanging=true]",
        (1, 2, 4): "wall_torch[facing=east]",
        (6, 1, 6): "end_gateway",
        (3, 1, 6): "command_block",
        (2, 1, 2): "oak_sign",
    }
    text = SignText(('a "b" \\ c', '{"selector":"@a"}', "", "é"))
    works = Works(scene, signs={BlockPos(2, 1, 2): text}, rules=OPERATOR, version=version)
    report = works.run(works.job().override())
    assert (report.state, works.reasons(report)) == ("done", {(3, 1, 6): "restricted"})
    assert works.unlike() == {(3, 1, 6)}
    assert works.world.sign_text(ORIGIN.offset(2, 1, 2)) == text
    assert 0 < len(commands(works, "fill")) <= 8
    assert commands(works, "forceload add") and works.server.forced_chunks == set()


def test_obstacle_modes_apply_and_it_can_be_undone():
    works = Works(solid((4, 1, 1)), there={(0, 0, 0): "dirt", (1, 0, 0): "chest"}, rules=OPERATOR)
    works.run(works.job().override())
    assert works.changed() == {(2, 0, 0), (3, 0, 0)}
    report = works.run(works.job(obstacles=Obstacles.CLEAR).override())
    assert (works.reasons(report), report.broken) == ({(1, 0, 0): "protected"}, 1)
    works.run(works.run(plan_undo(works.bot, works.ledger)).build().run())
    assert works.changed() == set()


def test_a_lower_fill_limit_and_chunks_out_of_view_are_coped_with():
    works = Works(solid((100, 2, 4)), rules=Rules(ops=("Hodman",), fill_limit=600, view_distance=2))
    assert works.run(works.job().override()).state == "done"
    assert works.unlike() == set()


def test_a_cancel_releases_its_own_chunks_and_no_others():
    works = Works(solid((40, 1, 1)), rules=OPERATOR)
    works.bot.chat.command("forceload add 16 0")
    works.wait(1)
    task = works.bot.spawn(works.job().override())
    works.until(lambda: len(works.server.forced_chunks) > 1)
    task.cancel()
    works.wait(1)
    assert works.server.forced_chunks == {(1, 0)}


def test_chunks_left_by_a_lost_connection_are_released_on_return():
    works = Works(solid((40, 1, 1)), rules=OPERATOR)
    task = works.bot.spawn(works.job().override())
    works.until(lambda: works.server.forced_chunks)
    works.network.cut()
    works.until(lambda: task.done)
    assert (task.result.state, works.server.forced_chunks) == ("done", set())


def test_without_the_permission_it_says_so():
    works = Works(solid((2, 1, 1)))
    with pytest.raises(HodmanError, match="operator"):
        works.run(works.job().override())


@pytest.mark.parametrize("seed", range(30))
def test_merged_boxes_cover_each_cell_once_within_the_limit(seed):
    random = Random(seed)
    labels = np.full((5, 6, 7), -1, np.int32)
    for _ in range(random.randint(1, 8)):
        labels[tuple(slice(random.randrange(n), random.randrange(n) + 4) for n in labels.shape)] = (
            random.randint(-1, 2)
        )
    limit = random.choice((1, 3, 20, 1000))
    painted = np.full(labels.shape, -1)
    for box, label in filter(None, merge(labels, BlockPos(0, 0, 0), limit)):
        assert box.volume <= limit
        for x, y, z in box:
            assert painted[y, z, x] == -1
            painted[y, z, x] = label
    assert (painted == labels).all()


def test_without_command_feedback_other_peoples_chunks_stay_forced():
    works = Works(solid((20, 1, 1)), rules=Rules(ops=("Hodman",), command_feedback=False))
    works.bot.chat.command("forceload add 16 0")
    works.wait(1)
    assert works.run(works.job().override()).state == "done"
    assert works.server.forced_chunks == {(1, 0)}
