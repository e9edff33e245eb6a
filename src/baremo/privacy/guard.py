"""The rule for external judges: a case that holds an identifier stops the command."""

from collections.abc import Sequence
from dataclasses import dataclass

from baremo.domain.cases import Case
from baremo.domain.errors import PrivacyError
from baremo.domain.personal import Kind
from baremo.domain.text import counted, printable
from baremo.privacy.anonymizer import Anonymizer, Conversation
from baremo.privacy.fields import fields_of, map_case_text, text_to_search
from baremo.privacy.known_values import KnownValues

_CASES_NAMED = 10


@dataclass(frozen=True, slots=True)
class Exposure:
    """The kinds in one case that an external judge would refuse, and those it would get masked."""

    case_id: str
    refused: tuple[str, ...]
    masked: tuple[str, ...]


def refuse_identifiers(anonymizer: Anonymizer, cases: Sequence[Case]) -> None:
    held = [(case, kinds) for case in cases if (kinds := _refused(anonymizer, case))]
    if not held:
        return
    lines = [f"  {_shown_id(anonymizer, case)}: {', '.join(kinds)}" for case, kinds in held]
    if len(lines) > _CASES_NAMED:
        lines[_CASES_NAMED:] = [f"  and {len(lines) - _CASES_NAMED:,} more"]
    raise PrivacyError(
        f"The judge is external, and there is personal data in {counted(len(held), 'case')}. "
        "Nothing was sent.\n" + "\n".join(lines),
        f"Write a placeholder such as [{held[0][1][0]}_1] in its place. If the data is made up, "
        "give the case `synthetic: true`; if it is public, list it in `allow` under [privacy].",
    )


def refuse_identifying_ids(anonymizer: Anonymizer, cases: Sequence[Case]) -> None:
    """An id is stored and shown as it is, whatever the judge."""
    for case in cases:
        if not case.synthetic and (shown := _shown_id(anonymizer, case)) != printable(case.id):
            raise PrivacyError(
                f"The id of the case {shown} holds personal data, and ids are stored as written.",
                "Give the case another id.",
            )


def exposure(anonymizer: Anonymizer, cases: Sequence[Case]) -> list[Exposure]:
    """Each case that would be refused or masked. Finding names loads the model."""
    cases = [case for case in cases if not case.synthetic]
    texts = [_texts(anonymizer, case) for case in cases]
    exposures = []
    for case, found in zip(cases, anonymizer.find(list(map(Conversation, texts))), strict=True):
        refused = _refused(anonymizer, case)
        masked = {str(span.kind) for spans in found for span in spans}.difference(refused)
        if refused or masked:
            exposures.append(Exposure(_shown_id(anonymizer, case), refused, tuple(sorted(masked))))
    return exposures


def _texts(anonymizer: Anonymizer, case: Case) -> list[str]:
    return [text_to_search(anonymizer, text, key) for text, key in fields_of(case, map_case_text)]


def _refused(anonymizer: Anonymizer, case: Case) -> tuple[str, ...]:
    if case.synthetic:
        return ()
    texts = _texts(anonymizer, case)
    found = [anonymizer.identifiers(text) for text in texts]
    if not any(found):
        return ()
    test_values = [value for values in anonymizer.config.test_values.values() for value in values]
    kinds = {
        str(span.kind) for spans in KnownValues(test_values).absent(texts, found) for span in spans
    }
    return tuple(sorted(kinds - {Kind.NAME}))


def _shown_id(anonymizer: Anonymizer, case: Case) -> str:
    return printable(anonymizer.mask_identifiers(case.id))
