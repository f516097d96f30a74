"""The versions of the game that hodman speaks. Importing this loads no tables."""

from __future__ import annotations

from dataclasses import dataclass

from hodman_protocol.errors import JoinError, UsageError


@dataclass(frozen=True, order=True)
class GameVersion:
    """One protocol. `names` are the releases that speak it; `name` and `data_version` are the newest's."""

    protocol: int
    name: str
    names: tuple[str, ...]
    data_version: int

    def __str__(self) -> str:
        return self.name


SUPPORTED: tuple[GameVersion, ...] = tuple(
    GameVersion(protocol, names[-1], names, data_version)
    for protocol, names, data_version in (
        (763, ("1.20", "1.20.1"), 3465),
        (764, ("1.20.2",), 3578),
        (765, ("1.20.3", "1.20.4"), 3700),
        (766, ("1.20.5", "1.20.6"), 3839),
        (767, ("1.21", "1.21.1"), 3955),
        (768, ("1.21.2", "1.21.3"), 4082),
        (769, ("1.21.4",), 4189),
        (770, ("1.21.5",), 4325),
        (771, ("1.21.6",), 4435),
        (772, ("1.21.7", "1.21.8"), 4440),
        (773, ("1.21.9", "1.21.10"), 4556),
        (774, ("1.21.11",), 4671),
        (775, ("26.1", "26.1.1", "26.1.2"), 4790),
        (776, ("26.2",), 4903),
    )
)
NEWEST = SUPPORTED[-1]

_RANGE = f"hodman speaks Minecraft Java {SUPPORTED[0]} to {NEWEST}"
_FOR_OLDER = "Ask the server's staff to add the plugin ViaVersion, which lets newer versions in."
_FOR_NEWER = (
    "Look for a newer hodman, or ask the server's staff to add the plugins ViaVersion and ViaBackwards, "
    f"which let {NEWEST} in."
)


def version_named(name: str) -> GameVersion:
    for version in SUPPORTED:
        if name.strip() in version.names:
            return version
    raise UsageError(f"Version {name[:40]!r} is not supported: {_RANGE}.")


def version_numbered(protocol: int, name: str = "") -> GameVersion:
    """The version with this protocol number. `name` is what the server calls it, for the error."""
    for version in SUPPORTED:
        if version.protocol == protocol:
            return version
    shown = "".join(filter(str.isprintable, name[:60]))
    if shown and not any(map(str.isdigit, shown)):
        raise JoinError(
            f'The server\'s status says "{shown}" in place of a release, so it may be closed for now. '
            "If it only hides its release, name that with --game-version."
        )
    theirs = f"{shown} (protocol {protocol})" if shown else f"protocol {protocol}"
    remedy = _FOR_NEWER if protocol > NEWEST.protocol else _FOR_OLDER
    raise JoinError(f"The server runs {theirs}, which is not supported: {_RANGE}. {remedy}")


def remedy_for_release(name: str) -> str:
    """For a server that asks for a release, such as `1.8.9`, that is not supported."""

    def numbers(release: str) -> list[int]:
        return [int(part) for part in release.split(".") if part.isdecimal()]

    remedy = _FOR_NEWER if numbers(name) > numbers(SUPPORTED[0].name) else _FOR_OLDER
    return f"{name} is not supported: {_RANGE}. {remedy}"
