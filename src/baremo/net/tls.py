"""TLS settings: whom a connection trusts, and the certificate that it shows."""

import ssl
from functools import cache
from pathlib import Path

from baremo.config.connection import ConnectionConfig
from baremo.config.environment import resolve
from baremo.domain.errors import ConfigError


def tls_context(connection: ConnectionConfig) -> ssl.SSLContext:
    """Trusts the system's authorities, the public ones and those of `ca_bundle`."""
    if not connection.ca_bundle and not connection.client_cert:
        return _shared_context()
    context = _public_context()
    if connection.ca_bundle:
        _trust(context, Path(connection.ca_bundle))
    if connection.client_cert:
        _identify(context, connection.client_cert, connection)
    return context


def _public_context() -> ssl.SSLContext:
    import certifi

    context = ssl.create_default_context()
    # From Python 3.13 on, this flag refuses many a company's authority, for lack of a key usage.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.load_verify_locations(certifi.where())
    return context


_shared_context = cache(_public_context)


def _trust(context: ssl.SSLContext, bundle: Path) -> None:
    try:
        if bundle.is_dir():
            context.load_verify_locations(capath=bundle)
        elif b"-----BEGIN" in (content := bundle.read_bytes()) or not content:
            context.load_verify_locations(bundle)
        else:
            context.load_verify_locations(cadata=content)  # DER, as Windows exports it
    except OSError as error:
        problem = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise ConfigError(
            f"Cannot use {bundle} as ca_bundle: {problem}.",
            "Name a PEM or DER file with the certificates of your company's authority.",
        ) from None


def _identify(context: ssl.SSLContext, certificate: str, connection: ConnectionConfig) -> None:
    # With no password at all, OpenSSL would ask for one on the terminal.
    password = resolve(connection.client_key_password or "")
    try:
        context.load_cert_chain(certificate, connection.client_key, password)
    except OSError as error:
        unreadable = "its key is absent, of another certificate, or under another password"
        problem = unreadable if isinstance(error, ssl.SSLError) else error.strerror
        raise ConfigError(
            f"Cannot use {certificate} as client_cert: {problem}.",
            "client_cert and client_key are PEM files; an encrypted key needs client_key_password.",
        ) from None
