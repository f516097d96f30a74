from random import Random

import numpy as np
import pytest

from hodman_protocol.text import MAX_LENGTH, plain_text, translation_key


@pytest.mark.parametrize(
    ("component", "text"),
    [
        ("hello", "hello"),
        (None, ""),
        ({"text": "a", "extra": ["b", {"text": "c", "extra": [{"": "d"}]}]}, "abcd"),
        (["a", {"text": "b", "color": "red"}, 3], "ab3"),
        ({"translate": "chat.type.text", "with": [{"text": "Owner"}, "100%s"]}, "<Owner> 100%s"),
        (
            {"translate": "commands.fill.success", "with": np.array([12], ">i4")},
            "Successfully filled 12 block(s)",
        ),
        ({"translate": "multiplayer.disconnect.not_whitelisted"}, "You are not white-listed on this server!"),
        ({"translate": "%2$s, %1$s: 5%% %3$s%0$s", "with": ["a", "b"]}, "b, a: 5% "),
        ({"translate": "plugin.kick", "fallback": "Bye %s", "with": ["Guest"]}, "Bye Guest"),
        ({"translate": "plugin.kick", "with": ["too fast"]}, "plugin.kick too fast"),
        ({"keybind": "key.jump"}, "key.jump"),
        ("§cred§r\nline\x1b[2J\ud800", "red\nline[2J"),
    ],
)
def test_components_read_as_a_player_sees_them(component, text):
    assert plain_text(component) == text


def test_deep_or_self_multiplying_components_are_bounded():
    deep, multiplying, empty = "x", "x", ""
    for _ in range(5000):
        deep = {"extra": [deep]}
    for _ in range(100):
        multiplying = {"translate": "%1$s" * 50, "with": [multiplying]}
        empty = {"translate": "%1$s" * 50, "with": [empty]}
    assert plain_text(deep) == "x"
    assert 0 < len(plain_text(multiplying)) <= MAX_LENGTH
    assert plain_text(empty) == ""


def test_any_value_is_accepted():
    random = Random(1)

    def value(depth):
        keys = ("text", "extra", "translate", "with", "fallback", "")
        leaves = [None, 1.5, "%s %9$d", "", np.array([1, 2]), []]
        if depth == 0 or random.random() < 0.3:
            return random.choice(leaves)
        children = [value(depth - 1) for _ in range(3)]
        return random.choice([children, dict(zip(random.sample(keys, 3), children, strict=True))])

    for _ in range(1000):
        component = value(3)
        assert isinstance(plain_text(component), str)
        assert isinstance(translation_key(component), str | None)


def test_the_key_is_found_inside_empty_wrappers_only():
    kick = {"translate": "multiplayer.disconnect.banned"}
    assert translation_key(kick) == translation_key({"text": "", "extra": [kick]}) == kick["translate"]
    assert translation_key({"text": "He said ", "extra": [kick]}) is None
    assert translation_key("multiplayer.disconnect.banned") is None
