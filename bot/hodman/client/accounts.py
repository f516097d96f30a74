"""Which account a bot joins with."""

from hodman.client.environment import Environment
from hodman.config import Settings
from hodman.home import Home
from hodman_protocol.identity import Identity, OfflineIdentity


class Account:
    """Finding a signed-in account's identity may take the network, so that waits for the first join."""

    def __init__(
        self, settings: Settings, home: Home, environment: Environment, identity: Identity | None = None
    ) -> None:
        self._settings = settings.account
        self._home = home
        self._environment = environment
        self.name = identity.profile.name if identity else self._settings.login or self._settings.name
        self._identity = identity or (None if self._settings.login else OfflineIdentity(self.name))

    @property
    def is_offline(self) -> bool:
        return isinstance(self._identity, OfflineIdentity)

    async def identity(self) -> Identity:
        if self._identity is None:
            # The HTTP client is slow to import, and an offline bot has no use for it.
            from hodman_protocol.auth import Accounts

            accounts = Accounts(
                self._home.tokens,
                clock=self._environment.clock,
                application_id=self._settings.application_id,
                service_url=self._settings.service_url,
            )
            self._identity = await accounts.identity(self._settings.login)
        return self._identity
