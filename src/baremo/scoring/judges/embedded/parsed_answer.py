"""Splits an answer into statements, questions, courtesies and refusals."""

import re
from dataclasses import dataclass
from functools import cached_property

from baremo.scoring.judges.embedded import courtesies, phrases, prose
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
    keeps_courtesies: bool = False

    @cached_property
    def clauses(self) -> list[str]:
        return [clause for sentence in self._sentences for clause in sentence]

    @cached_property
    def _sentences(self) -> list[list[str]]:
        """The clauses of each sentence."""
        cleaned = str if self.keeps_courtesies else courtesies.without_courtesies
        by_sentence = (map(cleaned, prose.clauses(each)) for each in prose.sentences(self.text))
        return [[clause for clause in clauses if prose.words(clause)] for clauses in by_sentence]

    @cached_property
    def declines(self) -> bool:
        return any(map(phrases.declines, self.clauses))

    @cached_property
    def statements(self) -> list[str]:
        return _statements(self.clauses)

    @cached_property
    def pieces(self) -> list[str]:
        """The statements, with any that is too long for the model cut to fit."""
        return [p for text in self.statements for p in self.as_claims(text)]

    @cached_property
    def sentences(self) -> list[str]:
        """The statements, with those of one sentence joined again, and cut to fit."""
        joined = (", ".join(_statements(clauses)) for clauses in self._sentences)
        return [piece for text in joined if text for piece in self.as_claims(text)]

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

    def key_stems(self, text: str) -> frozenset[str]:
        """The stems of a text that an answer could not have copied from the question."""
        return prose.stems(text) - self.question_stems or prose.stems(text)

    def sentences_about(self, text: str) -> list[str]:
        """Those that say yes or no or share a word with the text or the question; else all."""
        subject = prose.stems(text) | self.question_stems
        related = [
            sentence
            for sentence in self.sentences
            if prose.stems(sentence) & subject or phrases.yes_or_no(sentence) is not None
        ]
        return related or self.sentences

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


def _statements(clauses: list[str]) -> list[str]:
    return [stated for stated in map(_stated, clauses) if prose.words(stated)]


def _stated(clause: str) -> str:
    clause = _ASKED.sub("", clause).strip()
    if clause.endswith("?"):
        return ""
    if not phrases.declines(clause):
        return clause
    # `No lo sé, cuesta $5.000` goes on to state something.
    return ", ".join(piece for piece in re.split(r"[,:]\s+", clause) if not phrases.declines(piece))
