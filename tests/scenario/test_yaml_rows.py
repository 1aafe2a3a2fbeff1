from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allocator.errors import InputError
from allocator.scenario import yaml_text
from allocator.scenario.yaml_rows import ROWS_TAG, lift_rows
from allocator.scenario.yaml_text import Document

ROW = "  - {count: 2, resources: 'cpus:1;mem(eng):0.5', arrival: 90s, priority: -1}\n"
ROWS = ROW * 4
PIECES = [
    *[ROWS] * 6,
    *[ROW, ROWS.replace("\n", "\r\n"), ROWS.replace("  -", "    -"), ROWS.replace("  -", "-")],
    *[ROWS.replace("90s", word) for word in ("null", "'null'", "~", "''", "a b", "'a, b'", "a:")],
    ROWS.replace("arrival", "count"),
    *["a:\n", "b: &all\n", "c: *all\n", "d: |\n", 'e: "\n', '  "\n', "f: [\n", "  ]\n", "g: x\n"],
    *["<<:\n", "  - x\n", "  -\n", "    more\n", "    k: v\n", "  # note\n", "---\n"],
    f"  - {ROWS_TAG} '0'\n",
]


def places_in(value, location=()):
    yield location
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from places_in(value[step], (*location, step))


def reading_of(text):
    try:
        document = Document(text)
    except InputError as error:
        return str(error)
    lines = [document.line_of(place) for place in places_in(document.root)]
    return document.root, lines, document.problems


def test_rows_are_read_without_the_parser_and_keep_their_lines():
    text = f"tasks:\n{ROWS}name: last\n"
    document = Document(text)

    assert "count" not in lift_rows(text)[0]
    row = {"count": "2", "resources": "cpus:1;mem(eng):0.5", "arrival": "90s", "priority": "-1"}
    assert document.root == {"tasks": [row] * 4, "name": "last"}
    assert [document.line_of(at) for at in [("tasks", 2, "arrival"), ("name",)]] == [4, 6]


def test_what_looks_like_rows_in_a_long_text_stays_text():
    assert Document(f"description: |\n{ROWS}").root == {"description": ROWS.replace("  -", "-")}


def test_a_repeated_key_in_a_row_is_reported_with_its_line():
    (problem,) = Document(f"tasks:\n{ROWS}{ROW.replace('arrival', 'count')}").problems

    assert (problem.line, problem.message) == (6, 'The key "count" is given twice. Keep one.')


def test_rows_count_towards_the_limit_on_aliases():
    text = f"tasks: &all\n{ROWS}again: *all\n"  # A list of four maps of four values is 21.
    with patch.object(yaml_text, "MAX_ALIAS_VALUES", 21):
        assert len(Document(text).root["again"]) == 4
    with patch.object(yaml_text, "MAX_ALIAS_VALUES", 20), pytest.raises(InputError, match="Alias"):
        Document(text)


@settings(max_examples=200)
@given(st.sampled_from(["a:\n", "b: &all\n", ""]), st.lists(st.sampled_from(PIECES), max_size=6))
def test_any_text_reads_as_the_parser_alone_reads_it(start, pieces):
    text = start + "".join(pieces)
    with patch.object(yaml_text, "lift_rows", lambda text: (text, {})):
        expected = reading_of(text)

    assert reading_of(text) == expected
