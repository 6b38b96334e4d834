"""Opens zip archives, and reads one that stands for a folder of one table's files."""

import errno
import lzma
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from sayan.contract import INPUT_TABLES
from sayan.errors import InputError
from sayan.inputs.files import limits
from sayan.inputs.files.names import is_ignored
from sayan.inputs.files.parsed import ParsedFile, Reading

_ENCRYPTED = 0x1
_DAMAGED = (
    "is damaged or cut short, protected by a password, or another kind of file under this name"
)
_UNPACK = "Unpack it yourself, or copy it again."


@contextmanager
def open_zip(
    file: Path, advice: str = _UNPACK, is_read: Callable[[str], bool] = lambda member: True
) -> Iterator[ZipFile]:
    """The archive, if the members that are to be read are within the limits.

    Declared sizes can be trusted: `zipfile` never unpacks more than an entry declares.
    """

    def refusal(problem: str) -> InputError:
        return InputError(f"{problem}. {advice}", file)

    try:
        with ZipFile(file) as archive:
            entries = [entry for entry in archive.infolist() if is_read(entry.filename)]
            limit = limits.unpacked_limit(file.stat().st_size)
            if len(entries) > limits.MAX_ARCHIVE_FILES:
                raise refusal(f"holds more than the limit of {limits.MAX_ARCHIVE_FILES:,} files")
            if sum(entry.file_size for entry in entries) > limit:
                raise refusal(
                    f"unpacks to more than {limit:,} bytes, the limit for a packed file of its size"
                )
            if any(entry.flag_bits & _ENCRYPTED for entry in entries):
                raise refusal("is protected by a password")
            yield archive
    except NotImplementedError:
        raise refusal("is packed in a way that Sayan cannot undo") from None
    except (BadZipFile, EOFError, UnicodeError, zlib.error, lzma.LZMAError):
        raise refusal(_DAMAGED) from None
    except OSError as error:
        # Bad bzip2 data has no number, and a wrong offset makes a seek invalid.
        if error.errno not in (None, errno.EINVAL):
            raise
        raise refusal(_DAMAGED) from None


def visible_members(archive: ZipFile) -> list[str]:
    """The names of its files, without those that a folder's listing would pass over."""
    return [
        entry.filename
        for entry in archive.infolist()
        if not entry.is_dir()
        and not any(is_ignored(Path(step)) for step in Path(entry.filename).parts if step != "..")
    ]


@contextmanager
def as_member(copy: Path, file: Path, member: str) -> Iterator[None]:
    """Makes an error about an unpacked `copy` name the user's archive and its member."""
    try:
        yield
    except InputError as error:
        if error.file != copy:
            raise
        raise replace(error, file=file, member=member) from None


def repeated_name(file: Path) -> InputError:
    return InputError("holds two files of the same name. Pack it again with one.", file)


def read_archive(
    file: Path,
    reading: Reading,
    is_data: Callable[[Path], bool],
    read_member: Callable[[Path, Reading], ParsedFile],
) -> list[ParsedFile]:
    folder = Path(tempfile.mkdtemp(dir=reading.scratch))
    with open_zip(file) as archive:
        members = [member for member in visible_members(archive) if is_data(Path(member))]
        _refuse_other_tables(file, members, reading)
        copies = {Path(archive.extract(member, folder)) for member in members}
    if not copies:
        raise InputError("holds no data file. Name the files in it like claims.csv.", file)
    if len(copies) < len(members):
        raise repeated_name(file)
    parsed = []
    for copy in sorted(copies):
        member = copy.relative_to(folder).as_posix()
        with as_member(copy, file, member):
            parsed.append(replace(read_member(copy, reading), file=file, member=member))
    return parsed


def _refuse_other_tables(file: Path, members: list[str], reading: Reading) -> None:
    for member in members:
        named = {step.lower().partition(".")[0] for step in Path(member).parts}
        if reading.contract and named & INPUT_TABLES.keys() - {reading.contract.name}:
            raise InputError(
                f"holds {member}, which is named for another table than "
                f"{reading.contract.name}. Unpack it, or pack each table on its own.",
                file,
            )
