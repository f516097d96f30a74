import pytest

from hodman_features.cli.demo_audit import Audit
from hodman_protocol.geometry import BlockPos, Box
from tests.support.stage import Stage


@pytest.mark.parametrize(("reason", "is_blamed"), [("taken by an enderman", False), ("unsupported", True)])
def test_gravel_that_falls_where_an_enderman_took_a_block_is_not_the_bots_doing(reason, is_blamed):
    stage, shelf = Stage(), BlockPos(5, 68, 5)
    stage.world.fill(Box(shelf, shelf.offset(0, 1, 0)), "gravel")
    audit = Audit(stage.server)

    stage.server.log.add("pop", position=shelf, block=stage.world.block_at(shelf), reason=reason)
    stage.server.update_block(shelf, "air")
    stage.wait(2)

    assert stage.world.block_at(shelf._replace(y=64)).name == "gravel"
    assert (shelf._replace(y=64) in audit.harm(lambda _: False).changed_outside) == is_blamed
