import pytest

from hodman_protocol.messages import CommandNode, CommandTree
from tests.support.talk import Talk

MODES = ("destroy", "keep", "replace")


@pytest.mark.parametrize(
    ("version", "modes", "has_strict"),
    [("26.2", MODES, False), ("1.21.4", (*MODES, "strict"), True), ("26.2", (), True), ("1.21.4", (), False)],
)
def test_the_tree_tells_of_strict_whatever_version_is_spoken(version, modes, has_strict):
    talk = Talk(version=version)
    nodes = (
        CommandNode(None, children=(1,)),
        CommandNode("setblock", children=(2,)),
        CommandNode("pos", "block_pos", (3,)),
        CommandNode("block", "block_state", tuple(range(4, 4 + len(modes))), executable=True),
        *(CommandNode(mode, executable=True) for mode in modes),
    )

    talk.server.players["Hodman"].send(CommandTree(nodes))
    talk.wait(0.5)

    assert talk.bot.chat.has_strict_placement == has_strict
