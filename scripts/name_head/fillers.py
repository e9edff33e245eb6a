"""What goes in a template's slots. A name comes back inside NAME_MARKS."""

import random
import tomllib
from collections.abc import Callable
from pathlib import Path

from faker import Faker
from faker.providers.address import it_IT
from scripts.name_head.vocabulary import Vocabulary

from baremo.domain.text import folded
from baremo.privacy.names import lexicon
from baremo.privacy.names.lists import ALSO_WORDS, GIVEN, SURNAMES, listed

NAME_MARKS = "⟦⟧"
# Around e-mail addresses and the like, which may hold names but are masked by other means.
UNSCORED_MARKS = "⟪⟫"

_HOME_LOCALES = {
    "es": ["es_CL", "es_CL", "es_ES", "es_ES", "es_MX", "es_AR", "es_CO"],
    "en": ["en_US", "en_US", "en_GB", "en_IE", "en_NZ"],
}
_WORLD_LOCALES = [
    *("en_US", "en_US", "en_US", "en_GB", "en_GB", "en_IN", "en_NG", "en_KE", "en_PK", "es_ES"),
    *("fr_FR", "fr_FR", "de_DE", "de_DE", "it_IT", "it_IT", "pt_BR", "es_CA", "nl_NL", "pl_PL"),
    *("cs_CZ", "hu_HU", "hr_HR", "sl_SI", "ro_RO", "fi_FI", "sv_SE", "da_DK", "no_NO", "is_IS"),
    *("tr_TR", "id_ID", "et_EE", "zu_ZA", "uz_UZ"),
]
_PLACEHOLDERS = ["NAME", "NAME", "RUT", "EMAIL", "PHONE", "ADDRESS", "CARD", "ID", "HANDLE"]
_ORDINALS = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XII", "XIV"]

# Faker lists these from a set, whose order differs in each process.
it_IT.Provider.cities = sorted(it_IT.Provider.cities)


class Fillers:
    """Each public method fills the slot of its name; other slots draw from the word lists."""

    def __init__(self, language: str, chance: random.Random) -> None:
        self._language = language
        self._random = chance
        self._lists = _read_lists("any") | _read_lists(language)
        self._vocabulary = Vocabulary(language, chance)
        self._fakers: dict[str, Faker] = {}
        self._own = {name: sorted(listed(name)) for name in (GIVEN, SURNAMES, ALSO_WORDS)}

    def fill(self, slot: str) -> str:
        filler: Callable[[], str] | None = getattr(self, slot, None)
        return filler() if filler else self._listed(slot)

    def name(self) -> str:
        return self._one_of(self.full, self.full, self.full, self.first, self.first, self.last)

    def first(self) -> str:
        return _name(self._first())

    def last(self) -> str:
        return _name(self._last())

    def lasts(self) -> str:
        return _name(f"{self._last()} {self._last()}")

    def full(self) -> str:
        if self._sometimes(0.04):
            return self._one_of(lambda: "[NAME_1]", lambda: f"[NAME_1] {self.last()}")
        parts = [self._first(double=0.2), self._last()]
        if self._language == "es" and self._sometimes(0.5):
            parts.append(self._last())
        return _name(self._with_initials(parts))

    def lone_first(self) -> str:
        return self._lone(self.first)

    def lone_last(self) -> str:
        return self._lone(self.last)

    def lone_nick(self) -> str:
        return self._lone(self.nick)

    def rare(self) -> str:
        """A name that only its sentence gives away."""
        name = self._one_of(self.invented, self._spliced_first, self._spliced_last)
        return self.rare() if lexicon.is_in_dictionary(folded(name)) else _name(name.title())

    def wordlike(self) -> str:
        return _name(self._random.choice(self._own[ALSO_WORDS]).title())

    def everyday(self) -> str:
        return _name(self._listed("everyday_name"))

    def mapuche(self) -> str:
        return _name(self._listed("mapuche_start") + self._listed("mapuche_end"))

    def long_name(self) -> str:
        """With surnames that are also words, which are the parts most easily left behind."""
        words = [self._random.choice(self._own[ALSO_WORDS]).title() for _ in range(2)]
        particle = self._random.choice(["", "", "", "del ", "de la ", "de "])
        surnames = [particle + words[0], self._one_of(self._last, self._last, lambda: words[1])]
        self._random.shuffle(surnames)
        return _name(" ".join([self._first(double=0.4), *surnames]))

    def nick(self) -> str:
        return _name(self._listed("nick"))

    def given(self) -> str:
        famous = self._listed("figure").split()[0]
        return _name(
            self._one_of(self._first, self._world_first, self._world_first, lambda: famous)
        )

    def surname(self) -> str:
        famous = self._listed("figure").split()[-1]
        return _name(self._one_of(self._last, self._world_last, self._world_last, lambda: famous))

    def figure(self) -> str:
        if self._sometimes(0.25):
            return _name(self._listed("figure"))
        if self._sometimes(0.25):
            return self.full()
        faker = self._faker(_WORLD_LOCALES)
        parts = [faker.first_name(), faker.last_name()]
        if self._sometimes(0.08):
            parts.insert(1, self._random.choice(["de", "von", "van", "di", "le", "van der", "ibn"]))
        elif self._sometimes(0.15):
            parts.insert(1, faker.first_name())
        if self._sometimes(0.05):
            parts = self._faker(["ja_JP", "zh_CN"]).romanized_name().split()
        return _name(self._with_initials(parts))

    def ruler(self) -> str:
        parts = [self._listed("ruler_name") if self._sometimes(0.7) else self._world_first()]
        if self._sometimes(0.65):
            parts.append(self._random.choice(_ORDINALS))
        if self._sometimes(0.45):
            realm = self._listed("realm") if self._sometimes(0.7) else self._listed("city")
            parts += ["de" if self._language == "es" else "of", realm]
        elif self._sometimes(0.2):
            parts.append(self._listed("epithet"))
        return _name(" ".join(parts))

    def city(self) -> str:
        if self._sometimes(0.4):
            return self._listed("city")
        if self._sometimes(0.8):
            return self._vocabulary.town()
        return str(
            self._faker(["es_ES", "es_CO", "it_IT", "de_DE", "pl_PL", "fi_FI", "en_IN"]).city()
        )

    def commune(self) -> str:
        while lexicon.level(lexicon.GIVEN_NAMES, folded(town := self._faker(["es_CL"]).commune())):
            pass
        return str(town)

    def drawn_out(self) -> str:
        word = self._listed(self._random.choice(["reply", "reply", "slang"]))
        return word + word[-1] * self._random.randint(1, 3)

    def country(self) -> str:
        return str(self._home().country())

    def street(self) -> str:
        number = self._random.randint(1, 4999)
        if self._language == "en":
            return self._one_of(
                self._home().street_address,
                self._home().street_name,
                self._faker(["de_DE", "fr_FR", "it_IT", "fi_FI", "nl_NL"]).street_address,
            )
        name = self._listed("street_name") if self._sometimes(0.6) else self._home().name()
        ending = self._random.choice(["", f" {number}", f", {number % 90}", f" #{number} depto 4"])
        return f"{self._listed('street_kind')} {name}{ending}"

    def namesake(self) -> str:
        """The person that a street or a school is named for, who is no customer."""
        if self._language == "es" and self._sometimes(0.35):
            return self._listed("street_name")
        first, last = self._home().first_name(), self._home().last_name()
        if self._language == "en":
            return self._random.choice([last, f"{first} {last}"])
        forms = [f"{first} {last}", f"{first} de {last}", f"General {last}", f"San {first}", last]
        return self._listed("figure") if self._sometimes(0.1) else self._random.choice(forms)

    def job(self) -> str:
        return str(self._home().job()).split(",")[0].lower()

    def word(self) -> str:
        if self._sometimes(0.6):
            return self._vocabulary.word(self._random.choice(["noun", "verb", "adjective"]))
        return str(self._faker(["es_ES" if self._language == "es" else "en_US"]).word())

    def noun(self) -> str:
        if self._sometimes(0.3):
            return self._one_of(self.invented, lambda: self._listed("jargon"))
        return self._wide("noun")

    def verb(self) -> str:
        return self._wide("verb")

    def adjective(self) -> str:
        return self._wide("adjective")

    def conjugated(self) -> str:
        return self._listed_or("conjugated", self._vocabulary.conjugated)

    def order(self) -> str:
        return self._listed_or("order", self._vocabulary.order)

    def invented(self) -> str:
        return self._vocabulary.invented()

    def firm(self) -> str:
        return self._listed_or("firm", self._trademark, 0.3)

    def brand(self) -> str:
        return self._listed_or("brand", self._trademark)

    def maker(self) -> str:
        """A brand that is its founder's surname."""
        if self._sometimes(0.5):
            return str(self._faker(["en_US", "de_DE", "it_IT", "fr_FR", "sv_SE"]).last_name())
        return self._vocabulary.listed(lexicon.SURNAMES, self._random.choice([1, 2])).title()

    def product(self) -> str:
        return self._listed_or("product", self._trademark, 0.4)

    def food(self) -> str:
        return self._listed_or("food", self.noun, 0.3)

    def drug(self) -> str:
        return self._listed_or("drug", self._vocabulary.drug)

    def acronym(self) -> str:
        return self._listed_or("acronym", self._vocabulary.acronym)

    def n(self) -> str:
        return str(self._random.randint(2, self._random.choice([9, 30, 90])))

    def year(self) -> str:
        return str(self._random.randint(1500, 2025))

    def time(self) -> str:
        return self._pattern("1#:30", "%:15", "%pm", "% am", "1#:00 hrs")

    def date(self) -> str:
        joint = " de " if self._language == "es" else " "
        return self._pattern("1%/0%/202#", f"1%{joint}{self._listed('month')}")

    def price(self) -> str:
        return self._pattern("$%#.990", "$%.###.000", "%# USD", "£%#", "%## €", "$%#")

    def id(self) -> str:
        return self._pattern(
            "1#.###.###-#", "%#######", "## ## #####", "A-####", "[RUT_1]", "[ID_1]"
        )

    def phone(self) -> str:
        return self._pattern("+56 9 #### ####", "9########", "(###) ###-####", "[PHONE_1]")

    def email(self) -> str:
        return self._one_of(lambda: _unscored(self._home().free_email()), lambda: "[EMAIL_1]")

    def handle(self) -> str:
        return self._one_of(lambda: _unscored(f"@{self._home().user_name()}"), lambda: "[HANDLE_1]")

    def url(self) -> str:
        return "https://t.co/" + self._home().bothify("??#?#???")

    def tag(self) -> str:
        return "#" + self._one_of(self.word, lambda: self.word().title() + self.word().title())

    def holder(self) -> str:
        return f"[{self._random.choice(_PLACEHOLDERS)}_1]"

    def _lone(self, filler: Callable[[], str]) -> str:
        """A name to use alone. It is no word that is more often an ordinary one."""
        everyday = [*self._lists["adjective"], *self._lists["reply"], *self._lists["noun"]]
        while True:
            word = folded((name := filler()).strip(NAME_MARKS))
            if word in map(folded, everyday):
                continue
            if not lexicon.is_in_dictionary(word) or lexicon.is_common_name(word):
                return name

    def _wide(self, part: str) -> str:
        return self._listed_or(part, lambda: self._vocabulary.word(part), 0.6)

    def _trademark(self) -> str:
        if self._sometimes(0.15):
            return (
                f"{self._vocabulary.word('noun')} {self._one_of(self.invented, self.word)}".title()
            )
        return self.invented().title()

    def _listed_or(self, name: str, other: Callable[[], str], share: float = 0.5) -> str:
        return other() if self._sometimes(share) else self._listed(name)

    def _first(self, double: float = 0.1) -> str:
        if self._sometimes(double):
            joint = self._random.choice([" "] * 12 + [" del ", " de los ", "-"])
            return f"{self._first(0)}{joint}{self._first(0)}"
        if self._sometimes(0.1):
            return self._listed(self._random.choice(["nick", "nick", "mapuche_given"]))
        if self._sometimes(0.2):
            return self._own_name(GIVEN)
        if self._sometimes(0.08):
            return self._spliced_first()
        if self._sometimes(0.3 if self._language == "en" else 0.1):
            return self._vocabulary.listed(lexicon.GIVEN_NAMES, 2).title()
        return self._world_first() if self._sometimes(0.35) else str(self._home().first_name())

    def _last(self) -> str:
        if self._sometimes(0.07):
            joint = self._random.choice(["-", "-", "-", " de ", " de la ", " del ", " San "])
            return f"{self._last()}{joint}{self._last()}"
        if self._language == "es" and self._sometimes(0.07):
            return self._listed("mapuche_start") + self._listed("mapuche_end")
        if self._sometimes(0.15):
            return self._own_name(SURNAMES)
        if self._sometimes(0.1):
            return self._spliced_last()
        if self._sometimes(0.4 if self._language == "en" else 0.1):
            return self._vocabulary.listed(lexicon.SURNAMES, self._random.choice([1, 1, 2])).title()
        return self._world_last() if self._sometimes(0.35) else str(self._home().last_name())

    def _spliced_first(self) -> str:
        return _spliced(self._home().first_name(), self._world_first())

    def _spliced_last(self) -> str:
        return _spliced(self._home().last_name(), self._world_last())

    def _world_first(self) -> str:
        return str(self._faker(_WORLD_LOCALES).first_name())

    def _world_last(self) -> str:
        return str(self._faker(_WORLD_LOCALES).last_name())

    def _own_name(self, kind: str) -> str:
        return self._random.choice(self._own[ALSO_WORDS if self._sometimes(0.25) else kind]).title()

    def _with_initials(self, parts: list[str]) -> str:
        initial = folded(self._first(0))[0].upper() + self._random.choice([".", ".", ""])
        if self._sometimes(0.1):
            parts.insert(1, initial)
        elif self._sometimes(0.05):
            parts[self._random.choice([0, 0, -1])] = initial
        elif self._sometimes(0.02):
            parts.append("Jr.")
        return " ".join(parts)

    def _listed(self, name: str) -> str:
        return self._random.choice(self._lists[name])

    def _pattern(self, *patterns: str) -> str:
        return str(self._home().numerify(self._random.choice(patterns)))

    def _home(self) -> Faker:
        return self._faker(_HOME_LOCALES[self._language])

    def _faker(self, locales: list[str]) -> Faker:
        locale = self._random.choice(locales)
        if locale not in self._fakers:
            # Unweighted, so that rare names are drawn as often as common ones.
            self._fakers[locale] = Faker(locale, use_weighting=False)
            self._fakers[locale].random = self._random
        return self._fakers[locale]

    def _one_of(self, *fillers: Callable[[], str]) -> str:
        return self._random.choice(fillers)()

    def _sometimes(self, share: float) -> bool:
        return self._random.random() < share


def _name(text: str) -> str:
    return text.join(NAME_MARKS)


def _spliced(one: str, other: str) -> str:
    """A name that no list holds."""
    return one[: len(one) // 2 + 1] + other[len(other) // 2 :].lower()


def _unscored(text: str) -> str:
    return text.join(UNSCORED_MARKS)


def _read_lists(name: str) -> dict[str, list[str]]:
    path = Path(__file__).with_name("words") / f"{name}.toml"
    lists = tomllib.loads(path.read_text(encoding="utf-8"))
    return {slot: [entry.strip() for entry in text.split(",")] for slot, text in lists.items()}
