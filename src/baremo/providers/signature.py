"""AWS Signature Version 4, for Bedrock, with the credentials of the environment."""

import hashlib
import hmac
import os
import re
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import parse_qsl, quote

from baremo.config.environment import remember_secret
from baremo.domain.errors import ConfigError
from baremo.net.addresses import parse_url

_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
_REGION = re.compile(r"bedrock-runtime(?:-fips)?\.([a-z]+(?:-[a-z]+)+-\d+)\.")


@dataclass(frozen=True, slots=True)
class Signer:
    region: str
    key_id: str = field(repr=False)
    secret: str = field(repr=False)
    session: str = field(repr=False)

    def headers(self, url: str, body: bytes, now: datetime) -> dict[str, str]:
        """For a POST. `now` is in UTC."""
        address, time = parse_url(url), f"{now:%Y%m%dT%H%M%SZ}"
        signed = {"host": address.host_port_subcomponent or "", "x-amz-date": time}
        if self.session:
            signed["x-amz-security-token"] = self.session
        path, query = address.raw_path, address.raw_query_string
        pairs = sorted((quote(n, ""), quote(v, "")) for n, v in parse_qsl(query, True))
        names = ";".join(signed)
        canonical = (
            *("POST", quote(path), "&".join(map("=".join, pairs))),
            *(f"{name}:{value}" for name, value in signed.items()),
            *("", names, hashlib.sha256(body).hexdigest()),
        )
        scope = f"{time[:8]}/{self.region}/bedrock/aws4_request"
        digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
        key = f"AWS4{self.secret}".encode()
        for part in (*scope.split("/"), f"AWS4-HMAC-SHA256\n{time}\n{scope}\n{digest}"):
            key = hmac.digest(key, part.encode(), "sha256")
        credential = f"Credential={self.key_id}/{scope}, SignedHeaders={names}"
        return signed | {"authorization": f"AWS4-HMAC-SHA256 {credential}, Signature={key.hex()}"}


def signer_for(host: str) -> Signer | None:
    """None where the environment has no credentials."""
    key_id, secret, session = (os.environ.get(name, "").strip() for name in _VARIABLES)
    if not (key_id and secret):
        return None
    for value in (key_id, secret, session):
        remember_secret(value)
    named = _REGION.search(host)
    region = named[1] if named else os.getenv("AWS_REGION") or os.getenv("AWS_DEFAULT_REGION")
    if not region:
        raise ConfigError(
            "A request to Bedrock is signed for a region, and base_url names none.",
            "Set AWS_REGION, such as us-east-1.",
        )
    return Signer(region.strip(), key_id, secret, session)
