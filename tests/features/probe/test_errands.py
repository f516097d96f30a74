import json
import re

import pytest

from hodman import ItemStack, Vec3
from hodman_features.cli.main import run
from hodman_features.practice import ChatStyle, Rules
from hodman_features.practice.connection import digging
from hodman_features.probe import ProbeReport, probe
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import GameMode
from tests.support.stage import Stage

AT = BlockPos(3, 64, 3)
ERRANDS = ("walking", "digging", "chest", "craft", "whisper")
KIT = {"dirt": 3, "birch_log": 2, "cobblestone": 5, "iron_pickaxe": 1, "chest": 1}


def verdicts(report):
    return {check.name: str(check.verdict) for check in report.checks}


def details(report):
    return {check.name: check.detail for check in report.checks}


def survival(kit=KIT, version="1.21.11", **rules):
    stage = Stage(version, rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=2, **rules))
    for item, count in kit.items():
        stage.server.player("Hodman").give(ItemStack(item, count))
    return stage


@pytest.mark.parametrize("version", ["1.20.1", "26.2"])
def test_in_survival_it_uses_what_it_carries_and_keeps_all_of_it(version):
    stage = survival(version=version)
    bot, before = stage.join(), stage.world.snapshot()

    report = stage.run(probe(bot, AT))

    assert verdicts(report) == {"placing": "not tried", **dict.fromkeys(ERRANDS, "agrees")}, details(report)
    times = {
        deed: float(time) for deed, time in re.findall(r"(\w+ by \w+) in (\S+) s", details(report)["digging"])
    }
    # The game's breaking times, to a tick.
    expected = {"dirt by hand": 0.75, "birch_log by hand": 3.0, "cobblestone by iron_pickaxe": 0.5}
    assert times == pytest.approx(expected, abs=0.051)
    assert report.is_clean and stage.world.changed_since(before) == {}
    assert stage.server.players["Hodman"].items() == stage.server.census() == KIT


def test_with_empty_hands_it_walks_and_whispers():
    stage = survival({"cobblestone": 1}, chat_style=ChatStyle())

    report = stage.run(probe(stage.join(), AT))

    assert {name for name, verdict in verdicts(report).items() if verdict == "agrees"} == {
        "walking",
        "whisper",
    }
    assert "pair" in details(report)["whisper"]
    assert report.is_clean and not stage.server.log.placements


@pytest.mark.parametrize(("ops", "dug"), [(("Hodman",), "agrees"), ((), "not tried")])
def test_in_creative_it_leaves_the_world_and_the_bot_as_they_were(ops, dug):
    stage = Stage(rules=Rules(ops=ops, view_distance=2))
    player = stage.server.player("Hodman")
    player.give(ItemStack("dirt", 7))
    bot, before = stage.join(), stage.world.snapshot()

    report = stage.run(probe(bot, AT, only=ERRANDS))
    stage.wait(1)

    assert verdicts(report) == {**dict.fromkeys(ERRANDS, "agrees"), "digging": dug}, details(report)
    assert stage.world.changed_since(before) == {}
    assert (player.game_mode, stage.server.census()) == (GameMode.CREATIVE, {"dirt": 7})


def test_an_operator_that_is_stopped_in_mid_dig_is_back_in_creative():
    stage = Stage(rules=Rules(ops=("Hodman",), view_distance=2))
    bot, player = stage.join(), stage.server.players["Hodman"]
    bot.spawn(probe(bot, AT, only=["digging"]))
    stage.until(lambda: stage.server.log.placements)
    assert player.game_mode is GameMode.SURVIVAL

    bot.stop()
    stage.wait(1)

    assert player.game_mode is GameMode.CREATIVE


def test_a_server_on_which_digging_is_slower_is_found_out(monkeypatch):
    usual = digging.progress_per_tick
    monkeypatch.setattr(digging, "progress_per_tick", lambda *arguments: usual(*arguments) / 1.8)
    stage = survival({"dirt": 1})

    report = stage.run(probe(stage.join(), AT, only=["digging"]))

    assert verdicts(report) == {"digging": "disagrees"} and "dirt by hand" in details(report)["digging"]
    assert stage.server.players["Hodman"].items() == {"dirt": 1}


def test_a_set_back_is_a_disagreement():
    stage = survival({})
    bot, player = stage.join(), stage.server.players["Hodman"]
    stage.clock.callLater(2, lambda: player.teleport(Vec3(5.5, 64, 5.5)))

    report = stage.run(probe(bot, AT, only=["walking"]))

    assert verdicts(report) == {"walking": "disagrees"} and not report.is_clean


def test_without_a_whisper_command_it_says_nothing_in_public():
    stage = survival({}, whispers=False)
    guest, bot = stage.server.add_visitor("Guest"), stage.join()

    report = stage.run(probe(bot, AT, only=["whisper"]))

    assert verdicts(report) == {"whisper": "not tried"}
    assert not any("probe" in line.text for line in guest.heard)


def test_it_digs_nothing_whose_drop_could_be_lost():
    stage = survival({"dirt": 1})
    stage.world.set_block(AT.offset(2, -2, 2), "hopper")
    stage.world.set_block(AT.offset(2, -1, 2), "stone_slab[type=top]")

    report = stage.run(probe(stage.join(), AT, only=["digging"]))

    assert verdicts(report) == {"digging": "not tried"} and "hopper" in details(report)["digging"]
    assert not stage.server.log.placements


def test_a_trial_whose_consequences_would_leave_the_area_is_not_tried():
    stage = Stage(rules=Rules(view_distance=2))
    stage.world.set_block(AT.offset(3, -1, 2), "observer[facing=up]")
    bot, before = stage.join(), stage.world.snapshot()

    report = stage.run(probe(bot, AT, only=["rails", "pillars"]))

    assert verdicts(report) == {"rails": "not tried"} and "trip the observer" in details(report)["rails"]
    assert "pillars" in report.agreeing and stage.world.changed_since(before) == {}


def test_it_sets_off_no_observer_in_the_floor():
    stage = Stage(rules=Rules(view_distance=2))
    stage.world.set_block(AT.offset(2, -1, 2), "observer[facing=up]")

    with pytest.raises(HodmanError, match="trip the observer"):
        stage.run(probe(stage.join(), AT))

    assert not stage.server.log.placements


def test_it_does_not_walk_over_somebodys_items():
    stage = survival({})
    stage.server.drop_item(ItemStack("diamond"), AT.offset(4, 0, 4))

    with pytest.raises(HodmanError, match="an item lies at"):
        stage.run(probe(stage.join(), AT))

    assert len(stage.server.drops) == 1


@pytest.mark.parametrize(
    ("brand", "kept"),
    [("Paper (Velocity)", "paper velocity"), ("SteveCraft paper.example.org", "other"), ("", "not given")],
)
def test_only_the_software_is_kept_of_a_brand(brand, kept):
    report = ProbeReport("26.2")

    report.describe_server(brand, GameMode.SURVIVAL, is_operator=False)

    assert report.for_strangers()["brand"] == kept


def test_a_report_names_no_place_and_nobody():
    stage = survival({"dirt": 1}, spawn=Vec3(7310.5, 64, 4520.5))
    at, guest = AT.offset(7310, 0, 4520), stage.server.add_visitor("Guest")
    stage.world.set_block(at.offset(2, -1, 2), "observer[facing=up]")
    bot = stage.join()
    stage.clock.callLater(0.01, guest.whisper, "Hodman", "a secret")

    text = json.dumps(stage.run(probe(bot, at)).for_strangers())

    assert "trip the observer" in text and '"brand": "hodman"' in text and '"version": "1.21.11"' in text
    assert not any(word in text for word in ("731", "452", "Hodman", "Guest", "secret", stage.address.host))


def test_a_report_replaces_no_other_file(tmp_path, capsys):
    (path := tmp_path / "house.litematic").write_bytes(b"mine")

    assert run(["probe", "127.0.0.1:1", "--at", "0", "0", "0", "--report", str(path)]) == 2
    assert "not an earlier report" in capsys.readouterr().err and path.read_bytes() == b"mine"


def test_kicked_while_it_digs_in_survival_it_says_how_to_set_it_back():
    stage = Stage(rules=Rules(ops=("Hodman",), view_distance=2))
    player, bot = stage.server.player("Hodman"), stage.join()

    def kick_in_survival():
        if player.game_mode is GameMode.SURVIVAL and stage.server.log.placements:
            player.kick("Restarting")
        else:
            stage.clock.callLater(0.05, kick_in_survival)

    kick_in_survival()
    with pytest.raises(HodmanError, match="left me in survival: run /gamemode creative Hodman"):
        stage.run(probe(bot, AT, only=["digging"]))
