"""Finds user names, IPv6 addresses, and personal data in URLs."""

import ipaddress
import re
from collections.abc import Iterator

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.text_features import LazyPattern, TextFeatures, any_of, vocabulary

_NOT_HANDLES = any_of(
    """media import param property override return returns staticmethod classmethod dataclass
    keyframes type context id here channel everyone todos all timestamp"""
)
# @ana_soto
_HANDLE = LazyPattern(
    rf"(?<![\w@.+-])@(?!{_NOT_HANDLES}\b|\d+(?:am|pm|h|hrs)?\b)\w{{2,30}}+(?:\.\w{{1,30}}+){{0,3}}+(?![(@]|/\w)"
)
_ACCOUNTS = vocabulary(
    "usuario user username instagram insta ig twitter tiktok telegram skype nick"
)
# mi usuario es ana88
_CUED_HANDLE = LazyPattern(
    rf"""\b{any_of(_ACCOUNTS)}(?:[ ]name)?(?:[ ](?:es|is)[ ]|["']?[ ]?:[ ]?["']?|[ ])
    (?P<value>[a-z]{{2,30}}+(?:[._][a-z\d]|\d)[\w]{{0,30}}+(?:\.\w{{1,30}}+)?)(?![@(/])"""
)
_IPV6 = LazyPattern(r"(?<![\w:])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}(?![\w:])")
_CREDENTIALS = LazyPattern(r"://(?P<value>[^\s/:@]{1,100}+:[^\s/@]{1,200}+)@")
# instagram.com/anasoto, or /users/ana88
_PROFILE = LazyPattern(
    rf"""(?:\b(?:(?:instagram|facebook|fb|twitter|x|tiktok|linkedin)\.com/(?:in/)?|(?:t|m|paypal)\.me/)
      |/(?:u|users?|usuarios?|clientes?|customers?|profiles?|perfil|people|pacientes?|patients?)/)
    (?!{any_of("in p reel share company watch search login new me edit settings help ayuda")}\b)
    (?P<value>@?\w[\w.-]{{0,80}}\w)"""
)
# In running text many of these are everyday words; in a query string they name a person's data.
_PARAMETERS = {
    Kind.NAME: """name nombre cliente customer firstname lastname fullname surname givenname
        familyname middlename nombres apellido apellidos apellidopaterno apellidomaterno
        nombrecompleto nombrecliente customername clientname cardholder fname lname""",
    Kind.HANDLE: "user username usuario login userid uid customerid clientid idcliente",
    Kind.EMAIL: "email mail correo",
    Kind.RUT: "rut run",
    Kind.ID: "dni cedula cpf curp ssn documento",
    Kind.PHONE: "phone tel telefono fono celular mobile",
    Kind.ADDRESS: """address direccion street calle streetaddress homeaddress shippingaddress
        billingaddress domicilio""",
    Kind.COORDINATE: "lat lon lng latitude longitude",
    Kind.BIRTH_DATE: "dob birthdate nacimiento",
    Kind.SECRET: "key auth session sessionid sid jsessionid sig signature accesstoken",
}
_PARAMETER_KINDS = {name: kind for kind, names in _PARAMETERS.items() for name in names.split()}
_PARAMETER = LazyPattern(
    r"""[?&;](?P<name>[a-z_-]{2,30}+)=
    (?P<value>[^\s&\#"'<>]{1,200}?(?:[ ][^\s&\#"'<>=]{1,40}){1,4}(?=&\w)|[^\s&\#"'<>]{1,200}+)"""
)


def find_online(features: TextFeatures) -> list[Span]:
    folded = features.folded
    spans: list[Span] = []
    if "@" in folded:
        spans += _CREDENTIALS.spans(folded, Kind.SECRET)
        spans += _HANDLE.spans(folded, Kind.HANDLE)
    if features.has_any(_ACCOUNTS):
        spans += _CUED_HANDLE.spans(folded, Kind.HANDLE)
    if "/" in folded:
        spans += (
            span for span in _PROFILE.spans(folded, Kind.HANDLE) if _is_profile(features, span)
        )
    if "=" in folded:
        spans += _in_parameters(folded)
    if "::" in folded or folded.count(":") >= 7:
        spans += (span for span in _IPV6.spans(folded, Kind.IP) if _is_ipv6(folded, span))
    return spans


def _in_parameters(folded: str) -> Iterator[Span]:
    for match in _PARAMETER.regex.finditer(folded):
        kind = _PARAMETER_KINDS.get(re.sub(r"[_-]", "", match["name"]))
        value = match["value"].rstrip(".,;)")
        if kind and value and value[0] not in "{[$":
            yield Span(match.start("value"), match.start("value") + len(value), kind)


def _is_profile(features: TextFeatures, span: Span) -> bool:
    """Whether a path names a person. After `/clientes/`, a plain word is only a page."""
    social = features.before(span.start, 8).endswith((".com/", ".me/", "/in/"))
    of_a_shop = re.search("client|customer", features.before(span.start, 11))
    written = features.folded[span.start : span.end]
    name = re.sub(r"\.(?:html?|php|aspx?|json)$", "", written)
    return social or bool(re.search(r"[\d._]" if of_a_shop else r"[\d._-]", name))


def _is_ipv6(folded: str, span: Span) -> bool:
    written = folded[span.start : span.end]
    try:
        ipaddress.IPv6Address(written)
    except ValueError:
        return False
    return len(written) > 6 and any(sign.isdigit() for sign in written)
