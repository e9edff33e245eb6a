import pytest

from baremo.privacy.names import lexicon


@pytest.mark.parametrize(
    ("kind", "word", "level"),
    [
        (lexicon.SPANISH, "paltas", 2),
        (lexicon.SPANISH, "anulariamos", 1),
        (lexicon.SPANISH, "paltas" * 9, 0),
        (lexicon.ENGLISH, "card", 3),
        (lexicon.GIVEN_NAMES, "javiera", 3),
        (lexicon.SURNAMES, "zzzzzz", 0),
        (lexicon.PLACES, "puerto_montt", 2),
        (lexicon.PLACES, "東京\ud800", 0),
    ],
)
def test_a_word_has_its_level(kind, word, level):
    assert lexicon.level(kind, word) == level


@pytest.mark.parametrize("kind", lexicon.LEVELS)
def test_each_list_is_sorted_and_has_the_levels_that_the_head_reads(kind):
    levels = lexicon.levels(kind)
    assert len(levels) == lexicon.LEVELS[kind]
    assert all((words[:-1] < words[1:]).all() for words in levels)
