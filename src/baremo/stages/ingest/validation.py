"""Great Expectations checks what is about to be stored. No result quotes a value."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
import polars as pl

from baremo.domain.errors import PrivacyError
from baremo.privacy.anonymizer import Anonymizer

_WITHOUT_VALUES = {"result_format": "SUMMARY", "partial_unexpected_count": 0}
_KEY = "^[0-9a-f]{24}$"
_TEXTS = ("text", "history_json", "answer", "comment")
_COLUMNS = ("question_id", "text", "count", "weight", "asked_at", "user_key", "identifiers_left")


@dataclass(frozen=True, slots=True)
class Expectation:
    name: str
    column: str | None
    passed: bool
    unexpected: int


class BatchRefused(PrivacyError):
    def __init__(self, expectations: Sequence[Expectation]) -> None:
        failed = ", ".join(
            f"{each.name} on {each.column or 'the table'} ({each.unexpected:,} unexpected)"
            for each in expectations
            if not each.passed
        )
        super().__init__(
            f"The anonymized questions failed validation, so nothing was stored: {failed}.",
            "Check that no [privacy] pattern matches a placeholder or a whole question. The same "
            "lines are read again at the next ingest.",
        )
        self.expectations = tuple(expectations)

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchRefused, (self.expectations,)


def validate(counts: pl.DataFrame, anonymizer: Anonymizer) -> tuple[Expectation, ...]:
    """Raises BatchRefused unless every expectation holds."""
    outcomes = _outcomes(_batch(counts, anonymizer))
    if not all(outcome.passed for outcome in outcomes):
        raise BatchRefused(outcomes)
    return outcomes


def _batch(counts: pl.DataFrame, anonymizer: Anonymizer) -> pl.DataFrame:
    """One row for each distinct text, with the worst of its rows' other values."""
    batch = counts.group_by("question_id", *_TEXTS).agg(
        pl.min("count", "weight"),
        asked_at=pl.when(pl.col("asked_at").has_nulls().not_()).then(pl.min("asked_at").dt.epoch()),
        user_key=pl.col("user_key").get(_is_key("user_key").fill_null(True).arg_min()),
    )
    left = [
        sum(len(anonymizer.identifiers(text)) for text in _texts(row))
        for row in batch.select(_TEXTS).iter_rows()
    ]
    return batch.with_columns(identifiers_left=pl.Series(left, dtype=pl.Int64)).select(_COLUMNS)


def _is_key(column: str) -> pl.Expr:
    return pl.col(column).str.contains(_KEY)


def _texts(row: tuple[str | None, ...]) -> Iterator[str]:
    text, history, answer, comment = row
    yield from filter(None, (text, answer, comment))
    yield from (turn["content"] for turn in orjson.loads(history or "[]"))


def _outcomes(batch: pl.DataFrame) -> tuple[Expectation, ...]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import great_expectations as gx
        import pandas as pd
        from great_expectations.data_context.types import base

        config = base.DataContextConfig(
            store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            analytics_enabled=False,
            progress_bars=base.ProgressBarsConfig(globally=False),
        )
        context = gx.get_context(project_config=config, mode="ephemeral")
        asset = context.data_sources.add_pandas("ingest").add_dataframe_asset("questions")
        frame = pd.DataFrame(batch.to_dict(as_series=False)).astype({"user_key": object})
        definition = asset.add_batch_definition_whole_dataframe("new")
        suite = gx.ExpectationSuite(name="questions", expectations=_expectations(gx.expectations))
        report = definition.get_batch({"dataframe": frame}).validate(
            suite, result_format=_WITHOUT_VALUES
        )
    return tuple(
        Expectation(
            result.expectation_config.type,
            result.expectation_config.kwargs.get("column"),
            bool(result.success),
            int(result.result.get("unexpected_count", 0)),
        )
        for result in report.results
    )


def _expectations(expect: Any) -> list[Any]:
    return [
        expect.ExpectTableColumnsToMatchOrderedList(column_list=list(_COLUMNS)),
        expect.ExpectColumnValuesToNotBeNull(column="question_id"),
        expect.ExpectColumnValuesToNotBeNull(column="text"),
        expect.ExpectColumnValuesToMatchRegex(column="text", regex=r"\S"),
        expect.ExpectColumnValuesToBeBetween(column="count", min_value=1),
        expect.ExpectColumnValuesToBeBetween(column="weight", min_value=1),
        expect.ExpectColumnValuesToNotBeNull(column="asked_at"),
        expect.ExpectColumnValuesToMatchRegex(column="user_key", regex=_KEY),
        expect.ExpectColumnValuesToBeBetween(column="identifiers_left", max_value=0),
    ]
