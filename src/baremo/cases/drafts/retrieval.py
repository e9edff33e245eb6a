"""Finds the passage that answers a question, and the sentences of it that make the reference."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from baremo.cases.drafts.documents import Passage, text_of
from baremo.cases.drafts.search import Index, terms
from baremo.domain.cases import Case
from baremo.domain.text import folded

# Takes a question and some texts, and gives each text's logit.
Rerank = Callable[[str, Sequence[str]], list[float]]

_SHORTLIST = 20
_LONGEST_QUESTION = 500
_REFERENCE_CHARACTERS = 320
# A score is the reranker's logit plus the keyword coverage, from 0 to 1, at this weight.
_COVERAGE_WEIGHT = 4
# With no reranker, this stands for its logit, so that coverage alone decides.
_NEUTRAL_LOGIT = -2.0
_ANSWERED, _SURE = -1.0, 2.0
_ANSWERED_BY_KEYWORDS, _SURE_BY_KEYWORDS = -0.2, 1.2
_CLOSE_SCORE = 1.5
_FOLLOW_UP = re.compile(
    r"^\W*(?:y|e|pero|entonces|and|but|(?:what|how) about)\b|\b(?:eso|esa|ese|it|that one)\W*$"
)
_FOLLOW_UP_TERMS = 4
_REFERS_BACK = re.compile(
    r"(?:est[aeo]s?|es[aeo]s?|para ello|sin embargo|en (?:ese|este) caso|de lo contrario|"
    r"this|these|it|they|however|otherwise)\b"
)


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage, and the sentences of it that would be the reference."""

    file: str
    passage: str
    reference: str


@dataclass(frozen=True, slots=True)
class Retrieved:
    """The best hits in order, whether the first answers the question, and if that is in doubt."""

    hits: tuple[Hit, ...]
    is_answered: bool = True
    doubtful: bool = False


@dataclass(frozen=True, slots=True)
class _Query:
    """`own` is the last message. In a follow-up, `whole` has the earlier questions before it."""

    own: str
    whole: str


class Retriever:
    """Shortlists passages by keywords, and orders them with the reranker where there is one."""

    def __init__(self, index: Index, rerank: Rerank | None) -> None:
        self._index = index
        self._rerank = rerank
        self._answered = _ANSWERED if rerank else _ANSWERED_BY_KEYWORDS
        self._sure = _SURE if rerank else _SURE_BY_KEYWORDS

    def search(self, case: Case, count: int) -> Retrieved:
        """The `count` passages that best answer the case's question."""
        query = self._query(case)
        shortlist = self._index.best(query.whole, _SHORTLIST)
        scores = self._scores(query, [passage.text for passage in shortlist])
        ranked = sorted(zip(scores, shortlist, strict=True), key=lambda pair: -pair[0])
        hits = tuple(Hit(p.file, p.text, self._reference(query, p)) for _, p in ranked[:count])
        score, best = ranked[0]
        if score < self._answered:
            return Retrieved(hits, False, doubtful=score > self._answered - _CLOSE_SCORE)
        # The earlier question alone can find a passage that says nothing of the follow-up.
        is_aside = query.own != query.whole and not self._index.coverage(query.own, best.text)
        return Retrieved(hits, doubtful=score < self._sure or is_aside)

    def within(self, passage: Passage, case: Case) -> Retrieved:
        """The answer to a question that was made from this passage."""
        is_short = len(passage.body) <= _REFERENCE_CHARACTERS
        reference = passage.body if is_short else self._reference(self._query(case), passage)
        return Retrieved((Hit(passage.file, passage.text, reference),))

    def _query(self, case: Case) -> _Query:
        asked = [
            self._index.cleaned(message.content[-_LONGEST_QUESTION:])
            for message in case.messages
            if message.role == "user"
        ]
        own = first = whole = asked.pop() if asked else ""
        while asked and _is_follow_up(first):
            first = asked.pop()
            whole = f"{first} {whole}".strip()
        return _Query(own, whole)

    def _scores(self, query: _Query, texts: Sequence[str]) -> list[float]:
        logits = self._rerank(query.whole, texts) if self._rerank else [_NEUTRAL_LOGIT] * len(texts)
        coverage = self._index.coverage
        return [
            logit + _COVERAGE_WEIGHT * (coverage(query.whole, text) + coverage(query.own, text)) / 2
            for logit, text in zip(logits, texts, strict=True)
        ]

    def _reference(self, query: _Query, passage: Passage) -> str:
        """The best sentence with what it needs around it, and the next best if it is as good."""
        lines = passage.lines
        is_faq = passage.question is not None
        if len(lines) == 1 or (is_faq and len(passage.body) <= _REFERENCE_CHARACTERS):
            return passage.body
        scores = self._scores(query, [passage.under_headings(line.text) for line in lines])
        best, second = sorted(range(len(lines)), key=lambda number: -scores[number])[:2]
        chosen = _with_context(passage, best)
        # A FAQ's answer starts with what matters most.
        other = 0 if is_faq and best else second
        if is_faq or scores[best] - scores[second] < _CLOSE_SCORE:
            both = chosen | _with_context(passage, other)
            if is_faq or sum(len(lines[at].text) for at in both) <= _REFERENCE_CHARACTERS:
                chosen = both
        return text_of([lines[number] for number in sorted(chosen)])


def _is_follow_up(question: str) -> bool:
    count = len(terms(question))
    return count <= 1 or (count <= _FOLLOW_UP_TERMS and bool(_FOLLOW_UP.search(folded(question))))


def _with_context(passage: Passage, number: int) -> set[int]:
    """A line with the whole list that it opens or is in, or the sentence that it refers back to."""
    lines = passage.lines
    start = end = number
    while start and (lines[start].is_item and lines[start - 1].is_item):
        start -= 1
    if start and (
        lines[start - 1].text.endswith(":") or _REFERS_BACK.match(folded(lines[start].text))
    ):
        start -= 1
    while end + 1 < len(lines) and (
        lines[end].text.endswith(":") or (lines[end].is_item and lines[end + 1].is_item)
    ):
        end += 1
    return set(range(start, end + 1))
