"""Finds CCLF files by their names, in folders and zips."""

import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Literal

from sayan.connectors.cclf.layout import LAYOUTS
from sayan.errors import InputError, printable
from sayan.inputs.files.archive import as_member, open_zip, repeated_name, visible_members
from sayan.inputs.files.find import files_under
from sayan.inputs.files.formats import is_readable

CMS_NAME = r"(?i)ZC([0-9AB])([A-Z]{1,2}\d\d)\.D(\d{6})(?:\.T(\d+))?"
"""Its groups: file number, kind and year, date, time."""

Unit = Literal["line", "record"]

_ADVICE = "Download it again, or unpack it first."
_DELIVERY_NAME = re.compile(r"(?i)ZC[A-Z]{1,2}\d\d\.D\d{6}")
_SUGGESTS_CCLF = re.compile(r"(?i)\.ZC|cclf")
_TABLE_NAMES = {
    number: re.compile(rf"(?i)(?<![a-z0-9])({layout.table}|cclf_?{number})(?![a-z0-9])")
    for number, layout in LAYOUTS.items()
}


@dataclass(frozen=True)
class File:
    """One CCLF file, on its own or in a zip."""

    number: str
    """`0` to `9`, `A` or `B`."""
    path: Path
    member: str | None = None
    """Its name inside the zip at `path`."""

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name if self.member else self.path.name

    def error(self, problem: str, row: int | None = None, unit: Unit = "line") -> InputError:
        return InputError(problem, self.path, member=self.member, row=row, unit=unit)

    @contextmanager
    def unpacked(self, scratch: Path) -> Iterator[Path]:
        """A path to read it from. Errors about a copy come out as errors about the zip."""
        if self.member is None:
            yield self.path
            return
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            with open_zip(self.path, _ADVICE, lambda member: member == self.member) as archive:
                copy = Path(archive.extract(self.member, folder))
            with as_member(copy, self.path, self.member):
                yield copy


@dataclass
class Found:
    delivered: list[File] = field(default_factory=list)
    """Under CMS's own names."""
    tables: list[File] = field(default_factory=list)
    """Named for their content, and holding any number of deliveries."""
    unknown: list[str] = field(default_factory=list)
    """Names that suggest a CCLF file, but not which."""

    def add(self, file: File) -> None:
        (self.delivered if re.search(CMS_NAME, file.name) else self.tables).append(file)


def find_files(path: Path) -> Found:
    found = Found()
    for file in files_under(path):
        if number := _number(file):
            found.add(File(number, file))
        elif _is_zip(file):
            for member in _files_in_zip(file):
                found.add(member)
        elif _SUGGESTS_CCLF.search(file.name):
            found.unknown.append(printable(Path(file.name)))
    return found


def candidates(path: Path) -> Iterator[Path]:
    """The files that `find_files` would take, look into or name."""
    for file in files_under(path):
        if _number(file) or _SUGGESTS_CCLF.search(file.name) or _is_zip(file):
            yield file


def _is_zip(file: Path) -> bool:
    return _is_named_as_zip(file) or (file.is_file() and zipfile.is_zipfile(file))


def _is_named_as_zip(named: Path) -> bool:
    return named.suffix.lower() == ".zip" or bool(_DELIVERY_NAME.search(named.name))


def _number(named: Path) -> str | None:
    """Which CCLF file a name stands for."""
    if named.suffix.lower() == ".zip":
        return None
    if match := re.search(CMS_NAME, named.name):
        return match[1].upper()
    if is_readable(named):
        for number, pattern in _TABLE_NAMES.items():
            if pattern.search(named.name) or pattern.fullmatch(named.parent.name):
                return number
    return None


def _files_in_zip(path: Path) -> list[File]:
    with open_zip(path, _ADVICE, lambda member: bool(_number(Path(member)))) as archive:
        members = visible_members(archive)
    files = []
    for member in members:
        if number := _number(named := Path(member)):
            files.append(File(number, path, member))
        elif _is_named_as_zip(named):
            raise InputError(f"holds another zip, {named.name}. Unpack the outer one.", path)
    if len(set(files)) < len(files):
        raise repeated_name(path)
    if not files and _DELIVERY_NAME.search(path.name):
        raise InputError("is named as a delivery, but has no CCLF file. Download it again.", path)
    return files
