"""Street addresses. The town that follows one is left, since it is often what a question is about."""

import re

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.sight import Pattern, Sight, any_of, vocabulary

_STREETS = vocabulary(
    """calle avenida av avda avd ave pasaje psje pje pasage camino carrera cra kra cl cll jiron jr
    paseo plaza pza carretera ctra callejon diagonal transversal bulevar boulevard blvd ronda
    glorieta travesia alameda costanera calzada privada rambla carrer rua rue urbanizacion urb
    poblacion villa parcela condominio"""
)
_ENGLISH_STREETS = vocabulary(
    """street st avenue ave road rd boulevard blvd lane ln drive dr court ct way place pl terrace
    square sq highway hwy parkway pkwy circle crescent close trail alley"""
)
_DWELLINGS = vocabulary(
    """depto dpto dep dto departamento apto apt apartamento apartment oficina of ofic piso casa
    torre block bloque local suite unit flat interior int puerta portal escalera esc"""
)
_CUES = vocabulary(
    """vivo vive vivimos direccion domicilio domiciliado domiciliada resido reside address live
    despacho despachar despachen despachalo envio enviar envien envienlo enviarlo envialo manden
    mandar mandalo mandenlo entrega entregar entreguen mude cambie ubicado ubicada queda deliver ship"""
)
_TOWNS = vocabulary(
    """santiago stgo providencia nunoa maipu vitacura macul penalolen recoleta independencia
    quilicura pudahuel renca huechuraba conchali cerrillos colina lampa buin valparaiso quilpue
    concon concepcion talcahuano temuco antofagasta iquique arica calama copiapo coquimbo rancagua
    talca curico chillan valdivia osorno coyhaique las_condes la_florida la_reina puente_alto
    lo_barnechea san_miguel san_bernardo la_cisterna estacion_central quinta_normal la_pintana
    el_bosque la_granja lo_prado lo_espejo cerro_navia san_joaquin vina_del_mar la_serena
    puerto_montt puerto_varas punta_arenas villa_alemana comuna"""
)
_TOWN_WORDS = frozenset(max(town.split("_"), key=len) for town in _TOWNS)
_POSTAL = vocabulary("postal postcode zip zipcode cp cep box casilla apartado")
# Words that a street's name does not hold: with them, "en camino hace 3 días" would be an address.
_NOT_NAMES = any_of(
    """a al ante con desde en entre hace hacia hasta para por que sin sobre y o u es son era fue
    esta estan hay mi mis tu su sus un una uno unos me te se le lo no si ya pero como cuando donde
    mas menos cuesta vale sale tiene tengo quiero necesito llega llego cierra abre atiende demora
    tarda dura hoy manana ayer lunes martes miercoles jueves viernes sabado pedido orden compra
    boleta factura numero nro codigo gratis total ano dia hora sera seria favor ip web mac correo
    in on at to for from with and or is are was my your it this that an by per i you we order
    minutes minute min mins hours hour days day weeks miles km times more"""
)
_MEASURES = any_of(
    """dias dia horas hora hrs hr h minutos min semanas meses anos veces pesos lucas mil cuotas km
    kms metros cuadras am pm personas unidades productos days hours minutes weeks months years
    de_enero de_febrero de_marzo de_abril de_mayo de_junio de_julio de_agosto de_septiembre
    de_octubre de_noviembre de_diciembre gb tb"""
)
_WORD = rf"(?!{_NOT_NAMES}\b(?!'))[^\W\d_][^\W\d_]{{0,24}}+(?:['-][^\W\d_]{{1,20}}+)?(?:(?<!\w{{6}})\.)?"
_NAME = rf"(?:\d{{1,3}}[a-z]?[ ]|lo[ ])?{_WORD}(?:[ ]{_WORD}){{0,6}}"
_MARK = r"(?:\#|n[°º]|n\.[°º]|no\.?|nro\.?|num\.?|numero|n\.?|km\.?)"
_HOUSE = rf"""\d{{1,5}}+(?![ ]?(?:{_MEASURES}\b|%)|[.,:/]\d\d)(?:-\d{{1,3}}\b|-?[a-z]\b|[ ]bis\b)?(?![^\W_])"""
_NUMBER = rf"(?:,?[ ]?{_MARK}[ ]?|,[ ]?|[ ]){_HOUSE}"
_DWELLING = rf"""(?:[ ,.-]{{1,3}}(?:{any_of(_DWELLINGS)}\.?[ ]?{_MARK}?[ ]?(?:\d{{1,5}}(?:-?[a-z])?|[b-df-h]\d{{0,4}})\b
    |\d{{1,2}}\.?[°ºª](?:[ -]?(?:izq\w*|dcha|der\w*|[a-h])\b)?))"""
_POSTCODE = r"(?:[ ,.-]{1,3}(?:c\.?p\.?:?[ ]?)?\d{5}\b(?![.,]\d))"
_REST = rf"{_DWELLING}{{0,3}}{_POSTCODE}?"

_SPANISH = Pattern(
    rf"""(?<![\w.])(?<!en[ ](?=camino))(?<!mall[ ])(?<!mi[ ](?=carrera))
    (?:{any_of(_STREETS)}(?:[.:/][ ]?|[ ])|c/\.?[ ]?)
    (?:{_NAME}(?:{_NUMBER}|,?[ ]s/n\b)
      |\d{{1,3}}[ ]?[a-z]?(?:[ ](?:bis|sur|norte|este))?[ ]?{_MARK}[ ]?\d{{1,4}}[a-z]?(?:[ ]?-[ ]?\d{{1,3}})?
    ){_REST}"""
)
_ENGLISH = Pattern(
    rf"""(?<![\w$.,:/-])\d{{1,6}}[a-z]?,?[ ](?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th))[ ]){{1,4}}
    (?<!hard[ ])(?<!flash[ ])(?<!usb[ ])(?<!gb[ ])(?<!tb[ ])(?<!the[ ])(?<!different[ ])(?<!test[ ])
    {any_of(_ENGLISH_STREETS)}\b(?:[ ](?:[ns][ew]|north|south|east|west)\b)?{_DWELLING}{{0,2}}"""
)
_BARE_NAME = rf"(?:\d{{1,2}}[ ]|lo[ ])?{_WORD}(?:[ ]{_WORD}){{0,4}}"
_AFTER_CUE = Pattern(
    rf"""\b(?:(?:viv(?:o|e|imos)|resid[oe]|domiciliad[oa]|ubicad[oa])[ ]en|lives?[ ]at
      |(?:direccion|domicilio|address)(?:[ ](?:de[ ])?[a-z]{{4,12}})??(?:[ ](?:es|is|a|por|en|to):?|["']?[ ]?:)?
      |(?P<weak>{any_of(_CUES)}(?:[ ][a-z]{{2,8}}){{0,2}}?[ ](?:a|en|to)))
    [ ]{{1,2}}["']?(?P<value>(?:{_BARE_NAME}{_NUMBER}(?(weak)(?<=\d{{3}}))|(?(weak)(?!))
      {_HOUSE}[ ]{_WORD}(?:[ ]{_WORD}){{0,2}}){_REST})"""
)
_ARTICLE = r"(?:los|las|el|la|lo|san|santa|general|pedro[ ]de|padre|gran|jose)"
_BEFORE_CUE = Pattern(
    rf"""(?<![^\W_])(?P<value>(?:{_ARTICLE}[ ])?{_WORD}(?:[ ]{_WORD}){{0,2}}{_NUMBER}(?<=\d\d)
    (?:{_DWELLING}{{1,3}}|(?<=\d{{3}})(?<![ ]20[0-3]\d)(?=,?[ ]{any_of(_TOWNS)}\b)))"""
)
_POSTAL_CODE = Pattern(
    r"""\b(?:(?:codigo[ ]postal|postal[ ]code|postcode|zip(?:[ ]?code)?|c\.?p\.?|cep)(?:[ ]es|[ ]is)?\W{1,4}
        (?=\w{0,2}\d)|(?=p\.?[ ]?o\.?[ ]box|casilla|apartado))
    (?P<value>\d{4,7}(?:-\d{3,4})?|[a-z]{1,2}\d[a-z\d]?[ ]?\d[a-z]{2}
        |(?:p\.?[ ]?o\.?[ ]box|casilla|apartado(?:[ ]postal|[ ]de[ ]correos))[ ]\d{2,6})\b"""
)
_AFTER_A_WORD = re.compile(r"[a-z.°º#,] ?\d|\d[a-z]?,? [a-z\d]")
_GATES = (
    (_STREETS | {"c"}, _SPANISH),
    (_ENGLISH_STREETS, _ENGLISH),
    (_CUES, _AFTER_CUE),
    (_DWELLINGS - {"of"} | _TOWN_WORDS, _BEFORE_CUE),
    (_POSTAL, _POSTAL_CODE),
)
_UNTELLING = _STREETS | _ENGLISH_STREETS | vocabulary("c n no nro num numero de del la el los las")


def find_addresses(sight: Sight) -> list[Span]:
    if not (sight.digits and _AFTER_A_WORD.search(sight.folded)) and "s/n" not in sight.folded:
        return []
    return [
        span
        for words, pattern in _GATES
        if not words.isdisjoint(sight.words)
        for span in pattern.spans(sight.folded, Kind.ADDRESS)
    ]


def street_and_number(folded: str) -> str:
    """What two writings of one address share: `Av. Matta #120, depto 4` is `matta 120`."""
    telling: list[str] = []
    for word in re.findall(r"[^\W\d_º]+|\d+", folded):
        if word in _DWELLINGS and len(telling) > 1:
            break
        if word not in _UNTELLING:
            telling.append(word)
    return " ".join(telling) or folded
