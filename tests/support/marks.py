"""Examples mark what must be masked as «KIND:value». All the rest must stay."""

import re

MARK = re.compile(r"«([A-Z_]+):(.*?)»", re.DOTALL)


def unmarked(example):
    return MARK.sub(r"\2", example)


def marked(anonymizer, text):
    for start, end, kind in reversed(anonymizer.identifiers(text)):
        text = f"{text[:start]}«{kind}:{text[start:end]}»{text[end:]}"
    return text
