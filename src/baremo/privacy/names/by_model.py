from collections.abc import Sequence
from pathlib import Path

from baremo.local_model.cache import built_model
from baremo.privacy.names import by_rules


def find_names(texts: Sequence[str], folder: Path | None) -> list[list[tuple[int, int]]]:
    built_model(folder)
    return [by_rules.find_names(text) for text in texts]
