"""The `chat` target: a model, a system prompt, and tools answered with the case's own results."""

from dataclasses import replace
from functools import partial

from baremo.checks.registry import Evidence, checks_on
from baremo.checks.tool_values import passes_with_no_call, tools_named
from baremo.config.project import Project
from baremo.config.target import ChatTargetConfig
from baremo.domain.answers import Answer, Missing, ToolCall, Usage
from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError
from baremo.formats.json_values import JsonObject, storable
from baremo.formats.messages.content import text_of, without_thinking
from baremo.formats.text import read_text
from baremo.net.tokens import Tokens
from baremo.providers.chat import ChatModel
from baremo.providers.completion import Completion
from baremo.targets.chat_prompt import ChatPrompt
from baremo.targets.passages import with_passages_sent
from baremo.targets.replies.emptiness import unless_empty
from baremo.targets.target import Session, Target
from baremo.targets.tool_file import read_tools

_MOST_ROUNDS = 8


class ChatTarget(Target):
    """Calls a chat model, and answers its tool calls until it replies."""

    def __init__(self, project: Project, config: ChatTargetConfig) -> None:
        file = config.system_prompt
        text = _read_named_file(project, file, "system_prompt") if file else None
        self.prompt = ChatPrompt(config, text)
        self._tools = None
        if config.tools:
            self._tools = read_tools(_read_named_file(project, config.tools, "tools"), config.tools)
        self.tool_names = [tool["function"]["name"] for tool in self._tools or ()]
        self.shows_tool_calls = self._tools is not None
        connection = config.located(project.path)
        self._model = ChatModel(
            config.provider,
            config,
            timeout=project.config.timeout,
            retries=project.config.retries,
            connection=connection,
            open_tokens=lambda auth: Tokens(project, auth, connection),
            usage=config.usage,
        )

    def refuse(self, case: Case) -> str | None:
        if lacking := [name for name in self.prompt.variables if name not in case.vars]:
            return f"the prompt uses {{vars.{lacking[0]}}}, and the case's `vars` lack it"
        if reason := self._refuse_tool_checks(case, "name a file of `tools` in [target]"):
            return reason
        for check in checks_on(Evidence.TOOL_CALLS, case):
            if unknown := [name for name in tools_named(check) if name not in self.tool_names]:
                outcome = "pass" if passes_with_no_call(check) else "fail"
                return (
                    f"its {check.kind} check would always {outcome}: '{unknown[0]}' is not "
                    f"among the target's tools ({', '.join(self.tool_names)})"
                )
        return None

    def requests_for(self, case: Case) -> int:
        return 2 if case.tool_results and self._tools else 1

    def open(self, case: Case) -> Session:
        return Session(case, partial(self._reply, []))

    async def _reply(self, messages: list[JsonObject], session: Session) -> Answer | Missing:
        """`messages` keeps the conversation as the model had it, with its calls and results."""
        case, said = session.case, session.messages
        messages += said[-1:] if messages else self.prompt.messages(case, said)
        rounds: list[Completion] = []
        failure = await self._complete_rounds(case, messages, rounds)
        answer = with_passages_sent(_joined(rounds, case), case, self.prompt.values(case))
        failure = failure or _unfinished(rounds)
        if failure is None:
            return unless_empty(answer, case)
        # The calls made before the failure still count against a check that forbids them.
        turns = (answer.as_turn,) if answer.tool_calls else ()
        return replace(failure, usage=failure.usage + answer.usage, turns=turns)

    async def _complete_rounds(
        self, case: Case, messages: list[JsonObject], rounds: list[Completion]
    ) -> Missing | None:
        """Add completions to `rounds` for as long as the case has results for their tool calls."""
        resend = not case.is_irreversible
        while len(rounds) < _MOST_ROUNDS:
            completion = await self._model.complete(messages, tools=self._tools, resend=resend)
            if isinstance(completion, Missing):
                return completion
            rounds.append(completion)
            results = [call.result for call in _with_results(completion, case)]
            if not results or None in results:
                # A provider refuses a call that has no result, so only the text is kept.
                messages.append({"role": "assistant", "content": without_thinking(completion.text)})
                return None
            messages.append(completion.message)
            messages += (
                {"role": "tool", "tool_call_id": call["id"], "content": result}
                for call, result in zip(completion.message["tool_calls"], results, strict=True)
            )
        return Missing(f"the model was still calling tools after {_MOST_ROUNDS} rounds")

    async def aclose(self) -> None:
        await self._model.aclose()


def _joined(rounds: list[Completion], case: Case) -> Answer:
    """The text, calls, time and usage of all the rounds as one reply."""
    return Answer(
        "\n\n".join(filter(None, (without_thinking(each.text) for each in rounds))),
        tool_calls=tuple(call for each in rounds for call in _with_results(each, case)),
        model=rounds[-1].model if rounds else None,
        seconds=sum(each.seconds for each in rounds),
        retries=sum(each.retries for each in rounds),
        usage=sum((each.usage for each in rounds), Usage()),
    )


def _unfinished(rounds: list[Completion]) -> Missing | None:
    said = [without_thinking(each.text) for each in rounds]
    if None in said:
        return Missing("the reply ends in the middle of its thinking")
    if len(rounds) > 1 and not (rounds[-1].tool_calls or (said[-1] or "").strip()):
        return Missing("the reply to the tools' results is empty")
    return None


def _with_results(completion: Completion, case: Case) -> list[ToolCall]:
    """A round's calls. If the case lacks one result, the answer ends and none is sent."""
    calls = [ToolCall(call.name, storable(call.arguments)) for call in completion.tool_calls]
    if any(call.name not in case.tool_results for call in calls):
        return calls
    return [replace(call, result=text_of(case.tool_results[call.name])) for call in calls]


def _read_named_file(project: Project, written: str, key: str) -> str:
    path = project.path(written)
    if "\n" in written or len(path.name) > 200 or not path.is_file():
        raise ConfigError(
            f"target.{key} must name a file, and there is none such in {project.root}.",
            "Write the file's path from the folder of baremo.toml, not its content.",
        )
    return read_text(path)
