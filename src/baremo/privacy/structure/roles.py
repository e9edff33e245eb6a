"""Decides what a value is, its role, from the keys above it."""

from enum import Enum, auto
from functools import lru_cache

from baremo.privacy.structure import key_words as w
from baremo.privacy.structure.key_words import Words

Path = tuple[Words, ...]
# Under an account, a shorter number is more likely to be money.
SHORTEST_UNNAMED_ACCOUNT = 8
# This word is added to a tool's name, so that the name always includes a verb.
TOOL = "call"
_MOST_WORDS = 8


class Role(Enum):
    """What a key says that its value is."""

    RUT = auto()
    ID = auto()
    PASSPORT = auto()
    PHONE = auto()
    CARD = auto()
    ACCOUNT = auto()
    UNDER_ACCOUNT = auto()  # under an account, by a key that is not known
    EMAIL = auto()
    PLATE = auto()
    BIRTH = auto()
    ADDRESS = auto()
    STREET = auto()
    HOUSE_NUMBER = auto()  # a house's number, a flat or a postcode
    LOCATION = auto()
    PASSWORD = auto()  # a secret even if it is a plain word
    SECRET = auto()
    NAME = auto()
    PERSON = auto()  # a name, an id or anything else
    USERNAME = auto()
    USER_ID = auto()
    # The rest are not personal.
    PLAIN_NUMBER = auto()  # an amount, or the number of an order
    THING_NAME = auto()  # the name of a product, a tool or a town
    PRICED_NAME = auto()  # the name of what has a price, which may be a doctor
    STATUS = auto()
    LABEL = auto()  # a key or a header
    OTHER = auto()

    @property
    def is_personal(self) -> bool:
        return self.value < Role.PLAIN_NUMBER.value


# Of two cues in one key, the one listed first decides: `email_address`, `cuenta_rut`.
_CUES = (
    (w.PASSWORDS, Role.PASSWORD),
    (w.SECRETS, Role.SECRET),
    (w.EMAILS, Role.EMAIL),
    (w.RUTS, Role.RUT),
    (w.PASSPORTS, Role.PASSPORT),
    (w.PLATES, Role.PLATE),
    (w.PHONES, Role.PHONE),
    (w.IDS, Role.ID),
    (w.CARDS, Role.CARD),
    (w.ACCOUNTS, Role.ACCOUNT),
    (w.FLATS, Role.HOUSE_NUMBER),
    (w.STREETS, Role.STREET),
    (w.ADDRESSES, Role.ADDRESS),
    (w.COORDINATES, Role.LOCATION),
    (w.HANDLES, Role.USERNAME),
)
_NUMBERS = (Role.RUT, Role.ID, Role.PASSPORT, Role.PHONE, Role.CARD, Role.ACCOUNT)
_LOCATIONS = (Role.ADDRESS, Role.STREET, Role.HOUSE_NUMBER, Role.LOCATION)
_NUMBERED = frozenset({"id", "number", "numero"})
_CONTACTS = frozenset({"contacto", "contactos", "contact", "contacts"})
_ERRORS = frozenset({"errors", "errores"})
_ANSWERS = frozenset({"answer", "respuesta"})
_BIRTHPLACES = w.THINGS | {"lugar", "place"}


@lru_cache(maxsize=8192)
def role_of(path: Path) -> Role | None:
    """The role from the last key or, if that key says nothing, from those above it."""
    if not path or len(path[-1]) > _MOST_WORDS:
        return None
    words = frozenset(path[-1])
    own = _own_role(words)
    if len(words) > 1 and words & w.VERBS and (TOOL in words or not words & w.VERIFICATION):
        # This is a tool's name, which says little about its arguments and its result.
        return own if own in _NUMBERS else None
    if own is Role.OTHER and words <= {"fecha", "date"} and role_of(path[:-1]) is Role.BIRTH:
        return Role.BIRTH
    if own and len(path) > 1 and _ERRORS.intersection(path[-2]):
        return None
    if own:
        return None if own is Role.OTHER else own
    return _inherited_role(words, path[:-1])


def _inherited_role(words: frozenset[str], parents: Path) -> Role | None:
    directly = True
    for above in map(frozenset, reversed(parents)):
        if words & w.CODES and above & (w.VERIFICATION | w.SECRETS):
            return Role.SECRET
        if directly and above & w.NAMES and words and words <= w.NAME_PARTS:
            return Role.NAME
        if directly and above & _CONTACTS and words & (_NUMBERED - {"id"}):
            return Role.PHONE
        if role := _own_role(above - w.VERBS):
            # `reset_password` and `token_budget` also hold keys that are not secrets.
            vague = above & w.VERBS or (role is Role.SECRET and not above <= w.KNOWN)
            plain = words <= w.NEUTRAL | w.NAMES | w.HOUSE_NUMBERS
            return None if vague and not plain else _child_role(role, words, directly=directly)
        directly = directly and above <= w.NEUTRAL
    return None


def _own_role(words: frozenset[str]) -> Role | None:
    """The role that the words of one key give, ignoring the keys above it."""
    if words & w.BIRTHS and not words & _BIRTHPLACES:
        return Role.BIRTH
    if _cued_role(words) in _NUMBERS or words == {"clave", "web"}:
        words -= w.QUALIFIERS
    if words & w.AMOUNTS or words == {"run", "id"}:
        return Role.PLAIN_NUMBER
    if words & w.CODES and words & w.VERIFICATION and not words & w.STATUSES:
        return Role.SECRET
    if words & w.ATTRIBUTES:
        return Role.OTHER
    if words & w.STATUSES:
        return Role.STATUS
    return _name_role(words) or _cued_role(words) or _entity_role(words)


def _name_role(words: frozenset[str]) -> Role | None:
    if words & w.SURNAMES or words == {"nombres"}:
        return Role.NAME
    if not words & w.NAMES or words & w.STREETS:
        return None
    if words & w.USERS and not words & w.NAME_PARTS:
        return Role.USERNAME
    if words & w.THINGS:
        return Role.OTHER if words & w.PEOPLE else Role.THING_NAME
    return Role.NAME if words & (w.PEOPLE | w.NAME_PARTS) else None


def _cued_role(words: frozenset[str]) -> Role | None:
    role = next((role for cues, role in _CUES if words & cues), None)
    if role in (Role.SECRET, Role.PASSWORD):
        return _secret_role(role, words)
    if role in _LOCATIONS:
        return _location_role(role, words)
    if role is Role.USERNAME and not words <= w.HANDLES | w.PEOPLE | w.NEUTRAL | w.NAMES:
        return Role.OTHER
    if words & {"document", "documento"} and "id" in words:
        return Role.OTHER
    return role or _compound_role(words)


def _compound_role(words: frozenset[str]) -> Role | None:
    if "run" in words and words - {"run"} <= w.PEOPLE | w.NEUTRAL:
        return Role.RUT
    if words & w.ISSUERS and words & (_NUMBERED | {"security"}):
        return Role.ID
    if "doc" in words and words & w.HOUSE_NUMBERS:
        return Role.ID
    if words & _ANSWERS and words & w.VERIFICATION:
        return Role.PASSWORD
    return Role.SECRET if words >= {"api", "key"} else None


def _secret_role(role: Role, words: frozenset[str]) -> Role:
    """Refine a secret's role, since a `clave` may also be the key of a product or a table."""
    if words & (w.THINGS - {"banco", "bank"}):
        return Role.OTHER
    surely = words & (w.VERIFICATION | _ANSWERS | {"internet", "unica", "api", "refresh"})
    return Role.PASSWORD if surely or words - w.NEUTRAL == {"clave"} else role


def _location_role(role: Role, words: frozenset[str]) -> Role:
    if "id" in words:
        return Role.OTHER
    if role is not Role.HOUSE_NUMBER and words & w.THINGS - {
        "tienda",
        "store",
        "sucursal",
        "branch",
    }:
        return Role.THING_NAME
    if role is not Role.LOCATION and words & w.HOUSE_NUMBERS:
        return Role.HOUSE_NUMBER
    return Role.STREET if words - w.PEOPLE == {"domicilio"} else role


def _entity_role(words: frozenset[str]) -> Role | None:
    if words & w.THINGS:
        return Role.THING_NAME if words <= w.THINGS | w.NEUTRAL else Role.OTHER
    if words & w.REFERENCES:
        return Role.PLAIN_NUMBER if words <= w.REFERENCES | w.NEUTRAL | w.CODES else Role.OTHER
    if words & w.PEOPLE and words <= w.PEOPLE | w.NEUTRAL:
        return Role.USER_ID if "id" in words else Role.PERSON
    return Role.PRICED_NAME if words == {"priced"} else None


def _child_role(role: Role, words: frozenset[str], *, directly: bool) -> Role | None:
    """The role of a key that has none of its own, under a key that has one."""
    named = bool(words & w.NAMES) and words <= w.NAMES | w.NEUTRAL
    if role in (Role.PERSON, Role.USER_ID):
        own = Role.NAME if named else Role.USER_ID if words == {"id"} else None
        return own if directly else None
    if role is Role.PLAIN_NUMBER:
        return role if directly and words <= w.WRAPPERS else None
    if not role.is_personal:
        return role if named and directly and role in (Role.THING_NAME, Role.PRICED_NAME) else None
    if role in _LOCATIONS:
        return _location_child_role(role, words, named=named)
    if words <= w.NEUTRAL or role is Role.BIRTH:
        return role
    if role is Role.NAME:
        return role if words <= w.NAMES | w.NAME_PARTS | w.NEUTRAL else None
    stricter = {Role.ACCOUNT: Role.UNDER_ACCOUNT, Role.PASSWORD: Role.SECRET}
    return None if named else stricter.get(role, role)


def _location_child_role(role: Role, words: frozenset[str], *, named: bool) -> Role | None:
    if named:
        return role if role is Role.STREET else None
    if "id" in words or words & w.CODES:
        return None
    if words & w.HOUSE_NUMBERS:
        return Role.HOUSE_NUMBER
    if words == {"via"}:
        return Role.STREET
    return Role.ADDRESS if role is Role.STREET and not words <= w.NEUTRAL else role
