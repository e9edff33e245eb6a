"""What masking took out of a case, for the eyes of the person who wrote it."""

from baremo.cases.document import case_document
from baremo.domain.cases import Case
from baremo.domain.personal import Kind
from baremo.privacy.alignment import replacements, unmasked_parts
from baremo.privacy.fields import fields_of, map_data_text


class MaskedValue:
    """No dataclass, so that JSON, a log or a traceback shows it without its `value`."""

    __slots__ = ("field", "placeholder", "value")

    def __init__(self, field: str, placeholder: str, value: str | None) -> None:
        self.field = field
        self.placeholder = placeholder
        self.value = value

    def __repr__(self) -> str:
        return f"{self.placeholder} in {self.field}"


def masked_values(raw: Case, masked: Case) -> tuple[MaskedValue, ...]:
    """Each once, under the first field that holds it. A secret has no `value`."""
    before, after = case_document(raw), case_document(masked)
    found: dict[tuple[str, str], MaskedValue] = {}
    for field in (name for name in before if name != "id" and before[name] != after.get(name)):
        texts = (fields_of(side.get(field), map_data_text) for side in (before, after))
        for (text, _), (masked_text, _) in zip(*texts, strict=False):
            for value, placeholder in replacements(text, masked_text):
                is_secret = Kind.SECRET in placeholder or "${" in placeholder
                if len(unmasked_parts(placeholder)) > 1:
                    shown = MaskedValue(field, placeholder, None if is_secret else value)
                    found.setdefault((value, placeholder), shown)
    return tuple(found.values())
