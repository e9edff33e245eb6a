"""A name model that errs as a test says, so that no test needs a mistake of the real one."""

import re

from baremo.privacy.names import by_model

WITH_MODEL = '[privacy]\nnames = "model"\n'


def take_for_names(monkeypatch, *words):
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(words)})(?![^\W_])", re.IGNORECASE)

    def find_names(texts, *_, **__):
        return [[found.span() for found in pattern.finditer(text)] for text in texts]

    monkeypatch.setattr(by_model, "find_names", find_names)
