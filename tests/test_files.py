import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allocator.errors import InputError
from allocator.files import read_json_lines, read_text


@given(
    st.text("ab ,:\n#éößµ€→│研", min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    assert read_text(text.encode(encoding)) == text


def test_a_windows_file_reads_as_it_was_typed():
    assert read_text(gzip.compress("# Größe\r\n5 €\r\n".encode("cp1252"))) == "# Größe\n5 €\n"


def test_json_that_is_not_unicode_is_refused():
    with pytest.raises(InputError, match="not text in UTF-8"):
        read_json_lines('{"agent": "größe"}'.encode("cp1252"))


@pytest.mark.parametrize("text", ["name: →\n", "a;é→ 12", "0 ¡ ÷", "集群"])
def test_valid_utf_8_is_never_taken_for_another_encoding(text):
    assert read_text(text.encode()) == text


def test_a_file_is_measured_after_decompression():
    with pytest.raises(InputError, match="limit of 1 MB once decompressed"):
        read_text(gzip.compress(b" " * (2**20 + 1)), limit=2**20)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (gzip.compress(b"agents: []" * 50, mtime=0)[:-9], "truncated"),
        (b"PK\x03\x04\0\0\0\0\xff", "not text in UTF-8"),
    ],
)
def test_what_is_not_text_is_named(data, cause):
    with pytest.raises(InputError, match=cause):
        read_text(data)
