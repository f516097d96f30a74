import pytest
from treq.testing import StubTreq
from twisted.internet.defer import Deferred
from twisted.internet.task import Clock
from twisted.python.failure import Failure

from hodman_protocol.auth import Accounts
from tests.support.account_services import APPLICATION_ID, AccountServices


class Scene:
    """The real addresses are asked for, and the mock answers them all in memory."""

    def __init__(self, token_file):
        self.token_file = token_file
        self.clock = Clock()
        self.clock.advance(1_800_000_000)
        self.services = AccountServices(self.clock)
        self.client = StubTreq(self.services)
        self.codes = []

    def accounts(self, **options):
        options = {"application_id": APPLICATION_ID, "environment": {}} | options
        return Accounts(self.token_file, clock=self.clock, client=self.client, **options)

    def run(self, work):
        outcome = []
        Deferred.fromCoroutine(work).addBoth(outcome.append)
        for _ in range(2000):
            if outcome:
                break
            self.clock.advance(1)
            self.client.flush()
        if isinstance(outcome[0], Failure):
            outcome[0].raiseException()
        return outcome[0]

    def sign_in(self, player="Hodman", **options):
        self.services.player = player
        return self.run(self.accounts(**options).sign_in_with_microsoft(self.codes.append))

    def identity(self, name="Hodman", **options):
        return self.run(self.accounts(**options).identity(name))

    def signed_in(self):
        self.sign_in()
        self.services.calls.clear()
        return self.identity()


@pytest.fixture
def scene(tmp_path, caplog):
    caplog.set_level("DEBUG")
    scene = Scene(tmp_path / "new folder" / "tokens.json")
    yield scene
    assert not scene.clock.getDelayedCalls()
    assert not any("secret-" in record.getMessage() for record in caplog.get_records("call"))
