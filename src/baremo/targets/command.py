"""The `command` target: any program."""

import json

from baremo.config.project import Project
from baremo.config.target import CommandTargetConfig
from baremo.domain.answers import Answer, Missing
from baremo.domain.cases import Case
from baremo.formats.json_values import ABSENT, json_in
from baremo.formats.text import decode_reply
from baremo.runtime.processes import Processes, ProcessFault, program_words
from baremo.targets.replies.reader import Observer, Reply, ReplyReader
from baremo.targets.target import Session, Target


class CommandTarget(Target):
    """Starts a process for each reply, writes the input to it and reads what it prints."""

    def __init__(
        self, project: Project, config: CommandTargetConfig, observer: Observer | None
    ) -> None:
        self._words = program_words(config.command, project.root, "target.command")
        self._timeout = project.config.timeout
        self._processes = Processes(project.root)
        self._reader = ReplyReader(config, observer)
        self._prints_json = any(
            (config.answer, config.context, config.sources, config.tool_calls, config.model)
        ) or bool(config.usage)
        self.gives_context = self._reader.gives_context
        self.shows_tool_calls = self._reader.shows_tool_calls

    def refuse(self, case: Case) -> str | None:
        return self._refuse_tool_checks(case, "print them as JSON and set `tool_calls` in [target]")

    def open(self, case: Case) -> Session:
        return Session(case, self._reply)

    async def _reply(self, session: Session) -> Answer | Missing:
        case, given = session.case, session.input
        if not isinstance(given, str):
            given = json.dumps(given, ensure_ascii=False)
        variables = {
            "BAREMO_SESSION_ID": session.id,
            "BAREMO_VARS": json.dumps(case.vars, default=str),
        }
        try:
            output = await self._processes.run(
                self._words, given.encode(errors="replace"), self._timeout, variables
            )
        except ProcessFault as fault:
            return Missing(
                f"the command {fault.cause}: {fault.said}".removesuffix(": "), fault.timed_out
            )
        text = decode_reply(output.content).replace("\r\n", "\n").rstrip("\n")
        document = json_in(text) if self._prints_json else ABSENT
        return self._reader.read(
            Reply([text if document is ABSENT else document], output.seconds), case
        )

    async def aclose(self) -> None:
        await self._processes.aclose()
