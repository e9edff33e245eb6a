"""API keys, tokens, passwords and one-time codes."""

import re
from collections.abc import Iterator

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.text_features import Pattern, TextFeatures, any_of, vocabulary

_SHORTEST_KEY = 16
_KEY = Pattern(
    r"""(?<![A-Za-z0-9_-])(?:
     (?:sk|pk|rk|gsk|xai|pplx|hf|npm|pypi|glpat|gh[pousr]|github_pat|xox[abeprs]|xapp|whsec|shpat
        |dop_v1|lsv2|r8|nvapi|APP_USR)[-_](?=[\w-]{0,80}(?:[\dA-Z]|[a-z]{20}))[\w-]{14,}+
    |(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}+|ya29\.[\w.-]{20,}+|SG\.[\w-]{16,}+\.[\w-]{16,}+
    |eyJ[\w-]{8,}+\.[\w-]{4,}+(?:\.[\w-]*+)?|\d{8,10}:AA[\w-]{30,}+)"""
)
_RANDOM = Pattern(r"(?<![A-Za-z0-9+_-])[A-Za-z0-9+_-]{32,}+={0,2}")
_CHANGE_OF_CLASS = re.compile(r"[a-z](?=[A-Z\d])|\d(?=[A-Za-z])|[A-Z](?=\d)")
_PRIVATE_KEY = Pattern(
    r"""-----BEGIN[A-Z ]{0,20}PRIVATE[ ]KEY[A-Z ]{0,8}-----
    (?:[^-]|-(?!----))*+(?:-----END[A-Z ]{0,40}-----)?"""
)
_AUTHORIZATION = Pattern(
    r"\b(?:[Bb]earer|BEARER|Basic)[ ](?P<value>(?=[\w.~+/-]{1,40}[\dA-Z=])[\w.~+/-]{12,}+={0,2})"
)
_CUES = vocabulary(
    """password passwd pwd pass passcode passphrase contrasena contrasenia clave claveunica pin
    pinpass cvv cvc otp token secret secreto apikey accesstoken key senha verificacion verification
    seguridad security authorization pw psw pasword clabe superclave digipass contra codigo"""
)
_NEEDING_ANOTHER_WORD = vocabulary("key verificacion verification seguridad security contra codigo")
_LINKS = any_of(
    """es era sera is was de del la el mi my the for to nueva new actual current unica secreta
    temporal provisoria dinamica internet acceso cuenta account tarjeta card banco wifi cajero app
    web correo por quedo como seria code a que puse use uso tengo me llego mandaron enviaron sms
    antigua anterior retiro sii coordenadas 4_digitos 6_digitos cuatro_digitos"""
)
_CUED = Pattern(
    rf"""(?<![a-z])(?<!palabra[ ])
    (?:{any_of(_CUES - _NEEDING_ANOTHER_WORD)}2?|(?:api|access|secret|private|license)[ _-]?key
       |codigo[ ]de[ ](?:verificacion|seguridad|acceso)|(?:verification|security|access)[ ]code
       |codigo(?=[ ](?:que[ ]me[ ]llego[ ])?(?:(?:de|del|por)[ ])?sms)
       |(?<=mi[ ])contra|(?<=y[ ]la[ ])nueva(?=[ ]es[ ]))
    (?P<links>(?:[ ]{_LINKS}){{0,6}})
    (?P<mark>["'*]{{0,2}}[ ]?[:=][ *]{{0,4}}["'`]?|[ ]?->[ ]?|;|[ ]{{1,2}}["'`]?|-(?=[a-z]*\d)
        |(?<=clave)(?=\d{{4}}))
    (?P<value>\d{{2,3}}(?:[ ]\d{{2,3}}){{1,2}}(?!\w|\S\d)|[^\s"'`,;<>]{{3,200}}+)"""
)
_CUED_AFTERWARDS = Pattern(
    r"""(?<!\S)(?P<value>(?=\S{0,30}\d)[^\s,]{4,30}),?[ ](?:es|is)[ ](?:mi|my|la)[ ]
    (?:clave|contrasena|password|pin)\b(?![ ](?:de[ ]la|del|para)\b)"""
)
_NOT_A_SECRET = re.compile(
    r"[\[{$<(].*|[*x•.]+|https?://.*|[a-z]?\d{1,2}(?:[-/.:]\d{1,4})+|\d+[a-z]{1,2}|null|none|true|false"
)
_END_OF_CLAUSE = re.compile(r"""[.,;\n"']| (?:y|and|pero|but) |$""")
_QUOTED = re.compile(r"""(["'])([^"'\n]{3,100})\1""")
_DESCRIPTION = re.compile(
    r"\w+(?:ad[ao]|id[ao]|ecta|ble|ica|oria|ed|ing|ect|id)|erronea|segura|nueva|corta|larga|debil"
    r"|otra|esta|distinta|diferente|temporal|secreta|personal|antigua|mala|facil|dificil|wrong"
    r"|weak|strong|secure|safe|long|short|fine|right|lost|forgotten|stolen|different|empty"
)


def find_secrets(features: TextFeatures) -> list[Span]:
    spans: list[Span] = []
    if not _CUES.isdisjoint(features.words):
        spans += _cued(features)
        if " es " in features.folded or " is " in features.folded:
            spans += _CUED_AFTERWARDS.spans(features.folded, Kind.SECRET)
        if "-----BEGIN" in features.text:
            spans += _PRIVATE_KEY.spans(features.text, Kind.SECRET)
    if "bearer" in features.words or "basic" in features.words:
        spans += _AUTHORIZATION.spans(features.text, Kind.SECRET)
    if max(map(len, features.text.split()), default=0) >= _SHORTEST_KEY:
        spans += _KEY.spans(features.text, Kind.SECRET)
        spans += (
            span for span in _RANDOM.spans(features.text, Kind.SECRET) if _is_random(features, span)
        )
    return spans


def _is_random(features: TextFeatures, span: Span) -> bool:
    """Mixed case and digits that change all the time, unlike a hash, a slug or a class name."""
    written = features.text[span.start : span.end]
    mixed = not (written.islower() or written.isupper() or written.isalpha())
    return mixed and len(_CHANGE_OF_CLASS.findall(written)) >= len(written) / 4


def _cued(features: TextFeatures) -> Iterator[Span]:
    position = 0
    while match := _CUED.regex.search(features.folded, position):
        start = match.start("value")
        value = features.text[start : match.end()].rstrip(".?)}]")
        value = re.split(r"&(?=\w+=)", value)[0]
        if quoted := _QUOTED.match(features.text, start - 1):
            value = quoted[2]
        if _is_secret(value, match) or _is_plain_word_secret(features, value, match):
            yield Span(start, start + len(value), Kind.SECRET)
            position = start + len(value)
        else:
            position = start


def _is_secret(value: str, cued: re.Match[str]) -> bool:
    """`mi clave es gato123` gives one away, and `mi clave es incorrecta` does not."""
    if len(value) < 3 or _NOT_A_SECRET.fullmatch(value.lower()):
        return False
    if cued[0].startswith("pass ") and not cued["links"]:
        return False
    if cued["links"].endswith((" el", " del")) and re.fullmatch(r"20[0-3]\d", value):
        return False
    if value.isdigit():
        return len(value) > 3 or cued[0].startswith(("cv", "codigo", "security"))
    unwordly = re.search(r"\d|[a-z][A-Z]|\w[@#$%&*!_+]+\w", value)
    assigned = cued["mark"].strip() == "=" or (":" in cued["mark"] and cued["mark"][-1] in "\"'")
    return bool(unwordly and len(value) > 3) or assigned


def _is_plain_word_secret(features: TextFeatures, value: str, cued: re.Match[str]) -> bool:
    """A plain word is one if it ends the sentence that gives it, and does not describe it."""
    start, told = cued.start("value"), cued["links"].endswith((" es", " is"))
    mine = features.before(cued.start(), 3) in ("mi ", "my ")
    given = ":" in cued["mark"] or (told and (mine or value[:1].isupper() or cued["mark"] != " "))
    end = start + len(value)
    return (
        given
        and cued[0].startswith(("passw", "contrase", "clave"))
        and bool(_END_OF_CLAUSE.match(features.folded, end))
        and bool(re.fullmatch(r"[a-z ]{4,}", features.folded[start:end]))
        and not _DESCRIPTION.fullmatch(features.folded, start, end)
    )
