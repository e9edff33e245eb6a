"""In a chat the cue is often in the turn before: "¿Cuál es tu RUT?" "12345678"."""

import re
from functools import lru_cache

from baremo.privacy.decoding import Reading
from baremo.privacy.detectors.text_features import Pattern, any_of

_LONGEST_REPLY = 80
_DIGITS = re.compile(r"\d\d")
_ASKED_FOR = any_of(
    """rut run dni cedula curp cpf ssn pasaporte passport telefono fono celular phone whatsapp
    cuenta account tarjeta card direccion domicilio address patente plate nacimiento birth clave
    contrasena password pin"""
)
_REQUEST = Pattern(
    rf"""\b(?:tu|su|your)[ ](?:(?:numero|fecha|date)[ ](?:de|of)[ ]|license[ ])?
    (?P<cue>{_ASKED_FOR})\b[^.?!]{{0,60}}[.?!:]?\W{{0,4}}\Z"""
)


def cue_for(reply: str, turn_before: str) -> str | None:
    """What to read before a short reply, if the turn before ends by asking for personal data."""
    if len(reply) > _LONGEST_REPLY or not _DIGITS.search(reply):
        return None
    return _asked_for(turn_before[-200:])


@lru_cache(maxsize=1024)
def _asked_for(ending: str) -> str | None:
    request = _REQUEST.regex.search(Reading(ending).folded)
    return f"{request['cue']}: " if request else None
