"""Tells which field a header describes in a team's own words, as `Mensaje del usuario` does."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_FILLERS = """a al ao by da de del do el for la o of the to usuario user cliente customer bot
    chatbot asistente assistente assistant agent agente sistema ai ia llm text texto final"""
_QUESTION = """pregunta pergunta question entrada input consulta query prompt mensaje mensagem
    message utterance frase"""
_ANSWER = """answer answers response responses result results output reply respuesta respuestas
    resposta respostas resultado resultados salida saida"""
_EXPECTED = "expected esperado esperada esperados esperadas"
_RIGHT = f"{_EXPECTED} ideal gold golden truth reference referencia"
_PASSING = "evaluation evaluacion avaliacao pass success exito aprobacion aprovacao aceite"
_TEST = "test prueba pruebas teste testes"


class _Wording(NamedTuple):
    """A header needs one word of each `required` group, and may add `optional` ones."""

    field: str
    required: tuple[str, ...]
    optional: str = ""

    def fits(self, words: set[str]) -> bool:
        if any(words.isdisjoint(group.split()) for group in self.required):
            return False
        return words.issubset(" ".join([*self.required, self.optional, _FILLERS]).split())


_WORDINGS = (
    _Wording("input", (_QUESTION,), f"{_TEST} enviada enviado realizada testada"),
    _Wording("expected", (_ANSWER, _RIGHT), "ground"),
    _Wording("expected", ("truth gabarito",), "ground"),
    _Wording("criteria", ("behavior behaviour comportamiento comportamento", _EXPECTED)),
    _Wording("criteria", ("criteria criterio criterios", _PASSING)),
    _Wording("answer", ("resultado", "obtenido obtido")),
    _Wording("source", ("type tipo", f"{_TEST} case caso")),
    _Wording("source", ("fonte origem origin",)),
)


@lru_cache(maxsize=4096)
def guessed_field(header: str) -> str | None:
    """The field that the header's words describe. It is used only where that field is lacking."""
    plain = unicodedata.normalize("NFKD", header).encode("ascii", "ignore").decode()
    words = {word.lower() for word in _WORD.findall(plain)}
    return next((wording.field for wording in _WORDINGS if wording.fits(words)), None)
