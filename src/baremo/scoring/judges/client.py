"""Sends every prompt of baremo's own: to judge, to write suggestions, or to play a user."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from baremo.config.judge import ModelConfig
from baremo.config.project import Project
from baremo.domain.answers import Answer, Missing
from baremo.domain.cases import Case, Message
from baremo.domain.errors import ConfigError
from baremo.formats.json_values import JsonObject
from baremo.net.tokens import Tokens
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_for_judge
from baremo.providers.chat import ChatModel
from baremo.providers.completion import Completion, Opening
from baremo.providers.endpoint import NoKey

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class JudgeInput:
    """All of the user's text that one request holds. `extra` is any text beside the case.

    Each of the `examples` is masked by itself, so that it reads the same in every request.
    """

    case: Case
    answer: Answer
    extra: Sequence[str]
    examples: Sequence["JudgeInput"] = ()


@dataclass(frozen=True, slots=True)
class Prompt:
    """`fixed` is the system message, the same for every case, and `data` the last user message."""

    fixed: str
    data: str
    between: Sequence[Message] = ()


class JudgeClient:
    """Sends prompts to the model of a `table` of baremo.toml, masked if it is external."""

    def __init__(
        self, project: Project, config: ModelConfig, anonymizer: Anonymizer, table: str = "judge"
    ) -> None:
        assert config.provider != "local"
        self._external = config.is_external
        self._anonymizer = anonymizer
        self._table = table
        # The raw and the masked inputs of the requests that wait their turn, by their answer's id.
        self._prepared = defaultdict[int, list[tuple[JudgeInput, JudgeInput]]](list)
        connection = config.located(project.path)
        self._model = ChatModel(
            config.provider,
            config,
            timeout=project.config.timeout,
            retries=project.config.retries,
            connection=connection,
            open_tokens=lambda auth: Tokens(project, auth, connection, table),
            judging=True,
        )

    def load(self) -> None:
        try:
            self._model.load()
        except NoKey as error:
            if self._table != "judge":
                raise
            raise ConfigError(
                error.cause,
                f'{error.remedy} Or choose the judge that needs no key: provider = "local" '
                "under [judge] in baremo.toml.",
            ) from None

    async def prepare(self, judge_input: JudgeInput) -> None:
        """Mask now for a later `send` of the same input."""
        if self._external:
            masked = await self._masked(judge_input)
            self._prepared[id(judge_input.answer)].append((judge_input, masked))

    async def send(
        self,
        judge_input: JudgeInput,
        compose: Callable[[JudgeInput], Prompt],
        read: Callable[[Completion, Prompt], T | Missing],
        json_schema: JsonObject | None = None,
        opening: Opening | None = None,
    ) -> T | Missing:
        """Masks first and composes after, so that a prompt is never built from raw text."""
        self.load()
        if self._external:
            judge_input = self._take_prepared(judge_input) or await self._masked(judge_input)
        prompt = compose(judge_input)
        messages = [
            {"role": "system", "content": prompt.fixed},
            *({"role": message.role, "content": message.content} for message in prompt.between),
            {"role": "user", "content": prompt.data},
        ]
        return await self._model.complete_and_read(
            messages,
            lambda completion: read(completion, prompt),
            json_schema=json_schema,
            opening=opening,
        )

    async def aclose(self) -> None:
        await self._model.aclose()

    def _take_prepared(self, raw: JudgeInput) -> JudgeInput | None:
        waiting = self._prepared.pop(id(raw.answer), [])
        at = next((at for at, (each, _) in enumerate(waiting) if each == raw), None)
        masked = None if at is None else waiting.pop(at)[1]
        if waiting:
            self._prepared[id(raw.answer)] = waiting
        return masked

    async def _masked(self, raw: JudgeInput) -> JudgeInput:
        case, answer, extra = await mask_for_judge(
            self._anonymizer, raw.case, raw.answer, raw.extra
        )
        return JudgeInput(case, answer, extra, [await self._masked(each) for each in raw.examples])
