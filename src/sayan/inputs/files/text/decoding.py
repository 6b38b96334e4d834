"""From a file's bytes to plain UTF-8, the only encoding that the engine reads unaided."""

import codecs
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sayan import gzipped
from sayan.errors import InputError
from sayan.inputs.files import limits
from sayan.inputs.files.names import refuse_undecodable_name

_CHUNK_BYTES = 1 << 20
_NOT_TEXT = (b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0", b"%PDF-")
_DETECTED = ["cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_ADVICE = "Save it as UTF-8 or, if it is a source in sayan.yml, set the source's encoding."


def as_utf8(file: Path, scratch: Path, encoding: str | None = None, *, kind: str = "CSV") -> Path:
    """The file itself if it is plain UTF-8, or else a copy that is.

    Valid UTF-8 overrules `encoding`, so that a sender's move to UTF-8 garbles nothing. `kind` is
    what to tell the user to save it as, if it is not text.
    """
    refuse_undecodable_name(file)
    packed = gzipped.is_gzip(file)
    data = _unpack(file, scratch) if packed else file
    with data.open("rb") as stream:
        if stream.read(8).startswith(_NOT_TEXT):
            raise InputError(
                f"is a workbook, archive or other binary file, not text. "
                f"Give it its own suffix, such as .xlsx or .zip, or save it as {kind}.",
                file,
            )
    if _is_utf8(data):
        return data
    copy = _transcode(file, data, encoding, scratch)
    if packed:
        data.unlink()
    return copy


def path_for_copy(file: Path, scratch: Path) -> Path:
    """A copy keeps the file's name, which the query reports."""
    return Path(tempfile.mkdtemp(dir=scratch)) / file.name


def _chunks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: stream.read(_CHUNK_BYTES), b"")


def _unpack(file: Path, scratch: Path) -> Path:
    limit = limits.unpacked_limit(file.stat().st_size)
    copy = path_for_copy(file, scratch)
    try:
        with gzipped.open_unpacked(file) as packed, copy.open("wb") as unpacked:
            for chunk in _chunks(packed):
                unpacked.write(chunk)
                if unpacked.tell() > limit:
                    raise InputError(
                        f"unpacks to more than {limit:,} bytes, the limit for a packed "
                        "file of its size. If that is expected, unpack it first.",
                        file,
                    )
    except gzipped.DAMAGED as error:
        raise InputError("is damaged or cut short. Copy or pack it again.", file) from error
    return copy


def _is_utf8(data: Path) -> bool:
    """NUL is valid UTF-8, but no text holds it. UTF-16 has one in every digit and delimiter."""
    with data.open("rb") as stream:
        try:
            return all("\0" not in text for text in codecs.iterdecode(_chunks(stream), "utf-8"))
        except UnicodeDecodeError:
            return False


def _detect(file: Path, data: Path) -> str:
    from charset_normalizer import from_bytes

    with data.open("rb") as stream:
        sample = stream.read(_CHUNK_BYTES)
    # Codes and delimiters look like noise to the library, so no amount of noise rules a match out.
    match = from_bytes(sample, cp_isolation=_DETECTED, threshold=100).best()
    # Almost any bytes decode as UTF-16, but only real UTF-16 gives digits and delimiters.
    if match is None or 8 * sum(map(str.isascii, str(match))) < len(str(match)):
        raise _not_text(file, None)
    if match.encoding == "cp1252":
        _refuse_partly_utf8(file, data)
    return match.encoding


def _refuse_partly_utf8(file: Path, data: Path) -> None:
    """Any one encoding would garble some of the lines of such a file."""
    first_line: dict[bool, int] = {}
    with data.open(encoding="utf-8", errors="replace") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(limits.MAX_ROW_BYTES), ""), 1):
            if not line.isascii():
                first_line.setdefault("\ufffd" not in line, number)
            if len(first_line) == 2:
                raise InputError(
                    f"is not UTF-8, though line {first_line[True]} is. "
                    "Save the whole file in one encoding.",
                    file,
                    row=first_line[False],
                    unit="line",
                )


def _transcode(file: Path, data: Path, named: str | None, scratch: Path) -> Path:
    encoding = named or _detect(file, data)
    copy = path_for_copy(file, scratch)
    try:
        with data.open(encoding=encoding, newline="") as source, copy.open("wb") as target:
            while text := source.read(_CHUNK_BYTES):
                if "\0" in text:
                    raise _not_text(file, named)
                target.write(text.encode())
    except UnicodeError:
        raise _not_text(file, named) from None
    return copy


def _not_text(file: Path, named: str | None) -> InputError:
    encodings = named or "UTF-8, UTF-16 or Windows-1252"
    return InputError(
        f"holds NUL bytes, or other bytes that are not text in {encodings}. {_ADVICE}", file
    )
