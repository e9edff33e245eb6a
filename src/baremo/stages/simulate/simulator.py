"""The model that plays a user with a goal: [simulator], or else the judge."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from baremo.cases.suggestions.by_model import json_in
from baremo.config.judge import ModelConfig
from baremo.config.project import Project
from baremo.config.settings import Config
from baremo.domain.answers import Answer, Lost, Missing, Transcript, Usage
from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError
from baremo.domain.fingerprints import fingerprint
from baremo.formats.json_values import as_object, well_formed
from baremo.formats.messages.content import without_thinking
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.fill import fill_placeholders
from baremo.privacy.guard import refuse_identifiers
from baremo.privacy.unmasking import hidden_values, unmasked
from baremo.providers.completion import Completion
from baremo.providers.endpoint import NoKey, identity
from baremo.scoring.judges.client import JudgeClient, JudgeInput, Prompt
from baremo.stages.simulate.part import allowed_readings, fault_in
from baremo.stages.simulate.prompt import PART, Reading, compose, reply_schema


@dataclass(frozen=True, slots=True)
class Said:
    """The user's next message, or None where the user ends the conversation."""

    text: str | None
    usage: Usage = field(default_factory=Usage)


class Simulator:
    """Opening it makes no request."""

    def __init__(self, project: Project, anonymizer: Anonymizer) -> None:
        config = _settings(project.config)
        if config.provider == "local":
            raise ConfigError(
                "A simulated user with a `goal` needs a chat model, and the local judge cannot "
                "write. Nothing was called.",
                "Name a chat model under [simulator] in baremo.toml, with the keys of [judge]; or "
                "give the user `replies`, which need no model.",
            )
        self.is_external = config.is_external
        self.prices = config.prices
        self._anonymizer = anonymizer
        self._instructions = config.instructions or ""
        self._client = JudgeClient(project, config, anonymizer, "simulator")
        settings = [config.temperature or 0, config.thinking, config.is_external]
        prompt = [PART, anonymizer.without_model().mask(self._instructions)]
        self.fingerprint = fingerprint([identity(config.provider, config), settings, prompt])

    def load(self) -> None:
        """Fail now, before any call, if the key cannot be had."""
        try:
            self._client.load()
        except NoKey as error:
            remedy = f"{error.remedy} Or name another model to play the user under [simulator]."
            raise ConfigError(error.cause, remedy) from None

    async def speak(self, written: Case, so_far: Transcript) -> Said | Lost:
        """The user's next message, with the real values where the model saw placeholders."""
        filled = fill_placeholders(written, self._anonymizer.config)
        heard, extra = Answer("").with_turns(so_far.turns), [self._instructions]
        case, hidden = filled, {}
        if self.is_external:
            case, hidden = written, await hidden_values(self._anonymizer, written, heard, extra)

        def read(completion: Completion, _: Prompt) -> Said | Missing:
            reply = as_object(json_in(without_thinking(completion.text) or ""))
            if reply.get("chatbot") not in list(Reading) or not isinstance(reply.get("text"), str):
                return Missing("it did not reply in the form that it was asked for")
            reading = Reading(reply["chatbot"])
            text = unmasked(well_formed(reply["text"]).strip(), hidden)
            if fault := fault_in(reading, text, filled.goal or "", so_far):
                return Missing(f"it {fault}")
            return Said(text if reading is Reading.ASKS else None, completion.usage)

        schema = reply_schema(allowed_readings(so_far))
        said = await self._client.send(JudgeInput(case, heard, extra), compose, read, schema)
        if isinstance(said, Missing):
            # Without `timed_out`, which `max_seconds` would hold against the bot.
            return Lost(f"the simulated user failed, not the bot: {said.cause}", usage=said.usage)
        return said

    async def aclose(self) -> None:
        await self._client.aclose()


def _settings(config: Config) -> ModelConfig:
    """A [simulator] that names no server or key of its own adjusts the judge's settings."""
    own = config.simulator or ModelConfig()
    written = {key: getattr(own, key) for key in own.model_fields_set}
    if written.keys() & {"provider", "base_url", "api_key_env", "auth"}:
        return own
    # The judge's instructions are about scoring, and its prices are those of its model.
    prices = None if own.model else config.judge.prices
    return config.judge.model_copy(update={"instructions": None, "prices": prices} | written)


def open_simulator(
    project: Project, anonymizer: Anonymizer, cases: Sequence[Case]
) -> Simulator | None:
    """The model for the cases that have a goal, if any has one."""
    if not (played := [case for case in cases if case.goal]):
        return None
    simulator = Simulator(project, anonymizer)
    if simulator.is_external:
        refuse_identifiers(anonymizer, played, "simulator")
    return simulator
