"""What every report says of a failing case's retrieval."""

from collections.abc import Sequence
from typing import Any

from baremo.domain.run_json import run_document
from baremo.domain.runs import Run
from baremo.domain.text import one_line
from baremo.reports.words import Words
from baremo.verdict.case_records import CaseRecord
from baremo.verdict.retrieval import Fault, Finding, case_finding, count_faults, findings, of_run

_MOST_IDS = 5
_LONGEST_ID = 100


def summary(run: Run, say: Words) -> str:
    """How many cases have each fault; empty if none has."""
    counts = count_faults(of_run(run).values())
    parts = [f"{say.name('fault', fault)} ({say.number(n, ',')})" for fault, n in counts.items()]
    return say("retrieval_summary", counts=", ".join(parts)) if parts else ""


def case_note(record: CaseRecord, say: Words) -> str:
    """The case's finding, and how many repeats it is true of; empty if it has none."""
    if not (finding := case_finding(record)):
        return ""
    times, repeats = count_faults(findings(record))[finding.fault], len(record.answers)
    share = f"{say('in_repeats', x=times, y=repeats)} " if times < repeats else ""
    return share + described(finding, say)


def described(finding: Finding, say: Words) -> str:
    sentence = say(
        f"found_{finding.fault}",
        expected=_listed(finding.expected, say),
        retrieved=_listed(finding.retrieved or (), say),
        missed=_listed(finding.missed, say),
    )
    hints = [
        say("looks_like", expected=_listed([missed], say), retrieved=_listed([other], say))
        for missed, other in finding.look_alikes.items()
    ]
    return " ".join([sentence, *hints[:1]])


def _listed(ids: Sequence[str], say: Words) -> str:
    """In quotes, since an id may have commas and spaces."""
    shown = ", ".join(f'"{one_line(source, _LONGEST_ID)}"' for source in ids[:_MOST_IDS])
    rest = len(ids) - _MOST_IDS
    return f"{shown} {say('and_more', rest)}" if rest > 0 else shown or say("nothing")


def document_with_findings(run: Run) -> dict[str, Any]:
    """The run's JSON, with `retrieval` in each case and the count of each fault."""
    document, found = run_document(run), of_run(run)
    for case in document["cases"]:
        case["retrieval"] = found.get(case["id"])
    counts = {fault.value: 0 for fault in Fault} | count_faults(found.values())
    return document | {"retrieval": counts}
