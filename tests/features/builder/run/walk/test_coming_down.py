"""A tall build is left in one descent, with nothing on it to climb back for."""

from itertools import pairwise

from hodman import ItemStack
from hodman_protocol.geometry import BlockPos, Box
from tests.support.survival_job import ORIGIN, SurvivalJob

HEIGHT = 20


def pagoda():
    """A post with an eave all round at every fifth layer."""
    post = {(2, y, 2): "stone_bricks" for y in range(HEIGHT)}
    eave = Box.sized(BlockPos(0, 0, 0), (5, 1, 5))
    return post | {(x, y, z): "stone_bricks" for x, _, z in eave for y in range(0, HEIGHT, 5)}


def climbs_after_the_last_block(job):
    """In blocks, summed over every rise."""
    job.until(lambda: not job.unlike(), 400)
    heights = []
    job.until(lambda: heights.append(job.player.position.y) or job.owner.whispers[-1].startswith("Done"), 400)
    return sum(max(0, int(after) - int(before)) for before, after in pairwise(heights))


def test_a_drop_on_a_lower_eave_is_fetched_on_the_way_down():
    job = SurvivalJob(pagoda())
    job.ask("build")
    job.until(lambda: job.player.position.y > ORIGIN.y + 15, 400)
    lying = job.server.drop_item(ItemStack("dirt"), ORIGIN.offset(0, 11, 0))
    job.until(lambda: lying.entity_id in job.bot.world.entities)
    job.bot.context.drops.adopt(job.bot.world.entities[lying.entity_id])

    assert climbs_after_the_last_block(job) < 10

    job.assert_exact()
    assert job.player.items()["dirt"] == 65
