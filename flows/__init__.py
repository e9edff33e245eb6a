"""The pipeline, as Prefect flows. Each file has one flow, followed by its tasks.

    grow the set     ingest, sample, ingest_and_sample, bug_inbox
    check the judge  calibrate, improve_judge, judge_drift
    get a verdict    eval, eval_on_change, rescore
    keep watch       trends, retention

A task calls one step of a use case in `baremo.app`, the same step that a command calls when there
is no server. The text stays in the use case's object, and tasks pass only ids and counts, because
`baremo forget` cannot reach Prefect's database.

support/ has the `@flow` and `@task` decorators, and serve/ is what `baremo serve` runs.
"""
