import pytest

from baremo.formats.json_values import ABSENT
from baremo.formats.paths import at, find

DOCUMENT = {"a": [{"b": 1}, {"b": 2}, {}], "user.id": {"n": 7}, "empty": [[], 5]}


@pytest.mark.parametrize("read", [find, at])
@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("a.0.b", 1),
        ("$.a[1].b", 2),
        ("a.-2.b?", 2),
        ("a.*.b", [1, 2]),
        ("user.id.n", 7),
        ("empty.1?", 5),
        (".", DOCUMENT),
    ],
)
def test_a_path_means_the_same_in_a_reply_and_in_a_log(read, path, value):
    assert read(DOCUMENT, path) == value


def test_only_in_a_reply_is_a_name_looked_up_in_each_item():
    assert (find(DOCUMENT, "a.b"), at(DOCUMENT, "a.b")) == ([1, 2], None)


def test_only_in_a_log_does_a_path_enter_json_held_as_text():
    record = {"body": '{"q": "hola"}'}
    assert (find(record, "body.q"), at(record, "body.q")) == (ABSENT, "hola")


@pytest.mark.parametrize("column", ["¿Qué dijo?", "Pregunta [texto]", "$", "Obs."])
def test_a_columns_name_is_taken_as_written(column):
    assert at({column: "hola", "Obs": "no"}, column) == "hola"


def test_the_whole_of_a_list_is_the_list():
    assert find([[], "hola"], ".") == [[], "hola"]
