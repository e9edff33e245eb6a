"""The `recorded` target: answers that were given elsewhere and come with the cases."""

from baremo.checks.registry import Evidence, checks_on
from baremo.config.target import RecordedTargetConfig
from baremo.domain.answers import Answer, Missing
from baremo.domain.cases import Case
from baremo.targets.replies.emptiness import unless_empty
from baremo.targets.replies.usage import read_usage
from baremo.targets.target import Session, Target


class RecordedTarget(Target):
    """Replies with the case's own `answer`, and calls nothing. `usage` is read from its `vars`."""

    def __init__(self, config: RecordedTargetConfig) -> None:
        self._config = config

    def refuse(self, case: Case) -> str | None:
        if case.simulated_user:
            return "it has a simulated user, and a recorded answer cannot hold a conversation"
        if case.answer is None:
            return "it has no `answer`, which the recorded target reads"
        if checks_on(Evidence.DURATION, case):
            return "it has a max_seconds check, and a recorded answer has no duration"
        return self._refuse_tool_checks(case, "a recorded answer has none")

    def requests_for(self, case: Case) -> int:
        return 0

    def open(self, case: Case) -> Session:
        return Session(case, self._reply)

    async def _reply(self, session: Session) -> Answer | Missing:
        case = session.case
        usage = read_usage([case.vars], self._config.usage, self._config.prices)
        answer = Answer(case.answer or "", usage=usage, sources=case.retrieved_sources)
        return unless_empty(answer, case)
