"""The `python` target: a function of the user's."""

from baremo.config.environment import resolve
from baremo.config.project import Project
from baremo.config.target import PythonTargetConfig
from baremo.domain.answers import Answer, Missing
from baremo.domain.cases import Case
from baremo.runtime.processes import ProcessFault
from baremo.runtime.python_pool import UserCode, WorkerPool, what_it_raised
from baremo.targets.replies.reader import Observer, Reply, ReplyReader
from baremo.targets.target import Session, Target


class PythonTarget(Target):
    """Calls the function in worker processes, which import it afresh for each run."""

    def __init__(
        self, project: Project, config: PythonTargetConfig, observer: Observer | None
    ) -> None:
        function = resolve(config.callable)
        place, _, name = function.rpartition(":")
        title = f"the target '{function}'"
        code = UserCode("target", place, [name], title, "target", config.python)
        self._pool = WorkerPool(code, project.root, config.workers or project.config.concurrency)
        self._timeout = project.config.timeout
        self._reader = ReplyReader(config, observer)
        self.gives_context = self._reader.gives_context
        self.shows_tool_calls = self._reader.shows_tool_calls

    def refuse(self, case: Case) -> str | None:
        remedy = 'return them in a dict and set tool_calls = "tool_calls" in [target]'
        return self._refuse_tool_checks(case, remedy)

    def open(self, case: Case) -> Session:
        return Session(case, self._reply)

    async def _reply(self, session: Session) -> Answer | Missing:
        request = {"input": session.input, "vars": session.case.vars, "session_id": session.id}
        try:
            outcome = await self._pool.call(request, self._timeout)
        except ProcessFault as fault:
            # Its output is not quoted, since a worker's last lines may be about another case.
            return Missing(f"the function {fault.cause}", fault.timed_out)
        if "raised" in outcome:
            return Missing(f"the function {what_it_raised(outcome)}")
        if outcome["reply"] is None:
            return Missing("the function returned None")
        reply = Reply([outcome["reply"]], outcome["seconds"], None, outcome["first_token"])
        return self._reader.read(reply, session.case)

    async def aclose(self) -> None:
        await self._pool.aclose()
