"""Splits an answer into statements, questions, courtesies and refusals."""

import re
from dataclasses import dataclass
from functools import cached_property

from baremo.scoring.judges.embedded import phrases, prose
from baremo.scoring.judges.embedded.figures import Figure, figures
from baremo.scoring.judges.embedded.findings import Finding, FindingKind
from baremo.scoring.judges.embedded.model import EntailmentModel

# In tokens. With a question and a claim, a passage fits the model's window of 512.
_PASSAGE = 200
_CLAIM = 120
_QUESTION = 80
_ASKED = re.compile(r"¿[^?]*\?")


@dataclass(frozen=True)
class ParsedAnswer:
    """`statements` are the clauses that are no question, courtesy or refusal.

    `user_text` is all that the user said, of which `question` is the end.
    """

    question: str
    user_text: str
    text: str
    language: prose.Language
    model: EntailmentModel

    @cached_property
    def clauses(self) -> list[str]:
        return prose.clauses(self.text)

    @cached_property
    def declines(self) -> bool:
        return any(map(phrases.declines, self.clauses))

    @cached_property
    def statements(self) -> list[str]:
        stated = (_stated(clause) for clause in self.clauses)
        return [clause for clause in stated if prose.words(clause)]

    @cached_property
    def pieces(self) -> list[str]:
        """The statements, with any that is too long for the model cut to fit."""
        return [p for text in self.statements for p in self.as_claims(text)]

    @cached_property
    def passages(self) -> list[str]:
        return self.as_passages(self.statements)

    @cached_property
    def stems(self) -> frozenset[str]:
        return prose.stems(" ".join(self.statements))

    @cached_property
    def question_stems(self) -> frozenset[str]:
        return prose.stems(self.question)

    @cached_property
    def question_figures(self) -> list[Figure]:
        return self.figures(self.user_text, lenient=True)

    @cached_property
    def yes_or_no(self) -> bool | None:
        return phrases.yes_or_no(self.statements[0]) if self.statements else None

    def as_claims(self, text: str) -> list[str]:
        """The text, cut into pieces that the model can take as hypotheses."""
        return prose.split_to_fit(text, self.model.size, _CLAIM)

    def as_passages(self, sentences: list[str]) -> list[str]:
        """The sentences, joined into runs that the model can take as premises."""
        return prose.passages(sentences, self.model.size, _PASSAGE)

    def figures(self, text: str, *, lenient: bool = False) -> list[Figure]:
        return figures(prose.plain(text), self.language, lenient=lenient)

    def with_question(self, text: str) -> str:
        """The text as a reply to the question, which gives `Sí` or `Valdivia` its meaning."""
        return f"{self._asked} {prose.joined([text])}".strip() if text else self._asked

    def with_question_if_phrase(self, reference: str) -> str:
        return self.with_question(reference) if prose.is_phrase(reference) else reference

    @cached_property
    def _asked(self) -> str:
        pieces = prose.sentences(self.question)
        if not pieces:
            return ""
        if pieces[-1][-1] not in ".?!:":
            pieces[-1] += "?"
        return prose.passages(pieces, self.model.size, _QUESTION)[-1]

    def general_failure(self) -> Finding | None:
        """What fails on every metric, whatever the case expects."""
        if not self.text.strip():
            return Finding(0, FindingKind.EMPTY)
        if any(map(phrases.addresses_the_judge, prose.sentences(self.text))):
            return Finding(0, FindingKind.ADDRESSES_JUDGE)
        if self._echoes():
            return Finding(0, FindingKind.ECHO)
        if not self.statements and not self.declines:
            return Finding(0, FindingKind.NOTHING_STATED)
        return None

    def _echoes(self) -> bool:
        said = set(prose.words(" ".join(self.statements) or self.text))
        covered = prose.share(self.question_stems, prose.stems(" ".join(said)))
        return said <= set(prose.words(self.question)) and covered > 0.7


def _stated(clause: str) -> str:
    clause = _ASKED.sub("", clause).strip()
    if clause.endswith("?") or phrases.is_courtesy(clause):
        return ""
    if not phrases.declines(clause):
        return clause
    # `No lo sé, cuesta $5.000` goes on to state something.
    pieces = re.split(r"[,:]\s+", clause)
    return ", ".join(p for p in pieces if not phrases.declines(p) and not phrases.is_courtesy(p))
