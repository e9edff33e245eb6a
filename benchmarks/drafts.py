"""How often a drafted reference is right, wrong or missing, on questions with known passages.

python benchmarks/drafts.py DATA.jsonl [--questions 60] [--keywords-only]

Each line of the file is {"input", "output", "context", "human"}, and those that people found
faithful are used. Every second question has its passages taken out of the documents, and should be
drafted as unanswerable. For the others, a draft is right if it comes from the question's own
passages and holds a third of the words that the faithful answer adds to the question.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from baremo.cases.drafts.documents import read_passages
from baremo.cases.drafts.retrieval import Retrieved, Retriever
from baremo.cases.drafts.search import Index
from baremo.domain.cases import Case
from baremo.local_model.reranker import Reranker
from baremo.scoring.judges.embedded.prose import share, stems
from baremo.stages.sample.follow_ups import context_of


def index_of(rows: list[dict]) -> Index:
    """One document for each row, named by the row's question."""
    passages = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "document.txt")
        for row in rows:
            file.write_text("\n\n".join(row["context"]), "utf-8")
            passages += read_passages(file, row["input"])
    return Index(passages)


def outcome(row: dict, found: Retrieved, is_answerable: bool) -> str:
    if not found.is_answered:
        return "wrongly unanswerable" if is_answerable else "rightly unanswerable"
    if not is_answerable:
        return "reference where there is no answer"
    (hit,) = found.hits
    if hit.file != row["input"]:
        return "reference from another document"
    said = share(stems(row["output"]) - stems(row["input"]), stems(hit.reference))
    return "right reference" if said >= 1 / 3 else "own document, other words"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--questions", type=int, default=60)
    parser.add_argument("--keywords-only", action="store_true")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_text("utf-8").splitlines()]
    asked = list({row["input"]: row for row in rows if row["human"]}.values())[: options.questions]
    left_out = {row["input"] for row in asked[1::2]}
    index = index_of([row for row in rows if row["input"] not in left_out])
    rerank = None if options.keywords_only else Reranker(None).scores
    retriever = Retriever(index, rerank, context_of)
    counts: Counter[tuple[str, bool]] = Counter()
    started = time.process_time()
    for row in asked:
        found = retriever.search(Case("", row["input"]), 1)
        counts[outcome(row, found, row["input"] not in left_out), found.doubtful] += 1
    seconds = (time.process_time() - started) / len(asked)
    print(f"{len(asked)} questions, {len(index.passages)} passages, {seconds:.2f} CPU s a question")
    for name in sorted({name for name, _ in counts}):
        print(f"{name}: {counts[name, False]} sure, {counts[name, True]} weak")


if __name__ == "__main__":
    main()
