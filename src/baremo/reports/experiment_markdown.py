"""An experiment as a pull request comment."""

from baremo.domain.comparisons import CaseSide
from baremo.domain.experiments import ExperimentResult
from baremo.reports import experiment
from baremo.reports.markdown import escape, table
from baremo.reports.words import Words

# However many variants there are, so that the comment stays under GitHub's limit.
_MOST_CELLS = 40


def experiment_markdown(result: ExperimentResult, language: str) -> str:
    say = Words(language)
    blocks = [
        f"## {say('experiment')}: {escape(result.runs[0].project, 80)}",
        f"**{escape(experiment.recommendation(result, say), 800)}**",
    ]
    if not result.was_stopped:
        rows = [[escape(cell, 60) for cell in row] for row in experiment.rows(result, say)]
        objections = experiment.objections(result, say)
        blocks += [
            table([escape(column, 60) for column in experiment.columns(result, say)], rows),
            "\n".join(f"- **{escape(name, 60)}:** {escape(why, 600)}" for name, why in objections),
            escape(" ".join(experiment.notes(result, say)), 800),
            *_cases(result, say),
        ]
    runs = " · ".join(f"{variant.name} {variant.run_id}" for variant in result.variants)
    return "\n\n".join([*filter(None, blocks), f"<sub>{escape(runs, 2000)}</sub>"]) + "\n"


def _cases(result: ExperimentResult, say: Words) -> list[str]:
    if not result.cases:
        return [say("no_differing_cases")]
    names = [variant.name for variant in result.variants]
    shown = result.cases[: max(_MOST_CELLS // len(names), 1)]
    rows = [
        [
            f"{'❗ ' * case.critical}**{escape(case.id, 60)}**<br>{escape(case.question, 160)}",
            *(_side(case.sides.get(name), say) for name in names),
        ]
        for case in shown
    ]
    rest = len(result.cases) - len(shown)
    return [
        f"### {say('differing_cases')} ({say.number(len(result.cases), ',')})",
        table([say("case"), *(escape(name, 60) for name in names)], rows),
        f"… {say('and_more', rest)}" if rest else "",
    ]


def _side(side: CaseSide | None, say: Words) -> str:
    if side is None or side.answer is None:
        return say("no_answer")
    return f"**{say.number(side.mean)}** {escape(side.answer, 160)}"
