"""`--web`, where it cannot be had."""

import socket

import pytest

from hodman.testing import Playground
from hodman_features.cli.main import run
from hodman_features.web import Page
from hodman_protocol.errors import UsageError
from tests.live.rigs.command import Command


def test_a_rehearsal_has_no_page(capsys):
    assert run(["demo", "--web", "0"]) == 2
    assert "--web goes with --serve" in capsys.readouterr().err


def test_the_page_needs_the_jobs():
    with pytest.raises(UsageError, match="needs the feature `jobs`"):
        Page(Playground().bot)


@pytest.mark.slow
def test_a_port_that_is_taken_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with Command("demo", "--serve", 0, "--web", port, "--crew", 2, home=home) as demo:
            assert demo.wait() == 2

    assert f"Cannot serve the page on port {port}" in demo.log and "Traceback" not in demo.log
