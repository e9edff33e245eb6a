"""JUnit XML: a test for the verdict, and one for each case."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from baremo.domain.answers import Answer
from baremo.domain.runs import Run
from baremo.domain.text import one_line, printable
from baremo.domain.verdicts import Verdict
from baremo.reports.conversation import conversation_lines, ending
from baremo.reports.retrieval import case_note
from baremo.reports.words import Words
from baremo.verdict.case_records import CaseRecord, case_records

_LONGEST_TEXT = 4_000


def junit(run: Run) -> str:
    """The run as XML. A case fails only under No-Go, or CI would fail a build that is Go."""
    suite = Element("testsuite", name=_line(run.project))
    properties = SubElement(suite, "properties")
    for name, value in _properties(run).items():
        if value is not None:
            SubElement(properties, "property", name=name, value=_line(str(value)))
    _add_verdict(suite, run)
    for record in case_records(run).values():
        _add_case(suite, run, record)
    totals = {
        "tests": str(len(suite.findall("testcase"))),
        "failures": str(len(suite.findall("testcase/failure"))),
        "errors": str(len(suite.findall("testcase/error"))),
        "time": f"{max(0, (run.finished_at - run.started_at).total_seconds()):.3f}",
    }
    suite.attrib |= totals | {
        "skipped": str(len(suite.findall("testcase/skipped"))),
        "timestamp": f"{run.started_at:%Y-%m-%dT%H:%M:%S}",
    }
    root = Element("testsuites", {"name": "baremo", **totals})
    root.append(suite)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _properties(run: Run) -> dict[str, object]:
    figures = ("verdict", "mean", "overall", "pass_rate", "missing")
    return {name: getattr(run, name) for name in ("run_id", "git_commit", "branch")} | {
        name: getattr(run.outcome, name) for name in figures
    }


def _add_verdict(suite: Element, run: Run) -> None:
    test = SubElement(suite, "testcase", classname=_line(run.project), name="verdict", time="0")
    verdict = run.outcome.verdict
    reasons = "\n".join(reason.text for reason in run.outcome.reasons)
    if verdict is Verdict.GO:
        SubElement(test, "system-out").text = _block(reasons)
        return
    label = run.outcome.label
    tag = "failure" if verdict is Verdict.NO_GO else "error"
    SubElement(test, tag, type=label, message=_line(f"{label}: {reasons}")).text = _block(reasons)


def _add_case(suite: Element, run: Run, record: CaseRecord) -> None:
    case, result = record.case, record.result
    seconds = sum(s.answer.seconds for s in record.answers if isinstance(s.answer, Answer))
    group = _line(f"{run.project}.{case.source}")
    test = SubElement(suite, "testcase", classname=group, name=_line(case.id))
    test.set("time", f"{seconds:.3f}")
    if result.passed:
        if run.rules.is_low(result):
            SubElement(test, "system-out").text = f"Low on the rubric.\n{_details(record)}"
        return
    why, verdict = _line(record.explanation(record.worst)), run.outcome.verdict
    if result.failed and verdict is Verdict.NO_GO:
        kind = "critical" if result.critical_failed else "case"
        SubElement(test, "failure", type=kind, message=why).text = _details(record)
    elif result.passed is None and verdict is not Verdict.GO:
        message = "Missing scores leave it undecided."
        SubElement(test, "error", type="missing", message=message).text = _details(record)
    else:
        state = "Failed" if result.failed else "Undecided, for missing scores"
        SubElement(test, "skipped", message=f"{state}, within what the thresholds allow: {why}")
        SubElement(test, "system-out").text = _details(record)


def _details(record: CaseRecord) -> str:
    worst = record.worst
    answer = worst.answer.text if isinstance(worst.answer, Answer) else "(missing)"
    lines = [f"Question: {record.case.question}", f"Answer in repeat {worst.repeat}: {answer}"]
    if turns := conversation_lines(record.conversation(worst), Words("en")):
        lines += ["Conversation:", *(f"  {speaker}: {text}" for speaker, text in turns)]
    if goal := record.case.goal:
        lines.append(f"User's goal: {goal}")
    if end := ending(record.case, worst.answer, Words("en")):
        lines.append(end)
    lines.append(f"Why: {record.explanation(worst)}")
    if note := case_note(record, Words("en")):
        lines.append(f"Retrieval: {note}")
    for name, repeats in record.scores.items():
        scores = ("missing" if score is None else f"{score:g}" for score in repeats)
        lines.append(f"{name.strip('<>')}: {', '.join(scores)}")
    return "\n".join(map(_block, lines))


def _line(text: str) -> str:
    return _without_directives(one_line(text, 500))


def _block(text: str) -> str:
    return _without_directives(printable(text[:_LONGEST_TEXT]))


def _without_directives(text: str) -> str:
    """Jenkins and GitLab publish any file that a test's output names as [[ATTACHMENT|path]]."""
    return text.replace("[[", "[ [")
