"""Which hosts a secret may go to without leaving this computer."""

import ipaddress


def is_this_computer(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
