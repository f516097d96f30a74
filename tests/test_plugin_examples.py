"""The examples of docs/plugins.md work, and so do those that were released before."""

import re
import runpy
import sys
from pathlib import Path

import pytest

import hodman
from hodman import BlockPos, Box
from hodman.feature import discover_features
from hodman.testing import Playground
from hodman_features.practice import Rules
from hodman_protocol.messages import GameMode
from tests.support.examples import example_class, example_files
from tests.support.proxied import Proxied
from tests.support.stage import Stage

RELEASED = Path(__file__).with_name("compatibility") / "plugins-1.md"


@pytest.fixture(params=["plugins.md", RELEASED], ids=["today", "released"])
def folder(request, tmp_path, monkeypatch):
    for name, source in example_files(request.param).items():
        (tmp_path / name).write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    sys.modules.pop("lamplighter", None)


@pytest.mark.parametrize("name", example_files())
def test_an_example_fits_one_screen_and_uses_public_names(name):
    source = example_files()[name]

    assert len(source.splitlines()) <= 50
    assert not re.search(r"\._|hodman\.(?!testing )|hodman_protocol|hodman_features\.\w+\.", source)
    assert not re.search(r"\.(runtime|context|lease|session|parts|legs|hands|windows)\b", source)


def test_the_first_script_greets(folder, monkeypatch):
    stage = Stage()
    guest = stage.server.add_visitor("Guest")
    monkeypatch.setattr(sys, "argv", ["greeter.py", str(stage.address)])
    monkeypatch.setattr("hodman.client.environment.Environment.real", stage.environment)
    monkeypatch.setattr(hodman.Bot, "run", hodman.Bot.start)

    runpy.run_path(str(folder / "greeter.py"))
    stage.wait(2)
    guest.say("Hello there")
    stage.wait(1)

    assert (guest.heard[-1].sender, guest.heard[-1].text) == ("Greeter", "Welcome, Guest!")


def test_the_first_plugin_loads_and_passes_its_own_test(folder, home):
    (home / "features").mkdir(parents=True)
    (home / "features" / "lamplighter.py").write_bytes((folder / "lamplighter.py").read_bytes())

    assert discover_features(home / "features")[-1].name == "lamplighter"
    runpy.run_path(str(folder / "test_lamplighter.py"))["test_a_lost_lamp_is_reported"]()


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.20.1", "26.2"])
def test_the_farmer_reaps_what_is_ripe_and_sows_it_again(version):
    game = Playground(example_class("Farmer"), survival=True, built_in=True, game_version=version)
    plot, unripe = Box(BlockPos(4, 64, 2), BlockPos(8, 64, 6)), BlockPos(7, 64, 4)
    field = [cell for cell in plot if cell.x != 6]
    # Wading through this channel would trample its bank.
    for z in range(2, 7):
        game.set_block(BlockPos(6, 63, z), "water")
    for cell in field:
        game.set_block(cell.offset(0, -1, 0), "farmland[moisture=7]")
        game.set_block(cell, "wheat[age=3]" if cell == unripe else "wheat[age=7]")

    assert game.ask("harvest", timeout=300) == "I have 19 wheat."
    assert game.carried()["wheat"] == 19
    assert {cell: str(game.block_at(cell)) for cell in field} == {
        cell: f"wheat[age={3 * (cell == unripe)}]" for cell in field
    }


def test_the_guard_kills_monsters_spares_cattle_and_gives_up_on_a_caged_one():
    game = Playground(example_class("Guard"), survival=True, built_in=True)
    game.give("iron_sword")
    for cell in Box(BlockPos(-1, 64, 3), BlockPos(1, 66, 5)):
        game.set_block(cell, "air" if (cell.x, cell.z) == (0, 4) and cell.y < 66 else "glass")
    for kind, x, z in (("husk", 0, 4), ("cow", 2, -2), ("zombie", 7, 0), ("skeleton", 4, -6)):
        game.spawn_mob(kind, BlockPos(x, 64, z))

    game.until(lambda: game.mobs() == {"husk": 1, "cow": 1})

    assert game.ask("goto -3 64 0") == "At -3 64 0."


def test_the_sorter_shelves_what_has_a_place_and_leaves_the_rest():
    game = Playground(example_class("Sorter"), survival=True, built_in=True)
    inbox, ores, woods = BlockPos(3, 64, 0), BlockPos(10, 64, 4), BlockPos(-4, 64, 6)
    game.stock(inbox, {"coal": 100, "oak_log": 70, "diamond": 3, "bone": 5})
    game.stock(ores, {"coal": 1, "diamond": 1})
    game.stock(woods, {"oak_log": 64 * 26 + 54})

    assert game.ask("sort 3 64 0") == "Sorted 113 items."
    assert [game.contents(chest) for chest in (inbox, ores, woods)] == [
        {"oak_log": 60, "bone": 5},
        {"coal": 101, "diamond": 4},
        {"oak_log": 64 * 27},
    ]
    assert not game.carried()


@pytest.mark.parametrize("version", ["1.20.1", "26.2"])
def test_the_filter_hides_adverts_on_the_proxy_and_the_relay(version):
    scene = Proxied(
        features=[example_class("Quiet")], version=version, rules=Rules(game_mode=GameMode.SURVIVAL)
    )
    games = scene.attach(), scene.join_relay()

    assert scene.ask("mute vote for") == "Muted."
    scene.server.announce({"text": "Vote ", "extra": [{"text": "for us!", "color": "gold"}]})
    scene.server.announce("Restart in 5 minutes")
    scene.serve("set_title_time", fadeIn=5, stay=200, fadeOut=5)

    for game in games:
        assert "Restart in 5 minutes" in game.lines and "Vote for us!" not in game.lines
        assert game.fields_of("clear_titles") == [{"reset": False}]
    assert games[0].fields_of("set_title_time")[0]["stay"] == 20


def test_the_glaziers_job_fills_a_box_from_the_chests():
    game = Playground(example_class("Glazier"), survival=True, built_in=True)
    window = Box(BlockPos(5, 64, 5), BlockPos(7, 65, 5))
    game.stock(BlockPos(3, 64, 0), {"glass": 6})
    game.ask("chest add 3 64 0")

    assert game.ask("glaze 5 64 5 7 65 5") == "That is job 1."
    game.until(lambda: game.heard[-1] == "Done. 6/6 verified.")

    assert {game.block_at(cell).name for cell in window} == {"glass"}


def test_playground_drops_an_item_for_the_body_to_collect():
    game, spot = Playground(survival=True), BlockPos(7, 64, 7)
    game.drop_item("bread", spot, 4)

    assert game.run(game.bot.perform(lambda body: body.collect(Box(spot, spot)))) == {"bread": 4}
    assert game.carried() == {"bread": 4}
