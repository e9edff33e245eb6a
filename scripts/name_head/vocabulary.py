"""Words of every kind for the slots of things, so that a word's rarity does not make it a name."""

import random
import re
from functools import cache

from baremo.domain.text import folded
from baremo.local_model.runtime import tokenizer
from baremo.privacy.names import lexicon

_DICTIONARIES = {"es": lexicon.SPANISH, "en": lexicon.ENGLISH}
_ENDINGS = {
    "es": {
        "noun": r".*(?<![aei]r)(?<!mente)",
        "verb": r".*[aei]r",
        "adjective": r".*(?:[ai]d[oa]|os[oa]|ble|iv[oa]|ic[oa]|nte|al|er[oa]|ud[oa])",
    },
    "en": {
        "noun": r".*(?<!ed)(?<!ly)(?<!est)",
        "verb": r".*(?<!ed)(?<!ly)(?<!ing)(?<!s)",
        "adjective": r".*(?:ed|ful|ous|ive|ble|ish|less|[^l]y)",
    },
}
_ONSETS = "b c d f g k l m n p r s t v z x ch fl tr pl kr w y"
_BRAND_ENDINGS = (
    "x pay net go max tel flex fit box plus ix on ol ex ify ly app card pass tek mart oo"
)
_DRUG_ENDINGS = "ol ina pam zol ex il mab fen vir tan"


class Vocabulary:
    def __init__(self, language: str, chance: random.Random) -> None:
        self._language = language
        self._random = chance

    def word(self, part: str) -> str:
        """A noun, verb or adjective, going by its ending. Half are words in frequent use."""
        word = self._random.choice(_of_part(self._language, part, self._random.random() < 0.5))
        return re.sub("(?<=[cs])ion$", "ión", word) if self._language == "es" else word

    def conjugated(self) -> str:
        if self._random.random() < 0.3:
            return self.listed(lexicon.SPANISH, 1)
        endings = ["a", "a", "an", "o", "ó", "e", "en", "é", "aron", "amos", "ará", "aba", "ai"]
        return self._stem() + self._random.choice(endings)

    def order(self) -> str:
        return self._stem() + self._random.choice(["a", "a", "a", "e", "en", "ame", "alo", "ala"])

    def invented(self) -> str:
        """Jargon, slang or a brand that is in no list."""
        while True:
            one, other = self.word("noun"), self.word("noun")
            word = self._random.choice(
                [
                    one[: len(one) // 2 + 1] + other[len(other) // 2 :],
                    one[:5] + other[:6],
                    one[:5] + self._random.choice(_BRAND_ENDINGS.split()),
                    one.rstrip("aeos") + self._random.choice(["ito", "ita", "azo", "eo", "is"]),
                    self._syllables() + self._random.choice(["", *_BRAND_ENDINGS.split()]),
                    self._random.choice(_of_part("en", "noun", True)),
                ]
            )
            if not _is_name(folded(word)):
                return word

    def drug(self) -> str:
        return self._syllables() + self._random.choice(_DRUG_ENDINGS.split())

    def acronym(self) -> str:
        return "".join(self._random.choices("AABCCDEFGILMNOPPRSSTUV", k=self._random.randint(2, 4)))

    def town(self) -> str:
        """A town whose name is not also a common name of a person."""
        while True:
            town = self.listed(lexicon.PLACES, self._random.choice([1, 2, 2]))
            if not lexicon.is_common_name(town):
                titled = town.replace(lexicon.JOINT, " ").title()
                return re.sub(r" (De|Del|La|Los|Las|El)\b", lambda m: m[0].lower(), titled)

    def listed(self, kind: str, level: int) -> str:
        words = lexicon.levels(kind)[level - 1]
        return str(words[self._random.randrange(len(words))].decode())

    def _stem(self) -> str:
        while not (verb := self.word("verb")).endswith("ar"):
            pass
        return verb[:-2]

    def _syllables(self) -> str:
        onsets = self._random.choices(_ONSETS.split(), k=self._random.choice([2, 2, 3]))
        return "".join(onset + self._random.choice("aeiou") for onset in onsets)


def _is_name(word: str) -> bool:
    return bool(
        lexicon.level(lexicon.GIVEN_NAMES, word) or lexicon.level(lexicon.SURNAMES, word) > 1
    )


@cache
def _of_part(language: str, part: str, frequent: bool) -> list[str]:
    ending, names = re.compile(_ENDINGS[language][part]), _common_names()
    words = _words(language, frequent)
    return [word for word in words if ending.fullmatch(word) and folded(word) not in names]


@cache
def _common_names() -> set[str]:
    lists = (lexicon.GIVEN_NAMES, lexicon.SURNAMES)
    return {name.decode() for kind in lists for name in lexicon.levels(kind)[-1]}


@cache
def _words(language: str, frequent: bool) -> list[str]:
    """A word is taken as frequent if the model has a token for it, or for all but its ending."""
    listed = lexicon.levels(_DICTIONARIES[language])[1:]
    words = sorted(word.decode() for level in listed for word in level if 3 <= len(word) <= 13)
    if not frequent:
        return words
    tokens = _tokens()
    return [
        word
        for word in words
        if word in tokens or (len(word) > 4 and language == "es" and word[:-1] in tokens)
    ]


@cache
def _tokens() -> set[str]:
    return {
        folded(token[1:])
        for token in tokenizer(None).get_vocab()
        if token.startswith("▁") and token.islower()
    }
