from baremo.domain.answers import Answer
from baremo.domain.cases import Case
from baremo.domain.personal import Kind
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.fields import fields_of, map_data_text
from baremo.privacy.known_values import KnownValues


def leaked_kinds(anonymizer: Anonymizer, case: Case, answer: Answer) -> list[str]:
    """The kinds of the answer's identifiers that are not in the input or vars, nor allowed."""
    spans = [span for span in anonymizer.identifiers(answer.text) if span.kind != Kind.NAME]
    if not spans:
        return []
    given = [message.content for message in case.messages]
    given += [text for text, _ in fields_of(case.vars, map_data_text)]
    (leaked,) = KnownValues(given).absent([answer.text], [spans])
    return sorted({str(span.kind) for span in leaked})
