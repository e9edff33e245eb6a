from baremo.domain.answers import Answer, Missing
from baremo.domain.cases import Case, CheckKind
from baremo.targets.emptiness import unless_empty
from baremo.targets.target import has_check, unseen_tools


class RecordedTarget:
    """Answers that were given elsewhere and come in the cases."""

    gives_context = False
    shows_tool_calls = False

    def refuse(self, case: Case) -> str | None:
        if case.answer is None:
            return "it has no `answer`, which the recorded target reads"
        if has_check(case, CheckKind.MAX_SECONDS):
            return "it has a max_seconds check, and a recorded answer has no duration"
        return unseen_tools(self, case, "a recorded answer has none")

    def requests_for(self, case: Case) -> int:
        return 0

    async def ask(self, case: Case, repeat: int) -> Answer | Missing:
        return unless_empty(Answer(case.answer or ""), case)

    async def aclose(self) -> None:
        pass
