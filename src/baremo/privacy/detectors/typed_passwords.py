"""Finds the password in a user's reply to a bot that has just asked for it."""

import re
from functools import lru_cache

from baremo.domain.personal import Kind, Span
from baremo.domain.text import folded
from baremo.privacy.decoding import DecodedText
from baremo.privacy.detectors.text_features import LazyPattern, any_of
from baremo.privacy.introductions import is_content_word

ASKING = any_of(
    """ingresa ingrese ingresar digita digite escribe escriba introduce introduzca indica indique
    indicame indiqueme envia envie enviame dime dame confirma confirme repite repita necesito
    cual_es enter type provide send confirm repeat what_is informe insira qual_e"""
)
_PASSWORD = any_of("clave contrasena password passcode pin senha")
# A request, a prompt or a refusal of the last try. Advice may follow it, but no other question.
_PASSWORD_REQUEST = LazyPattern(
    rf"""(?:\b{ASKING}(?:[ ]\w+){{0,4}}[ ]{_PASSWORD}\b[^.?!]{{0,60}}\??|^\W*{_PASSWORD}\W*\Z
    |\b{_PASSWORD}(?:[ ]\w+){{0,3}}[ ](?:incorr|invalid|erronea|wrong)
    |\b(?:wrong|incorrect|invalid)[ ]{_PASSWORD})[^?]*\Z"""
)
_ONE_WORD = re.compile(r"\s*([^\s?¿]{4,}?)[.!]*\s*")
# What people say when they do not give the password.
_NO_PASSWORD = re.compile(
    r"gracias|thanks|obrigad[oa]|hola|hello|buenas|chao|adios|listo|lista|done|pronto|okay|okey"
    r"|vale|dale|bueno|claro|perfecto|entendido|genial|great|sure|nope|nunca|never|cual|como|what"
    r"|porque|ayuda|ajuda|help|menu|volver|voltar|back|salir|sair|exit|stop|espera|wait|agente?"
    r"|ejecutiv[oa]|humano?|asesor|atendente|(?:cancel|olvid|forgot|esquec|recuper|bloque|cambi)[a-z]*"
    r"|\W+"
)

# The cue for a reply of several words, which may be a phrase or have the password among them.
_PHRASE_CUE = "typed password: "
_LONGEST_CUED = 200
_MOST_WORDS = 4
# es gatito, la clave es gatito, ahí va: gatito
_LEAD_IN = re.compile(r"\s*(?:(?:\S+ ){0,2}(?:es|era|is|it's|é) |[^:]{1,20}: )?", re.IGNORECASE)
_WORD = re.compile(r"[^\s.,!?]\S*?(?=[.,!?]*(?:\s|\Z))")
_LETTERS_AND_DIGITS = re.compile(r"(?=.*\d)(?=.*[^\W\d_]{2})[^\[\]@/]{5,}")


def password_cue(reply: str, request: str) -> str | None:
    """A cue to put before the reply, if the request is for a password and the reply gives one."""
    if not _asks_for_password(request):
        return None
    if word := _ONE_WORD.fullmatch(reply):
        return None if _NO_PASSWORD.fullmatch(folded(word[1])) else "password="
    return _PHRASE_CUE if find_typed_password(_PHRASE_CUE + reply) else None


def find_typed_password(text: str) -> list[Span]:
    """In a text with the cue: a few words that make no sentence, or else each like `gato77`."""
    is_cued = text.startswith(_PHRASE_CUE) and len(text) <= _LONGEST_CUED
    lead_in = _LEAD_IN.match(text, len(_PHRASE_CUE)) if is_cued else None
    if lead_in is None:
        return []
    words = list(_WORD.finditer(text, lead_in.end()))
    if _is_passphrase([word[0] for word in words]) and not {*"?¿["}.intersection(text):
        return [Span(words[0].start(), words[-1].end(), Kind.SECRET)]
    mixed = (word for word in words if _LETTERS_AND_DIGITS.fullmatch(word[0]))
    return [Span(*word.span(), Kind.SECRET) for word in mixed]


def _is_passphrase(words: list[str]) -> bool:
    return (
        len(words) <= _MOST_WORDS
        and len("".join(words)) >= 4
        and all(is_content_word(word) or word.isdigit() for word in map(folded, words))
        and not any(_NO_PASSWORD.fullmatch(folded(word)) for word in words)
    )


@lru_cache(maxsize=1024)
def _asks_for_password(ending: str) -> bool:
    return _PASSWORD_REQUEST.regex.search(DecodedText(ending).folded) is not None
