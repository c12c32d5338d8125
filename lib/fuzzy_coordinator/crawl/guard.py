"""Decides which IP addresses the crawler may connect to."""

import contextlib
import ipaddress
import socket
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any

# An IPv6 address in these stands for the IPv4 one in its last 32 bits.
_EMBEDDING = [ipaddress.ip_network(each) for each in ("::ffff:0:0/96", "64:ff9b::/96", "::/96")]


class PrivateAddressError(OSError):
    pass


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        if ip.is_site_local:
            return False
        embedded = any(ip in network for network in _EMBEDDING)
        ip = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if embedded else ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast


class CrawlPolicy(Enum):
    PUBLIC = auto()  # a server's default: its callers must not reach the network behind it
    NAMED = auto()  # a crawl that runs as its user, who may name a private host but no other
    ANY = auto()

    def guard(self, hosts: Iterable[str]) -> Callable[[str], bool]:
        """Return a function that says whether a crawl may connect to an IP address.

        `hosts` are the hosts that the crawl's caller named.
        """
        named = set()
        for host in hosts if self == CrawlPolicy.NAMED else ():
            with contextlib.suppress(OSError, UnicodeError):  # the fetch will report the failure
                named |= {info[4][0] for info in socket.getaddrinfo(host, None)}
        return lambda address: self == CrawlPolicy.ANY or address in named or is_public(address)


def guarded_sockets(allowed: Callable[[str], bool]) -> Callable[[Any], socket.socket]:
    """Return a socket factory that refuses any IP address that is not `allowed`.

    It checks each connection's actual address, so neither DNS nor a redirect can avoid the check.
    """

    def create(address_info: Any) -> socket.socket:
        family, kind, protocol, _, address = address_info
        if not allowed(address[0]):
            raise PrivateAddressError(0, "private address")
        return socket.socket(family, kind, protocol)

    return create
