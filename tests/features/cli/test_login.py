import json
import os
import signal
import subprocess
import sys

import pytest
import pytest_twisted
from twisted.internet import reactor
from twisted.internet.threads import deferToThread

from tests.support.account_services import APPLICATION_ID, PASSWORD, PLAYERS, SERVICE_PATH, AccountServices

# No setting moves Microsoft's addresses, so the child is pointed at the mock from inside.
PROGRAM = """
import sys
from hodman_protocol.auth import Endpoints, accounts
url = sys.argv.pop(1)
accounts.Endpoints = lambda: Endpoints(oauth=url, xbox_user=url, xbox_security=url, game=url, session=url)
from hodman_features.cli.main import main
main()
"""


@pytest.fixture
def services():
    services = AccountServices(reactor)
    port = services.listen(reactor)
    yield services
    pytest_twisted.blockon(port.stopListening())


def login(services, *arguments, typed="", interrupt=False):
    def run():
        command = [sys.executable, "-X", "utf8", "-c", PROGRAM, services.url, "login", *arguments]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, encoding="utf-8", **pipes) as child:
            if interrupt:
                child.stderr.readline()
                child.send_signal(signal.SIGINT)
            try:
                output, log = child.communicate(typed, timeout=60)
            finally:
                child.kill()
        assert "secret-" not in output + log
        return child.returncode, output, log

    return deferToThread(run)


@pytest.mark.slow
@pytest_twisted.ensureDeferred
async def test_signing_in_listing_and_signing_out(services, home):
    home.mkdir()
    (home / "hodman.toml").write_text(f'[account]\napplication_id = "{APPLICATION_ID}"\n')
    status, output, log = await login(services, "--verbose")
    assert (status, output) == (0, "Signed in as Hodman (Microsoft). Join with --account Hodman.\n")
    assert "https://www.microsoft.com/link and enter the code ABCD1234" in log

    services.service_players = ["Hodman2"]
    service = services.url + SERVICE_PATH
    assert (await login(services, "--service-url", service, "--user", "me", typed=PASSWORD + "\n"))[0] == 0
    assert (await login(services, "--sign-out", "Hodman"))[1] == "Signed out Hodman (Microsoft).\n"
    listed = json.loads((await login(services, "--list", "--json"))[1])
    assert listed == {"accounts": [{"name": "Hodman2", "uuid": str(PLAYERS["Hodman2"]), "service": service}]}


@pytest.mark.parametrize("flag", ["--user", "--account"])
@pytest_twisted.ensureDeferred
async def test_a_microsoft_account_is_not_chosen_by_a_flag(services, flag):
    status, _, log = await login(services, flag, "Hodman")
    assert status == 2
    assert f"{flag} needs --service-url" in log


@pytest_twisted.ensureDeferred
async def test_without_an_application_id_one_line_says_how_to_get_one(services):
    status, output, log = await login(services)
    assert (status, output, log.count("\n")) == (2, "", 1)
    assert "aka.ms/mce-reviewappid" in log


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest_twisted.ensureDeferred
async def test_ctrl_c_ends_the_wait_quietly(services, home):
    services.pending_polls = 1000
    status, _, log = await login(services, "--application-id", APPLICATION_ID, interrupt=True)
    assert status == 130
    assert "Traceback" not in log
    assert not (home / "tokens.json").exists()
