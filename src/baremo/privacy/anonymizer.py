import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from baremo.config.environment import without_secrets
from baremo.config.privacy import PrivacyConfig
from baremo.config.project import Project
from baremo.domain.personal import Span
from baremo.privacy.allowed import AllowList
from baremo.privacy.names import by_rules
from baremo.privacy.numbering import Numbering
from baremo.privacy.recurrence import Known
from baremo.privacy.replies import cue_for
from baremo.privacy.rewriting import after_cue, disjoint
from baremo.privacy.search import NameFinder, Search, Subject

if TYPE_CHECKING:
    from baremo.privacy.batching import Batcher

Found = list[list[Span]]
_REMEMBERED_CHARACTERS = 4_000_000
_CHARACTERS_PER_ENTRY = 200
_REMEMBERED_CLEAN = 50_000


class Conversation(NamedTuple):
    """Texts that are masked together, and any (kind, value) known to be personal in them."""

    texts: Sequence[str]
    known: Sequence[tuple[str, str]] = ()


class Anonymizer:
    def __init__(
        self,
        config: PrivacyConfig,
        model_folder: Path | None = None,
        project: Project | None = None,
        whole_names: bool = False,
    ) -> None:
        """`project` lends its own words. With `whole_names`, allowed words split no name."""
        self.config = config
        self._model_folder = model_folder
        self._project = project
        self._whole_names = whole_names
        allowed = AllowList(config.allow, inside_names=not whole_names)
        self._search = Search(config, self._find_names, allowed)
        self._recent = _Recent()
        # Ids, tags and the names of models and tools come again with every answer.
        self._without_identifiers: set[str] = set()
        self._batcher: Batcher[Conversation, Found] | None = None

    @classmethod
    def of(cls, project: Project) -> Self:
        return cls(project.config.privacy, project.model_folder, project)

    @classmethod
    def by_rules(cls, config: PrivacyConfig) -> Self:
        """One that loads no model and reads no project, for ids and short messages."""
        return cls(config.model_copy(update={"names": "rules"}), whole_names=True)

    def without_model(self) -> Self:
        """The same, but names are found by rules: quick, and alike on every machine.

        Stored ids were derived from its results, so it masks a name whole as it did then.
        """
        return self.by_rules(self.config)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config, self._model_folder, self._project, self._whole_names)

    def load(self) -> None:
        """Fail now, with the remedy, if the name model cannot be had."""
        self._find_names(["Hola"])

    def identifiers(self, text: str) -> list[Span]:
        """Every kind but names found by reading. It needs no model."""
        if text in self._without_identifiers:
            return []
        subject = Subject(text)
        self._search.for_identifiers(subject)
        if not subject.spans and len(text) <= _CHARACTERS_PER_ENTRY:
            if len(self._without_identifiers) >= _REMEMBERED_CLEAN:
                self._without_identifiers.clear()
            self._without_identifiers.add(text)
        return subject.spans

    def mask_identifiers(self, text: str) -> str:
        text = without_secrets(text)
        spans = self.identifiers(text)
        return _masked([text], [spans])[0] if spans else text

    def spans(self, texts: Sequence[str]) -> Found:
        """What `mask` would replace in each text, taken by itself."""
        return [found for (found,) in self.find([Conversation([text]) for text in texts])]

    def mask(self, text: str) -> str:
        return self.mask_groups([[text]])[0][0]

    def mask_together(self, texts: Sequence[str]) -> list[str]:
        """One placeholder for one value throughout."""
        return self.mask_groups([texts])[0]

    def mask_groups(self, groups: Sequence[Sequence[str]]) -> list[list[str]]:
        """`mask_together` for many conversations, in one batch."""
        groups = [[without_secrets(text) for text in texts] for texts in groups]
        found = self.find([Conversation(texts) for texts in groups])
        return [_masked(texts, spans) for texts, spans in zip(groups, found, strict=True)]

    async def find_aside(self, conversation: Conversation) -> Found:
        """`find`, with the model's work off the event loop and batched with other callers'."""
        if self.config.names == "rules":
            return self.find([conversation])[0]
        if self._batcher is None:
            from baremo.privacy.batching import Batcher

            self._batcher = Batcher(self.find)
        return await self._batcher.do(conversation)

    def find(self, conversations: Sequence[Conversation]) -> list[Found]:
        alone = self._find_alone([text for texts, _ in conversations for text in texts])
        found = [self._with_replies(texts, alone) for texts, _ in conversations]
        personal = {
            index: (Known(known), list(map(Subject, texts, found[index])))
            for index, (texts, known) in enumerate(conversations)
            if known or any(found[index])
        }
        if personal:
            self._search.for_recurrences(list(personal.values()))
        for index, (_, subjects) in personal.items():
            found[index] = [subject.spans for subject in subjects]
        return found

    def _with_replies(self, texts: Sequence[str], alone: dict[str, list[Span]]) -> Found:
        found = [alone[text] for text in texts]
        # The last text counts as the turn before the first: logs put the newest turn first.
        for turn in range(len(texts) if len(texts) > 1 else 0):
            if cue := cue_for(texts[turn], texts[turn - 1]):
                cued = after_cue(self.identifiers(cue + texts[turn]), len(cue))
                found[turn] = disjoint([*found[turn], *cued])
        return found

    def _find_alone(self, texts: Sequence[str]) -> dict[str, list[Span]]:
        found = self._recent.recall(texts)
        if subjects := [Subject(text) for text in dict.fromkeys(texts) if text not in found]:
            self._search.for_everything(subjects)
            new = {subject.text: subject.spans for subject in subjects}
            self._recent.remember(new)
            found.update(new)
        return found

    def _find_names(self, texts: Sequence[str]) -> list[list[tuple[int, int]]]:
        if self.config.names == "rules":
            return [by_rules.find_names(text) for text in texts]
        return self._by_model(texts)

    @cached_property
    def _by_model(self) -> NameFinder:
        from baremo.privacy.names import by_model
        from baremo.privacy.names.own_words import OwnWords
        from baremo.privacy.project_texts import project_texts

        find_names = partial(by_model.find_names, folder=self._model_folder)
        if self._project is None:
            return find_names
        return OwnWords(partial(project_texts, self._project), find_names).find_names


def _masked(texts: Sequence[str], found: Found) -> list[str]:
    if not any(found):
        return list(texts)
    return Numbering().masked(texts, found)


class _Recent:
    """What was found in the latest texts: a case is masked again with each of its answers."""

    def __init__(self) -> None:
        self._spans: OrderedDict[str, list[Span]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def recall(self, texts: Sequence[str]) -> dict[str, list[Span]]:
        with self._lock:
            found = {text: self._spans[text] for text in texts if text in self._spans}
            for text in found:
                self._spans.move_to_end(text)
        return found

    def remember(self, found: dict[str, list[Span]]) -> None:
        with self._lock:
            for text, spans in found.items():
                if text not in self._spans:
                    self._spans[text] = spans
                    self._size += len(text) + _CHARACTERS_PER_ENTRY
            while self._size > _REMEMBERED_CHARACTERS:
                self._size -= len(self._spans.popitem(last=False)[0]) + _CHARACTERS_PER_ENTRY
