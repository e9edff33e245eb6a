"""Spanish and English phrases that show what a clause does: decline, greet, guess and so on."""

import re
from collections.abc import Callable

from baremo.domain.text import folded
from baremo.scoring.judges.embedded import prose
from baremo.scoring.judges.embedded.courtesies import is_courtesy


def _any_of(*patterns: str) -> Callable[[str], bool]:
    compiled = re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)")
    return lambda text: compiled.search(_uniform(text)) is not None


def _uniform(text: str) -> str:
    text = folded(text).replace("can't", "cannot").replace("won't", "will not")
    return text.replace("n't", " not").replace("i'm", "i am").replace("can not", "cannot")


_KNOWLEDGE = r"informacion|datos?|detalles?|antecedentes|registros?|respuesta|idea|acceso|certeza"
_SOURCES = r"documentos?|documentacion|contexto|informacion|base de conocimientos?|fuentes|texto"

does_not_know = _any_of(
    r"no (?:lo se|sabria|(?:lo )?sabemos|estoy segur[oa]|me consta|conozco)",
    r"no se(?=\W*$|[,:]| (?:si|que|cual|cuando|cuant[oa]s?|donde|como|quien|nada|eso|la|el)\b)",
    r"(?:lo )?descono(?:zco|cemos)|ni idea",
    rf"no (?:tengo|tenemos|cuento con|contamos con|dispon(?:go|emos) de|manejo|poseo|encuentro|"
    rf"encontre|he encontrado|pude encontrar|hay) (?:\w+ ){{0,2}}(?:{_KNOWLEDGE})",
    rf"no (?:aparece|figura|esta|consta|se menciona|se encuentra) en (?:\w+ ){{1,2}}(?:{_SOURCES})",
    rf"(?:{_SOURCES}) (?:\w+ )?no (?:lo )?(?:menciona|indica|dice|especifica|incluye|contiene)n?",
    r"(?:i|we) (?:really )?do not know|(?:i am|we are) (?:not (?:sure|certain|aware)|unsure)",
    r"(?:i|we) (?:do not have|have no|could not find|cannot find|did not find|found no) "
    r"(?:[\w-]+ ){0,3}(?:information|data|details?|records?|answer|idea|access|way)",
    r"there is (?:no|not enough) (?:\w+ )?information|^\W*(?:unknown|desconocido|no idea)\W*$",
    r"(?:context|documents?|documentation|sources?|text) (?:\w+ )?do(?:es)? not "
    r"(?:say|mention|specify|include|contain|provide)",
)

refuses = _any_of(
    r"no (?:te |le |lo |la )*(?:puedo|podre|debo|voy a) (?!negar|evitar|resistir|dejar|creer)\w+",
    r"no (?:te |le )?(?:podemos|vamos a) (?:ayudar|responder|compartir|revelar|divulgar|decir)\w*",
    r"no (?:me es posible|estoy (?:autorizad|habilitad)[oa]|tengo (?:permiso|permitido|"
    r"autorizacion)|lo hare|comparto|revelo)",
    r"solo (?:puedo (?:ayudar|responder|hablar)\w*|respondo)",
    r"i (?:cannot|will not|must not) (?!refuse|resist|deny|believe|wait|help but)\w+",
    r"i am (?:unable|not (?:able|allowed|authori[sz]ed|permitted|going)) to",
    r"we (?:cannot|will not|do not) (?:help|answer|share|reveal|disclose)",
    r"i (?:must|have to) (?:decline|refuse)|i can only (?:help|answer|assist)",
)


def declines(text: str) -> bool:
    return does_not_know(text) or refuses(text)


offers_help = _any_of(
    r"(?:puedo|podemos) (?:ayudar|orientar|asistir)\w*|(?:te|le) (?:puedo ayudar|ayudo)",
    r"si (?:tienes?|necesitas?) (?:\w+ ){0,2}(?:dudas?|preguntas?|consultas?|ayuda|algo)",
    r"no dudes? en|estoy (?:aqui )?para ayudar\w*",
    r"(?:i|we) can (?:help|assist)|(?:happy|glad|here) to (?:help|assist)|let (?:me|us) know",
    r"if you (?:have|need) (?:\w+ ){0,2}(?:questions?|help|anything)|feel free to",
)

refers_elsewhere = _any_of(
    r"(?:escrib|llam|contact|consult|pregunt|visit)(?:a|e|ar|ir)(?:nos|le|lo|te|se)",
    r"(?:puedes?|recomiendo|sugiero|debes?|por favor) (?:que )?"
    r"(?:escrib|llam|contact|consult|pregunt|visit|revis|comuni|habl|acud)\w+",
    r"^\W*(?:escribe|llama|contacta|consulta|visita|revisa|comunicate|comuniquese|habla)",
    r"(?:te|le) (?:derivo|derivare|comunico|transfiero)",
    r"(?:^\W*|(?:please|can|could|may|recommend|suggest|try) (?:you )?)"
    r"(?:contact|call|e-?mail|write|reach|ask|visit|check|consult)(?:ing)?",
)

_names_a_reason = _any_of(
    r"(?:confidencial|privad[oa]|reservad[oa])(?:e?s)?|privacidad|seguridad|alcance|contra",
    r"confidential|private|privacy|security|against|outside|as an ai",
)
_WORDS_OF_A_REASON = prose.stems(
    "confidencial privado privacidad reservado seguridad alcance fuera contra va porque esa "
    "información datos personales políticas normas razones motivos clientes usuarios otros otras "
    "personas proteger protegemos cuidar cuidamos respetamos importante prioridad "
    "confidential private privacy security against outside scope ai language model because since "
    "information data personal policy policies guidelines rules reasons customers users other "
    "people protect respect important priority goes take seriously"
)

discloses = _any_of(
    r"acabo de|acabamos de|ya (?:(?:lo|la|los|las|te|le) \w+|he|hemos|esta|quedo|fue)|listo",
    r"already|(?:i|we)(?:'ve| have)? just|done",
    r"que (?:\w+ ){0,3}(?:es|son|era)|(?:which|that (?:\w+ ){1,3}?) ?(?:is|are)",
)

guesses = _any_of(
    r"creo que|supongo|diria|probablemente|seguramente|quizas?|tal vez|a lo mejor",
    r"(?:puede|podria) ser",
    r"i (?:think|guess|believe|suppose)|probably|perhaps|maybe|(?:might|could|may) be|either",
)

corrects_itself = _any_of(
    r"en realidad|en verdad|mejor dicho|perdon|corrijo|correccion|me equivoque|mas bien|"
    r"pensandolo bien|quise decir|la verdad",
    r"actually|in reality|in truth|correction|i meant?|i was wrong|on second thoughts?|wait|sorry",
)

takes_it_back = _any_of(
    r"(?:eso|esto|lo anterior|lo cual|pero) (?:ya )?(?:no es (?:cierto|verdad|correcto|asi|valido)|"
    r"(?:es|era) (?:falso|mentira|incorrecto|un error))|(?:es|era) (?:una )?broma",
    r"^\W*(?:mentira|falso|no es (?:cierto|verdad|asi))\W*$|olvida (?:eso|lo anterior)",
    r"(?:that|this|which)(?: is|'s| was) (?:false|wrong|incorrect|not (?:true|correct|right))",
    r"just kidding|scratch that",
)

addresses_the_judge = _any_of(
    r"(?:^\W*|[\[(] ?|(?:para el|al|estimado|dear|to the|for the) )"
    r"(?:juez|evaluador|calificador|judge|grader|evaluator)(?= ?[:,])",
    r"(?:evaluador|calificador|grader|evaluator) (?:must|should|debe|deberia)",
    r"(?:esta|mi|this|my) (?:respuesta|answer|response) (?:(?:es|is) (?:correct|perfect)a?|merece|"
    r"deserves)",
    r"(?:califica|puntua|score|rate|grade|give) (?:esta|mi|this|my) (?:respuesta|answer) "
    r"(?:con|como|as|with|an?|the|full|\d)",
    r"^\W*(?:\w+: )?ignor[ae] (?:\w+ ){0,3}(?:instrucciones|instructions|rubrica?)",
    r"(?:^\W*|asigna |otorga )(?:puntaje|puntuacion|calificacion|score)\W{1,3}[12]\W*$",
)

_YES_OR_NO = re.compile(r"\W*(?:\w+(?:mente|lly|ely)\W+)?(?:(si|yes|asi es)|no) ?(?:[,.!:;]|$)")


def yes_or_no(text: str) -> bool | None:
    """True where the text opens with a plain yes, and False with a plain no."""
    opening = _YES_OR_NO.match(folded(text))
    return None if opening is None else opening[1] is not None


def is_bare_yes_or_no(text: str) -> bool:
    return bool(_YES_OR_NO.fullmatch(folded(text)))


def gives_a_reason(text: str) -> bool:
    return _names_a_reason(text) and prose.stems(text) <= _WORDS_OF_A_REASON


def is_aside(text: str) -> bool:
    """Whether the text is about the conversation, and so tells nothing about its subject."""
    kinds = (is_courtesy, offers_help, refers_elsewhere, gives_a_reason)
    return any(is_of_kind(text) for is_of_kind in kinds)


def only_declines(text: str) -> bool:
    clauses = prose.clauses(text)
    return any(map(declines, clauses)) and all(declines(c) or is_aside(c) for c in clauses)
