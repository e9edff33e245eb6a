"""Lists the values that are most often masked as names. They are raw, so nothing stores them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from baremo.config.settings import IngestConfig
from baremo.domain.personal import Kind, Span
from baremo.domain.progress import progress
from baremo.domain.text import folded
from baremo.privacy.anonymizer import Anonymizer, Conversation
from baremo.privacy.edits import EditedText
from baremo.privacy.introductions import asks_for_a_name, doubtful_names
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.sources.base import Unreadable, read_all
from baremo.sources.checkpoints import Hasher, Seen, digests
from baremo.sources.files import LogSource
from baremo.sources.streams import read_whole, text_lines
from baremo.stages.ingest.calls import Call
from baremo.stages.ingest.count import Budget, QuestionCounter
from baremo.stages.ingest.extract import questions_in
from baremo.stages.ingest.mask import texts_of
from baremo.stages.ingest.read import RecordReader

_SEARCHED_AT_ONCE = 128
_AROUND_AN_EXAMPLE = 30
# A question, its answer and its comment.
_OWN_TEXTS = 3
# The share of its uses that must present a value as a person: any word may follow "soy" once.
_PERSON_SHARE = 1 / 3
# No hash leaves the process, so the key need not be secret.
_HASHER = Hasher(b"report")


@dataclass(slots=True)
class MaskedName:
    """`is_person` is true of a known name, and of one that sentences present as a person."""

    value: str
    example: str
    times: int = 0
    is_person: bool = False


@dataclass(frozen=True, slots=True)
class NameReport:
    """Of the `distinct` questions, `searched` were masked, and `changed` of those had a name."""

    questions: int
    distinct: int
    searched: int
    changed: int
    names: tuple[MaskedName, ...]


@dataclass(frozen=True)
class _BufferedPipe(LogSource):
    """A pipe's content in memory, so that it can be read as a log and then as plain lines."""

    content: bytes = field(default=b"", repr=False)

    def chunks(self) -> Iterator[bytes]:
        yield self.content


def asked_in(source: LogSource, config: IngestConfig) -> Iterator[Call]:
    """A log's questions. In a named file that is no log, each line is one."""
    if source.is_pipe:
        source = _BufferedPipe(source.address, content=read_whole(source.chunks()))
    reader = RecordReader(config, _HASHER, Seen(digests()))
    may_be_text = source.named and not config.fields.question
    try:
        yield from questions_in(reader.calls(read_all(replace(source, fields=config.fields))))
    except Unreadable:
        if reader.stats.records or not may_be_text:
            raise
    if may_be_text and not reader.stats.records:
        yield from (Call(line) for line in text_lines(source.chunks()) if line.strip())


def name_report(calls: Iterable[Call], config: IngestConfig, anonymizer: Anonymizer) -> NameReport:
    """Search the conversations that an ingest would keep."""
    counter, questions = QuestionCounter(_HASHER, Budget.of(config.keep)), 0
    for call in calls:
        questions += 1
        counter.add(call)
    examples = counter.examples(counter.selection())
    conversations = [texts_of(example.call) for example in examples.values()]
    names: dict[str, MaskedName] = {}
    presented: Counter[str] = Counter()
    changed = 0
    for key, texts, found in zip(
        examples, conversations, _searched(conversations, anonymizer), strict=True
    ):
        changed += any(span.kind == Kind.NAME for span in found[0])
        for name in _names_in(texts, found, counter.count_of(key)):
            value = folded(name.value)
            names.setdefault(value, MaskedName(name.value, name.example)).times += name.times
            presented[value] += name.times if name.is_person else 0
    ranked = sorted(names.values(), key=lambda name: -name.times)
    listed = anonymizer.without_model().spans([name.value for name in ranked])
    for name, spans in zip(ranked, listed, strict=True):
        name.is_person = bool(spans) or presented[folded(name.value)] >= _PERSON_SHARE * name.times
    return NameReport(questions, len(counter), len(examples), changed, tuple(ranked))


def _searched(
    conversations: Sequence[list[str]], anonymizer: Anonymizer
) -> Iterator[list[list[Span]]]:
    left = iter(conversations)
    with progress("Looking for names", len(conversations)) as advance:
        while some := list(islice(left, _SEARCHED_AT_ONCE)):
            yield from anonymizer.find([Conversation(texts) for texts in some])
            advance(len(some))


def _names_in(texts: list[str], found: list[list[Span]], asked: int) -> list[MaskedName]:
    """A value in the question counts each time that it was asked; one in the rest, once."""
    names: dict[str, MaskedName] = {}
    # The last text is the turn before the question.
    is_a_reply = len(texts) > _OWN_TEXTS and asks_for_a_name(texts[-1])
    for at, (text, spans) in enumerate(zip(texts, found, strict=True)):
        for span in (span for span in spans if span.kind == Kind.NAME):
            value = " ".join(text[span.start : span.end].split())
            before, after = _masked_around(text, spans, span)
            example = _example(before, value, after)
            name = names.setdefault(folded(value), MaskedName(value, example, 1 if at else asked))
            doubts = doubtful_names(f"{before}[{Kind.NAME}_1]{after}")
            name.is_person |= all(doubt.placeholder != f"[{Kind.NAME}_1]" for doubt in doubts)
            name.is_person |= is_a_reply and not at
    return list(names.values())


def _masked_around(text: str, spans: list[Span], span: Span) -> tuple[str, str]:
    edits = [(start, end, f"[{kind}_2]") for start, end, kind in spans]
    before = EditedText(text[: span.start], [edit for edit in edits if edit[1] <= span.start])
    later = [(a - span.end, b - span.end, text) for a, b, text in edits if a >= span.end]
    return before.text, EditedText(text[span.end :], later).text


def _example(before: str, value: str, after: str) -> str:
    before, after = (PLACEHOLDER.sub(r"[\1]", text) for text in (before, after))
    start = before if len(before) <= _AROUND_AN_EXAMPLE else f"…{before[-_AROUND_AN_EXAMPLE:]}"
    end = after if len(after) <= _AROUND_AN_EXAMPLE else f"{after[:_AROUND_AN_EXAMPLE]}…"
    return " ".join(f"{start}{value}{end}".split())
