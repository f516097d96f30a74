"""`hodman run` with two signed-in accounts on Minestom in online mode, with mocked account services."""

import pytest
import pytest_twisted
from twisted.internet import reactor
from twisted.internet.threads import deferToThread

from hodman_features.schematics import write_litematic
from hodman_protocol.geometry import BlockPos, Box
from tests.support.account_services import PASSWORD, PLAYERS, SERVICE_PATH, AccountServices
from tests.support.talk import schematic_of

FLOOR = {(x, 0, z): "stone" for x in range(16) for z in range(8)}


@pytest.fixture
def services():
    services = AccountServices(reactor)
    services.service_players = list(PLAYERS)
    port = services.listen(reactor)
    yield services
    pytest_twisted.blockon(port.stopListening())


@pytest_twisted.ensureDeferred
async def test_two_signed_in_accounts_build_one_job(minestom, hodman, home, services):
    service = services.url + SERVICE_PATH
    server = minestom(auth_url=f"{service}/sessionserver/session/minecraft/hasJoined")
    (home / "schematics").mkdir(parents=True, exist_ok=True)
    write_litematic(schematic_of(FLOOR), home / "schematics" / "floor.litematic")
    origin = BlockPos(4, server.ground, 4)

    def play():
        for name in PLAYERS:
            login = hodman("login", "--service-url", service, "--user", "me", "--account", name)
            login.type(PASSWORD)
            assert login.wait() == 0
        run = hodman("run", server.address, "--owner", "Owner", "--account", "Hodman", "--account", "Hodman2")
        run.wait_for_line("Hodman2 has joined")
        for command, reply in (("load floor", "128 blocks"), (f"at {origin}", "Box"), ("build", "Done")):
            run.type(command)
            run.wait_for_line(reply)
        assert server.wait_for_player("Hodman2").uuid == PLAYERS["Hodman2"]
        run.interrupt()
        assert run.wait() == 0

    await deferToThread(play)
    assert len(server.blocks(Box.sized(origin, (16, 1, 8)))) == len(FLOOR)
    assert {click.player for click in server.clicks()} == set(PLAYERS)
