"""Log lines to write, and what a project's store made of them."""

import json

from baremo.app.workspace import Workspace
from baremo.config.settings import IngestConfig
from baremo.sources.base import read_all
from baremo.sources.checkpoints import Hasher, Seen, digests
from baremo.sources.files import LogSource
from baremo.stages.ingest.extract import questions_in
from baremo.stages.ingest.read import RecordReader
from baremo.store.store import Store


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def asked(*questions):
    return jsonl(*({"question": question} for question in questions))


def user(content):
    return {"role": "user", "content": content}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


def completion(content, **more):
    return {"choices": [{"message": assistant(content, **more)}]}


def chat(question, answer="Claro.", **envelope):
    return {"request": {"messages": [user(question)]}, "response": completion(answer), **envelope}


def word(number):
    """A different word for each number, since figures may be masked."""
    return "".join(
        "bacedifogu"[int(digit)] + "aeiou"[at % 5] for at, digit in enumerate(str(number))
    )


def read(path, **config):
    """The raw questions of a file, and what became of its records."""
    config = IngestConfig(**config)
    reader = RecordReader(config, Hasher(b"key"), Seen(digests()))
    calls = reader.calls(read_all(LogSource(str(path), path, fields=config.fields)))
    return list(questions_in(calls)), reader.stats


def ingest(project, **options):
    return Workspace(project).logs.ingest(**options)


def stored(project, query="SELECT * FROM questions ORDER BY text"):
    return Store(project.store_folder).query(query).to_dicts()


def counts(project):
    return {row["text"]: row["count"] for row in stored(project)}
