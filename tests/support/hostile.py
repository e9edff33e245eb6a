"""A run whose every text tries to be markup, a formula or a terminal escape."""

from dataclasses import replace

from baremo.domain.answers import Answer, CheckResult, Score, ScoredAnswer, ToolCall, Turn
from baremo.domain.cases import Case, CheckKind, Critical
from support.runs import make_run

TEXT = (
    '=1+1 "\'></script></style></title><!--<img src=x onerror="window.ran=1"> ]]> &amp; {{ 7*7 }} '
    "\x00\x1b[31m\u202e | `a` **b** [c](d) @team #1 https://e.invalid\n```\n# f [[ATTACHMENT|g]]"
)


def hostile_runs(conversation=False):
    case = Case(TEXT, TEXT, (TEXT,), TEXT, (TEXT,), critical=Critical.INJECTION, tags=(TEXT,))
    answer = Answer(TEXT, (TEXT,), (ToolCall(TEXT, {TEXT: TEXT}, TEXT),))
    if conversation:
        answer = answer.with_turns([Turn("user", TEXT, scripted=True), answer.as_turn] * 2)
    good = ScoredAnswer("", 0, answer, scores={"rubric": Score(2, TEXT)})
    bad = replace(good, checks=(CheckResult(CheckKind.CONTAINS, False, TEXT),))

    def run(day, scored, prompt):
        files = {"files": {"prompt": {TEXT: prompt}}, "prompt_texts": {TEXT: prompt}}
        return make_run(
            {TEXT: [scored] * 5},
            day,
            cases=[case],
            tracked={"prompt": prompt, "model": prompt, **files},
            project=TEXT,
            branch=TEXT,
            judge=TEXT,
        )

    return run(0, good, "Hola"), run(1, bad, TEXT)
