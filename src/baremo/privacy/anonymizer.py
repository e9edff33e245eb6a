"""The Anonymizer, which finds the personal data in texts and replaces it with placeholders."""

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
from baremo.privacy.allow_list import AllowList
from baremo.privacy.detectors.cues import cue_for
from baremo.privacy.edits import after_cue, merge_overlapping
from baremo.privacy.mentions import MentionFinder
from baremo.privacy.names import by_rules
from baremo.privacy.names.pieces import Bounds, NameFinder
from baremo.privacy.numbering import Numbering
from baremo.privacy.search import Search, SearchedText

if TYPE_CHECKING:
    from baremo.privacy.batching import Batcher
    from baremo.privacy.names.sentences import SentenceReader

# The spans of each text of one conversation.
Found = list[list[Span]]
_CACHED_CHARACTERS = 4_000_000
_CHARACTERS_PER_ENTRY = 200
_CACHED_CLEAN_TEXTS = 50_000
# baremo's own messages name these, and the model would take each for somebody called Max.
_OWN_KEYS = ("max_tokens", "max_seconds", "max_turns")


class Conversation(NamedTuple):
    """Texts that are masked together. `known` has any (kind, value) known to be personal."""

    texts: Sequence[str]
    known: Sequence[tuple[str, str]] = ()


class Anonymizer:
    """Masks text as `[privacy]` asks. Several threads may share one."""

    def __init__(
        self,
        config: PrivacyConfig,
        model_folder: Path | None = None,
        project: Project | None = None,
        whole_names: bool = False,
    ) -> None:
        """With a `project`, the ordinary words of its own files are not taken for names.

        With `whole_names`, a name that contains an allowed word is masked whole.
        """
        self.config = config
        self._model_folder = model_folder
        self._project = project
        self._whole_names = whole_names
        allowed = AllowList(config.allow, inside_names=not whole_names)
        self._search = Search(config, self._find_names, allowed)
        self._cache = _SpanCache()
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
        """A copy that finds names by rules, which is quick and the same on every machine.

        Stored ids are derived from its output, so that output must not change. This is why it masks
        whole names.
        """
        return self.by_rules(self.config)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config, self._model_folder, self._project, self._whole_names)

    def load(self) -> None:
        """Load the name model now, so that a missing one fails before any work is done."""
        if self.config.names == "model":
            self._read_with_model(["Hola"])

    def identifiers(self, text: str) -> list[Span]:
        """The personal data that rules can find, which is all but the names in running text."""
        if text in self._without_identifiers:
            return []
        searched = SearchedText(text)
        self._search.for_identifiers(searched)
        if not searched.spans and len(text) <= _CHARACTERS_PER_ENTRY:
            if len(self._without_identifiers) >= _CACHED_CLEAN_TEXTS:
                self._without_identifiers.clear()
            self._without_identifiers.add(text)
        return searched.spans

    def mask_identifiers(self, text: str) -> str:
        text = without_secrets(text)
        spans = self.identifiers(text)
        return _masked([text], [spans])[0] if spans else text

    def spans(self, texts: Sequence[str]) -> Found:
        """The spans that `mask` would replace in each text."""
        return [found for (found,) in self.find([Conversation([text]) for text in texts])]

    def mask(self, text: str) -> str:
        return self.mask_groups([[text]])[0][0]

    def mask_together(self, texts: Sequence[str]) -> list[str]:
        """Mask the texts of one conversation, giving a value the same placeholder in all."""
        return self.mask_groups([texts])[0]

    def mask_groups(self, groups: Sequence[Sequence[str]]) -> list[list[str]]:
        """`mask_together` for many conversations, in one batch."""
        groups = [[without_secrets(text) for text in texts] for texts in groups]
        found = self.find([Conversation(texts) for texts in groups])
        return [_masked(texts, spans) for texts, spans in zip(groups, found, strict=True)]

    async def find_async(self, conversation: Conversation) -> Found:
        """`find` for async callers. The model runs in a thread, on their texts in batches."""
        if self.config.names == "rules":
            return self.find([conversation])[0]
        if self._batcher is None:
            from baremo.privacy.batching import Batcher

            self._batcher = Batcher(self.find)
        return await self._batcher.submit(conversation)

    def find(self, conversations: Sequence[Conversation]) -> list[Found]:
        """The personal data in each text of each conversation.

        Each text is searched alone first. Whatever is found is then looked for in the rest of its
        conversation.
        """
        alone = self._find_alone([text for texts, _ in conversations for text in texts])
        found = [self._with_requested_values(texts, alone) for texts, _ in conversations]
        personal = {
            index: (MentionFinder(known), list(map(SearchedText, texts, found[index])))
            for index, (texts, known) in enumerate(conversations)
            if known or any(found[index])
        }
        if personal:
            self._search.for_mentions(list(personal.values()))
        for index, (_, batch) in personal.items():
            found[index] = [searched.spans for searched in batch]
        return found

    def _with_requested_values(self, texts: Sequence[str], alone: dict[str, list[Span]]) -> Found:
        """Each text's spans, plus any value that it gives in reply to the turn before."""
        found = [alone[text] for text in texts]
        # The last text counts as the turn before the first: logs put the newest turn first.
        for turn in range(len(texts) if len(texts) > 1 else 0):
            if cue := cue_for(texts[turn], texts[turn - 1]):
                cued = after_cue(self.identifiers(cue + texts[turn]), len(cue))
                found[turn] = merge_overlapping([*found[turn], *cued])
        return found

    def _find_alone(self, texts: Sequence[str]) -> dict[str, list[Span]]:
        found = self._cache.get(texts)
        if batch := [SearchedText(text) for text in dict.fromkeys(texts) if text not in found]:
            self._search.for_everything(batch)
            new = {searched.text: searched.spans for searched in batch}
            self._cache.add(new)
            found.update(new)
        return found

    def _find_names(self, texts: Sequence[str]) -> list[list[Bounds]]:
        if self.config.names == "rules":
            return [by_rules.find_names(text) for text in texts]
        return list(map(_without_own_keys, texts, self._by_model(texts)))

    @cached_property
    def name_reader(self) -> "SentenceReader":
        from baremo.privacy.names.sentences import SentenceReader

        return SentenceReader(self._read_with_model)

    def _read_with_model(self, texts: Sequence[str]) -> list[list[Bounds]]:
        from baremo.privacy.names import by_model

        return by_model.find_names(texts, self._model_folder)

    @cached_property
    def _by_model(self) -> NameFinder:
        from baremo.privacy.names.own_words import OwnWords, project_texts

        find_names = self.name_reader.find_names
        if self._project is None:
            return find_names
        return OwnWords(partial(project_texts, self._project), find_names).find_names


def _without_own_keys(text: str, names: list[Bounds]) -> list[Bounds]:
    return [
        (start, end)
        for start, end in names
        if not (text[start:end] == "max" and text.startswith(_OWN_KEYS, start))
    ]


def _masked(texts: Sequence[str], found: Found) -> list[str]:
    if not any(found):
        return list(texts)
    return Numbering().masked(texts, found)


class _SpanCache:
    """The spans of recent texts. A case is masked again with each of its answers."""

    def __init__(self) -> None:
        self._spans: OrderedDict[str, list[Span]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, texts: Sequence[str]) -> dict[str, list[Span]]:
        with self._lock:
            found = {text: self._spans[text] for text in texts if text in self._spans}
            for text in found:
                self._spans.move_to_end(text)
        return found

    def add(self, found: dict[str, list[Span]]) -> None:
        with self._lock:
            for text, spans in found.items():
                if text not in self._spans:
                    self._spans[text] = spans
                    self._size += len(text) + _CHARACTERS_PER_ENTRY
            while self._size > _CACHED_CHARACTERS:
                self._size -= len(self._spans.popitem(last=False)[0]) + _CHARACTERS_PER_ENTRY
