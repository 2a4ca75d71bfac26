"""Telling the public internet from the networks that only this machine can reach."""

import asyncio
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

NAT64 = ip_network("64:ff9b::/96")


@lru_cache(maxsize=1024)
def is_private(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_multicast or not address.is_global


async def resolve(name: str) -> list[str]:
    """A host's IP addresses, from Scrapy's resolver, whose cache makes the download go to the one that was checked."""
    with suppress(ValueError):
        return [str(ip_address(name))]
    from twisted.internet import reactor

    receiver = _Receiver()
    try:
        reactor.nameResolver.resolveHostName(receiver, name)
    except UnicodeError:
        return []
    await receiver.complete.wait()
    return receiver.addresses


class _Receiver:
    """Twisted's IResolutionReceiver."""

    def __init__(self) -> None:
        self.addresses: list[str] = []
        self.complete = asyncio.Event()

    def resolutionBegan(self, resolution: Any) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self.addresses.append(address.host)

    def resolutionComplete(self) -> None:
        self.complete.set()
