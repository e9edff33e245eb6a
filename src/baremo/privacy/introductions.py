"""Tells from a masked sentence whether a name placeholder really stands for a person.

If nothing in the sentence says so, masking may have taken the product that was being asked about.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from baremo.domain.personal import Kind
from baremo.domain.text import folded
from baremo.privacy.detectors.text_features import any_of, vocabulary
from baremo.privacy.placeholders import PLACEHOLDER, whole_of

_NEAR = 80
_WORD = re.compile(r"[^\W\d_]+")
_FUNCTION_WORDS = vocabulary(
    """al algo como con cual cuales cuando cuanto cuanta de del donde el ella en era es esa ese
    eso esta estan este esto fue ha hay la las le les lo los mas me mi mis muy no nos para pero
    por que quien se si sin sobre son su sus te tu tus un una unas unos ya yo hola buenas buenos
    dias tardes noches gracias favor porfa quiero quisiera necesito puedo puede tengo tiene tienen
    saber about am an and any are at be but by can could did do does for from has have how if in
    is it me my need not of on or please so that the there this to want was we what when where
    which who why will with would you your hi hello hey thanks"""
)
_INTRODUCTIONS = any_of(
    """soy llamo llama llamado llamada llamame dicen habla nombre nombres apellido apellidos
    nombre_completo nombre_de firma firmado atte atentamente saludos am i'm im this_is it's name
    names name's surname name_of named named_me known_as called call_me under signed regards
    sincerely"""
)
_PEOPLE = any_of(
    """sr sra srta senor senora senorita don dona dr dra doctor doctora estimado estimada
    querido querida titular cliente clienta paciente usuario usuaria ejecutivo ejecutiva vendedor
    vendedora repartidor repartidora conductor chofer agente medico profesor profesora abogado
    abogada beneficiario beneficiaria destinatario destinataria contacto hijo hija mama madre papa
    padre esposo esposa marido mujer pareja hermano hermana abuelo abuela tio tia primo prima
    nieto nieta sobrino sobrina suegro suegra amigo amiga vecino vecina jefe jefa colega mr mrs ms
    miss prof dear holder customer patient agent driver recipient contact son daughter mother mom
    mum father dad wife husband partner brother sister uncle aunt cousin friend boss colleague"""
)
# Actions whose object is a person, such as "transferir a" and "speak with".
_ACTIONS = (
    r"(?:transf|deposit|pag|abon|llam|escrib|avis|contact|agreg|autoriz|regal)\w*"
    r"(?: \S+){0,4} a|(?:habl|convers|comunic|contact)\w*(?: \S+){0,2} con|"
    r"atendio|atendid[oa] por|(?:rut|correo|celular|datos|parte) de|"
    r"(?:transfer|sen[dt]|pa(?:y|id)|wire|speak|spoke|talk|writ)\w*(?: \S+){0,4} (?:to|with)|"
    r"(?:book|reserv|table)\w*(?: \S+){0,3} (?:for|para)|call|pay|tell|ask|email"
)
_PERSON_BEFORE = re.compile(
    rf"\b(?:(?:{_INTRODUCTIONS}|{_PEOPLE})(?: (?:es|son|is|are))?(?: (?:el|la))?|{_ACTIONS})"
    r"[ .,:=\"'*(-]*\Z"
)
_PERSON_AFTER = re.compile(
    r"[ ,(]*(?:aqui|here|speaking|is my|es mi|me (?:dijo|atendio|llamo)|told me|said|'s\b|"
    r"(?:(?:con |mi )?(?:rut|run|dni|fono|correo)\b[ :es]*)?\0)"
)
_GREETING = re.compile(r"\b(?:hola|gracias|hi|hello|hey|thanks|thank you)[ ,]*\Z")
_LISTED = re.compile(r"[ ,]*(?:y|e|and|&)?[ ,]*")
_ARTICLE = re.compile(r"\b(?:el|la|los|las|del|al|un|una|mi|mis|su|sin|the|an|my|your) \Z")
_ASKS_FOR_A_NAME = re.compile(r"\b(?:nombres?|apellidos?|llamas?|quien|(?:sur)?names?|who)\b")


class DoubtfulName(NamedTuple):
    """A name placeholder that may not be a person. It follows an article in `la [NAME_1]`."""

    placeholder: str
    follows_article: bool


def count_content_words(masked: str) -> int:
    """How many content words are left in a masked text."""
    words = _WORD.findall(folded(PLACEHOLDER.sub(" ", masked)))
    return sum(map(is_content_word, words))


def is_content_word(folded_word: str) -> bool:
    return len(folded_word) > 1 and folded_word not in _FUNCTION_WORDS


def asks_for_a_name(turn: str) -> bool:
    return _ASKS_FOR_A_NAME.search(folded(PLACEHOLDER.sub(" ", turn[-200:]))) is not None


def doubtful_names(masked: str) -> list[DoubtfulName]:
    """The name placeholders that the text never presents as a person."""
    mentions = list(_name_mentions(masked))
    people = {doubt.placeholder for doubt, is_person in mentions if is_person}
    return [doubt for doubt, _ in mentions if doubt.placeholder not in people]


def _name_mentions(masked: str) -> Iterator[tuple[DoubtfulName, bool]]:
    """Each name placeholder, and whether its surroundings present it as a person."""
    end_of_person = None
    for held in PLACEHOLDER.finditer(masked):
        if held[1] != Kind.NAME:
            continue
        before = _plain(masked[max(0, held.start() - _NEAR) : held.start()])
        after = _plain(masked[held.end() : held.end() + _NEAR])
        is_person = bool(
            _PERSON_BEFORE.search(before)
            or _PERSON_AFTER.match(after)
            or (
                _is_greeting_or_signature(before, after)
                and count_content_words(f"{before} {after}") > 1
            )
            or (end_of_person and _LISTED.fullmatch(masked, end_of_person, held.start()))
        )
        end_of_person = held.end() if is_person else None
        yield DoubtfulName(whole_of(held), _ARTICLE.search(before) is not None), is_person


def _is_greeting_or_signature(before: str, after: str) -> bool:
    """Whether the name stands apart from the sentence, as in a greeting or a signature."""
    opens = not before.strip() or before.rstrip()[-1] in ".,;!?-" or _GREETING.search(before)
    return bool(opens) and after.lstrip()[:1] in ("", *".,;:!¿")


def _plain(text: str) -> str:
    """The folded text, with its outer spaces. Names become `_`, and other placeholders NUL."""
    marked = PLACEHOLDER.sub(lambda held: "_" if held[1] == Kind.NAME else "\0", text)
    return folded(f"|{marked}|".replace("’", "'").replace("\n", ". "))[1:-1]
