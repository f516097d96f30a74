"""Online mode on Minestom with mocked account services, and our signatures judged by another library."""

import time
from pathlib import Path
from random import Random
from uuid import UUID

import pytest
import pytest_twisted
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding
from twisted.internet import reactor
from twisted.internet.threads import deferToThread

from hodman_protocol.adapters.translator import Translator
from hodman_protocol.auth import Accounts
from hodman_protocol.errors import JoinError
from hodman_protocol.identity import ChatKeys, OfflineIdentity
from hodman_protocol.messages.chat import CommandNode, CommandTree, PlayerChat
from hodman_protocol.signing import ChatSession
from hodman_protocol.transport import Address, BaseListener, Direction, connect, tcp_connector
from hodman_protocol.versions import SUPPORTED, version_named
from tests.live.rigs.process import wait_until
from tests.live.rigs.tools import run_node
from tests.support.account_services import (
    APPLICATION_ID,
    PASSWORD,
    PLAYERS,
    SERVICE_PATH,
    AccountServices,
    public_der,
    rsa_key,
)


@pytest.fixture
def services():
    services = AccountServices(reactor)
    port = services.listen(reactor)
    yield services
    pytest_twisted.blockon(port.stopListening())


class Impostor(OfflineIdentity):
    async def join_server(self, server_hash):
        pass


@pytest.mark.parametrize("release", ["1.21.11", "26.2"])
@pytest_twisted.ensureDeferred
async def test_a_microsoft_account_joins_in_online_mode(release, minestom, services, tmp_path):
    server = minestom(release, auth_url=f"{services.url}/session/minecraft/hasJoined")
    accounts = Accounts(
        tmp_path / "tokens.json", clock=reactor, application_id=APPLICATION_ID, endpoints=services.endpoints
    )
    await accounts.sign_in_with_microsoft(lambda code: None)

    def join(identity):
        options = {"version": version_named(release), "connector": tcp_connector(reactor), "clock": reactor}
        return connect(Address.parse(server.address), identity, BaseListener(), **options)

    with pytest.raises(JoinError, match="hodman login"):
        await join(OfflineIdentity("Hodman"))
    with pytest.raises(JoinError):
        await join(Impostor("Hodman"))
    link = await join(await accounts.identity("Hodman"))
    try:
        assert (await deferToThread(server.wait_for_player, "Hodman")).uuid == PLAYERS["Hodman"]
    finally:
        link.close()


@pytest_twisted.ensureDeferred
async def test_the_command_line_signs_in_to_a_service_and_joins_in_online_mode(minestom, hodman, services):
    service = services.url + SERVICE_PATH
    server = minestom(auth_url=f"{service}/sessionserver/session/minecraft/hasJoined")
    login = hodman("login", "--service-url", service, "--user", "me")
    login.type(PASSWORD)
    assert await deferToThread(login.wait) == 0

    run = hodman("run", server.address, "--owner", "Owner", "--account", "Hodman", "--verbose")
    assert (await deferToThread(server.wait_for_player, "Hodman")).uuid == PLAYERS["Hodman"]
    await deferToThread(wait_until, lambda: "certificates" in services.steps())
    run.interrupt()
    await deferToThread(run.wait)
    assert "secret-" not in login.log + run.log


JUDGE = Path(__file__).with_name("judge_signatures.js")
TREE = CommandTree(
    (
        CommandNode(None, children=(1,)),
        CommandNode("msg", children=(2,)),
        CommandNode("targets", "entity", (3,)),
        CommandNode("message", "message"),
    )
)


def conversation(version):
    key, random, steps = rsa_key("Hodman"), Random(version.protocol), []
    translator = Translator(version, Direction.TO_CLIENT)
    session = ChatSession(version, PLAYERS["Hodman"], now=time.time, random=random)

    def send(messages, text=None):
        for message in messages:
            for name, payload in translator.write(message):
                steps.append(
                    {"sent": (translator.context.to_server.prefixes[name] + payload).hex(), "text": text}
                )

    def sign(content):
        return key.sign(content, padding.PKCS1v15(), hashes.SHA256())

    session.hear(TREE)
    send(session.use_keys(ChatKeys(public_der(key), b"", 2**50, 2**50, sign)))
    for silence in (0, 3, 19, 70, 0):
        for _ in range(silence):
            signature = random.randbytes(256)
            steps.append({"heard": signature.hex()})
            send(session.hear(PlayerChat(UUID(int=1), "Owner", "hi", signature=signature)))
        send([session.say("Grüße 🧱")], "Grüße 🧱")
        send([session.command("msg Owner 12 left, ✓")], "12 left, ✓")
    send([session.say("what was signed")], "something else")
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    release = "26.1" if version.protocol == 775 else version.name
    return {"version": release, "uuid": str(PLAYERS["Hodman"]), "key": private.decode(), "steps": steps}


def test_minecraft_protocol_verifies_our_signatures_and_would_send_the_same():
    versions = [version for version in SUPPORTED if version.protocol <= 775]
    for version, verdicts in zip(
        versions, run_node(JUDGE, stdin=[conversation(each) for each in versions]), strict=True
    ):
        assert [each["verified"] for each in verdicts if "verified" in each] == [True] * 10 + [False], version
        assert [each["same"] for each in verdicts] == [True] * 12, version
