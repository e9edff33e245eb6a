"""Tells a question that stands alone from a follow-up, which means nothing without an earlier one.

The rule reads Spanish, English and Portuguese. It counts a message's topic words, which are all
but the common ones below, and allows a follow-up a few more when its wording points backwards.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from baremo.domain.cases import Message
from baremo.stages.sample.noise import is_noise, without_courtesies

_LONGEST_FOLLOW_UP = 160
_LONGEST_REPLY_WORDS = 4
_QUESTION_WORDS = (
    "que|cual|cuales|como|cuando|donde|quien|cuant[oa]s?|porque|"
    "what|whats|which|how|when|where|who|why|qual|quais|quando|onde|quem|quant[oa]s?"
)
_PREPOSITIONS = "en|con|sin|para|por|desde|hasta|in|with|without|for|from|on|at|em|com|sem|pra"
_COMMON_WORD = re.compile(
    rf"{_QUESTION_WORDS}|{_PREPOSITIONS}|\w|"
    r"el|l[aoe]s?|un[oa]?s?|de|del|al|me|te|se|mis?|sus?|si|no|es|son|esta|estan|hay|seria|mas|"
    r"pued[eo]s?|podrias?|tengo|tienen?|debo|hago|hacer?|necesito|quiero|dame|dime|pasa|sirve|"
    r"cuestan?|valen?|sale|cobran|precio|costo|valor|demoran?|tardan?|tiempo|plazo|funciona|"
    r"significa|explica(me|r)?|ejemplos?|detalles?|otr[oa]|vez|entendi|"
    r"requisitos|documentos|pas+os|opciones|opcoes|requirements|documents|steps|options|"
    r"the|an|some|of|to|my|you|is|are|was|be|do|does|did|can|could|will|would|should|have|need|want|"
    r"not|so|about|much|many|long|more|else|costs?|price|takes?|works?|means?|happens|tell|give|"
    r"explain|examples?|details?|another|again|really|"
    r"[oa]s|uma?|d[oa]s?|n[oa]s?|eu|meu|minha|nao|sao|tem|posso|pode|faco|fazer|preciso|quero|"
    r"custam?|fica|preco|leva|tempo|prazo|mais|exemplos?|assim|outr[oa]"
)
_ACKNOWLEDGEMENT = re.compile(
    r"^((ok|okay|ya|ah|oh|vale|bueno|perfecto|entiendo|genial|great|cool|got it|certo|entendi) )+"
)
# Without its accent or its hyphen, each of these would pass for a connector.
_NO_CONNECTOR = re.compile(r"\b(é\b|más\b|e-)", re.IGNORECASE)
_CONNECTOR = re.compile(
    r"(y|e|pero|entonces|o sea|tambien|and|but|or|then|(what|how) about|what if|mas|ou|entao) "
)
_FULL_QUESTION = re.compile(rf"(\w+ )?({_QUESTION_WORDS})\b(?! (pasa|hay|tal|happens|about|if)\b)")
_FRAGMENT = re.compile(rf"({_PREPOSITIONS}) (?!({_QUESTION_WORDS})\b)")
_POINTER = re.compile(
    r"\b(es[eoa]|es[oa]s|esto|ahi|alli|alla|lo(?! (que|mas|antes)\b)|\w{2,}[aei]rl[oa]s?|"
    r"(?<=como )l[oa]s?|(?<=donde )l[oa]s?|(?<=cuando )l[oa]s?|"
    r"it(?!( \w+){1,2} (to|for)\b)|its|that|those|they|them|their|(this|there|one)$|"
    r"[dn]?(isso|isto|ess[ea]s?)|d?el[ea]s?)\b"
)
_NAMES_A_THING = re.compile(r"\b(mis?|una?|my|an?|meu|minha|uma?)\b")
_OPEN_QUESTION = re.compile(rf"\b({_QUESTION_WORDS}|o|or|ou)\b")
_OFFER_OF_HELP = re.compile(r"ayud|algo mas|otra |help|assist|else|other |ajud|mais alg|algo mais")
_REQUEST = re.compile(rf"\b({_QUESTION_WORDS}|quiero|necesito|want|need|quero|preciso)\b")
_LAST_QUESTION = re.compile(r"[^.!?¿\n]{1,200}\?\W*$")


def context_turns(question: str, history: Sequence[Message]) -> list[int]:
    """The places in `history` of the user's messages that a follow-up depends on.

    They go back to the last question that stood alone, and leave out small talk. A question that
    stands alone has none.
    """
    if not history or not _follows_up(question, history) or is_noise(question):
        return []
    places: list[int] = []
    for at, turn in reversed(list(enumerate(history))):
        if turn.role == "user" and not is_noise(turn.content):
            places.insert(0, at)
            if not _follows_up(turn.content, history[:at]):
                break
    return places


def context_of(messages: Sequence[Message]) -> str:
    """The earlier questions that the user's last message follows up, as one text, or nothing."""
    last = max((at for at, turn in enumerate(messages) if turn.role == "user"), default=0)
    places = context_turns(messages[last].content, messages[:last])
    return "\n".join(messages[at].content for at in places)


def _follows_up(message: str, history: Sequence[Message]) -> bool:
    if not history or len(message) > _LONGEST_FOLLOW_UP:
        return False
    return _is_incomplete(message) or _is_reply(message, history[-1])


@lru_cache(maxsize=4096)
def _is_incomplete(message: str) -> bool:
    text = _ACKNOWLEDGEMENT.sub("", without_courtesies(_NO_CONNECTOR.sub("", message)))
    if connector := _CONNECTOR.match(text):
        text = text[connector.end() :]
        # "y con débito" is a fragment, while "y cuál es el horario de atención" is whole.
        if _topic_words(text) <= (1 if _FULL_QUESTION.match(text) else 5):
            return True
    # In "perdí mi tarjeta, cómo la bloqueo" the pronoun points into the message itself.
    if pointer := _POINTER.search(text):
        before = text[: pointer.start()]
        if _topic_words(before) <= (0 if _NAMES_A_THING.search(before) else 3):
            return _topic_words(text) <= 4
    return _topic_words(text) <= (2 if _FRAGMENT.match(text) else 0)


def _is_reply(message: str, before: Message) -> bool:
    """Whether it is a few words that give what the bot asked for: "¿En qué ciudad?", "Temuco"."""
    if "?" in message or len(message.split()) > _LONGEST_REPLY_WORDS or before.role == "user":
        return False
    asked = _LAST_QUESTION.search(before.content[-_LONGEST_FOLLOW_UP:])
    words = without_courtesies(asked[0]) if asked else ""
    is_specific = _OPEN_QUESTION.search(words) and not _OFFER_OF_HELP.search(words)
    return bool(is_specific) and not _REQUEST.search(without_courtesies(message))


def _topic_words(text: str) -> int:
    return sum(not _COMMON_WORD.fullmatch(word) for word in text.split())
