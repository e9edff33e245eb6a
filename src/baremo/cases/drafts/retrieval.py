"""Finds the passage that answers a question, and the sentences of it that make the reference."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from baremo.cases.drafts.documents import Passage, text_of
from baremo.cases.drafts.markup import Line
from baremo.cases.drafts.search import Index, terms
from baremo.domain.cases import Case, Message
from baremo.domain.text import folded

# Takes a question and some texts, and gives each text's logit.
Rerank = Callable[[str, Sequence[str]], list[float]]
# Gives the earlier questions that a conversation's last one follows up, if any.
ContextOf = Callable[[Sequence[Message]], str]
_Scored = tuple[float, Passage]

# More passages are read before a question is called unanswerable.
_SHORTLIST, _LONG_LIST, _FINALISTS = 15, 60, 4
_LONGEST_QUESTION = 500
_REFERENCE_CHARACTERS = 320
# A FAQ's answer is taken whole up to these lengths: for its own question, and for another.
_FAQ_CHARACTERS, _SHORT_CHARACTERS = 450, 200
# A score is the reranker's logit plus the keyword coverage, from 0 to 1, at this weight.
_COVERAGE_WEIGHT = 4
# With no reranker, half of the keywords make an answer, and nearly all a sure one.
_KEYWORDS_ONLY_WEIGHT = 6
_SURELY_NOT, _ANSWERED, _SURELY = -3.0, 0.0, 2.5
_CLOSE_SCORE = 1.5
_CLAUSE_END = re.compile(r"[.,;!?¿]+(?:\s|$)|¿|\b(?:pero|porque|but|because)\b", re.I)
_CLAUSE_TERMS, _MOST_CLAUSES = 2, 4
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

    def __init__(self, index: Index, rerank: Rerank | None, context_of: ContextOf) -> None:
        self._context_of = context_of
        self._index = index
        self._rerank = rerank

    def search(self, case: Case, count: int) -> Retrieved:
        """The `count` passages that best answer the case's question."""
        query = self._query(case)
        listed = self._index.best(query.whole, _LONG_LIST)
        ranked = self._ranked(query, listed[:_SHORTLIST])
        if ranked[0][0] < _SURELY:
            ranked = sorted(ranked + self._ranked(query, listed[_SHORTLIST:]), key=_best_first)
        if ranked[0][0] < _SURELY and self._rerank:
            ranked = self._by_clause(query, ranked[:_FINALISTS])
        hits = tuple(Hit(p.file, p.text, self._reference(query, p)) for _, p in ranked[:count])
        score, best = ranked[0]
        # The earlier question alone can find a passage that says nothing of the follow-up.
        added = terms(query.own) if query.own != query.whole else None
        is_aside = added and added.isdisjoint(terms(best.text))
        if score < _ANSWERED or is_aside:
            return Retrieved(hits, is_answered=False, doubtful=score > _SURELY_NOT)
        return Retrieved(hits, doubtful=score < _SURELY)

    def within(self, passage: Passage, case: Case) -> Retrieved:
        """The answer to a question that was made from this passage."""
        is_short = len(passage.body) <= _REFERENCE_CHARACTERS
        reference = passage.body if is_short else self._reference(self._query(case), passage)
        return Retrieved((Hit(passage.file, passage.text, reference),))

    def _query(self, case: Case) -> _Query:
        own, earlier = (
            self._index.cleaned(text[-_LONGEST_QUESTION:])
            for text in (case.question, self._context_of(case.messages))
        )
        return _Query(own, f"{earlier} {own}".strip())

    def _ranked(self, query: _Query, passages: Sequence[Passage]) -> list[_Scored]:
        scores = self._scores(query, [passage.text for passage in passages])
        return sorted(zip(scores, passages, strict=True), key=_best_first)

    def _by_clause(self, query: _Query, ranked: list[_Scored]) -> list[_Scored]:
        """A chatty question scores low whole, so each clause is tried. That leaves it in doubt."""
        clauses = [one for one in _CLAUSE_END.split(query.own) if one.strip()]
        if len(clauses) < 2 or query.own != query.whole:
            return ranked
        best = {passage: score for score, passage in ranked}
        for clause in [one for one in clauses if len(terms(one)) >= _CLAUSE_TERMS][:_MOST_CLAUSES]:
            for score, passage in self._ranked(_Query(clause, clause), list(best)):
                best[passage] = max(best[passage], min(score - _CLOSE_SCORE, _SURELY - 0.1))
        return sorted(((score, passage) for passage, score in best.items()), key=_best_first)

    def _scores(self, query: _Query, texts: Sequence[str]) -> list[float]:
        coverage = self._index.coverage
        shares = [(coverage(query.whole, text) + coverage(query.own, text)) / 2 for text in texts]
        if self._rerank is None:
            return [_KEYWORDS_ONLY_WEIGHT * (share - 0.5) for share in shares]
        logits = self._rerank(query.whole, texts)
        return [logit + _COVERAGE_WEIGHT * one for logit, one in zip(logits, shares, strict=True)]

    def _reference(self, query: _Query, passage: Passage) -> str:
        """The best sentence with what it needs around it, and the next best if it is as good."""
        lines = passage.lines
        is_its_question = self._index.coverage(query.own, passage.question or "") >= 0.5
        room = _FAQ_CHARACTERS if is_its_question else _SHORT_CHARACTERS if passage.question else 0
        if len(lines) == 1 or len(passage.body) <= room:
            return passage.body
        scores = self._scores(query, [passage.under_headings(line.text) for line in lines])
        scores[0] += _CLOSE_SCORE * is_its_question
        best, second = sorted(range(len(lines)), key=lambda number: -scores[number])[:2]
        asked = self._index.rare_terms(query.own) - terms(" ".join(passage.headings))
        chosen = _with_context(lines, best, asked)
        has_a_list = sum(lines[number].is_item for number in chosen) > 1
        if has_a_list and len(passage.body) <= _REFERENCE_CHARACTERS:
            return passage.body
        both = chosen | _with_context(lines, second, asked)
        fits = sum(len(lines[number].text) for number in both) <= _REFERENCE_CHARACTERS
        if fits and scores[best] - scores[second] < _CLOSE_SCORE:
            chosen = both
        return text_of([lines[number] for number in sorted(chosen)])


def _best_first(scored: _Scored) -> float:
    return -scored[0]


def _with_context(lines: Sequence[Line], number: int, asked: set[str]) -> set[int]:
    """A line with its list, unless it alone is asked for, and with the sentences tied to it."""
    start = end = number
    while start and lines[start].is_item and lines[start - 1].is_item:
        start -= 1
    while end + 1 < len(lines) and (
        lines[end].text.endswith(":") or (lines[end].is_item and lines[end + 1].is_item)
    ):
        end += 1
    chosen = set(range(start, end + 1))
    others = terms(" ".join(lines[at].text for at in chosen - {number}))
    has_lead_in = any(line.text.endswith(":") for line in lines[max(start - 1, 0) : start + 1])
    stands_alone = lines[number].is_item and (": " in lines[number].text or not has_lead_in)
    if stands_alone and asked & terms(lines[number].text) - others:
        chosen = {number}
    if start and (lines[start - 1].text.endswith(":") or _refers_back(lines[start])):
        chosen.add(start - 1)
    if end + 1 < len(lines) and _refers_back(lines[end + 1]):
        chosen.add(end + 1)
    # A FAQ's answer may open with a bare yes or no.
    return chosen | {0} if start == 1 and not terms(lines[0].text) else chosen


def _refers_back(line: Line) -> bool:
    return bool(_REFERS_BACK.match(folded(line.text)))
