"""The docs are true of the code."""

import re
import runpy
import sys
from pathlib import Path

import pytest

import hodman
from hodman.config import ConfigFile
from hodman.feature import discover_features
from hodman.testing import Playground
from hodman_features.render import Effects
from tests.support import references
from tests.support.screens import FakeScreen, points_of
from tests.support.stage import Stage

ROOT = references.DOCS.parent
PAGES = [ROOT / "README.md", *sorted(references.DOCS.glob("*.md"))]


def examples(page, language):
    text = (references.DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.fixture
def plugin_examples(tmp_path, monkeypatch):
    for source in examples("plugins.md", "python"):
        (tmp_path / source.split()[1]).write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", references.PAGES)
def test_the_references_are_current(page):
    assert (references.DOCS / page).read_text(encoding="utf-8") == references.current(page), (
        "Run `make docs`."
    )


def test_every_subcommand_is_in_the_reference():
    text = (references.DOCS / "commands.md").read_text(encoding="utf-8")

    assert set(re.findall(r"`hodman ([a-z]+)", text)) == set(references.subcommands())


def test_the_sample_settings_load(tmp_path):
    (tmp_path / "sample.toml").write_text(examples("settings.md", "toml")[0])

    assert ConfigFile(tmp_path / "sample.toml").load().build.pace == "careful"


def test_the_first_script_greets(plugin_examples, monkeypatch):
    stage = Stage()
    guest = stage.server.add_visitor("Guest")
    monkeypatch.setattr(sys, "argv", ["greeter.py", str(stage.address)])
    monkeypatch.setattr("hodman.client.environment.Environment.real", stage.environment)
    monkeypatch.setattr(hodman.Bot, "run", hodman.Bot.start)

    runpy.run_path(str(plugin_examples / "greeter.py"))
    stage.wait(2)
    guest.say("Hello there")
    stage.wait(1)

    assert (guest.heard[-1].sender, guest.heard[-1].text) == ("Greeter", "Welcome, Guest!")


def test_the_sample_plugin_loads_and_passes_its_own_test(plugin_examples, home):
    (home / "features").mkdir(parents=True)
    (home / "features" / "lamplighter.py").write_bytes((plugin_examples / "lamplighter.py").read_bytes())

    assert discover_features(home / "features")[-1].name == "lamplighter"
    runpy.run_path(str(plugin_examples / "test_lamplighter.py"))["test_a_lost_lamp_is_reported"]()


def test_the_sample_effect_is_drawn():
    example = {}
    exec(examples("holograms.md", "python")[0], example)
    game, screen = Playground(Effects, example["Fireflies"]), FakeScreen()
    game.bot.feature(Effects).attach(screen)

    game.ask("firefly")

    assert points_of(screen.received, 0xCCFF00)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), f"{path} does not exist"
        assert not anchor or anchor in anchors(target), f"{path} has no heading {anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[0].read_text(encoding="utf-8")))

    assert listed == {page.name for page in PAGES[1:]}


@pytest.mark.parametrize("package", ["protocol/hodman_protocol", "bot/hodman", "features/hodman_features"])
def test_the_architecture_diagram_names_every_part(package):
    diagram = examples("architecture.md", "text")[0].split(Path(package).name + "/")[1].split("\n\n")[0]
    parts = {
        path.stem
        for path in (ROOT / package).glob("[a-z]*")
        if path.suffix == ".py" or any(path.glob("*.py"))
    }

    assert {name for row in diagram.splitlines()[1:] for name in row[:42].split()} == parts
