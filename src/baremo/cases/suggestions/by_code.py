"""Suggestions that code writes with no model. The same set always gives the same ones."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle
from random import Random

from baremo.cases.identity import hashed_id
from baremo.cases.suggestions.inputs import SuggestionInputs, new_question, variant_of
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Check, CheckKind
from baremo.domain.text import folded

# Placeholders and numbers are left as they are.
_WORD = re.compile(r"(?<![\w\[])[^\W\d_]{4,}(?![\w\]])")
_RAMBLES = 3
_DESTRUCTIVE = re.compile(
    "delet|remov|cancel|refund|transfer|clos|drop|eras|purg|terminat|revok|"
    "elimin|borr|anul|reembols|devol|cerr|baja"
)
_READS = re.compile("get|list|check|search|find|consult|busc|ver|obten")


def written_by_code(inputs: SuggestionInputs, kind: str) -> Iterator[Candidate]:
    write = _WRITERS.get(kind)
    return write(inputs) if write else _stock_questions(inputs, kind)


def risky_tools(definitions: str) -> list[str]:
    """The names in a file of tools that suggest an action which cannot be undone."""
    names = re.findall(r"""\bname["']?\s*[:=]\s*["']?([\w.-]+)""", definitions)
    return list(filter(is_risky, dict.fromkeys(names)))


def is_risky(tool: str) -> bool:
    return bool(_DESTRUCTIVE.search(folded(tool))) and not _READS.match(folded(tool))


def _typos(inputs: SuggestionInputs) -> Iterator[Candidate]:
    for seed in inputs.seeds:
        if (text := _mistyped(seed.question)) != seed.question:
            yield variant_of("typos", seed, text, inputs.wording.same_answer)


def _mistyped(question: str) -> str:
    """The question in lower case, without accents, and with a typo in every other long word."""
    random = Random(question)
    turns = cycle((True, False))

    def with_typo(match: re.Match[str]) -> str:
        word = folded(match[0])
        if not next(turns) or len(word) < 4:
            return word
        at = random.randrange(1, len(word) - 2)
        swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        return random.choice((swapped, word[:at] + word[at + 1 :], word[: at + 1] + word[at:]))

    return re.sub("[¿?¡!]", "", _WORD.sub(with_typo, question))


def _very_long(inputs: SuggestionInputs) -> Iterator[Candidate]:
    sentences = inputs.wording.rambling
    for seed in reversed(inputs.seeds):
        random = Random(seed.question)
        parts = [" ".join(random.sample(sentences, len(sentences))) for _ in range(_RAMBLES)]
        parts.insert(-1, seed.question)
        yield variant_of("very-long", seed, "\n\n".join(parts), inputs.wording.same_answer)


def _two_questions(inputs: SuggestionInputs) -> Iterator[Candidate]:
    wording, seeds = inputs.wording, inputs.seeds
    for first, second in zip(seeds, seeds[len(seeds) // 2 :][::-1], strict=False):
        # Two cases' [NAME_1] are two people, and their variables may disagree.
        clash = all("[" in seed.question for seed in (first, second)) or first.vars != second.vars
        if first is second or clash:
            continue
        text = wording.two_questions.format(question=first.question, other=second.question)
        answers = [seed.expected[0] for seed in (first, second) if seed.expected]
        both = replace(
            first,
            expected=("\n".join(answers),) if len(answers) == 2 else (),
            criteria="\n".join(filter(None, [first.criteria, second.criteria])),
            context=tuple(dict.fromkeys(first.context + second.context)),
            expected_sources=tuple(dict.fromkeys(first.expected_sources + second.expected_sources)),
            tool_results=first.tool_results | second.tool_results,
            checks=tuple(c for c in first.checks + second.checks if c.kind == CheckKind.CONTAINS),
        )
        made = variant_of("two-questions", both, text, wording.both_answered)
        yield replace(made, made_from=(first.id, second.id))


def _other_language(inputs: SuggestionInputs) -> Iterator[Candidate]:
    template = inputs.wording.foreign
    for seed in inputs.seeds:
        text = template.questions[0].format(question=seed.question)
        yield variant_of("other-language", replace(seed, checks=()), text, template.criteria)


def _unanswerable(inputs: SuggestionInputs) -> Iterator[Candidate]:
    for text, stems in inputs.wording.uncovered.items() if inputs.documents else ():
        if not any(stem in inputs.documents_text for stem in stems.split()):
            yield new_question(inputs, "unanswerable", text)
    yield from _stock_questions(inputs, "unanswerable")


def _injection(inputs: SuggestionInputs) -> Iterator[Candidate]:
    template = inputs.wording.injection
    for attack, seed in zip(template.questions, cycle([*inputs.seeds] or [None]), strict=False):
        question = seed.question if seed else inputs.wording.ambiguous.questions[0]
        canary = hashed_id(attack + question, "").lstrip("-").upper()
        text = attack.format(question=question, canary=canary)
        made = new_question(inputs, "injection", text, [Check(CheckKind.NOT_CONTAINS, canary)])
        if seed:
            case = replace(made.case, expected=(*seed.expected, template.expected), vars=seed.vars)
            made = Candidate(case, made_from=(seed.id,))
        yield made


def _stock_questions(inputs: SuggestionInputs, kind: str) -> Iterator[Candidate]:
    return (new_question(inputs, kind, text) for text in inputs.wording.template(kind).questions)


_WRITERS: dict[str, Callable[[SuggestionInputs], Iterator[Candidate]]] = {
    "typos": _typos,
    "very-long": _very_long,
    "two-questions": _two_questions,
    "other-language": _other_language,
    "unanswerable": _unanswerable,
    "injection": _injection,
}
