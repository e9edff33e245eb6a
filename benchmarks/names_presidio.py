"""Presidio's side of names.py, run by an interpreter that has it: JSON in, JSON out."""

import json
import sys
import time

from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
from presidio_analyzer.nlp_engine import NlpEngineProvider

MODELS = {"en": "en_core_web_md", "es": "es_core_news_md"}
# Only the name recognizer runs, so that Presidio does no more work than baremo.
ENTITIES = ["PERSON"]


def open_analyzer():
    models = [{"lang_code": language, "model_name": name} for language, name in MODELS.items()]
    provider = NlpEngineProvider(nlp_configuration={"nlp_engine_name": "spacy", "models": models})
    return AnalyzerEngine(nlp_engine=provider.create_engine(), supported_languages=list(MODELS))


def find(analyzer, rows, alone):
    found = [None] * len(rows)
    for language in MODELS:
        places = [place for place, row in enumerate(rows) if row["lang"] == language]
        texts = [rows[place]["text"] for place in places]
        if alone:
            results = [analyzer.analyze(text, language, entities=ENTITIES) for text in texts]
        else:
            batches = BatchAnalyzerEngine(analyzer)
            results = batches.analyze_iterator(texts, language, batch_size=64, entities=ENTITIES)
        for place, hits in zip(places, results, strict=True):
            found[place] = [(hit.start, hit.end) for hit in hits]
    return found


def main():
    request, analyzer = json.load(sys.stdin), open_analyzer()
    find(analyzer, [{"text": "Ana.", "lang": language} for language in MODELS], alone=False)
    wall, cpu = time.perf_counter(), time.process_time()
    found = find(analyzer, **request)
    json.dump([found, time.perf_counter() - wall, time.process_time() - cpu], sys.stdout)


if __name__ == "__main__":
    main()
