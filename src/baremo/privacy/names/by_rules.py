import re

_CUED = re.compile(
    r"(?i:\b(?:me llamo|mi nombre es|soy|my name is|señora?|sra?\.|don|doña))\s"
    r"([A-ZÁÉÍÓÚÑ][^\W\d_]+(?: [A-ZÁÉÍÓÚÑ][^\W\d_]+){0,3})"
)


def find_names(text: str) -> list[tuple[int, int]]:
    return [match.span(1) for match in _CUED.finditer(text)]
