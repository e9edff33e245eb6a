"""An agent calls the model many times for one question. This makes them one again."""

from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator

from baremo.stages.ingest.calls import Call

# How many other questions may be logged between two steps of one loop.
_WINDOW = 2000


def questions_in(calls: Iterable[Call]) -> Iterator[Call]:
    """One call for each question that was asked, with its final answer."""
    waiting: OrderedDict[Hashable, list[Call]] = OrderedDict()
    for call in calls:
        if call.trace is not None:
            waiting.setdefault(call.trace, []).append(call)
            waiting.move_to_end(call.trace)
        elif call.question is None:
            continue
        elif call.answer is not None and not call.continues:
            yield call
        else:
            # With no trace, a step is known by repeating the conversation with a tool's result.
            conversation = (call.user, call.question, call.history)
            if not call.continues and conversation in waiting:
                yield from _merged(waiting.pop(conversation))
            steps = waiting.setdefault(conversation, [])
            steps[1:] = [call]
        if len(waiting) > _WINDOW:
            yield from _merged(waiting.popitem(last=False)[1])
    for steps in waiting.values():
        yield from _merged(steps)


def _merged(steps: list[Call]) -> list[Call]:
    if len(steps) == 1:
        return steps if steps[0].question else []
    if all(step.time for step in steps if not step.outer):
        steps.sort(key=lambda step: step.time or 0)
    inner = _questions([step for step in steps if not step.outer])
    outer = _questions([step for step in steps if step.outer])
    questions = inner or outer[:1]
    for question in questions:
        question.user = question.user or next((step.user for step in steps if step.user), None)
    if questions:
        asked = questions[0]
        asked.answer = asked.answer or next((s.answer for s in steps if s.outer and s.answer), None)
        if rated := next((step for step in steps if step.liked is not None), None):
            asked.liked, asked.comment = rated.liked, rated.comment
    return questions


def _questions(steps: list[Call]) -> list[Call]:
    """A step that logs no question belongs to the one before it."""
    questions: dict[str, Call] = {}
    current = None
    for step in steps:
        if step.question is not None:
            current = questions.setdefault(step.question, step)
        if current is not None and step.answer is not None:
            current.answer = step.answer
    return list(questions.values())
