"""Each chat command is said to a bot with all the built-in features, in an order that a player might use."""

from hodman import BlockPos
from hodman.feature import discover_features
from hodman_features.practice import Rules
from tests.support.homestead import row
from tests.support.talk import Talk

# A command, and a part of its reply. A star marks those that are for owners alone.
SCRIPT = """
help | build
list | pier
load PIER | 3x1x1
here map | Snapped
here | Box
at ~2 ~ ~2 | Box -1 64 -1
at 10 64 10 | Box 10 64 10
move 2 east | Box 12 64 10
anchor | Anchor at 4 64 0
anchor clear | cleared
rotate | rotation 90
rotate 270 | rotation 0
mirror x | mirrored
where | Litematica
show | every block
show outline | its box
show layer 1 | layer 1
show errors | 3 missing
hide | Hidden
skip minecraft:glass | Skipping glass
unskip glass | No longer
replace glass dirt | Replaced 1
layers 1 1 | Layers 1 to 1
* allow 12 64 10 | may act beyond
* chest add | Linked
* chest add 4 64 0 | Linked 1
* chest add near 9 | Linked 1
* chest list | 4 64 0
check | 3 to place
materials | stone 2
materials missing | Nothing is short
inv | nothing
* deposit | nothing to store
* chest remove | Unlinked 1
* set pace careful | careful
build | Building
stop | Stopped
resume | Carrying on
pause | Stopped
status | pier
cancel | cancel
* override | Building
verify | 3/3 verified
* save copy 12 64 10 14 64 10 | Saved copy
* find copy 20 | 1 match
* watch copy | Watching
* multiblocks | copy
* unwatch copy | No longer
* undo | Say: yes
no | Nothing was touched
* undo | Say: yes
yes | Undoing
come | With you
goto 3 64 8 | 3 64 8
follow | Following
stop | Stopped
effects | halo
effect halo | on Owner
effect halo Owner | on Owner
effect off halo | Took off
effect off | no such effect
* spectate | --proxy
* drive | --proxy
* trust add Steve | Steve
* trust remove Steve | Steve
* share on | Everyone may
* share off | only
* cmd list | players online
* pair 1 | No need
help undo | undo
more | That was all
"""


def test_every_command_answers_an_owner_and_the_starred_ones_nobody_else(home):
    talk = Talk({"pier": row("stone", "stone", "glass")}, rules=Rules(ops=("Hodman",), view_distance=2))
    talk.bot.stop()
    talk.features = discover_features(home / "features", ())
    talk.start_bot()
    guest = talk.server.add_visitor("Guest")
    talk.world.stock(BlockPos(4, 64, 0), {"stone": 5})
    talk.owner.look_at(BlockPos(4, 64, 0))
    talk.ask("trust add Guest")

    for line in SCRIPT.strip().splitlines():
        command, expected = line.removeprefix("* ").split(" | ")
        if line.startswith("*"):
            assert talk.ask(command, guest).startswith("Only an owner may"), command
        assert expected in talk.ask(command), command
        if command in ("override", "yes"):
            talk.ending()

    assert talk.ask("quit", guest).startswith("Only an owner may")
    talk.owner.whisper("Hodman", "quit")
    talk.until(lambda: talk.bot.is_stopped, 10)
    assert not talk.server.log.kicks
