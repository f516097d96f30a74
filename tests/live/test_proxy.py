"""mineflayer on the proxy and the relay, with outside servers behind them."""

import socket

from tests.support.attaching import Site


def test_mineflayer_attaches_in_mid_build_and_then_plays_through_the_relay(minestom, join, hodman, home):
    site = Site(minestom(), hodman, home, join)
    site.attach_in_mid_build()
    site.build_through_the_relay()
    site.assert_never_dropped()


def test_a_port_that_is_taken_is_a_usage_error(hodman):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = hodman("run", f"127.0.0.1:{port}", "--owner", "Owner", "--proxy", port)
        assert run.wait(20) == 2
    assert f"cannot listen on 127.0.0.1:{port}" in run.log and "Traceback" not in run.log
