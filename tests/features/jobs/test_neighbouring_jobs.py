"""Jobs side by side on one plot, agreed to before any of them has run."""

from hodman import BlockPos, Box
from tests.support.survival_job import SurvivalJob
from tests.support.talk import Talk
from tests.support.trees import plant_oak


def test_a_post_where_a_tree_stood_is_not_the_tree_that_the_next_job_agreed_to_fell():
    root = BlockPos(12, 64, 12)
    post = {(0, y, 0): "oak_log" if y < 3 else "oak_planks" for y in range(7)}
    talk = Talk({"post": post | {(0, 0, 0): "stone"}, "step": {(0, 0, 0): "bricks"}})
    plant_oak(talk.world, root)
    talk.wait(1)
    talk.tell("set obstacles clear", "load post", f"at {root}", "build", "yes", "stop")
    question = talk.tell("load step", f"at {root.offset(0, -1, 0)}", "queue")
    talk.tell("yes", "resume 1")

    talk.until(lambda: sum(line.startswith(("Done", "Fin")) for line in talk.owner.whispers) == 2, 120)

    assert "1 tree" in question and talk.owner.whispers[-1].startswith("Done")
    standing = [talk.world.block_at(root.offset(0, y, 0)).name for y in range(-1, 7)]
    assert standing == ["bricks", "stone", *["oak_log"] * 2, *["oak_planks"] * 4]


def test_a_cellar_is_built_from_the_rim_of_a_pit_too_deep_to_jump_into():
    pit = Box.sized(BlockPos(0, 0, 0), (10, 5, 10))
    cellar = {cell: "bricks" for cell in pit if cell.y == 0 or {cell.x, cell.z} & {0, 9}}
    origin = BlockPos(10, 59, 10)
    job = SurvivalJob(cellar, origin=origin)
    job.world.fill(Box.sized(origin, pit.size), "air")
    job.wait(1)

    assert job.build().startswith("Done")
    first = [entry.position.y for entry in job.log.placements if entry.block.name == "bricks"][:12]
    assert job.unlike() == {} and max(first) <= origin.y + 2
