from pydantic import Field

from baremo.config.section import Count, Section, Texts


class FieldsConfig(Section):
    """Where a log of the team's own shape keeps each thing: a column, or a dotted path."""

    question: str | None = None
    answer: str | None = None
    history: str | None = None
    time: str | None = None
    user: str | None = None
    feedback: str | None = None
    comment: str | None = None


class IngestConfig(Section):
    logs: Texts = ()
    keep: Count | None = None
    fields: FieldsConfig = Field(default_factory=FieldsConfig)
    bad_feedback: Texts = ()
    token: str | None = None
    dask_scheduler: str | None = None
