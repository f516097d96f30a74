"""SRV records, by which a server's name can point to another host and port."""

from __future__ import annotations

import ipaddress
import logging
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from random import Random
from typing import Any, TypeAlias

from twisted.internet import error
from twisted.internet.defer import CancelledError, Deferred
from twisted.internet.interfaces import IProtocol, IProtocolFactory, IReactorTime

from hodman_protocol.connection.address import DEFAULT_PORT, Address
from hodman_protocol.errors import UsageError
from hodman_protocol.transport import Connector
from hodman_protocol.transport.client import Dialling

log = logging.getLogger(__name__)

# The form of `IResolver.lookupService`: a name to its answer, authority and additional records.
Lookup: TypeAlias = Callable[[str], Deferred[Any]]

_TIMEOUT_SECONDS = 4
_MAX_TARGETS = 8


def system_lookup(name: str) -> Deferred[Any]:
    # Slow to import, and not needed for an IP address.
    from twisted.names import client

    resolver = client.Resolver(servers=_windows_servers()) if sys.platform == "win32" else client
    answer: Deferred[Any] = resolver.lookupService(name, timeout=(1, 3))
    return answer


def _windows_servers() -> list[tuple[str, int]]:
    """Twisted does not know them, and would work down from the root servers, which networks often block."""
    system = import_module("dns.resolver").Resolver()
    return [(str(address), system.port) for address in system.nameservers]


def with_srv(
    connector: Connector, *, clock: IReactorTime, random: Random, lookup: Lookup = system_lookup
) -> Connector:
    """As the game does, it asks only for the default port, and uses the plain name if there is no answer."""

    def dial(target: Address, factory: IProtocolFactory) -> Deferred[IProtocol]:
        if isinstance(factory, Dialling):
            factory.target = target
        return connector(target, factory)

    async def connect(address: Address, factory: IProtocolFactory) -> IProtocol:
        *preferred, last = _targets(await _records(address.host, lookup, clock), random) or [address]
        for target in preferred:
            try:
                return await dial(target, factory)
            except (error.ConnectError, error.DNSLookupError) as failure:
                log.debug("%s is not reachable at %s: %s", address.host, target, failure)
        return await dial(last, factory)

    return lambda address, factory: (
        Deferred.fromCoroutine(connect(address, factory))
        if _may_have_record(address)
        else connector(address, factory)
    )


def _may_have_record(address: Address) -> bool:
    host = address.host.lower().rstrip(".")
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return address.port == DEFAULT_PORT and host.rpartition(".")[2] != "localhost"
    return False


async def _records(host: str, lookup: Lookup, clock: IReactorTime) -> list[Any]:
    from twisted.names import dns

    try:
        name = f"_minecraft._tcp.{host.rstrip('.').encode('idna').decode()}"
        # A resolver shares one query between its callers, so giving up must not cancel the query itself.
        waiting: Deferred[Any] = Deferred()
        lookup(name).addBoth(lambda result: None if waiting.called else waiting.callback(result))
        answers, _, _ = await waiting.addTimeout(_TIMEOUT_SECONDS, clock)
    except CancelledError:
        raise
    except Exception as failure:
        log.debug("%s has no SRV record: %s", host, type(failure).__name__)
        return []
    return [answer.payload for answer in answers if answer.type == dns.SRV]


def _targets(records: Sequence[Any], random: Random) -> list[Address]:
    """Lowest priority first. Within a priority, each comes first in proportion to its weight."""
    targets = []
    for record in sorted(records, key=lambda each: (each.priority, random.expovariate(each.weight or 0.001))):
        try:
            targets.append(Address.parse(f"{record.target.name.decode('ascii', 'replace')}:{record.port}"))
        except UsageError:
            continue
    return targets[:_MAX_TARGETS]
