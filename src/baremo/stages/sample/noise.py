"""Greetings, thanks and stray keys: frequent in any log, and no use as cases."""

import re
from functools import lru_cache

from baremo.domain.text import folded
from baremo.privacy.placeholders import PLACEHOLDER

# These open or close a real question too.
_COURTESIES = (
    r"h?ola|holis?|[bw]u?en[ao]?s?( (dias?|tardes?|noches?))|(bu|w)enas|saludos|estimad[oa]s?",
    r"((muchas|muchisimas|mil) )?gracias|por ?fa(vor|s)?|disculp[ae]|perdon|oi|obrigad[oa]",
    r"bom dia|boa (tarde|noite)|muito obrigad[oa]",
    r"hi|hello|hey|hiya|howdy|greetings|good (morning|afternoon|evening|day)",
    r"(many )?(thanks|thank (you|u)|thx)( (a lot|(so|very) much))?|please|pls|sorry",
)
_SMALL_TALK = (
    r"alo|(que|q) (tal|onda|hay)|como (esta[sni]?|(te |le |les )?va[si]?|andas?)( usted| hoy)?",
    r"hay alguien( ahi)?|estas? ahi|a todos|(todo |muy |esta )?bien( y (tu|usted))?|muy amable",
    r"cha[ou]|adios|hasta (luego|pronto|manana)|nos vemos|de nada|igualmente",
    r"eso (es|era|seria) todo",
    r"(que (tengas?|estes?) )(bien|(un )?buen dia)|por (todo|(la|tu|su) (ayuda|respuesta|info\w*))",
    r"si|no|ya|ok(ay|ey|a|i)?|vale|dale|listo|bueno|claro|perfecto|genial|super|excelente|bacan",
    r"entiendo|entendido|de acuerdo|po|nada( mas)?|soy|me llamo|mi nombre es|amig[oa]|bot|mundo",
    r"(esto es una )?prueba|probando|xd|lol|h?m|[aeo]h|(this is a )?test(ing)?|ping|world",
    r"how are (you|u)( doing)?( today)?|how( i)?s it going|whats up|there|everyone",
    r"(are you|(is )?any(one|body)) there|(good ?)?bye|good night|see you( later)?|cheers",
    r"have a (nice|good|great) day|for ((the|your) help|everything)|that( i)?s all",
    r"yes|yeah|yep|nope|sure|great|cool|nice|good|fine|perfect|awesome|al ?right|got it",
    r"tudo (bem|bom|certo)|sim|nao|valeu|beleza|certo|entendi|tchau|ate (logo|mais)",
    r"i ?a?m|my name is|this is",
)
_LAUGHTER = r"a?(ja|je|ji|js|ha|he){2,}[jh]?"
_WORD = re.compile(r"[^\W\d_]+")
_STRETCHED = re.compile(r"([a-z])\1+")
_STRAY_KEYS = re.compile(
    r"asd[fa]|^asd$|sdf|dfg|fgh|hjk|jkl|lkj|qwe|zxc|xcv|^[b-df-hj-np-tv-xz]{6}|^([a-z])\1*$"
)
_COURTESY = re.compile(rf"\b({'|'.join(_COURTESIES)})\b")
# With no doubled letter, as the text will be: `holaaa` is `hola`.
_PHRASES = [
    re.compile(_STRETCHED.sub(r"\1", rf"\b({phrases})\b"))
    for phrases in (*_COURTESIES, *_SMALL_TALK, _LAUGHTER)
]


@lru_cache(maxsize=4096)
def is_noise(text: str) -> bool:
    """Whether it holds nothing but small talk, figures, placeholders and stray keys."""
    plain = _STRETCHED.sub(r"\1", " ".join(_words(text)))
    left = list(plain)
    for phrase in _PHRASES:
        for found in phrase.finditer(plain):
            left[found.start() : found.end()] = " " * len(found[0])
    return all(_STRAY_KEYS.search(word) for word in "".join(left).split())


def content_words(text: str) -> str:
    """The words that tell one question from another: no courtesies, placeholders or figures."""
    return without_courtesies(text) or folded(text)


def without_courtesies(text: str) -> str:
    """Its other words, in lower case and without accents."""
    return " ".join(_COURTESY.sub(" ", " ".join(_words(text))).split())


def unmasked_share(text: str) -> float:
    """The share of its words that masking left."""
    words, placeholders = len(_words(text)), len(PLACEHOLDER.findall(text))
    return (words + 1) / (words + 1 + placeholders)


def _words(text: str) -> list[str]:
    return _WORD.findall(re.sub("['’]", "", folded(PLACEHOLDER.sub(" ", text))))
