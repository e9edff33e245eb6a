"""Greetings, thanks and stray keys: frequent in any log, and no use as cases."""

import re

from baremo.domain.text import folded
from baremo.privacy.placeholders import PLACEHOLDER

_COURTESIES = """
    hola ola holi holis alo buenas buenos buen wena wenas dia dias tardes noches saludos estimado
    estimada estimados gracias muchas muchisimas mil porfa porfavor favor disculpa disculpe perdon
    chao chau adios hi hello hey hiya howdy yo greetings dear morning afternoon evening thanks
    thank thx ty please pls sorry bye goodbye cheers oi obrigado obrigada
"""
_SMALL_TALK = """
    que tal como estas esta estan te le les va vas estai andas onda hay alguien ahi todo todos bien
    muy y a la el lo tu su usted por de nada hasta luego pronto manana nos vemos amable ayuda
    si no ya ok okay oka okey oki vale dale listo bueno claro perfecto genial super excelente bacan
    entiendo entendido acuerdo eso es era seria po igual igualmente tenga soy me llamo mi nombre
    amigo amiga bot prueba probando mundo hoy xd lol
    good night day nice have how are you u doing is it going s whats what up there anyone anybody
    today yes yeah yep nope sure great cool fine perfect awesome alright got i am m im my name this
    that thats all very so much lot for the your help see later well and test testing ping world
"""
_WORD = re.compile(r"[^\W\d_]+")
_STRETCHED = re.compile(r"(.)\1+")
_LAUGHTER = re.compile(r"[aei]?([jh][aeios]){2,}[jh]?|h?m+|[aeiou]h?")
_STRAY_KEYS = re.compile(
    r"asd[fa]|^asd$|sdf|dfg|fgh|hjk|jkl|lkj|qwe|zxc|xcv|^[b-df-hj-np-tv-xz]{5}|^([a-z])\1\1+$"
)


def _vocabulary(words: str) -> frozenset[str]:
    return frozenset(_STRETCHED.sub(r"\1", word) for word in words.split())


_POLITE = frozenset(_COURTESIES.split()) - {"dia", "dias", "yo", "mil", "morning", "evening"}
_EMPTY = _vocabulary(_COURTESIES + _SMALL_TALK)


def is_noise(text: str) -> bool:
    words = _WORD.findall(folded(PLACEHOLDER.sub(" ", text)))
    return all(_says_nothing(word) for word in words)


def _says_nothing(word: str) -> bool:
    plain = _STRETCHED.sub(r"\1", word)
    if plain in _EMPTY or (len(plain) == 1 and plain.isascii()):
        return True
    return bool(_LAUGHTER.fullmatch(plain) or _STRAY_KEYS.search(word))


def gist(text: str) -> str:
    """The words that tell one question from another: no courtesies, placeholders or figures."""
    plain = folded(PLACEHOLDER.sub(" ", text)).replace("por favor", " ").replace("thank you", " ")
    words = _WORD.findall(re.sub(r"\bbuen(os)? dias?\b|\bgood (morning|evening)\b", " ", plain))
    return " ".join(word for word in words if word not in _POLITE) or folded(text)
