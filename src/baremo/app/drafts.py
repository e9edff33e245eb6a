"""Draft references for the candidates that lack one, and new cases, from the tracked documents."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from baremo.app.workspace import UseCases
from baremo.cases.drafts.documents import Passage, read_passages
from baremo.cases.drafts.drafter import Drafter
from baremo.cases.drafts.search import Index
from baremo.cases.drafts.sections import FROM_DOCUMENTS, Section, sections_of, untouched
from baremo.cases.files import shown_path
from baremo.cases.load import load_set
from baremo.cases.masking import stray_placeholders
from baremo.cases.review import with_reference
from baremo.domain.candidates import Candidate, Draft, Status
from baremo.domain.case_ids import short_id
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.text import counted, short_list
from baremo.history.tracks import tracked_files
from baremo.stages.sample.follow_ups import context_of

_READABLE = "Save each as Markdown, UTF-8 text, HTML, or a sheet of questions and answers."


@dataclass(frozen=True)
class Drafted:
    """`drafted` got a new or changed draft, `added` are new candidates, and `notes` give advice."""

    drafted: tuple[Candidate, ...]
    added: tuple[Candidate, ...]
    notes: tuple[str, ...]


class Drafts(UseCases):
    def propose(self, *, n: int = 10, rerank: bool = True, unrated: bool = False) -> Drafted:
        """Store the drafts, and add cases from the documents until `n` of those wait for review.

        With `unrated`, a draft also replaces a logged answer that no user liked.
        """
        if n < 0:
            raise ConfigError("-n must be 0 or more.", "Leave it out for 10.")
        index, notes = self._read_documents()
        none_erased = self.store.erasures.watch()
        key = self.store.keyed_hash(repr((index.passages, self.project.config.privacy)))
        drafter = Drafter(self.project, self.anonymizer, index, key, context_of, rerank=rerank)
        sections = sections_of(index, self.anonymizer)
        passages = {section.case.id: section.passage for section in sections}

        waiting = self.workspace.cases.waiting()
        if unrated:
            waiting = [replace(one, proposed=None) if _is_unrated(one) else one for one in waiting]
        lacking = [one for one in waiting if one.case.lacks_reference and not one.proposed]
        stale = [one for one in lacking if not drafter.is_current(one.draft)]
        drafted = _with_drafts(drafter, stale, passages)
        room = max(n - sum(FROM_DOCUMENTS in one.case.tags for one in waiting), 0)
        free = self._free_sections(index, sections, drafted)
        added = _with_drafts(drafter, _candidates(drafter, free[:room]), passages)

        added = self._save(drafted, added, none_erased)
        pairs = zip(stale, drafted, strict=True)
        changed = [new for old, new in pairs if _content(old.draft) != _content(new.draft)]
        advice = _advice([*changed, *added], len(free[room:]), sum(map(_is_unrated, waiting)))
        notes = list(dict.fromkeys([*notes, *drafter.notes, *advice]))
        return Drafted(tuple(changed), tuple(added), tuple(notes))

    def _save(
        self,
        drafted: Sequence[Candidate],
        new: Sequence[Candidate],
        none_erased: Callable[[], bool],
    ) -> list[Candidate]:
        """Store the drafts, in place of any logged answer, and return the candidates added."""
        candidates = self.store.candidates
        with candidates.editing() as stored:
            none_erased()
            added = candidates.add(new)
            candidates.save_drafts({o.case.id: o.draft for o in (*drafted, *added) if o.draft})
            current = (stored[one.case.id] for one in drafted)
            answered = (one for one in current if one.proposed and one.status is Status.CANDIDATE)
            candidates.record([replace(one, proposed=None) for one in answered])
        return added

    def _read_documents(self) -> tuple[Index, list[str]]:
        """The passages of the tracked documents, and a note on any that could not be read."""
        files = tracked_files(self.project, "documents")
        if not files:
            raise ConfigError(
                "There are no documents to draft from.",
                'Name their files or folders in baremo.toml, as documents = ["kb/"] under '
                "[target.tracks].",
            )
        passages, unread = [], []
        for file in files:
            name = self.anonymizer.mask_identifiers(shown_path(file, self.project.root))
            try:
                passages += read_passages(file, name)
            except InputError:
                unread.append(name)
        cause = f"{counted(len(unread), 'document')} could not be read: {short_list(unread)}."
        if not passages:
            raise InputError(cause if unread else "The tracked documents have no text.", _READABLE)
        note = f"{cause} A question drafted as unanswerable may be answered there. {_READABLE}"
        return Index(passages), [note] if unread else []

    def _free_sections(
        self, index: Index, sections: Sequence[Section], drafted: Sequence[Candidate]
    ) -> list[Section]:
        """Those that no case or waiting candidate touches, and that were never proposed."""
        known = self.store.candidates.by_id() | {one.case.id: one for one in drafted}
        cases = load_set(self.project)
        cases += [with_reference(one) for one in known.values() if one.status is Status.CANDIDATE]
        taken = {*map(short_id, known), *(short_id(case.id) for case in cases)}
        taken |= self.store.erasures.tombstones().case_ids
        free = untouched(index, sections, cases)
        return [section for section in free if short_id(section.case.id) not in taken]


def _is_unrated(candidate: Candidate) -> bool:
    """Whether its reference would be a logged answer that no user liked."""
    is_logged = bool(candidate.proposed) and candidate.case.lacks_reference
    return is_logged and not candidate.feedback.proposed_votes.liked


def _candidates(drafter: Drafter, sections: Sequence[Section]) -> list[Candidate]:
    """A FAQ's own question is kept. An id does not depend on the LLM, so none is proposed twice."""
    untitled = [section for section in sections if not section.passage.question]
    questions = drafter.questions([section.passage for section in untitled])
    written = {section.case.id: text for section, text in zip(untitled, questions, strict=True)}
    cases = (section.case for section in sections)
    return [Candidate(replace(case, input=written.get(case.id) or case.input)) for case in cases]


def _with_drafts(
    drafter: Drafter, candidates: Sequence[Candidate], passages: Mapping[str, Passage]
) -> list[Candidate]:
    drafts = drafter.draft([one.case for one in candidates], passages)
    return [replace(one, draft=draft) for one, draft in zip(candidates, drafts, strict=True)]


def _content(draft: Draft | None) -> Draft | None:
    return draft and replace(draft, basis="")


def _advice(drafted: Sequence[Candidate], sections_left: int, unrated: int) -> list[str]:
    notes = []
    if unrated:
        notes.append(
            f"For {counted(unrated, 'candidate')}, the proposed reference is still what the bot "
            "said, which no user rated. `--unrated` drafts from the documents in its place."
        )
    if masked := sum(bool(stray_placeholders(with_reference(one))) for one in drafted):
        notes.append(
            f"Masking hid a value in {counted(masked, 'draft')}. If it is an ordinary word, or "
            "your own phone or e-mail, list it in `allow` under [privacy] and draft again."
        )
    if sections_left:
        notes.append(
            f"No case touches {counted(sections_left, 'other section')} of the documents: draft "
            "again after the review, or with a larger -n."
        )
    return notes
