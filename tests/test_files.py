import gzip

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

import allocator
from allocator.errors import InputError
from allocator.files import read_json_lines, read_text
from explorer.cli import main


@given(
    st.text("ab ,:\n#éößµ€→│研", min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    assert read_text(text.encode(encoding)) == (text, [])


def test_a_windows_file_reads_as_it_was_typed():
    text, [warning] = read_text(gzip.compress("# Größe\r\n5 €\r\n".encode("cp1252")))

    assert text == "# Größe\n5 €\n"
    assert "read as Windows-1252" in warning


def test_text_that_needs_replacement_characters_is_refused(monkeypatch):
    monkeypatch.setattr("bs4.dammit.chardet_module", None)  # as installed: tests bring a detector

    with pytest.raises(InputError, match="not text in UTF-8"):
        read_text(b"name: \x81\xff")


def test_an_empty_file_is_empty_text():
    assert read_text(b"") == read_text(b"\xef\xbb\xbf") == ("", [])


STRAY_BYTE = b"# caf\xe9\n"
SCENARIO = STRAY_BYTE + b"agents: [{name: n, resources: 'cpus:1'}]\nframeworks: [{name: f}]\n"


@pytest.mark.parametrize(
    ("command", "data"),
    [
        ("run --json", SCENARIO),
        ("explain --framework f", SCENARIO),
        ("import", SCENARIO),
        ("import --json", "cpus,role\n1,Аналитика\n".encode("cp1251")),
        ("import", b'{"roles": [{"name": "caf\xe9", "weight": 2}]}'),
        ("profile --folded", b"main;caf\xe9 3\n"),
        ("bench-log --json", STRAY_BYTE + b"Added 5 agents in 4ms"),
    ],
)
def test_every_command_names_an_encoding_that_is_not_unicode(command, data, tmp_path):
    (file := tmp_path / "input").write_bytes(data)

    result = CliRunner().invoke(main, [*command.split(), str(file)])

    assert result.exit_code == 0
    assert result.stderr.count(f"{file}: The file is not valid UTF-8, so it was read as Win") == 1


def test_the_library_warns_of_an_encoding_that_is_not_unicode(tmp_path):
    (file := tmp_path / "cluster.yaml").write_bytes(SCENARIO)

    with pytest.warns(UnicodeWarning, match="Windows-1252"):
        allocator.load(file)


@pytest.mark.django_db
def test_an_upload_keeps_the_warning_about_its_encoding_for_its_page(api):
    files = {"file": SimpleUploadedFile("cluster.yaml", SCENARIO)}
    scenario = api.post("/api/v1/scenarios/", files, format="multipart").json()

    revision = api.get(f"/api/v1/scenarios/{scenario['id']}/revisions/1/").json()

    assert "read as Windows-1252" in revision["warnings"][0]["message"]


def test_json_that_is_not_unicode_is_refused():
    with pytest.raises(InputError, match="not text in UTF-8"):
        read_json_lines('{"agent": "größe"}'.encode("cp1252"))


@pytest.mark.parametrize("text", ["name: →\n", "a;é→ 12", "0 ¡ ÷", "集群"])
def test_valid_utf_8_is_never_taken_for_another_encoding(text):
    assert read_text(text.encode()) == (text, [])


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
