"""Reads a file whether or not it is gzipped.

Its first bytes decide, not its name: a browser may unpack a `.gz` as it saves it.
"""

import gzip
import io
import zlib
from pathlib import Path

DAMAGED = (EOFError, gzip.BadGzipFile, zlib.error)
"""What reading raises if the file is cut short or fails its checksum."""

_MAGIC = b"\x1f\x8b"


def is_gzip(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_MAGIC)) == _MAGIC


def open_unpacked(file: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(file) if is_gzip(file) else file.open("rb")
