"""The docs are true of the code."""

import re
from pathlib import Path

import pytest

from hodman.config import ConfigFile
from hodman.testing import Playground
from hodman_features.render import Effects
from tests.support import references
from tests.support.examples import examples
from tests.support.screens import FakeScreen, points_of

ROOT = references.DOCS.parent
PAGES = [ROOT / "README.md", *sorted(references.DOCS.glob("*.md"))]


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
