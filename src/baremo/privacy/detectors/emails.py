"""Finds e-mail addresses, including mistyped and spelled-out ones."""

import re

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.text_features import LazyPattern, TextFeatures, any_of, vocabulary

_PROVIDERS = vocabulary(
    "gmail hotmail outlook yahoo icloud protonmail gmial gamil gmai gmil hotmai hotmial outlok"
)
_PROVIDER = any_of(_PROVIDERS)
_ENDING = any_of("com cl es org net edu gov gob mx ar co pe br uk io us info")
_FILE_ENDING = any_of("png jpg jpeg gif svg webp js css")
_SPELLED_DOT = r"(?:[ ]?[(\[{<][ ]?(?:dot|punto)[ ]?[)\]}>][ ]?|[ ](?:dot|punto|pto)[ ])"
_DOT = rf"(?:{_SPELLED_DOT}|[ ]\.[ ]|\.)"
_DASH = r"[ ](?:guion[ ]bajo|guion|underscore|dash|hyphen)[ ]"
_LABEL = r"[^\W_][\w-]{0,62}+"
_LOCAL = rf"(?<![\w+-])[\w+-]{{1,64}}+(?:(?:{_DOT}|{_DASH}|[ ](?=\d))[\w+-]{{1,64}}+){{0,5}}"
_DOMAIN = rf"""(?:{_LABEL}(?:{_DOT}{_LABEL}){{0,3}}(?:{_DOT}|\.[ ]|[ ]\.){_ENDING}\b
                 |(?:{_PROVIDER}|(?:g|hot)[ ]mail|live)
                  (?:[ ,;.]{{0,2}}{_ENDING})?\b)"""
_AT_WORD = r"""(?:[ ]?[(\[{<][ ]?(?:at|arroba|@|a)[ ]?[)\]}>][ ]?|[ ]?arroba[ ]?
    |[ ]a(?:roba|rr?ova)[ ]|_at_)"""

# ana@gmail.com
_WRITTEN = LazyPattern(
    rf"""(?<![\w.+-])[.+-]*+(?P<value>\w[\w.+-]*+(?:'[\w.+-]{{1,64}}+)?@[@.]?
    (?:(?:{_LABEL}\.\.?){{1,8}}(?!{_FILE_ENDING}\b)[^\W\d_]{{2,24}}(?![^\W\d_])|{_DOMAIN}
      |{_LABEL}(?:[,;]{_ENDING}|(?<=\w\w)[ ](?:cl|com))\b))"""
)
# ana @ gmail.com
_SPACED = LazyPattern(
    rf"{_LOCAL}(?:[ ]@[ ]|@[ ]|[ ]@(?={_PROVIDER}|{_LABEL}\.{_ENDING}\b)){_DOMAIN}"
)
# ana arroba gmail punto com
_SPELLED = LazyPattern(
    rf"""{_LOCAL.replace("{1,64}+", "{1,64}?")}{_AT_WORD}
    (?:{_DOMAIN}|{_LABEL}[ ]{_ENDING}\b|{_LABEL}(?:{_DOT}{_LABEL}){{1,3}})"""
)
# ana at gmail dot com. A plain "at" also introduces web sites, so this needs a spelled-out dot or a
# mail provider.
_PLAIN_AT = LazyPattern(
    rf"""(?!(?:us|me|it|him|her|them|look|account|mail|email|online|is|available)[ ]at[ ])
    {_LOCAL}[ ]at[ ]
    (?:{_PROVIDER}(?:{_DOT}|[ ]){_ENDING}\b|{_LABEL}(?:{_SPELLED_DOT}{_LABEL}){{1,3}})"""
)
# ana.sotogmail.com
_WITHOUT_AT = LazyPattern(
    rf"""(?<![\w.+@-])(?!www\.|mail\.)\w[\w.+-]{{2,64}}?(?:[\#&]|(?<=\w)")?
    {_PROVIDER}\.{_ENDING}\b(?!/)"""
)
_CUES = vocabulary("correo mail email gmail hotmail")
# mi correo es ana.soto88
_CUED = LazyPattern(
    rf"""\b(?:mi|my|su)[ ]{any_of(_CUES)}(?:[ ]electronico)?(?:[ ]es:?|[ ]is|:)[ ]
    (?P<value>(?!www\.|{_PROVIDER})[a-z]{{2,30}}+
      (?:(?:[._](?!{_ENDING}\b)[a-z]|\d)[\w.]{{0,30}}(?<!\.)(?![\w@]|\.\w)
          (?:[ ](?:de[ ]|en[ ])?{_PROVIDER}(?:[ .]{_ENDING})?\b)?
        |(?<=\w{{5}})[ ]{_PROVIDER}[ .]{_ENDING}\b))"""
)
_SPELLINGS = (
    (LazyPattern(rf"{_AT_WORD}|[ ]at[ ]"), "@"),
    (LazyPattern(rf"{_SPELLED_DOT}|,|[ ](?={_ENDING}$)"), "."),
    (LazyPattern(r"[ ](?:guion[ ]bajo|underscore)[ ]"), "_"),
    (LazyPattern(_DASH), "-"),
)


def find_emails(features: TextFeatures) -> list[Span]:
    folded, words = features.folded, features.words
    patterns = []
    if "@" in folded:
        patterns.append(_WRITTEN)
        if " @" in folded or "@ " in folded:
            patterns.append(_SPACED)
    if "roba" in folded or "rova" in folded or "(@)" in folded or "(a)" in folded:
        patterns.append(_SPELLED)
    if "at" in words:
        if any(mark in folded for mark in ("(at", "[at", "{at", "<at", "_at_", "( at", "[ at")):
            patterns.append(_SPELLED)
        if "dot" in words or "punto" in words or not _PROVIDERS.isdisjoint(words):
            patterns.append(_PLAIN_AT)
    if "mail." in folded or "outlook." in folded or "yahoo." in folded:
        patterns.append(_WITHOUT_AT)
    if not _CUES.isdisjoint(words) and _SPELLED not in patterns:
        patterns.append(_CUED)
    return [span for pattern in patterns for span in pattern.spans(folded, Kind.EMAIL)]


def as_address(folded: str) -> str:
    """The normal spelling of an address: `ana arroba gmail punto com` gives `ana@gmail.com`."""
    if " " in folded or "," in folded or "@" not in folded:
        for spelling, sign in _SPELLINGS:
            folded = spelling.regex.sub(sign, folded)
    return re.sub(r"\.\.+", ".", folded.replace(" ", ""))
