import pytest

from hodman import Feature, LeaseLost, NeedItems, Priority, reflex
from hodman.body.status import BodyTaken, Status
from hodman.testing import Playground


class Twitchy(Feature):
    def start(self):
        self.wanted, self.began = set(), []

    @reflex(urgency=10, when=lambda self: "itch" in self.wanted)
    async def scratch(self, body):
        await self._do("itch", body)

    @reflex(urgency=70, when=lambda self: "fire" in self.wanted)
    async def put_out(self, body):
        await self._do("fire", body)

    @reflex(urgency=99, when=lambda self: "fault" in self.wanted)
    async def fail(self, body):
        self.began.append("fault")
        raise ValueError("a bug")

    async def _do(self, what, body):
        self.began.append(what)
        with body.step(f"seeing to the {what}"):
            await self.bot.sleep(2)
        self.wanted.remove(what)


@pytest.fixture
def game():
    return Playground(Twitchy)


def test_the_more_urgent_reflex_interrupts_and_the_lesser_starts_again(game):
    twitchy = game.bot.feature(Twitchy)
    twitchy.wanted.add("itch")
    game.wait(1)
    twitchy.wanted.add("fire")
    game.wait(0.1)
    assert game.bot.lease.doing == "seeing to the fire"

    game.until(lambda: not twitchy.wanted)
    assert twitchy.began == ["itch", "fire", "itch"]


def test_a_failing_reflex_is_logged_and_leaves_the_body_to_the_rest(game, logged_errors):
    twitchy = game.bot.feature(Twitchy)
    twitchy.wanted |= {"itch", "fault"}
    game.wait(3)

    assert (twitchy.began, twitchy.wanted) == (["fault", "itch"], {"fault"})
    assert "The feature twitchy failed: ValueError: a bug" in logged_errors.take()[0]


def test_a_performed_task_says_why_it_waits_and_starts_again_after_a_reflex(game):
    status, starts = Status(), []

    async def glaze(body):
        starts.append(game.bot.runtime.tick)
        with body.step("glazing", total=9) as step, body.step("getting glass"):
            step.done += 4
            with body.waiting(NeedItems({"glass": 5})):
                await game.bot.sleep(2)
        return "glazed"

    fiber = game.bot.spawn(game.bot.perform(glaze, status=status))
    game.wait(1)
    assert str(status) == "glazing (4/9), getting glass, waiting for 5 glass"

    game.bot.feature(Twitchy).wanted.add("itch")
    game.wait(1)
    assert (status.steps, status.wait) == ([], BodyTaken("I had to look after myself"))

    game.until(lambda: fiber.done)
    assert (fiber.result, len(starts), str(status)) == ("glazed", 2, "")


def test_a_command_that_another_replaces_does_not_come_back(game):
    bot = game.bot
    first = bot.spawn(bot.perform(lambda _: bot.sleep(5), Priority.COMMAND))
    game.run(bot.perform(lambda _: bot.sleep(1), Priority.COMMAND))

    assert isinstance(first.error, LeaseLost)
