from typing import Literal

import pytest

from hodman import BlockPos, BlockState, Caller, CommandError, Face, Feature, Text, Vec3, command
from hodman.testing import Playground
from hodman_features.admin import Admin


class Echo(Feature):
    @command
    def mix(self, count: int, scale: float = 1.0, on: bool = False) -> str:
        """Repeat some numbers.

        This part is for programmers.
        """
        return repr((count, scale, on))

    @command
    def put(self, at: BlockPos, block: BlockState, side: Face | None = None) -> str:
        return f"{at} {block} {side and side.label}"

    @command(aliases=("jot",))
    def note_add(self, kind: Literal["short", "long"], text: Text) -> str:
        return f"{kind}: {text}"

    @command
    def total(self, *numbers: int) -> int:
        return sum(numbers)

    @command
    async def count(self, caller: Caller, lines: int) -> list[str]:
        await self.bot.sleep(1)
        return [f"line {number}" for number in range(1, lines + 1)]

    @command
    def aim(self, caller: Caller) -> str:
        return str(caller.looking_at)

    @command(aliases=("TTYL",))
    def talk_to_you_later(self) -> str:
        return "Bye."

    @command
    def refuse(self) -> None:
        raise CommandError("Not today.")

    @command
    def crash(self) -> None:
        raise KeyError("a secret")


@pytest.fixture(scope="module")
def game():
    game = Playground(Admin, Echo)
    game.move_owner(Vec3(-2.5, 64, 7.5))
    game.wait(2)
    return game


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("mix 3", "(3, 1.0, False)"),
        ("  MIX   -3  .5  ON ", "(-3, 0.5, True)"),
        ("!mix 1", "(1, 1.0, False)"),
        ("put 1 -2 3 minecraft:Stone", "1 -2 3 stone None"),
        ("put ~ ~-1 ~2 oak_log[axis=x] UP", "-3 63 9 oak_log[axis=x] up"),
        ("put -0.5, 64.0, 2.9 dirt", "-1 64 2 dirt None"),
        ("Note Add LONG Keep The Case", "long: Keep The Case"),
        ("jot short hi", "short: hi"),
        ("talk to you later", "Bye."),
        ("ttyl", "Bye."),
        ("total 1 2 3", "6"),
        ("refuse", "Not today."),
        ("help mix", "mix <count> [scale] [on|off]: Repeat some numbers."),
        ("mix", "Something is missing. Say: mix <count> [scale] [on|off]"),
        ("mix three", '"three" is not a whole number. Say: mix <count> [scale] [on|off]'),
        ("mix 1 nan", '"nan" is not a number. Say: mix <count> [scale] [on|off]'),
        ("refuse now", 'I did not expect "now". Say: refuse'),
        ("put 1 2 3 ston", 'There is no block "ston". Did you mean stone?'),
        ("put 1 2 3 stone[axis=x]", 'stone cannot have "axis=x".'),
        ("put 99999999999 2 3 stone", "99999999999 is outside the world."),
        ("note", "Say: note add short|long <text>"),
        ("refuze", 'I don\'t know "refuze". Did you mean refuse?'),
    ],
)
def test_words_become_the_hinted_types_or_a_useful_complaint(game, line, reply):
    assert game.ask(line) == reply


def test_a_long_reply_is_paged(game):
    assert game.ask("count 9") == "line 1\nline 2\nline 3\nline 4 (5 more: say more)"
    assert game.ask("more").endswith("line 8 (1 more: say more)")
    assert game.ask("more") == "line 9"
    assert game.ask("more") == "That was all."


def test_the_terminal_gets_the_same_commands_unpaged(game):
    shown = []
    game.bot.chat.to_terminal = shown.append

    game.bot.chat.type_in("count 9")
    game.bot.chat.type_in("put ~ ~ ~ stone")
    game.wait(2)

    assert shown == ["0 64 0 stone None", *(f"line {number}" for number in range(1, 10))]


def test_public_chat_needs_the_prefix(game):
    before = len(game.heard)
    game.say("total 1 1")
    game.say("!total 2 2")
    game.wait(3)

    assert game.heard[before:] == ["4"]


def test_a_crash_is_contained_and_its_details_stay_in_the_terminal(game, logged_errors):
    reply = game.ask("crash")

    assert "echo" in reply and "secret" not in reply
    assert "secret" in logged_errors.take()[0]
    assert game.ask("total 1") == "1"


def test_a_signature_that_chat_cannot_fill_is_refused_on_load(logged_errors):
    class Odd(Feature):
        @command
        def weigh(self, things: dict) -> None:
            pass

    game = Playground(Odd, Echo)

    assert "odd was not loaded" in logged_errors.take()[0]
    assert game.ask("total 2") == "2"
