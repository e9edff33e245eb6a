"""What the words around a number say that it is."""

import re
from collections.abc import Collection

from baremo.domain.personal import Kind
from baremo.privacy.detectors.text_features import TextFeatures, vocabulary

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
_FILLERS = vocabulary(
    """n no nr nro num numero numeros number id es era is was de del el la mi su tu my your the
    un una con al a o y and or nuevo nueva correcto siguiente unico tributario nacional por
    electronica transporte""",
)
_WORDS_OF_REACH = 6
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


def words_for(kinds: Collection[str]) -> frozenset[str]:
    return frozenset(word for word, meaning in _MEANINGS.items() if meaning in kinds)


def cue_of(features: TextFeatures, start: int, end: int) -> str | None:
    """A Kind, HARMLESS, MONEY or None. Only a word right before a number makes it harmless."""
    cue = _cue_before(_plain_words(features, start))
    if cue in (None, HARMLESS) and (after := _AFTERWARDS.match(features.folded, end)):
        return Kind.PHONE if after[1] in ("numero", "number") else _MEANINGS.get(after[1], cue)
    return cue


def _cue_before(before: str) -> str | None:
    if _MY_NUMBER.search(before):
        return Kind.PHONE
    adjacent = True
    words = _WORD.findall(before)
    for word in reversed(words[-_WORDS_OF_REACH - 2 :]):
        meaning = _MEANINGS.get(word)
        if meaning in (HARMLESS, MONEY):
            if adjacent:
                return _unless_owned(words) if meaning == HARMLESS else meaning
            break
        if meaning and (adjacent or word not in _WEAK):
            return meaning
        if not adjacent and _ends_reach(word):
            break
        adjacent = adjacent and word in _FILLERS
    return None


def _unless_owned(words: list[str]) -> str | None:
    """`el rut de la boleta es` gives a RUT. With no `es`, or after `envío al`, shape decides."""
    owner = _OWNER.search(" ".join(words))
    if owner and words[-1] in ("es", "is"):
        return _MEANINGS[owner[1]]
    return None if owner or words[-1] in ("a", "al") else HARMLESS


def _ends_reach(word: str) -> bool:
    """The end of a sentence does, and so does another long number, which the cue was about."""
    short_number = word[0].isdigit() and len(word) < 5
    return not (word.isalpha() or short_number or word == "[name_1]")


def _plain_words(features: TextFeatures, start: int) -> str:
    """`R.U.T.` reads as rut, and `phoneNumber` as phone number."""
    before = features.before(start)
    for hump in reversed(list(_CAMEL.finditer(features.text[start - len(before) : start]))):
        before = f"{before[: hump.start()]} {before[hump.start() :]}"
    if "." in before:
        before = _DOTTED.sub(lambda dotted: dotted[0].replace(".", "") + " ", before)
        before = _ABBREVIATION.sub(r"\1 ", before)
    return before
