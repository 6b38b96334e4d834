"""Finds CCLF files by their names, in folders and zips."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from sayan.connectors.cclf.layout import LAYOUTS
from sayan.errors import InputError
from sayan.inputs.files import limits
from sayan.inputs.files.find import files_under
from sayan.inputs.files.formats import format_suffix, is_ignored, is_readable
from sayan.inputs.files.names import printable

CMS_NAME = r"(?i)ZC([0-9AB])([A-Z]{1,2}\d\d)\.D(\d{6})(?:\.T(\d+))?"
"""Its groups: file number, kind and year, date, time."""

_DELIVERY_NAME = re.compile(r"(?i)ZC[A-Z]{1,2}\d\d\.D\d{6}")
_SUGGESTS_CCLF = re.compile(r"(?i)\.ZC|cclf")
_TABLE_NAMES = {
    number: re.compile(rf"(?i)(?<![a-z0-9])({layout.table}|cclf_?{number})(?![a-z0-9])")
    for number, layout in LAYOUTS.items()
}


@dataclass(frozen=True)
class File:
    number: str
    """`0` to `9`, `A` or `B`."""
    path: Path
    member: str | None = None
    """Its name inside the zip at `path`."""

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name if self.member else self.path.name

    def __str__(self) -> str:
        return f"{self.member} in {self.path}" if self.member else str(self.path)

    @contextmanager
    def unpacked(self, scratch: Path) -> Iterator[Path]:
        if self.member is None:
            yield self.path
            return
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            # The name is our own, because a member's may lead anywhere.
            suffix = format_suffix(Path(self.name)) if is_readable(Path(self.name)) else ""
            copy = Path(folder, f"cclf{self.number}{suffix}")
            with _opened(self.path) as archive, copy.open("wb") as target:
                shutil.copyfileobj(archive.open(self.member), target)
            yield copy


@dataclass
class Found:
    delivered: list[File] = field(default_factory=list)
    """Under CMS's own names."""
    tables: list[File] = field(default_factory=list)
    """Named for their content, and holding any number of deliveries."""
    unknown: list[str] = field(default_factory=list)
    """Names that suggest a CCLF file, but not which."""


def find_files(path: Path) -> Found:
    found = Found()
    for file in files_under(path):
        if _add(found, file, None):
            continue
        if _is_zip(file):
            _add_zip(found, file)
        elif _SUGGESTS_CCLF.search(file.name):
            found.unknown.append(printable(Path(file.name)))
    return found


def candidates(path: Path) -> Iterator[Path]:
    """The files that `find_files` would take, look into or name."""
    for file in files_under(path):
        if _add(Found(), file, None) or _SUGGESTS_CCLF.search(file.name) or _is_zip(file):
            yield file


def _is_zip(file: Path) -> bool:
    if file.suffix.lower() == ".zip" or _DELIVERY_NAME.search(file.name):
        return True
    return file.is_file() and zipfile.is_zipfile(file)


def _add(found: Found, path: Path, member: str | None) -> bool:
    named = Path(member) if member else path
    if named.suffix.lower() == ".zip":
        return False
    if match := re.search(CMS_NAME, named.name):
        found.delivered.append(File(match[1].upper(), path, member))
        return True
    if is_readable(named):
        for number, pattern in _TABLE_NAMES.items():
            if pattern.search(named.name) or pattern.fullmatch(named.parent.name):
                found.tables.append(File(number, path, member))
                return True
    return False


def _add_zip(found: Found, path: Path) -> None:
    with _opened(path) as archive:
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir()
            and not any(
                is_ignored(Path(part)) for part in Path(member.filename).parts if part != ".."
            )
        ]
    size = 0
    taken = False
    for member in members:
        name = Path(member.filename).name
        if _add(found, path, member.filename):
            # zipfile reads no more of a member than the size that it declares.
            size += member.file_size
            taken = True
        elif name.lower().endswith(".zip") or _DELIVERY_NAME.search(name):
            raise InputError(f"{path}: holds another zip, {name}. Unpack the outer one.")
    if not taken and _DELIVERY_NAME.search(path.name):
        raise InputError(
            f"{path}: is named as a delivery, but has no CCLF file. Download it again."
        )
    if size > (limit := limits.unpacked_limit(path.stat().st_size)):
        raise InputError(
            f"{path}: unpacks to more than {limit:,} bytes, the limit for a zip of its size."
            " If that is expected, unpack it first."
        )


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(
            f"{path}: is not a zip, or is damaged or cut short. Download it again."
        ) from None
    except RuntimeError:
        raise InputError(
            f"{path}: has a password, or is packed in a way that Sayan cannot read."
            " Unpack it first."
        ) from None
