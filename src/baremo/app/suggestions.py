"""Candidates of the kinds that logs do not give: edge, unanswerable and adversarial."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from baremo.app.attacks import reaching_attacks
from baremo.app.workspace import UseCases
from baremo.cases.load import load_set
from baremo.cases.suggestions import by_code
from baremo.cases.suggestions.by_model import written_by_model
from baremo.cases.suggestions.inputs import SOURCES, SuggestionInputs, seeds_among
from baremo.cases.suggestions.selection import candidates_of_kind, for_local_judge, interleave_new
from baremo.cases.suggestions.wording import wording_for
from baremo.config.project import Project
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Case, Source
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.text import counted
from baremo.formats.text import read_text
from baremo.history.tracks import tracked_files
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases
from baremo.targets.open import open_target

_MOST_OF_A_KIND = 10


@dataclass(frozen=True)
class Suggested:
    """`notes` say what could not be made, and why."""

    candidates: tuple[Candidate, ...]
    notes: tuple[str, ...]


class Suggestions(UseCases):
    def propose(self, *, n: int = 20, sources: Sequence[str] = ()) -> Suggested:
        """Store up to `n` new candidates, of these sources or of all three."""
        if n < 1:
            raise ConfigError("-n must be 1 or more.", "Leave it out for 20.")
        project, store = self.project, self.store
        kinds = [kind for kind, source in SOURCES.items() if not sources or source in sources]
        cases = load_set(project)
        notes: list[str] = []
        inputs = _gather_inputs(project, self.anonymizer, cases, notes)
        each = min(math.ceil(n / len(kinds)), _MOST_OF_A_KIND)
        written = written_by_model(project, self.anonymizer, inputs, kinds, each, notes)
        by_kind = [candidates_of_kind(inputs, written, kind) for kind in kinds]
        if not sources or Source.ADVERSARIAL in sources:
            by_kind += reaching_attacks(project, self.anonymizer, inputs, notes)
        if project.config.judge.provider == "local":
            by_kind = list(map(for_local_judge, by_kind))
        known = [*cases, *(one.case for one in store.candidates.all())]
        new = interleave_new(by_kind, known, store.erasures.tombstones().case_ids)
        added = store.candidates.add(list(islice(new, n)))
        return Suggested(tuple(added), tuple(dict.fromkeys(notes)))


def _gather_inputs(
    project: Project, anonymizer: Anonymizer, cases: Sequence[Case], notes: list[str]
) -> SuggestionInputs:
    seeds = seeds_among(cases)
    documents, unread = _texts(project, "documents")
    if not seeds:
        notes.append("Most edges are variants of real cases, and the set has none yet.")
    if unread:
        notes.append(
            f"{counted(unread, 'tracked document')} could not be read as text: check that the "
            "unanswerable questions are not answered there."
        )
    elif not documents:
        notes.append(
            "No `documents` are listed under [target.tracks], so the only unanswerable questions "
            "are those that nobody could answer."
        )
    return SuggestionInputs(
        wording_for((case.question for case in cases), project.config.language),
        mask_cases(anonymizer, seeds),
        documents,
        _risky_tools(project),
    )


def _texts(project: Project, kind: str) -> tuple[list[str], int]:
    """The texts of the tracked files of this kind, and how many could not be read."""
    files, texts = tracked_files(project, kind), []
    for file in files:
        with suppress(InputError):
            texts.append(read_text(file))
    return texts, len(files) - len(texts)


def _risky_tools(project: Project) -> list[str]:
    """Empty if the target's calls cannot be seen, since a run would refuse a check on them."""
    names = by_code.risky_tools("\n".join(_texts(project, "tools")[0]))
    with suppress(ConfigError):
        if names and open_target(project).shows_tool_calls:
            return names
    return []
