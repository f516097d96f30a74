"""The command line's proxy and relay in online mode, on Minestom, with the account service mocked."""

import re

import pytest_twisted
from twisted.internet import reactor
from twisted.internet.threads import deferToThread

from hodman.home import Home
from hodman_protocol import messages as m
from hodman_protocol.auth import Accounts
from hodman_protocol.transport import Address, connect, tcp_connector
from hodman_protocol.versions import version_named
from tests.live.rigs.fixtures import *  # noqa: F403
from tests.live.rigs.process import wait_until
from tests.support.account_services import PASSWORD, PLAYERS, SERVICE_PATH, AccountServices
from tests.support.links import End


@pytest_twisted.ensureDeferred
async def test_an_owner_with_an_account_is_the_bot_on_one_port_and_themselves_on_the_other(
    minestom, hodman, request
):
    services = AccountServices(reactor)
    request.addfinalizer(services.listen(reactor).stopListening)
    service = services.url + SERVICE_PATH
    server = minestom("26.2", auth_url=f"{service}/sessionserver/session/minecraft/hasJoined")
    accounts = Accounts(Home.locate().tokens, clock=reactor, service_url=service)
    for name in ("Hodman", "Hodman2"):
        services.service_players = [name]
        await accounts.sign_in_with_password("me", PASSWORD)
    run = hodman(
        "run", server.address, "--owner", "Hodman2", "--account", "Hodman", "--proxy", 0, "--relay", 0
    )
    await deferToThread(run.wait_for_line, "Obeying")

    for way_in, plays_as in (("proxy", "Hodman"), ("relay", "Hodman2")):
        address = Address.parse(re.search(rf"The {way_in} is on (\S+)\. Join", run.log)[1])
        game, options = End(), {"connector": tcp_connector(reactor), "clock": reactor}
        identity = await accounts.identity("Hodman2")
        link = await connect(address, identity, game, version=version_named("26.2"), **options)

        def has_heard(kind, text="", game=game):
            return any(isinstance(each, kind) and text in str(each) for each in list(game.messages))

        await deferToThread(wait_until, lambda: has_heard(m.ChunkData))
        link.send(m.SendChat("!help"))
        link.send(m.SendChat("hello"))
        await deferToThread(wait_until, lambda: has_heard(m.PlayerChat | m.DisguisedChat, "hello"))
        assert link.profile.uuid == PLAYERS[plays_as] and plays_as in server.players()
        assert has_heard(m.SystemChat, "build") and not has_heard(m.PlayerChat | m.DisguisedChat, "!help")
        link.close()

    assert not re.search("Not connected|Traceback|cannot keep|secret-", run.log)
