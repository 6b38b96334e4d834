import os

import pytest

from sayan.errors import InputError
from sayan.inputs.files import read_files
from sayan.inputs.files.text import decoding
from tests.inputs.reading import CLAIM, rows_of


@pytest.mark.parametrize("text", ["≥65", "Nguyễn", "Ã©", "€", "µg", "日本", "🙂"])
@pytest.mark.parametrize("named", [None, "cp1252", "utf-16"])
def test_utf8_is_never_read_as_anything_else(write, tmp_path, text, named):
    assert rows_of([write(f"note\n{text}\n")], CLAIM, tmp_path, encoding=named) == [(text,)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Łódź", "cp1250"), ("Иванов", "cp1251"), ("Peña", "cp850"), ("山田", "shift_jis")],
)
@pytest.mark.parametrize(
    ("name", "form"), [("a.csv", "note\n{}\n"), ("a.jsonl", '{{"note": "{}"}}\n')]
)
def test_a_named_encoding(write, tmp_path, text, encoding, name, form):
    file = write(form.format(text).encode(encoding), name)
    assert rows_of([file], CLAIM, tmp_path, encoding=encoding) == [(text,)]


def test_a_named_encoding_that_does_not_fit(write, tmp_path):
    with pytest.raises(InputError, match="not text in ascii"):
        read_files([write(b"note\n\xe9\n")], CLAIM, tmp_path, encoding="ascii")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_beyond_the_sample(read, monkeypatch, encoding):
    monkeypatch.setattr(decoding, "_CHUNK_BYTES", 64)
    assert read(("note\n" + "plain\n" * 20 + "José").encode(encoding))[-1] == ("José",)


def test_utf8_appended_to_another_encoding(refusal):
    message = refusal("note\nJosé\n".encode("cp1252") + "Zoë\n".encode())
    assert "line 2: is not UTF-8, though line 3 is" in message


def test_bytes_that_windows_1252_lacks_are_not_taken_for_utf16(refusal):
    assert "set the source's encoding" in refusal("id,name\n1,Müllers\n".encode("cp850"), None)


@pytest.mark.parametrize("name", [b"caf\xe9.csv", b"caf\xe9.parquet", b"caf\xe9/a.csv"])
def test_a_file_name_that_is_not_utf8(write, tmp_path, name):
    with pytest.raises(InputError, match=r"caf\?.*is not UTF-8. Rename it"):
        read_files([write(b"note\nx\n", os.fsdecode(name))], CLAIM, tmp_path)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (r'{"note": "a\u0000b"}', "the NUL character"),
        (r'{"x_\u0000": 1}', "the NUL character"),
        (r'{"x_\ud83d": 1}', "half of a"),
    ],
)
def test_json_escapes_that_are_not_text(write, tmp_path, line, problem):
    with pytest.raises(InputError, match=f"row 2: .*{problem}"):
        read_files([write('{"note": "a"}\n' + line, "a.jsonl")], CLAIM, tmp_path)


def test_nul_in_parquet_is_named_when_a_target_refuses_it(write, tmp_path):
    relation = read_files([write("select 'a' || chr(0) as note", "a.parquet")], CLAIM, tmp_path)
    error = relation.explain_failure('invalid byte sequence for encoding "UTF8": 0x00')
    assert "a.parquet, column note: holds the NUL character" in str(error)
