"""Greetings, thanks, apologies and offers of more help, which are taken out before judging."""

import re

from baremo.domain.text import folded
from baremo.scoring.judges.embedded import prose

_YES = r"claro|por supuesto|desde luego|sure|of course|certainly|absolutely"
_FORMULAS = (
    _YES,
    r"hola|(?:buen|excelente|feliz|lind|gran)\w* (?:dias?|tardes?|noches?|pregunta|consulta)|"
    r"buenas|bienvenid[oa]s?|estimad[oa]s?|saludos?|abrazo|atentamente|hasta (?:luego|pronto)",
    r"(?:gracias|agrade\w+)(?: por (?:\w+ )?\w+)?|gusto|placer|encantad[oa]|de nada|por favor",
    r"lo siento|lament\w+|disculp\w+|perdon|entiendo|entendido|de acuerdo|perfecto|excelente|ok",
    r"ayud(?:arte|arle|arl[oa]|ado|o|e)|(?:te|le) (?:\w+ )?(?:ayudar|sirva|cuento|comento|informo|"
    r"explico)|(?:espero|esperamos|ojala)|atent[oa]s?|disposicion|que (?:tengas?|estes?|te vaya)",
    r"no (?:dudes? en|te preocupes|se preocupe|hay problema)|aqui est(?:oy|amos)|algo mas|"
    r"(?:cualquier|otras?|mas|algunas?|si tienes?) (?:dudas?|preguntas?|consultas?|cosa)|"
    r"si (?:necesita|quiere)s?|dime|digame|cuent[ae]me|avis[ae]me|cuid[ae][ts]e|asistente virtual",
    r"hello|hi|hey|dear|welcome|(?:good|great|nice|wonderful) (?:morning|afternoon|evening|day|"
    r"question)|regards|cheers|goodbye|take care|(?:thanks|thank you)(?: for (?:\w+ ){0,2}\w+)?",
    r"please|sorry|afraid|unfortunately|apolog\w+|i understand|understood|got it|okay|no problem",
    r"(?:to|can|can i|this|that) (?:help|assist)s?|let (?:me|us) know|feel free|"
    r"do not hesitate|anything else|(?:any|other|more|further) questions?|if you need",
    r"virtual assistant",
)
_FORMULA = re.compile(rf"\b(?:{'|'.join(_FORMULAS)})\b")
# The only other words that a courtesy may hold. They say nothing about any subject.
_PADDING = prose.SMALL_WORDS | prose.word_set(
    "muchas mucho todo bien nuevo aqui algo ante cualquier otra soy estoy estamos quedo quedamos "
    "cordial cordiales cliente ayuda informacion respuesta respondo haberte haberle haber sido sea "
    "util saber pueda necesites necesite surge escribirnos escribenos escribeme escribirme "
    "contactarnos consultarme preguntar preguntarme decirme avisas molestia molestias ocurrido "
    "inconveniente situacion preocupacion paciencia atenderte am m d ll if us very much best "
    "kind happy glad here hope just ask reach out contact need help assistance today hear "
    "inconvenience concern"
)
_NAME = r"(?:[A-ZÁÉÍÓÚÑ][a-záéíóúñ]+|\[[A-Z_]+\d*\])"
# A name is part of a courtesy only where it is greeted, thanked or introduced.
_NAMED = re.compile(
    rf"\b(?i:(hola|hello|hi|d[ií]as|tardes|noches|gracias)(?:,(?= \S+[,!\]]))?|estimad[oa]|dear|"
    rf"soy|me llamo|my name is) {_NAME}"
)
_LEAD_IN = re.compile(r"^(?:con gusto )?(?:te|le) (?:cuento|comento|informo|explico) que ", re.I)
_PAUSE = re.compile(r"(?<=[,:])\s+")
_ASSENT = re.compile(rf"\W*(?:(?:hola|hello|hi)\W+)?(?:{_YES})\b")


def is_courtesy(text: str) -> bool:
    """Whether the text is a polite formula and nothing but padding beside it."""
    unnamed = _NAMED.sub(lambda named: named[1] or "hola", text)
    rest, formulas = _FORMULA.subn(" ", " ".join(prose.words(unnamed)))
    return formulas > 0 and _PADDING.issuperset(rest.split())


def without_courtesies(clause: str) -> str:
    """The clause less the courtesies at its start and at its end."""
    pieces = _PAUSE.split(clause)
    if is_courtesy(clause) and not any(prose.words(piece) in (["si"], ["yes"]) for piece in pieces):
        return ""
    while pieces and is_courtesy(pieces[0]):
        del pieces[0]
    while pieces and is_courtesy(pieces[-1]):
        del pieces[-1]
    return _LEAD_IN.sub("", " ".join(pieces)).rstrip(",")


def assents(text: str) -> bool:
    """Whether the text opens with a courtesy that can also mean yes, such as `Claro`."""
    return bool(_ASSENT.match(folded(text)))


def only_assents(text: str) -> bool:
    return bool(re.fullmatch(rf"(?:{_YES})(?: que si)?", " ".join(prose.words(text))))
