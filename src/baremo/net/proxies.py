import ipaddress
import urllib.request

import httpx

from baremo.config.connection import ConnectionConfig
from baremo.config.environment import remember_secret, resolve
from baremo.domain.errors import ConfigError


def proxy_for(url: httpx.URL, connection: ConnectionConfig) -> httpx.Proxy | None:
    """The configured proxy, or else the environment's, which loopback never goes through."""
    if connection.proxy is not None:
        return _proxy(resolve(connection.proxy), "proxy") if connection.proxy else None
    if is_loopback(url.host):
        return None
    proxies = urllib.request.getproxies()
    scheme = url.scheme if url.scheme in proxies else "all"
    if scheme not in proxies or _exempt(url, proxies.get("no", "")):
        return None
    return _proxy(proxies[scheme], f"{scheme.upper()}_PROXY")


def is_loopback(host: str) -> bool:
    if (address := _address(host)) is None:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _exempt(url: httpx.URL, no_proxy: str) -> bool:
    if address := _address(url.host):
        for entry in no_proxy.split(","):
            try:
                if address in ipaddress.ip_network(entry.strip(), strict=False):
                    return True
            except ValueError:
                continue
    return bool(urllib.request.proxy_bypass(url.netloc.decode()))


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _proxy(written: str, setting: str) -> httpx.Proxy:
    try:
        url = httpx.URL(written if "://" in written else f"http://{written}")
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise ConfigError(
            f"{setting} is not the address of an HTTP proxy.",
            "Write it as http://host:port (SOCKS is not supported), or set proxy = false.",
        )
    remember_secret(url.password)
    return httpx.Proxy(url)
