"""Finds API keys, tokens, passwords and one-time codes."""

import re
from collections.abc import Iterator

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.checksums import digits_of
from baremo.privacy.detectors.text_features import LazyPattern, TextFeatures, any_of, vocabulary
from baremo.privacy.detectors.typed_passwords import find_typed_password

_SHORTEST_KEY = 16
# Keys with a known prefix, and JWTs.
_KEY = LazyPattern(
    r"""(?<![A-Za-z0-9_-])(?:
     (?:sk|pk|rk|gsk|xai|pplx|hf|npm|pypi|glpat|gh[pousr]|github_pat|xox[abeprs]|xapp|whsec|shpat
        |dop_v1|lsv2|r8|nvapi|APP_USR)[-_](?=[\w-]{0,80}(?:[\dA-Z]|[a-z]{20}))[\w-]{14,}+
    |(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}+|ya29\.[\w.-]{20,}+|SG\.[\w-]{16,}+\.[\w-]{16,}+
    |eyJ[\w-]{8,}+\.[\w-]{4,}+(?:\.[\w-]*+)?|\d{8,10}:AA[\w-]{30,}+)"""
)
_RANDOM = LazyPattern(r"(?<![A-Za-z0-9+_-])[A-Za-z0-9+_-]{32,}+={0,2}")
_CHANGE_OF_CLASS = re.compile(r"[a-z](?=[A-Z\d])|\d(?=[A-Za-z])|[A-Z](?=\d)")
_PRIVATE_KEY = LazyPattern(
    r"""-----BEGIN[A-Z ]{0,20}PRIVATE[ ]KEY[A-Z ]{0,8}-----
    (?:[^-]|-(?!----))*+(?:-----END[A-Z ]{0,40}-----)?"""
)
_AUTHORIZATION = LazyPattern(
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
# mi clave es gato123
_CUED = LazyPattern(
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
# gato123 es mi clave
_CUED_AFTERWARDS = LazyPattern(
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

_CODE_WORDS = vocabulary("codigo cod code otp")
_CODE = r"(?:g-)?(?:\d{3}[ -]\d{3}|\d{4,8})(?!\w|[ .,/:-]\d)"
_CODE_LINKS = any_of(
    """es era fue is was de del el la que me te le nos you i we sent got received llego mandaron
    enviaron enviamos dieron dio recibi recibido enviado por al a mi tu su sms correo mail email
    whatsapp wsp mensaje celu celular telefono app banco for your my by text verificacion
    validacion activacion autenticacion recuperacion seguridad acceso ingreso temporal unico un solo
    uso 4_digitos 6_digitos seis_digitos dice decia nuevo"""
)
# el codigo que me llego es 482913
_CODE_AFTER_CUE = LazyPattern(
    rf"\b{any_of(_CODE_WORDS)}\.?(?:,?[ ]{_CODE_LINKS}){{0,9}}[ :=\#\"']{{1,4}}(?P<value>{_CODE})"
)
# 482913 es tu codigo
_CODE_BEFORE_CUE = LazyPattern(
    rf"""(?<![\w.,$-])(?P<value>{_CODE}),?[ ](?:es|is)[ ](?:tu|su|mi|el|your|my|the)[ ]
    (?:[a-z-]{{1,20}}[ ]){{0,2}}{any_of(_CODE_WORDS)}\b
    (?![ ](?:postal|del?[ ](?!{_CODE_LINKS}\b)))"""
)
# me llego el sms y puse 482913
_CODE_TYPED_IN = LazyPattern(
    rf"""\b(?:{any_of(_CODE_WORDS)}|sms)\b[a-z ,]{{0,40}}[ ]
    {any_of("puse pongo ingrese ingreso digite escribi dice decia con_el entered typed says")}
    (?:[ ]el)?[ ](?P<value>\d{{6}}|(?<=dice[ ])\d{{4}})(?<!000)(?<!990)(?!\w|[ .,/:-]\d)"""
)
_VERIFICATION_CONTEXT = LazyPattern(
    rf"""\b(?:{
        any_of(
            '''sms otp 2fa celu celular whatsapp wsp correo mail email mensaje llego llega mandaron
            enviaron enviamos recibi recibido ingrese ingreso ingresa ingresar puse digite expira
            expiro vence caduco compartas sesion login sign one-time sent received texted expired
            expires entered temporal unico solo_uso acceso'''
        )
    }\b|verif|valida|activa|autentic|authentic|recupera)"""
)
_OTHER_KIND_OF_CODE = LazyPattern(
    rf"""\b{
        any_of(
            '''producto product articulo item error pedido order descuento discount promo cupon
            coupon postal zip tracking seguimiento status barras reserva booking area'''
        )
    }\b(?:[ ](?:con|el|with|de|the)){{0,2}}\W{{0,3}}\Z"""
)
_POSSESSIVE = re.compile(r"\b(?:tu|su|mi|your|my) ")
_CONTEXT_END = re.compile(r"\n|[{}]")


def find_secrets(features: TextFeatures) -> list[Span]:
    spans: list[Span] = []
    if features.has_any(_CUES):
        spans += find_typed_password(features.text) or _cued(features)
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
    """Whether case and digits alternate often, unlike in a hash, a slug or a class name."""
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
    """Whether the value after a cue is a secret: `gato123` is, and `incorrecta` is not."""
    if len(value) < 3 or _NOT_A_SECRET.fullmatch(value.lower()):
        return False
    if cued[0].startswith("pass ") and not cued["links"]:
        return False
    if cued["links"].endswith((" el", " del")) and re.fullmatch(r"20[0-3]\d", value):
        return False
    if value.isdigit():
        return len(value) > 3 or cued[0].startswith(("cv", "codigo", "security"))
    not_a_word = re.search(r"\d|[a-z][A-Z]|\w[@#$%&*!_+]+\w", value)
    assigned = cued["mark"].strip() == "=" or (":" in cued["mark"] and cued["mark"][-1] in "\"'")
    return bool(not_a_word and len(value) > 3) or assigned


def _is_plain_word_secret(features: TextFeatures, value: str, cued: re.Match[str]) -> bool:
    """A plain word is a password if it ends the sentence that gives it and is no description."""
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


def find_one_time_codes(features: TextFeatures) -> list[Span]:
    if features.digits < 4 or (not features.has_any(_CODE_WORDS) and "sms" not in features.words):
        return []
    return [
        Span(*match.span("value"), Kind.SECRET)
        for pattern in (_CODE_AFTER_CUE, _CODE_BEFORE_CUE, _CODE_TYPED_IN)
        for match in pattern.regex.finditer(features.folded)
        if _is_one_time(features, match)
    ]


def _is_one_time(features: TextFeatures, match: re.Match[str]) -> bool:
    """Whether the surrounding words show a verification code, and not an order's or an error's."""
    before = _CONTEXT_END.split(features.before(match.start()))[-1]
    after = _CONTEXT_END.split(features.folded[match.end() : match.end() + 60])[0]
    if _OTHER_KIND_OF_CODE.regex.search(before) or '"' in match[0][: len("codigo") + 1]:
        return False
    six_digits = len(digits_of(match["value"])) == 6
    is_owned = _POSSESSIVE.search(before[-5:] + match[0])
    return bool(
        (six_digits and is_owned)
        or _VERIFICATION_CONTEXT.regex.search(f"{before}{match[0]}{after}")
    )
