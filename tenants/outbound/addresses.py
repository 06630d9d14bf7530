"""Tell public addresses from private ones."""

import socket
from ipaddress import IPv6Address, ip_address, ip_network

NAT64 = ip_network("64:ff9b::/96")


def resolve(host: str, port: int) -> tuple[str, ...]:
    """Empty if the name is unknown here."""
    try:
        answers = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return ()
    return tuple(dict.fromkeys(str(answer[4][0]) for answer in answers))


def is_public(number: str) -> bool:
    address = ip_address(number)
    if isinstance(address, IPv6Address):
        # These forms carry an IPv4 address, and that is where the packets go.
        translated = ip_address(address.packed[-4:]) if address in NAT64 else None
        carried = address.ipv4_mapped or address.sixtofour or translated
        if carried is not None:
            return is_public(str(carried))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
