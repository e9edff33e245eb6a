import re

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.sight import Pattern, Sight, any_of, vocabulary

_CUES = vocabulary(
    """naci nasi nacio naciste nacido nacida nacimiento nac fnac fdn fn cumplo
    cumpleanos cumple born birth
    birthday birthdate dateofbirth fechanacimiento dob bday nascimento"""
)
_MONTH = rf"""{
    any_of(
        "enero febrero marzo abril mayo junio julio agosto septiembre setiembre octubre noviembre "
        "diciembre january february march april may june july august september october november "
        "december ene feb mar abr jun jul ago sep sept oct nov dic jan apr aug dec"
    )
}\b\.?"""
_DAY = r"(?:[0-3]?\d(?:st|nd|rd|th|ro|[°º])?|primero)"
_YEAR = r"(?:,?[ /-](?:del?[ ]|of[ ])?(?:ano[ ])?(?:\d{4}|'?\d\d(?![:\d])))"
_DATE = rf"""(?:[0-3]?\d[ ]?[ /.-][ ]?[0-3]?\d[ ]?[ /.-][ ]?(?:19|20)?\d\d
    |(?:19|20)\d\d[/.-][01]?\d[/.-][0-3]?\d|[0-3]\d[0-3]\d(?:19|20)\d\d|(?:19|20)\d\d[01]\d[0-3]\d
    |{_DAY}[ /-]?(?:de[ ]|of[ ])?{_MONTH}{_YEAR}?|{_MONTH}[ ](?:the[ ])?{_DAY}(?!\d){_YEAR}?
    |[0-3]?\d[ ]del[ ][01]?\d{_YEAR}|[0-3]?\d/[01]?\d)(?!\d)"""
_CUED = Pattern(
    rf"""(?<![a-z])(?:{any_of(_CUES - {"cumple"})}|d\.o\.b|(?<=mi[ ])cumple)(?![a-z])
    (?:[ _,:()/-]{{1,4}}[a-z]{{1,15}}+){{0,6}}?[\W_]{{0,6}}(?P<value>{_DATE})"""
)
_CUED_AFTERWARDS = Pattern(
    rf"""(?<!\d)(?P<value>{_DATE}),?[ ](?:es[ ]mi|is[ ]my)[ ]
    (?:\w{{4,5}}[ ](?:de|of)[ ])?{any_of(_CUES)}"""
)
_HISTORICAL = re.compile(r"\b(?:1[0-8]\d\d|190\d)\b")


def find_birth_dates(sight: Sight) -> list[Span]:
    if not sight.digits or (_CUES.isdisjoint(sight.words) and "d.o.b" not in sight.folded):
        return []
    return [
        Span(start, end - (sight.folded[end - 1] == "."), kind)
        for pattern in (_CUED, _CUED_AFTERWARDS)
        for start, end, kind in pattern.spans(sight.folded, Kind.BIRTH_DATE)
        if not _HISTORICAL.search(sight.folded, start, end)
    ]
