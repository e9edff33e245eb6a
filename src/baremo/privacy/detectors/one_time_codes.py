"""A code that was sent to prove who someone is, told from an order's or an error's by its story."""

import re

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.text_features import Pattern, TextFeatures, any_of, vocabulary

_CODES = vocabulary("codigo cod code otp")
_DIGITS = r"(?:g-)?(?:\d{3}[ -]\d{3}|\d{4,8})(?!\w|[ .,/:-]\d)"
_LINKS = any_of(
    """es era fue is was de del el la que me te le nos you i we sent got received llego mandaron
    enviaron enviamos dieron dio recibi recibido enviado por al a mi tu su sms correo mail email
    whatsapp wsp mensaje celu celular telefono app banco for your my by text verificacion
    validacion activacion autenticacion recuperacion seguridad acceso ingreso temporal unico un solo
    uso 4_digitos 6_digitos seis_digitos dice decia nuevo"""
)
_AFTER_THE_WORD = Pattern(
    rf"\b{any_of(_CODES)}\.?(?:,?[ ]{_LINKS}){{0,9}}[ :=\#\"']{{1,4}}(?P<value>{_DIGITS})"
)
_BEFORE_THE_WORD = Pattern(
    rf"""(?<![\w.,$-])(?P<value>{_DIGITS}),?[ ](?:es|is)[ ](?:tu|su|mi|el|your|my|the)[ ]
    (?:[a-z-]{{1,20}}[ ]){{0,2}}{any_of(_CODES)}\b
    (?![ ](?:postal|del?[ ](?!{_LINKS}\b)))"""
)
_TYPED_IN = Pattern(
    rf"""\b(?:{any_of(_CODES)}|sms)\b[a-z ,]{{0,40}}[ ]
    {any_of("puse pongo ingrese ingreso digite escribi dice decia con_el entered typed says")}
    (?:[ ]el)?[ ](?P<value>\d{{6}}|(?<=dice[ ])\d{{4}})(?<!000)(?<!990)(?!\w|[ .,/:-]\d)"""
)
_STORY = Pattern(
    rf"""\b(?:{
        any_of(
            '''sms otp 2fa celu celular whatsapp wsp correo mail email mensaje llego llega mandaron
            enviaron enviamos recibi recibido ingrese ingreso ingresa ingresar puse digite expira
            expiro vence caduco compartas sesion login sign one-time sent received texted expired
            expires entered temporal unico solo_uso acceso'''
        )
    }\b|verif|valida|activa|autentic|authentic|recupera)"""
)
_OF_SOMETHING_ELSE = Pattern(
    rf"""\b{
        any_of(
            '''producto product articulo item error pedido order descuento discount promo cupon
            coupon postal zip tracking seguimiento status barras reserva booking area'''
        )
    }\b(?:[ ](?:con|el|with|de|the)){{0,2}}\W{{0,3}}\Z"""
)
_MINE = re.compile(r"\b(?:tu|su|mi|your|my) ")
_SENTENCE_END = re.compile(r"\n|[{}]")


def find_one_time_codes(features: TextFeatures) -> list[Span]:
    if features.digits < 4 or (_CODES.isdisjoint(features.words) and "sms" not in features.words):
        return []
    return [
        Span(*match.span("value"), Kind.SECRET)
        for pattern in (_AFTER_THE_WORD, _BEFORE_THE_WORD, _TYPED_IN)
        for match in pattern.regex.finditer(features.folded)
        if _is_one_time(features, match)
    ]


def _is_one_time(features: TextFeatures, match: re.Match[str]) -> bool:
    before = _SENTENCE_END.split(features.before(match.start()))[-1]
    after = _SENTENCE_END.split(features.folded[match.end() : match.end() + 60])[0]
    if _OF_SOMETHING_ELSE.regex.search(before) or '"' in match[0][: len("codigo") + 1]:
        return False
    six_digits = len(re.sub(r"\D", "", match["value"])) == 6
    someones = _MINE.search(before[-5:] + match[0])
    return bool((six_digits and someones) or _STORY.regex.search(f"{before}{match[0]}{after}"))
