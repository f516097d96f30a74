import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.live.rigs.browser import chromium
from tests.live.rigs.tools import CHECKOUT

PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as started:
        yield started


@pytest.fixture
def new_page(browser):
    """A test fails on any script error or breach of the content policy, and on a request to another host."""
    contexts, faults = [], []

    def open_page(device):
        contexts.append(context := browser.new_context(**device))
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked.url))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="module")
def from_the_wheel(tmp_path_factory):
    """The options that make the `hodman` fixture run what the wheel installs, and not the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    python, site = [sys.executable, "-m"], folder / "site"
    subprocess.run([*python, "hatchling", "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True)
    offline = ["--quiet", "--no-deps", "--no-index", "--no-compile", "--disable-pip-version-check"]
    subprocess.run([*python, "pip", "install", *offline, "--target", site, *folder.glob("*.whl")], check=True)
    start = (
        "from hodman_features.cli import main\n"
        f"assert main.__file__.startswith({str(site)!r}), main.__file__\n"
        "main.main()"
    )
    return {"program": (sys.executable, "-c", start), "environment": {"PYTHONPATH": str(site)}}
