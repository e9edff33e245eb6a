"""Finds the quoted texts in a ticket, and tells from the words around each who said it."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from baremo.domain.text import folded

_NEAR = 200
_QUOTED = re.compile(
    r"""```\w*\n(.{1,4000}?)```
    | \{(?:quote|code|noformat)[^{}]{0,80}\}(.{1,4000}?)\{(?:quote|code|noformat)\}
    | \{\{([^\n{}]{1,2000})\}\}
    | ^[ \t]*>[ ]?([^\n]+)
    | "((?:(?<=\s)"\w[^"\n]{0,80}(?<=\S)"|[^"“”]){1,2000})["”]
    | [“„”]([^“”]{1,2000})[”“"] | «([^«»]{1,2000})» | `([^`\n]{1,2000})`
    | (?<!\w)['‘´]((?:[^\n'‘’´]|(?<=\w)['’´](?=\w)){1,2000})['’´](?!\w)
    | (¿[^¿?\n]{1,500}\?)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
LIST_ITEM = re.compile(r"[ \t]*(?:\d{1,2}[.)-]+|[-*•#]+|(?:[Pp]ass?o|Step) \d{1,2}[.:])[ \t]")
_NEW_STEP = re.compile(rf"^{LIST_ITEM.pattern}|(?<![:\s])[ \t]*\n[ \t]*\n", re.MULTILINE)
_AFTER_A_COLON = re.compile(r"([^:\n]{1,80}):[ \t]+(\S[^\n]*)")

_BOT = "(?:chat)?bot|asistente|assistente|assistant|agente?|sistema|system|ia|ai|it"
_USER = "usuari[oa]|user|cliente|customer|yo|eu|i"
_BETWEEN = "(?:(?:me|le|te|nos|lhe|no|nao|then|also|only|just|solo|will|should|debe|deberia|deve) )"
_ASKS = r"pregunt\w+|pergunt\w+|ask\w*|escrib\w+|escrev\w+|envi\w+|sen[dt]\w*|writ\w+|wrote|pid\w+"
_REPLIES = (
    "responde|respondio|respondeu|contesta|contesto|dice|dijo|diz|disse|indica|informa|"
    "repl(?:ies|ied)|respond(?:s|ed)|answer(?:s|ed)|says|said"
)
# The last of these before a quoted text says whose it is.
_CUE = re.compile(
    rf"""\b(?:
    (?P<user_speaks>(?:{_USER})(?::|\ {_BETWEEN}*(?:{_REPLIES})\b))
    |(?P<bot>(?:{_BOT})(?::|\ {_BETWEEN}*(?!\w+[aei]r\b|ask\b|send\b|write\b)(?:{_ASKS})\b)
        |(?:{_BOT})\ {_BETWEEN}+\w+|(?:{_REPLIES}|muestra|mostra|exibe|aparece|devuelve|retorna|
        shows|displays|returns|respuesta|resposta|response|error|erro|observ\w+|ver|see|
        verifi\w+|notice|recib\w+|receb\w+|receiv\w+|obtien\w+|get|got|esper\w+|wait\w*)\b)
    |(?P<screen>(?:cli(?:c|ck|qu)\w*|presion\w+|pression\w+|puls\w+|apr[ie]+t\w+|toc\w+|toque|
        tap\w*|press\w*|hit|selec\w+|eleg\w+|elige|escog\w+|escolh\w+|choose|abr[aei]\w*|open\w*|
        (?:ir|ve|va|go)\ (?:a|al|ao|para|to)|naveg\w+|navigate|scroll|acce[ds]\w+|acess\w+|
        entr[ae]r?|ingres\w+\ (?:a|al|con)(?!\w)|(?:log|sign)\ ?in|sesion)\b)
    |(?P<user>(?:{_ASKS}|digit[ae]\w*|tipe\w+|typ(?:e|es|ed|ing)|enter\w*|ingres\w+|introdu\w+|
        insir\w+|inser\w+|mand[aeo]\w*|consult\w+|ped\w+|solicit\w+|decir\w*|dile|dig[ao]|dizer|say|
        tell|responder\w*|responda|contestar\w*|reply|respond|answer|submit|paste|prompt|question|
        query|poner|pon|coloc\w+)\b)
    )""",
    re.VERBOSE,
)
_CONTROLS = (
    "boton|botao|button|menu|pestana|aba|tab|opcion|opcao|option|campo|field|link|enlace|icono?|"
    "seccion|secao|section|pagina|page|pantalla|tela|screen|canal|channel|modelo?|archivo|file"
)
_FORMS = "login|formulario|form|buscador|search"
_CONTROL_BEFORE = re.compile(rf"\b(?:{_CONTROLS}|{_FORMS})(?: de)?[ *_]*$")
_CONTROL_AFTER = re.compile(
    r"[ *_]*(?:button|menu|tab|option|field|link|icon|page|screen|"
    r"(?:in|into|as|en|como|no|na) (?:the |el )?(?:campo (?:de )?)?"
    rf"(?:{_FORMS}|password|contrasena|clave|senha|username|usuario|e-?mail|correo))\b"
)
_NEXT_MESSAGE = re.compile(r"\b(?:luego|despues|depois|then|next|mensaje|mensagem|message)\W*$")
_OR = re.compile(r"[ ,(]*(?:o|u|ou|or|/)\b.{0,20}")


class Speaker(Enum):
    USER = auto()
    BOT = auto()
    # The name of a button, a menu or a page.
    SCREEN = auto()
    UNKNOWN = auto()


class Quote(NamedTuple):
    """`is_alternative` says that an "or" joins it to the quoted text before it."""

    text: str
    speaker: Speaker
    is_alternative: bool = False


def quotes_in(text: str) -> Iterator[Quote]:
    for step in _steps(text):
        lead, end = "", 0
        for found in _QUOTED.finditer(step):
            between = folded(step[end : found.start()][-_NEAR:])
            lead = f"{lead} … {between}"[-_NEAR:]
            after = folded(step[found.end() : found.end() + 40])
            if quoted := "".join(filter(None, found.groups())).strip():
                yield Quote(quoted, _speaker(lead, after), bool(end and _OR.fullmatch(between)))
            end = found.end()
        if not end and (found_text := _AFTER_A_COLON.match(step)):
            speaker = _speaker(folded(found_text[1]) + ":", "")
            if speaker is not Speaker.UNKNOWN:
                yield Quote(found_text[2].strip(), speaker)


def _steps(text: str) -> Iterator[str]:
    """The list's items or the paragraphs. A list inside a quoted text does not split it."""
    blanked = _QUOTED.sub(lambda found: "x" * len(found[0]), text)
    start = 0
    for boundary in _NEW_STEP.finditer(blanked):
        yield text[start : boundary.start()]
        start = boundary.end()
    yield text[start:]


def _speaker(lead: str, after: str) -> Speaker:
    if _CONTROL_BEFORE.search(lead) or _CONTROL_AFTER.match(after):
        return Speaker.SCREEN
    if cues := [cue.lastgroup or "" for cue in _CUE.finditer(lead)]:
        return Speaker[cues[-1].removesuffix("_speaks").upper()]
    return Speaker.USER if _NEXT_MESSAGE.search(lead) else Speaker.UNKNOWN
