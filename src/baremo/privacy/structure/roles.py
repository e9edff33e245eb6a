"""What the keys above a value say that it is."""

from enum import Enum, auto
from functools import lru_cache

from baremo.privacy.structure import key_words as w
from baremo.privacy.structure.key_words import Words

Path = tuple[Words, ...]
# Under an account, a shorter number is more likely to be money.
SHORTEST_UNNAMED_ACCOUNT = 8
# The word that is added to a tool's name, which need not have a verb of its own.
TOOL = "call"
_MOST_WORDS = 8


class Role(Enum):
    RUT = auto()
    ID = auto()
    PASSPORT = auto()
    PHONE = auto()
    CARD = auto()
    ACCOUNT = auto()
    OF_AN_ACCOUNT = auto()  # under an account, by a key that is not known
    EMAIL = auto()
    PLATE = auto()
    BIRTH = auto()
    ADDRESS = auto()
    STREET = auto()
    DOOR = auto()  # a house's number, a flat or a postcode
    LOCATION = auto()
    PASSWORD = auto()  # a secret even if it is a plain word
    SECRET = auto()
    NAME = auto()
    PERSON = auto()  # a name, an id or anything else
    USERNAME = auto()
    USER_ID = auto()
    # The rest are not personal.
    FIGURE = auto()  # an amount, or the number of an order
    THING = auto()  # the name of a product, a tool or a town
    PRICED = auto()  # the name of what has a price, which may be a doctor
    STATE = auto()
    LABEL = auto()  # a key or a header
    OTHER = auto()

    @property
    def is_personal(self) -> bool:
        return self.value < Role.FIGURE.value


# Of two in one key, the earlier decides: `email_address`, `clave_tarjeta`, `cuenta_rut`.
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
    (w.FLATS, Role.DOOR),
    (w.STREETS, Role.STREET),
    (w.ADDRESSES, Role.ADDRESS),
    (w.COORDINATES, Role.LOCATION),
    (w.HANDLES, Role.USERNAME),
)
_NUMBERS = (Role.RUT, Role.ID, Role.PASSPORT, Role.PHONE, Role.CARD, Role.ACCOUNT)
_PLACES = (Role.ADDRESS, Role.STREET, Role.DOOR, Role.LOCATION)
_NUMBERED = frozenset({"id", "number", "numero"})
_CONTACTS = frozenset({"contacto", "contactos", "contact", "contacts"})
_ERRORS = frozenset({"errors", "errores"})
_ANSWERS = frozenset({"answer", "respuesta"})
_BIRTHPLACES = w.THINGS | {"lugar", "place"}


@lru_cache(maxsize=8192)
def role_of(path: Path) -> Role | None:
    if not path or len(path[-1]) > _MOST_WORDS:
        return None
    words = frozenset(path[-1])
    own = _own_role(words)
    if len(words) > 1 and words & w.VERBS and (TOOL in words or not words & w.CHECKING):
        # A tool's name: what it returns is seldom the thing that it names.
        return own if own in _NUMBERS else None
    if own is Role.OTHER and words <= {"fecha", "date"} and role_of(path[:-1]) is Role.BIRTH:
        return Role.BIRTH
    if own and len(path) > 1 and _ERRORS.intersection(path[-2]):
        return None
    if own:
        return None if own is Role.OTHER else own
    return _inherited(words, path[:-1])


def _inherited(words: frozenset[str], parents: Path) -> Role | None:
    directly = True
    for above in map(frozenset, reversed(parents)):
        if words & w.CODES and above & (w.CHECKING | w.SECRETS):
            return Role.SECRET
        if directly and above & w.NAMES and words and words <= w.OF_A_NAME:
            return Role.NAME
        if directly and above & _CONTACTS and words & (_NUMBERED - {"id"}):
            return Role.PHONE
        if role := _own_role(above - w.VERBS):
            # `reset_password` and `token_budget` have keys that are not what they are named for.
            vague = above & w.VERBS or (role is Role.SECRET and not above <= w.KNOWN)
            plain = words <= w.PLAIN | w.NAMES | w.DOORS
            return None if vague and not plain else _under(role, words, directly=directly)
        directly = directly and above <= w.PLAIN
    return None


def _own_role(words: frozenset[str]) -> Role | None:
    if words & w.BIRTHS and not words & _BIRTHPLACES:
        return Role.BIRTH
    if _cued(words) in _NUMBERS or words == {"clave", "web"}:
        words -= w.QUALIFIERS
    if words & w.AMOUNTS or words == {"run", "id"}:
        return Role.FIGURE
    if words & w.CODES and words & w.CHECKING and not words & w.STATES:
        return Role.SECRET
    if words & w.ATTRIBUTES:
        return Role.OTHER
    if words & w.STATES:
        return Role.STATE
    return _of_a_name(words) or _cued(words) or _of_a_subject(words)


def _of_a_name(words: frozenset[str]) -> Role | None:
    if words & w.SURNAMES or words == {"nombres"}:
        return Role.NAME
    if not words & w.NAMES or words & w.STREETS:
        return None
    if words & w.USERS and not words & w.OF_A_NAME:
        return Role.USERNAME
    if words & w.THINGS:
        return Role.OTHER if words & w.PEOPLE else Role.THING
    return Role.NAME if words & (w.PEOPLE | w.OF_A_NAME) else None


def _cued(words: frozenset[str]) -> Role | None:
    role = next((role for cues, role in _CUES if words & cues), None)
    if role in (Role.SECRET, Role.PASSWORD):
        return _of_a_secret(role, words)
    if role in _PLACES:
        return _of_a_place(role, words)
    if role is Role.USERNAME and not words <= w.HANDLES | w.PEOPLE | w.PLAIN | w.NAMES:
        return Role.OTHER
    if words & {"document", "documento"} and "id" in words:
        return Role.OTHER
    return role or _by_two_words(words)


def _by_two_words(words: frozenset[str]) -> Role | None:
    if "run" in words and words - {"run"} <= w.PEOPLE | w.PLAIN:
        return Role.RUT
    if words & w.ISSUERS and words & (_NUMBERED | {"security"}):
        return Role.ID
    if "doc" in words and words & w.DOORS:
        return Role.ID
    if words & _ANSWERS and words & w.CHECKING:
        return Role.PASSWORD
    return Role.SECRET if words >= {"api", "key"} else None


def _of_a_secret(role: Role, words: frozenset[str]) -> Role:
    """A `clave` is also a product's key, or any table's."""
    if words & (w.THINGS - {"banco", "bank"}):
        return Role.OTHER
    surely = words & (w.CHECKING | _ANSWERS | {"internet", "unica", "api", "refresh"})
    return Role.PASSWORD if surely or words - w.PLAIN == {"clave"} else role


def _of_a_place(role: Role, words: frozenset[str]) -> Role:
    if "id" in words:
        return Role.OTHER
    if role is not Role.DOOR and words & w.THINGS - {"tienda", "store", "sucursal", "branch"}:
        return Role.THING
    if role is not Role.LOCATION and words & w.DOORS:
        return Role.DOOR
    return Role.STREET if words - w.PEOPLE == {"domicilio"} else role


def _of_a_subject(words: frozenset[str]) -> Role | None:
    if words & w.THINGS:
        return Role.THING if words <= w.THINGS | w.PLAIN else Role.OTHER
    if words & w.REFERENCES:
        return Role.FIGURE if words <= w.REFERENCES | w.PLAIN | w.CODES else Role.OTHER
    if words & w.PEOPLE and words <= w.PEOPLE | w.PLAIN:
        return Role.USER_ID if "id" in words else Role.PERSON
    return Role.PRICED if words == {"priced"} else None


def _under(role: Role, words: frozenset[str], *, directly: bool) -> Role | None:
    """The role of a key that has none of its own, under one that has."""
    named = bool(words & w.NAMES) and words <= w.NAMES | w.PLAIN
    if role in (Role.PERSON, Role.USER_ID):
        own = Role.NAME if named else Role.USER_ID if words == {"id"} else None
        return own if directly else None
    if role is Role.FIGURE:
        return role if directly and words <= w.WRAPPERS else None
    if not role.is_personal:
        return role if named and directly and role in (Role.THING, Role.PRICED) else None
    if role in _PLACES:
        return _in_a_place(role, words, named=named)
    if words <= w.PLAIN or role is Role.BIRTH:
        return role
    if role is Role.NAME:
        return role if words <= w.NAMES | w.OF_A_NAME | w.PLAIN else None
    stricter = {Role.ACCOUNT: Role.OF_AN_ACCOUNT, Role.PASSWORD: Role.SECRET}
    return None if named else stricter.get(role, role)


def _in_a_place(role: Role, words: frozenset[str], *, named: bool) -> Role | None:
    if named:
        return role if role is Role.STREET else None
    if "id" in words or words & w.CODES:
        return None
    if words & w.DOORS:
        return Role.DOOR
    if words == {"via"}:
        return Role.STREET
    return Role.ADDRESS if role is Role.STREET and not words <= w.PLAIN else role
