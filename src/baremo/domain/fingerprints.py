"""Hashes that identify data the same way on every machine."""

import hashlib
import hmac
import re

import orjson

from baremo.domain.personal import PART

_PART = re.compile(rf"(?<=\[){PART}".encode())


def fingerprint(value: object) -> str:
    """A hash of JSON-like data or dataclasses that is the same on every machine.

    Never pass unmasked text: a plain hash of a RUT can be reversed by trying them all.
    """
    plain = orjson.loads(orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS))
    return hashlib.sha256(orjson.dumps(plain, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]


def masked_fingerprint(value: object) -> str:
    """A fingerprint of masked data, in which part of a name counts as the whole name."""
    written = orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS)
    return fingerprint(orjson.Fragment(_PART.sub(b"", written)))


def keyed_hash(key: bytes, text: str) -> str:
    """An id for personal text, which cannot be found by guessing without the store's key."""
    return hmac.digest(key, text.encode("utf-8", "replace"), "sha256")[:12].hex()
