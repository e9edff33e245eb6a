"""Which proxy a request goes through."""

import ipaddress
import urllib.request
from contextlib import suppress

from yarl import URL

from baremo.config.connection import ConnectionConfig
from baremo.config.environment import remember_secret, resolve
from baremo.domain.errors import ConfigError
from baremo.net.addresses import ip_address, is_loopback, parse_url
from baremo.net.errors import TransportFault


def proxy_for(url: URL, connection: ConnectionConfig) -> URL | None:
    """The configured proxy, or else the environment's, which is never used for this machine."""
    if connection.proxy is not None:
        return _parse_proxy(resolve(connection.proxy), "proxy") if connection.proxy else None
    if _leads_to_this_machine(url.host or ""):
        return None
    proxies = urllib.request.getproxies()
    scheme = url.scheme if url.scheme in proxies else "all"
    if scheme not in proxies or _is_exempt(url, proxies.get("no", "")):
        return None
    return _parse_proxy(proxies[scheme], f"{scheme.upper()}_PROXY")


def _leads_to_this_machine(host: str) -> bool:
    """Loopback, and what a client may write for it: app.localhost, 0.0.0.0, ::ffff:127.0.0.1."""
    if address := ip_address(host):
        address = getattr(address, "ipv4_mapped", None) or address
        return address.is_unspecified or is_loopback(str(address))
    return is_loopback(host.rstrip(".").rpartition(".")[2])


def _is_exempt(url: URL, no_proxy: str) -> bool:
    """The standard library matches the names in NO_PROXY, but not its networks."""
    if address := ip_address(url.host or ""):
        for entry in no_proxy.split(","):
            with suppress(ValueError):
                if address in ipaddress.ip_network(entry.strip(), strict=False):
                    return True
    return bool(urllib.request.proxy_bypass(url.host_port_subcomponent or ""))


def _parse_proxy(written: str, setting: str) -> URL:
    try:
        url = parse_url(written if "://" in written else f"http://{written}")
    except TransportFault:
        raise ConfigError(
            f"{setting} is not the address of an HTTP proxy.",
            "Write it as http://host:port (SOCKS is not supported), or set proxy = false.",
        ) from None
    remember_secret(url.password or "")
    return url
