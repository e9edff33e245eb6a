"""Reads the words around a number, or the turn before it, to tell what the number is."""

import re
from collections.abc import Collection
from functools import lru_cache

from baremo.domain.personal import Kind
from baremo.privacy.decoding import DecodedText
from baremo.privacy.detectors.text_features import LazyPattern, TextFeatures, any_of, vocabulary
from baremo.privacy.detectors.typed_passwords import ASKING, password_cue

# Besides a Kind, a cue may say that a number is a reference, such as an order, or an amount.
HARMLESS = "harmless"
MONEY = "money"

_CUES = {
    Kind.RUT: "rut ruts rutt ruth rud mirut cuentarut run rol carnet carne",
    Kind.ID: """dni nie nif curp rfc cuit cuil cedula ci cc nit ruc cpf rg cnpj cnh ssn itin
        ine nss nuip ce identidad identificacion identification identity ident social seguridad
        security licencia license licence nhc nass cipa colegiado col ncol afiliado afiliacion
        asegurado insurance medicare extranjeria ciudadania documento document dui nino
        ficha expediente""",
    Kind.PASSPORT: "pasaporte passport passaporte",
    Kind.PHONE: """telefono telefonos telefone telefonico fono tel telf tlf tlfn tlfno tfno tfn
        tf cel celu celular movil whatsapp whatsap whatsup wsp wasap guasap wpp wa phone
        telephone mobile cell cellphone fax llama llamar llame llamen llamame llamenme llamarme
        llamanos llamando call contacto contact contactar contactarme contactenme sms msisdn
        fonos celulares wasa wsap wssp watsap watsapp wasapp whats wp numerito hablame
        hablenme escribeme escribanme ubiquenme comuniquense""",
    Kind.CARD: """tarjeta card visa mastercard amex tc tdc pan credito debito credit debit cartao
        cmr redcompra""",
    Kind.IBAN: "iban",
    Kind.ACCOUNT: """cuenta cta cte account acct acc clabe cbu cvu cci routing conta
        ahorro ahorros corriente checking savings chequera""",
    HARMLESS: """pedido pedidos orden ordenes order orders oc compra purchase boleta factura
        invoice folio ticket caso case reclamo solicitud seguimiento tracking envio guia
        despacho shipment sku ean isbn upc gtin producto product articulo item modelo model
        serie serial version build reserva booking reservation transaccion transaction
        operacion comprobante receipt referencia reference ref cotizacion vuelo flight cupon
        coupon lote error ley decreto doi pmid timestamp ts created updated time codigo code
        confirmation confirmacion incidente ot cod""",
    MONEY: """precio price total monto amount valor saldo balance cuesta vale costo cost costs
        sueldo deuda cupo clp usd eur uf mxn cop ars pague cobraron poblacion population""",
}
_MEANINGS: dict[str, str] = {word: cue for cue, words in _CUES.items() for word in words.split()}
# Words that are cues only right before the number: "run" and "social" are everyday words.
_WEAK = vocabulary(
    """run rol ce col social seguridad security documento document pan tf wa nino carne ruth
    whats wp"""
)
# Words that may come between a cue and its number.
_FILLERS = vocabulary(
    """n no nr nro num numero numeros number id es era is was de del el la mi su tu my your the
    un una con al a o y and or nuevo nueva correcto siguiente unico tributario nacional por
    electronica transporte""",
)
_MOST_WORDS_BACK = 6
_WORD = re.compile(r"[a-z]+|\d[\d.-]*|[.?!]\s|(?<!:)\n|\[[a-z_]+_1\]")
_DOTTED = re.compile(r"(?<![a-z])(?:[a-z]\.){1,3}[a-z](?![a-z])\.?")
_ABBREVIATION = re.compile(r"\b(tel|telf|tlf|tfno|cel|no|nro|num|cta|cte|n|col|acct|cod)\.")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_MY_NUMBER = re.compile(
    r"\b(?:(?:mi|my|su|nuevo|este|mi otro) (?:numero|number|num|nro|n[°º])(?: nuevo)?"
    r"|numero de mi (?:mama|papa|hij[oa]|herman[oa]|espos[oa]|marido|senora|polol[oa]|pareja))"
    r"(?: es(?: el)?| is)?\W*$"
)
_OWNER = re.compile(
    r"\b(rut|carnet|cedula|dni|fono|telefono|celular|cel|contacto|phone|tarjeta)"
    r" (?:del?|para|asociad[oa]|con el|for|despacho|envio|factura|boleta)(?: (?!y |pero )[a-z]+)*$"
)
_AFTERWARDS = re.compile(
    r",? \(?(?:ese |este |that )?(?:es|is) (?:mi|el|my|the) (?:numero de (?!mi ))?([a-z]+)"
)

_LONGEST_REPLY = 80
_TWO_DIGITS = re.compile(r"\d\d")
_REQUESTED_WORDS = """clave contrasena password pin senha rut run dni cedula curp cpf ssn pasaporte
    passport telefono fono celular phone whatsapp cuenta account tarjeta card direccion domicilio
    address patente plate nacimiento birth conta cartao telefone"""
_REQUESTED_DATA = any_of(_REQUESTED_WORDS)
# In a pattern: an escape such as \b, a group's flags, or a class, of which a letter is kept.
_PATTERN_SYNTAX = re.compile(r"\\[a-z]|\(\?[a-z]+|\[(\w)[^\]]*\]")
_REQUEST = LazyPattern(
    rf"""\b(?:tu|su|your|sua|seu|{ASKING}[ ](?:el|la|the|o|a))[ ]
    (?:(?:numero|fecha|date)[ ](?:de|of|da|do)[ ]|license[ ])?
    (?P<cue>{_REQUESTED_DATA})\b[^.?!]{{0,60}}[.?!:]?\W{{0,4}}\Z"""
)


def words_for(kinds: Collection[str]) -> frozenset[str]:
    """The cue words of these kinds."""
    return frozenset(word for word, meaning in _MEANINGS.items() if meaning in kinds)


def cue_of(features: TextFeatures, start: int, end: int) -> str | None:
    """What the nearby words say that a number is: a Kind, HARMLESS, MONEY or None.

    A word such as "pedido" makes it harmless only if it comes right before the number.
    """
    cue = _cue_before(_plain_words(features, start))
    if cue in (None, HARMLESS) and (after := _AFTERWARDS.match(features.folded, end)):
        return Kind.PHONE if after[1] in ("numero", "number") else _MEANINGS.get(after[1], cue)
    return cue


def _cue_before(before: str) -> str | None:
    if _MY_NUMBER.search(before):
        return Kind.PHONE
    adjacent = True
    words = _WORD.findall(before)
    for word in reversed(words[-_MOST_WORDS_BACK - 2 :]):
        meaning = _MEANINGS.get(word)
        if meaning in (HARMLESS, MONEY):
            if adjacent:
                return _harmless_unless_owned(words) if meaning == HARMLESS else meaning
            break
        if meaning and (adjacent or word not in _WEAK):
            return meaning
        if not adjacent and _blocks_cue(word):
            break
        adjacent = adjacent and word in _FILLERS
    return None


def _harmless_unless_owned(words: list[str]) -> str | None:
    """Decide a harmless cue that may only say whose number it is.

    `el rut de la boleta es` gives a RUT. Without the `es`, or after `envío al`, there is no cue and
    the shape decides.
    """
    owner = _OWNER.search(" ".join(words))
    if owner and words[-1] in ("es", "is"):
        return _MEANINGS[owner[1]]
    return None if owner or words[-1] in ("a", "al") else HARMLESS


def _blocks_cue(word: str) -> bool:
    """Whether an earlier cue cannot reach past this: the end of a sentence, or a long number."""
    short_number = word[0].isdigit() and len(word) < 5
    return not (word.isalpha() or short_number or word == "[name_1]")


def _plain_words(features: TextFeatures, start: int) -> str:
    """The text before a position, with `R.U.T.` as `rut` and `phoneNumber` as `phone number`."""
    before = features.before(start)
    for boundary in reversed(list(_CAMEL.finditer(features.text[start - len(before) : start]))):
        before = f"{before[: boundary.start()]} {before[boundary.start() :]}"
    if "." in before:
        before = _DOTTED.sub(lambda dotted: dotted[0].replace(".", "") + " ", before)
        before = _ABBREVIATION.sub(r"\1 ", before)
    return before


@lru_cache(maxsize=1024)
def cue_for(reply: str, turn_before: str) -> str | None:
    """A cue to put before a short reply, if the turn before asked for personal data.

    After "¿Cuál es tu RUT?", the reply "12345678" is searched as "rut: 12345678".
    """
    if len(reply) > _LONGEST_REPLY:
        return None
    ending = turn_before[-200:]
    if cue := password_cue(reply, ending):
        return cue
    return _requested_cue(ending) if _TWO_DIGITS.search(reply) else None


@lru_cache(maxsize=1024)
def key_for(reply: str, pattern: str) -> str:
    """What a reply is, going by the pattern of the request that it answers; or nothing.

    A pattern often has only the start of a word, as `(?i)contrase` does.
    """
    plain = _PATTERN_SYNTAX.sub(lambda sign: sign[1] or " ", DecodedText(pattern).folded)
    starts = re.findall("[a-z]{3,}", plain)
    for word in _REQUESTED_WORDS.split():
        is_named = any(word == start or (start[3:] and word.startswith(start)) for start in starts)
        if is_named and (cue := cue_for(reply, f"ingresa tu {word}")):
            return cue.rstrip(":= ")
    return ""


@lru_cache(maxsize=1024)
def _requested_cue(ending: str) -> str | None:
    request = _REQUEST.regex.search(DecodedText(ending).folded)
    return f"{request['cue']}: " if request else None
