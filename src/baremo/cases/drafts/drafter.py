"""Turns what retrieval finds into masked drafts, which the judge's model words where it can."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from baremo.cases.drafts import writing
from baremo.cases.drafts.documents import Passage
from baremo.cases.drafts.retrieval import ContextOf, Hit, Rerank, Retrieved, Retriever
from baremo.cases.drafts.search import Index
from baremo.cases.suggestions.wording import ENGLISH, SPANISH
from baremo.config.project import Project
from baremo.domain.answers import Missing
from baremo.domain.candidates import Draft
from baremo.domain.cases import Case
from baremo.domain.errors import BaremoError, ModelError
from baremo.domain.progress import progress
from baremo.privacy.anonymizer import Anonymizer
from baremo.runtime.blocking import run_sync
from baremo.scoring.judges.embedded.prose import language
from baremo.scoring.judges.open import open_writer

_PASSAGES_FOR_THE_MODEL = 3
_TURNS_FOR_THE_MODEL = 5


class Drafter:
    """Drafts references from one set of documents. `notes` collects advice for the user."""

    def __init__(
        self,
        project: Project,
        anonymizer: Anonymizer,
        index: Index,
        key: str,
        context_of: ContextOf,
        *,
        rerank: bool,
    ) -> None:
        """`key` is a hash of the documents and of how they are masked."""
        self.notes: list[str] = []
        self._project = project
        self._anonymizer = anonymizer
        self._index = index
        self._key = key
        self._context_of = context_of
        self._rerank = rerank
        self._has_writer = self._can_write()

    def is_current(self, draft: Draft | None) -> bool:
        """Whether it was made from these documents, in the way that it would be made now."""
        return draft is not None and draft.basis == self._basis(worded=self._has_writer)

    def draft(self, cases: Sequence[Case], sections: Mapping[str, Passage]) -> list[Draft]:
        """A draft for each masked case. `sections` has the passage of those made from one."""
        if not cases:
            return []
        count = _PASSAGES_FOR_THE_MODEL if self._has_writer else 1
        retriever, found = self._retriever, []
        with progress("Searching the documents", len(cases)) as advance:
            for case in cases:
                own = sections.get(case.id)
                found.append(retriever.within(own, case) if own else retriever.search(case, count))
                advance(1)
        found = self._masked(cases, found)
        requests = [
            [_conversation(case), *(hit.passage for hit in one.hits)]
            for case, one in zip(cases, found, strict=True)
        ]
        replies = self._ask(writing.WORD_REFERENCE, requests)
        return list(map(self._draft, cases, found, replies))

    def questions(self, passages: Sequence[Passage]) -> list[str | None]:
        """The masked question that the judge's model writes for each passage, where it does."""
        if not self._has_writer:
            return [None] * len(passages)
        texts = self._anonymizer.mask_groups([[passage.text] for passage in passages])
        replies = self._ask(writing.WRITE_QUESTION, texts)
        written = (writing.text_in(reply or {}, "question") for reply in replies)
        return [question and self._anonymizer.mask(question) for question in written]

    def _draft(self, case: Case, found: Retrieved, reply: dict[str, Any] | None) -> Draft:
        hit, is_answered, doubtful = found.hits[0], found.is_answered, found.doubtful
        number = reply.get("passage", 0) if reply else 0
        if reply and number in range(1, len(found.hits) + 1):
            hit = self._worded(case, found.hits[int(number) - 1], writing.text_in(reply, "answer"))
            is_answered, doubtful = True, not found.is_answered
        elif number is None:
            is_answered, doubtful = False, found.is_answered and not found.doubtful
        stock = (SPANISH if language(case.question, hit.passage) == "es" else ENGLISH).unknowable
        return Draft(
            hit.reference if is_answered else stock.expected,
            hit.file,
            hit.passage,
            unanswerable=not is_answered,
            doubtful=doubtful,
            basis=self._basis(worded=reply is not None),
        )

    def _worded(self, case: Case, hit: Hit, wording: str | None) -> Hit:
        if wording and writing.is_supported(wording, hit.passage, case.question):
            *_, masked = self._anonymizer.mask_together([case.question, hit.passage, wording])
            return replace(hit, reference=masked)
        self.notes.append("Where the passage did not support the LLM's wording, it is quoted.")
        return hit

    def _masked(self, cases: Sequence[Case], found: Sequence[Retrieved]) -> list[Retrieved]:
        """Each is masked with its case, so that no placeholder stands for two values."""
        groups = [
            [_conversation(case), *(t for hit in one.hits for t in (hit.passage, hit.reference))]
            for case, one in zip(cases, found, strict=True)
        ]
        masked = []
        for one, (_, *texts) in zip(found, self._anonymizer.mask_groups(groups), strict=True):
            files = (hit.file for hit in one.hits)
            masked.append(replace(one, hits=tuple(map(Hit, files, texts[::2], texts[1::2]))))
        return masked

    def _ask(self, task: str, requests: Sequence[Sequence[str]]) -> list[dict[str, Any] | None]:
        """The model's reply to each request. It is None with no model, or where that failed."""
        writer = open_writer(self._project, self._anonymizer) if self._has_writer else None
        if writer is None:
            return [None] * len(requests)
        concurrency = self._project.config.concurrency
        try:
            replies = run_sync(writing.replies_to(writer, task, requests, concurrency))
        except BaremoError as error:
            replies = [Missing(error.cause)] * len(requests)
        if failed := next((reply for reply in replies if isinstance(reply, Missing)), None):
            cause = self._anonymizer.mask(failed.cause)
            self.notes.append(f"Where the LLM failed, the documents are quoted: {cause}")
        return [None if isinstance(reply, Missing) else reply for reply in replies]

    def _can_write(self) -> bool:
        try:
            if writer := open_writer(self._project, self._anonymizer):
                writer.load()
        except BaremoError as error:
            self.notes.append(f"Drafts quote the documents; an LLM would word them. {error.cause}")
            return False
        return writer is not None

    @cached_property
    def _retriever(self) -> Retriever:
        return Retriever(self._index, self._reranker() if self._rerank else None, self._context_of)

    def _reranker(self) -> Rerank | None:
        from baremo.local_model.reranker import Reranker

        try:
            return Reranker(self._project.model_folder).scores
        except ModelError as error:
            self._rerank = False
            self.notes.append(f"Only keywords were matched, which misses more. {error.cause}")
            return None

    def _basis(self, *, worded: bool) -> str:
        return self._key + "+reranked" * self._rerank + "+worded" * worded


def _conversation(case: Case) -> str:
    turns = [turn for turn in case.messages if turn.role != "system"][-_TURNS_FOR_THE_MODEL:]
    return "\n".join(f"{turn.role}: {turn.content}" for turn in turns)
