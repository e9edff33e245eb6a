"""Similarity of questions by TF-IDF over character n-grams, which copes with typos."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from baremo.stages.sample.noise import content_words

Matrix = NDArray[np.float32]

# At this similarity two questions share their main words.
NEAR = 0.35
_DUPLICATE = 0.85
_ROWS_AT_ONCE = 500
# A template's question is at its start or its end, around the passages.
_EDGE_CHARACTERS = 500


class Wording(NamedTuple):
    """A question's text and, for a follow-up, that of the questions that it follows."""

    text: str
    context: str = ""


def similarities_in_context(
    questions: Sequence[Wording], others: Sequence[Wording]
) -> tuple[Matrix, Matrix]:
    """As `similarities`, but 0 between follow-ups to different questions."""
    matrices = similarities([one.text for one in questions], [one.text for one in others])
    own, rest = np.split(_context_numbers([*questions, *others]), [len(questions)])
    for matrix, columns in zip(matrices, (own, rest), strict=True):
        matrix[own[:, None] != columns] = 0
    return matrices


def similarities(questions: Sequence[str], others: Sequence[str]) -> tuple[Matrix, Matrix]:
    """Cosine similarity of each question with each question, and with each of `others`."""
    vectors = _vectors([*questions, *others], ngram_range=(3, 5), sublinear_tf=True)
    own, rest = vectors[: len(questions)], vectors[len(questions) :]
    return _product(own, own), _product(own, rest)


class DuplicateFinder:
    """Finds near-duplicates. It uses no IDF, so the other texts do not affect a pair's result.

    Two follow-ups repeat each other only after the same words.
    """

    def __init__(self, wordings: Sequence[Wording]) -> None:
        texts = [one.text for one in wordings]
        self._contexts = _context_numbers(wordings)
        self._vectors = _vectors(texts, ngram_range=(3, 3), use_idf=False, binary=True)

    def duplicates_of(self, indices: Sequence[int]) -> Iterator[NDArray[np.intp]]:
        """For each of these texts, the indices of those that nearly repeat it, with its own."""
        for start in range(0, len(indices), _ROWS_AT_ONCE):
            some = list(indices[start : start + _ROWS_AT_ONCE])
            alike = _product(self._vectors[some], self._vectors) >= _DUPLICATE
            yield from map(np.flatnonzero, alike & (self._contexts[some, None] == self._contexts))


def near_duplicates(texts: Sequence[str]) -> list[list[int]]:
    """Groups of two or more indices: a text, then the later ones that nearly repeat it."""
    if len(texts) < 2:
        return []
    grouped: set[int] = set()
    groups = []
    finder = DuplicateFinder([Wording(text) for text in texts])
    for index, alike in enumerate(finder.duplicates_of(range(len(texts)))):
        group = [other for other in alike.tolist() if other >= index and other not in grouped]
        if index not in grouped and len(group) > 1:
            groups.append(group)
            grouped.update(group)
    return groups


def _context_numbers(wordings: Sequence[Wording]) -> NDArray[np.intp]:
    """A number for each, which those that follow the same words share."""
    contexts = np.array([content_words(_edges(one.context)) for one in wordings], object)
    return np.unique(contexts, return_inverse=True)[1]


def _vectors(texts: Sequence[str], **options: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(analyzer="char_wb", dtype=np.float32, **options)
    return vectorizer.fit_transform([content_words(_edges(text)) or "?" for text in texts])


def _edges(text: str) -> str:
    if len(text) <= 2 * _EDGE_CHARACTERS:
        return text
    return f"{text[:_EDGE_CHARACTERS]} {text[-_EDGE_CHARACTERS:]}"


def _product(rows: Any, columns: Any) -> Matrix:
    product = np.empty((rows.shape[0], columns.shape[0]), np.float32)
    transposed = columns.T.tocsr()
    for start in range(0, len(product), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        product[some] = (rows[some] @ transposed).toarray()
    return np.minimum(product, 1, out=product)
