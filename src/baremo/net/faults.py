"""A library's exception as a TransportFault. Their own messages quote URLs and replies."""

import errno
import socket
import ssl
from collections.abc import Iterator

import httpx

from baremo.config.environment import without_secrets
from baremo.net.errors import TransportFault


def server_of(url: httpx.URL) -> str:
    return without_secrets(f"{url.scheme}://{url.netloc.decode()}")


def timed_out(url: httpx.URL, seconds: float) -> TransportFault:
    return TransportFault(
        f"{server_of(url)} gave no whole reply within the timeout of {seconds:g} s",
        sent=True,
        timed_out=True,
    )


def unsent(error: BaseException, url: httpx.URL) -> TransportFault:
    """For a failure to connect."""
    causes = list(_causes(error))[::-1]  # the innermost has the reason
    problem, passing = "the connection failed", True
    if untrusted := next((c for c in causes if isinstance(c, ssl.SSLCertVerificationError)), None):
        reason = getattr(untrusted, "verify_message", "") or "not verified"
        problem = f"its certificate is not trusted ({reason.rstrip('.')}); check ca_bundle"
        passing = False
    elif any(isinstance(cause, ssl.SSLError) for cause in causes):
        problem, passing = "TLS failed; check http or https in the URL, and client_cert", False
    elif any(isinstance(cause, socket.gaierror) for cause in causes):
        problem = "the host's name is not known"
    elif any(getattr(cause, "errno", None) == errno.ECONNREFUSED for cause in causes):
        problem = "the connection was refused"
    elif any(isinstance(cause, TimeoutError | httpx.TimeoutException) for cause in causes):
        problem = "nothing answers at that address"
    if isinstance(error, httpx.ProxyError):
        status = next((getattr(c, "status", None) for c in causes if hasattr(c, "status")), None)
        problem = f"the proxy answered HTTP {status}" if status else f"at the proxy, {problem}"
    return TransportFault(f"cannot reach {server_of(url)}: {problem}", sent=False, passing=passing)


def cut(error: BaseException, url: httpx.URL, *, replying: bool) -> TransportFault:
    """For a failure once the request may have left."""
    if isinstance(error, httpx.DecodingError):
        problem = "sent a reply that does not decompress"
    elif replying:
        problem = "cut its reply short"
    elif url.scheme == "https":
        problem = "closed the connection with no HTTP reply (it may demand a client_cert)"
    else:
        problem = "closed the connection with no HTTP reply"
    return TransportFault(f"{server_of(url)} {problem}", sent=True)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
