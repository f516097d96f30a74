"""The errors that every layer shares."""


class HodmanError(Exception):
    """A failure whose text is written for the user: it names the cause and, if there is one, the remedy."""


class UsageError(HodmanError):
    """A bad argument, file or setting."""


class JoinError(HodmanError):
    """The server could not be reached, or would not let the bot in."""


class ProtocolError(HodmanError):
    """The other side sent bytes that break the protocol or its limits."""
