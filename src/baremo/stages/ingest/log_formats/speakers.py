"""What logs call the user, the bot and the other speakers, in English, Spanish and Portuguese."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from baremo.config.settings import FieldsConfig
from baremo.domain.text import folded
from baremo.formats.json_values import as_id
from baremo.sources.field_names import plain_words
from baremo.stages.ingest.calls import Speaker

EVERYONE_ELSE = "*"
_SPELLINGS = {
    Speaker.USER: """user usuario usuaria utilizador customer client cliente clienta human humano
        contact contacto contato visitor visitante guest invitado lead consumer consumidor enduser
        caller member patient paciente student alumno aluno prompter
        in inbound incoming received entrante entrada recibido recebido recebida
        question pregunta pergunta query prompt input request""",
    Speaker.BOT: """bot chatbot assistant asistente assistente ai ia model modelo llm gpt chatgpt
        robot robo virtual out outbound outgoing sent saliente salida saida enviado enviada
        answer respuesta resposta response reply output completion""",
    Speaker.AGENT: """agent agente operator operador operadora ejecutivo ejecutiva asesor asesora
        atendente advisor support soporte suporte staff admin supervisor""",
    Speaker.OTHER: """system sistema developer tool herramienta ferramenta function action activity
        note nota internal interno interna private log debug error feedback rating""",
}
_WORDS = {word: who for who, words in _SPELLINGS.items() for word in words.split()}
# Words that leave the speaker as it is: `user_message`, `outbound-api`, `tool_call`.
_FILLERS = {"message", "mensaje", "mensagem", "msg", "text", "texto", "chat", "uttered", "said"}
_FILLERS |= {"api", "call", "result", "end", "final", "live", "from", "turn"}
# Words that name a speaker only when alone: `user_sent` is the user's.
_VERBS = {"sent", "enviado", "enviada", "received", "reply", "response", "respuesta", "resposta"}
_VERBS |= {"question", "pregunta", "prompt", "input", "output", "request", "answer"}
_HUMAN = {"human", "humano"}
_FLAG_PREFIXES = {"is", "es", "e", "eh", "from", "sent", "by", "enviado", "por", "key"}
_YES = {"true", "t", "1", "yes", "y", "si", "sim", "verdadero", "verdadeiro"}
_NO = {"false", "f", "0", "no", "n", "nao", "falso", ""}


def written(value: Any) -> str:
    """A cell of the speaker's column, as a text."""
    return str(value).lower() if isinstance(value, bool) else as_id(value) or ""


class Speakers:
    """Reads the values of one column. `[ingest.fields]` decides first, and then the usual words."""

    def __init__(self, column: str, values: Collection[str], fields: FieldsConfig) -> None:
        listed = {
            Speaker.USER: fields.user_speakers,
            Speaker.BOT: fields.bot_speakers,
            Speaker.AGENT: fields.agent_speakers,
            Speaker.OTHER: fields.other_speakers,
        }
        mapped = {folded(one): who for who, some in listed.items() for one in some or ()}
        everyone_else = mapped.get(EVERYONE_ELSE) if column == fields.speaker else None
        self._otherwise = everyone_else or Speaker.UNKNOWN
        self._known = _by_company(values) | _by_flag(column, values) | mapped
        self.of = lru_cache(maxsize=1024)(self._of)

    def _of(self, value: str) -> Speaker:
        found = self._known.get(folded(value)) or speaker_named(value)
        return found or (self._otherwise if value else Speaker.UNKNOWN)


def flagged_speaker(column: str) -> Speaker | None:
    """Who wrote the rows in which a column such as `is_bot` or `fromMe` is true."""
    words = plain_words(column).split()
    named = " ".join(word for word in words if word not in _FLAG_PREFIXES)
    if named in ("me", "fromme"):  # WhatsApp's gateways speak as the business
        return Speaker.BOT
    if len(words) > len(named.split()) or named in ("bot", "inbound", "incoming", "outgoing"):
        return speaker_named(named)
    return None


def _by_flag(column: str, values: Collection[str]) -> dict[str, Speaker]:
    flagged = flagged_speaker(column)
    if flagged is None or flagged is Speaker.OTHER or not set(map(folded, values)) <= _YES | _NO:
        return {}
    other = Speaker.BOT if flagged is Speaker.USER else Speaker.USER
    return dict.fromkeys(_YES, flagged) | dict.fromkeys(_NO, other)


def _by_company(values: Collection[str]) -> dict[str, Speaker]:
    """Beside a `cliente`, a `humano` is an agent. So is a `User` beside a help desk's `Contact`."""
    users = {folded(value) for value in values if speaker_named(value) is Speaker.USER}
    agents = _HUMAN if users - _HUMAN else set()
    return dict.fromkeys(agents | ({"user"} if "contact" in users else set()), Speaker.AGENT)


@lru_cache(maxsize=1024)
def speaker_named(value: str) -> Speaker | None:
    """None unless every word is known, since `user_joined` is not something that a user said."""
    words = set(plain_words(value).split()) - _FILLERS
    found = {_WORDS.get(word) for word in words - _VERBS or words}
    if found == {Speaker.AGENT, Speaker.BOT}:
        return Speaker.BOT
    if found == {Speaker.AGENT, Speaker.USER} and words & _HUMAN:
        return Speaker.AGENT
    if Speaker.OTHER in found:
        return Speaker.OTHER
    return found.pop() if len(found) == 1 else None
